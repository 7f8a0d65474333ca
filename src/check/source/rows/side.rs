use super::feed::Visit;
use super::{Buckets, Cell, Columns, Feed, Guesses, Spellings, Table};
use crate::check::source::Probe;
use crate::process::Failure;

/// A table, with what its first reading left.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub(crate) name: &'a str,
    pub(crate) table: &'a dyn Table,
    pub(crate) buckets: &'a Buckets,
    pub(crate) columns: &'a Columns,
    pub(crate) spellings: &'a Spellings,
    /// The guesses that were not made for `buckets`.
    pub(crate) strict: &'a [Guesses],
}

/// Two sides to hold against each other, by their places.
pub(super) type Pair = [usize; 2];

impl Side<'_> {
    pub(super) fn moved(&self) -> Failure {
        Failure::new(format!("{} changed while it was read", self.name))
    }

    /// Reads the table again, or at least the rows with the ids in `only`.
    pub(super) fn scan<'a>(
        &'a self,
        probe: &Probe,
        only: Option<&'a [Cell<'a>]>,
        visit: &'a mut Visit<'a>,
    ) -> Result<(), Failure> {
        let mut feed = Feed::new(probe.form, self.table.types(), self.strict, visit);
        feed.only = only;
        self.table.scan(probe, &mut feed).map(drop)
    }
}
