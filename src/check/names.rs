//! Which column names a ledger may hold. A file has no schema, so what stands where
//! its names should be may be data: a first row, or the keys of a map by id.

use std::collections::{HashMap, HashSet};

use super::Reached;
use crate::check::source::bounded;
use crate::check::source::rows::Types;
use crate::secrets::recordable;

/// The names that a schema or the registry gives, and plain ones that two copies share.
#[derive(Clone, Debug, Default)]
pub(super) struct KnownNames(HashSet<String>);

impl KnownNames {
    pub(super) fn of(reached: &[Reached]) -> Self {
        let mut copies: HashMap<String, usize> = HashMap::new();
        let mut known = Vec::new();
        for source in reached {
            let Some((columns, table)) = source.columns().zip(source.declared.source.table())
            else {
                continue;
            };
            let names = || columns.hashed().chain(&columns.ignored);
            if matches!(table.types(), Types::Sqlite | Types::All) {
                known.extend(names());
            }
            known.extend(&columns.named);
            for name in names().filter(|name| is_plain(name)) {
                *copies.entry(name.to_ascii_lowercase()).or_default() += 1;
            }
        }
        let shared = copies.iter().filter(|(_, count)| **count > 1);
        let all = known.into_iter().chain(shared.map(|(name, _)| name));
        Self(all.map(|name| bounded(name).to_ascii_lowercase()).collect())
    }

    /// Every name, for the report that stays on this machine.
    pub(super) fn all(reached: &[Reached]) -> Self {
        let columns = reached.iter().filter_map(Reached::columns);
        let names = columns.flat_map(|it| it.hashed().chain(&it.ignored));
        Self(
            names
                .map(|name| bounded(name).to_ascii_lowercase())
                .collect(),
        )
    }

    /// `name`, or else its digest.
    pub(super) fn recordable(&self, name: &str) -> String {
        match self.0.contains(&name.to_ascii_lowercase()) {
            true => name.to_owned(),
            false => recordable::digest(name),
        }
    }
}

fn is_plain(name: &str) -> bool {
    let digits = name.bytes().filter(u8::is_ascii_digit).count();
    digits <= 4
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "_ ".contains(c))
}
