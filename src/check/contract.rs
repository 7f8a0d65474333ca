//! A payload's fields against those that the registry expects.

use serde_json::{Map, Value};

use super::name_list;
use crate::registry::Contract;

/// One way in which a payload departs from its contract.
pub(super) enum Drift {
    Missing(Vec<String>),
    Undocumented(Vec<String>),
}

pub(super) fn drift(contract: &Contract, payload: &Value) -> Vec<Drift> {
    let none = Map::new();
    let (expected, actual) = (&contract.fields, payload.as_object().unwrap_or(&none));
    let missing = expected.keys().filter(|name| !actual.contains_key(*name));
    let extra = actual.keys().filter(|name| !expected.contains_key(*name));
    let some = |names: Vec<String>| (!names.is_empty()).then_some(names);
    let missing = some(missing.cloned().collect()).map(Drift::Missing);
    let extra = some(extra.cloned().collect()).map(Drift::Undocumented);
    missing.into_iter().chain(extra).collect()
}

impl Drift {
    /// Whether this fails a contract that is enforced.
    pub(super) fn breaks(&self) -> bool {
        matches!(self, Self::Missing(_))
    }

    /// People search their logs for these texts: they must not change.
    pub(super) fn warning(&self, source: &str) -> String {
        let (what, names, gloss) = match self {
            Self::Missing(names) => (
                "expected fields missing from payload",
                names,
                "description ↔ payload drift",
            ),
            Self::Undocumented(names) => {
                ("payload has fields not in expected", names, "undocumented")
            }
        };
        format!(
            "CONTRACT: {source} — {what}: {} ({gloss})",
            name_list(names)
        )
    }
}
