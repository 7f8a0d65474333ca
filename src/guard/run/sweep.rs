//! The inputs that a spec's command is run with.

use serde_json::{Map, Value};

use crate::entry::json::canonical;

/// Keeps a verdict, which has a value for each, within an entry's size.
const MAX_VALUES: usize = 1000;

pub(super) enum Sweep<'a> {
    /// The spec has no sweep, so its command runs once.
    Once,
    Over {
        variable: &'a str,
        values: &'a [Value],
    },
}

impl<'a> Sweep<'a> {
    pub(super) fn of(fields: &'a Map<String, Value>) -> Result<Self, String> {
        let field = |key| fields.get(key).filter(|value| !value.is_null());
        let (variable, values) = (field("sweepVariable"), field("sweepValues"));
        if variable.is_none() && values.is_none() {
            return Ok(Self::Once);
        }
        let variable = variable
            .and_then(Value::as_str)
            .filter(|name| !name.is_empty() && !name.contains(['=', '\0']))
            .ok_or("'sweepVariable' must name an environment variable")?;
        let values = values
            .and_then(Value::as_array)
            .filter(|values| (1..=MAX_VALUES).contains(&values.len()))
            .ok_or_else(|| format!("'sweepValues' must be a list of 1 to {MAX_VALUES} values"))?;
        Ok(Self::Over { variable, values })
    }

    pub(super) fn variable(&self) -> Option<&'a str> {
        match self {
            Self::Once => None,
            Self::Over { variable, .. } => Some(variable),
        }
    }

    pub(super) fn values(&self) -> &'a [Value] {
        match self {
            Self::Once => &[],
            Self::Over { values, .. } => values,
        }
    }

    /// The sweep value of each run.
    pub(super) fn points(&self) -> impl Iterator<Item = Option<&'a Value>> {
        let values = self.values();
        (0..values.len().max(1)).map(|index| values.get(index))
    }

    pub(super) fn environment(&self, point: Option<&Value>) -> Vec<(String, String)> {
        let setting = self.variable().map(str::to_owned).zip(point.map(as_text));
        setting.into_iter().collect()
    }
}

/// Text as it is, and anything else as JSON.
pub(super) fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        _ => canonical(value).unwrap_or_else(|_| value.to_string()),
    }
}
