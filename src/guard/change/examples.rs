//! What the bound tests give to the code, and expect of it.

use std::collections::BTreeSet;

use super::side::Side;
use crate::Result;
use crate::entry::CommitId;
use crate::guard::snapshot::Snapshot;
use crate::guard::survey::Bindings;
use crate::ledger::Ledger;
use crate::syntax::checks::shapes::Example;

/// Each with its test's name, from the files that `is_wanted` keeps. `None` is the work tree.
pub(crate) fn examples(
    ledger: &Ledger,
    bindings: &Bindings,
    commit: Option<CommitId>,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, Example)>> {
    let snapshot = Snapshot::of(ledger, commit.map(|it| it.to_string()).as_deref())?;
    let (mut side, mut found) = (Side::new(&snapshot, Vec::new()), Vec::new());
    for path in BTreeSet::from_iter(
        bindings
            .keys()
            .filter_map(|it| Some(it.split_once("::")?.0)),
    ) {
        if !is_wanted(path) {
            continue;
        }
        for (name, test) in side
            .file(path)?
            .iter()
            .filter(|it| bindings.contains_key(it.0))
        {
            found.extend(
                test.profile
                    .checks
                    .iter()
                    .filter_map(|it| Some((name.clone(), it.example()?))),
            );
        }
    }
    Ok(found)
}
