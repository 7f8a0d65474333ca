//! Which columns differ between tables that have the same ids, in constant memory.

use std::sync::{Mutex, PoisonError};

use super::Table;
use super::batch::Batch;
use super::feed::{self, Sink};
use super::spelling::keyed_hash;
use crate::check::source::Probe;
use crate::process::Failure;

struct Summer<'a> {
    own: Vec<u128>,
    all: &'a Mutex<Vec<u128>>,
}

fn add(sums: &mut Vec<u128>, more: impl Iterator<Item = u128>) {
    for (column, more) in more.enumerate() {
        sums.resize(sums.len().max(column + 1), 0);
        sums[column] = sums[column].wrapping_add(more);
    }
}

impl Sink for Summer<'_> {
    fn add(&mut self, batch: &Batch) -> Result<(), Failure> {
        for row in batch.rows() {
            let id = u128::from(keyed_hash(row.id));
            let cells = row.content().map(|it| id * u128::from(keyed_hash(it)));
            add(&mut self.own, cells);
        }
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<(), Failure> {
        add(
            &mut self.all.lock().unwrap_or_else(PoisonError::into_inner),
            self.own.into_iter(),
        );
        Ok(())
    }
}

/// Reads the table again, and gives each content column a sum of its values and their ids.
pub(crate) fn column_sums(table: &dyn Table, probe: &Probe) -> Result<Vec<u128>, Failure> {
    let all = Mutex::default();
    feed::read(table, probe, &[], &|| {
        Box::new(Summer {
            own: Vec::new(),
            all: &all,
        })
    })?;
    Ok(all.into_inner().unwrap_or_else(PoisonError::into_inner))
}
