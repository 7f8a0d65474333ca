//! Runs a spec's command once, and takes the value out of what it prints.

use std::path::Path;

use serde_json::Value;

use crate::entry::json;
use crate::guard::spec::Driver;
use crate::process::{Cancel, Failure, Launch, output_text};

/// The values of a whole sweep are held at once.
const MAX_VALUE_KIB: usize = 64;

pub(super) struct Observation {
    pub value: Value,
    /// The output, where all of it is the value: `3.10` may be meant as text.
    pub printed: Option<String>,
}

pub(super) fn observe(
    driver: &Driver,
    env: Vec<(String, String)>,
    root: &Path,
    cancel: &Cancel,
) -> Result<Observation, Failure> {
    let launch = Launch {
        program: driver.program.clone(),
        args: driver.args.clone(),
        cwd: root.to_owned(),
        env,
        timeout: driver.timeout,
    };
    let text = output_text(&launch, cancel)?;
    let seen = match (text.trim(), &driver.extract) {
        ("", _) => return Err(Failure::new("the command printed nothing")),
        (text, Some(pointer)) => Observation {
            value: extract(text, pointer)?,
            printed: None,
        },
        (text, None) => Observation {
            value: json::parse(text).unwrap_or_else(|_| text.into()),
            printed: Some(text.to_owned()),
        },
    };
    let size = seen.printed.as_ref().map(String::len);
    if size.unwrap_or_else(|| seen.value.to_string().len()) > MAX_VALUE_KIB << 10 {
        let cause = format!("the value takes more than {MAX_VALUE_KIB} KiB");
        return Err(Failure::new(cause).with_detail("narrow it down with 'extract'"));
    }
    Ok(seen)
}

/// Programs often log before they answer, so the last line alone may be the JSON.
fn extract(text: &str, pointer: &str) -> Result<Value, Failure> {
    let last_line = text.lines().next_back().unwrap_or_default();
    let mut document = json::parse(text)
        .or_else(|error| json::parse(last_line).map_err(|_| error))
        .map_err(|error| Failure::new("the output is not JSON").with_detail(error))?;
    document
        .pointer_mut(pointer)
        .map(Value::take)
        .ok_or_else(|| {
            Failure::new("the output has no value at 'extract'")
                .with_detail(format_args!("{pointer} is not in {document}"))
        })
}
