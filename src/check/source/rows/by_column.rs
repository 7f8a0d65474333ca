//! Which columns differ between tables that have the same ids, in constant memory.

use super::feed::Record;
use super::spelling::keyed_hash;
use super::{Feed, Table};
use crate::check::source::Probe;
use crate::process::Failure;

/// Reads the table again, and gives each content column a sum of its values and their ids.
pub(crate) fn column_sums(table: &dyn Table, probe: &Probe) -> Result<Vec<u128>, Failure> {
    let mut sums = Vec::<u128>::new();
    let mut visit = |Record { row, .. }: &Record| {
        let id = u128::from(keyed_hash(row.id()));
        for (column, cell) in row.content().enumerate() {
            sums.resize(sums.len().max(column + 1), 0);
            sums[column] = sums[column].wrapping_add(id * u128::from(keyed_hash(cell)));
        }
        Ok(())
    };
    table.scan(
        probe,
        &mut Feed::new(probe.form, table.types(), &[], &mut visit),
    )?;
    Ok(sums)
}
