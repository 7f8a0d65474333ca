//! What each `invariantKind` asks of the observed values.

use std::cmp::Ordering;

use serde_json::{Map, Value};

use super::observe::Observation;
use super::sweep::{Sweep, as_text};
use crate::entry::json::canonical;
use crate::process::Failure;

const KINDS: &str = "constant, equals-sweep, equals, increasing or decreasing";

pub(super) enum Invariant<'a> {
    Constant,
    EqualsSweep(&'a [Value]),
    /// One value for each run.
    Equals(Vec<&'a Value>),
    /// How each value compares with the one before it.
    Trend(Ordering),
}

impl<'a> Invariant<'a> {
    /// Refuses a check that could not fail.
    pub(super) fn of(fields: &'a Map<String, Value>, sweep: &Sweep<'a>) -> Result<Self, String> {
        let kind = fields.get("invariantKind").and_then(Value::as_str);
        let kind = kind.unwrap_or_default();
        let (invariant, least) = match kind {
            "constant" => (Self::Constant, 2),
            "increasing" => (Self::Trend(Ordering::Greater), 2),
            "decreasing" => (Self::Trend(Ordering::Less), 2),
            "equals-sweep" => (Self::EqualsSweep(sweep.values()), 1),
            "equals" => (Self::equals(fields.get("invariantExpected"), sweep)?, 0),
            _ => return Err(format!("'invariantKind' must be {KINDS}")),
        };
        if sweep.values().len() < least {
            return Err(format!(
                "'{kind}' cannot fail without {least} or more 'sweepValues'"
            ));
        }
        Ok(invariant)
    }

    fn equals(expected: Option<&'a Value>, sweep: &Sweep<'_>) -> Result<Self, String> {
        let expected = expected.ok_or("'equals' needs 'invariantExpected'")?;
        match (expected.as_array(), sweep.values().len()) {
            (None, _) | (_, 0) => Ok(Self::Equals(sweep.points().map(|_| expected).collect())),
            (Some(each), runs) if each.len() == runs => Ok(Self::Equals(each.iter().collect())),
            (Some(each), runs) => Err(format!(
                "'invariantExpected' lists {} value(s), but 'sweepValues' lists {runs}",
                each.len()
            )),
        }
    }

    pub(super) fn expected(&self, run: usize) -> Option<&'a Value> {
        match self {
            Self::EqualsSweep(values) => values.get(run),
            Self::Equals(values) => values.get(run).copied(),
            Self::Constant | Self::Trend(_) => None,
        }
    }

    /// Refuses what cannot be judged. A broken driver that always gives null
    /// would otherwise be constant.
    pub(super) fn admit(&self, run: usize, seen: &Observation) -> Result<(), Failure> {
        if seen.value.is_null() && self.expected(run).is_none() {
            Err(Failure::new("the value is null"))
        } else if matches!(self, Self::Trend(_)) && !seen.value.is_number() {
            Err(Failure::new("the value is not a number").with_detail(&seen.value))
        } else {
            Ok(())
        }
    }

    /// Whether each run fits; `None` for one that gave no value.
    pub(super) fn judge(&self, runs: &[Result<Observation, Failure>]) -> Vec<Option<bool>> {
        let (mut first, mut previous) = (None, None);
        let mut fits = Vec::new();
        for (run, seen) in runs.iter().enumerate() {
            fits.push(seen.as_ref().ok().map(|seen| match self {
                Self::Constant => same(first.get_or_insert(&seen.value), &seen.value),
                Self::Trend(wanted) => {
                    previous.replace(seen.value.as_f64()).is_none_or(|before| {
                        seen.value.as_f64().partial_cmp(&before) == Some(*wanted)
                    })
                }
                Self::Equals(values) => is(seen, values[run]),
                // The program got the sweep value as text, and cannot know its type.
                Self::EqualsSweep(values) => {
                    is(seen, &values[run]) || as_text(&seen.value) == as_text(&values[run])
                }
            }));
        }
        fits
    }
}

fn is(seen: &Observation, expected: &Value) -> bool {
    same(&seen.value, expected) || seen.printed.as_ref().is_some_and(|text| expected == text)
}

/// Canonical JSON makes 1 and 1.0 agree.
fn same(one: &Value, other: &Value) -> bool {
    matches!((canonical(one), canonical(other)), (Ok(one), Ok(other)) if one == other)
}
