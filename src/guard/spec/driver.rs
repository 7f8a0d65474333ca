//! The part of a spec that says how to run it. A fault here never stops a binding.

use std::time::Duration;

use serde_json::Value;

use super::Draft;

/// Why a spec that is only prose is not run. Verdicts hold these words, so they stay.
pub(crate) const NO_COMMAND: &str = "the spec has no 'run' command";

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub(in crate::guard) struct Driver {
    pub program: String,
    pub args: Vec<String>,
    /// A JSON Pointer into the output. Without one, the output is the value.
    pub extract: Option<String>,
    /// For each run of the command.
    pub timeout: Duration,
}

impl Driver {
    pub(super) fn of(draft: &Draft) -> Result<Self, String> {
        let wanted = "a list of a program and its arguments";
        let (program, args) = read(draft, "run", wanted, command)?.ok_or(NO_COMMAND)?;
        let extract = read(
            draft,
            "extract",
            "a JSON Pointer, which starts with /",
            pointer,
        )?;
        let timeout = read(draft, "timeout_sec", "a number above 0", seconds)?;
        Ok(Self {
            program,
            args,
            extract,
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
        })
    }
}

fn read<T>(
    draft: &Draft,
    key: &str,
    wanted: &str,
    convert: fn(&Value) -> Option<T>,
) -> Result<Option<T>, String> {
    let Some(field) = draft.get(key) else {
        return Ok(None);
    };
    let wrong = |found| format!("'{key}' at line {} must be {wanted}{found}", field.line);
    match &field.value {
        Ok(Value::Null) => Ok(None),
        Ok(value) => convert(value).map(Some).ok_or_else(|| wrong("")),
        Err(_) => Err(wrong("; code in a spec is never executed")),
    }
}

fn command(value: &Value) -> Option<(String, Vec<String>)> {
    let mut words = value.as_array()?.iter().map(|word| match word {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(word.to_string()),
        _ => None,
    });
    Some((words.next()??, words.collect::<Option<_>>()?))
}

fn pointer(value: &Value) -> Option<String> {
    let text = value.as_str()?;
    (text.is_empty() || text.starts_with('/')).then(|| text.to_owned())
}

fn seconds(value: &Value) -> Option<Duration> {
    let duration = Duration::try_from_secs_f64(value.as_f64()?).ok();
    duration.filter(|duration| !duration.is_zero())
}
