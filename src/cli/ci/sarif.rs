//! Cases as a SARIF 2.1.0 log, which code scanning reads.

use std::collections::BTreeSet;

use git_meta_ledger::text::printable;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Case, Standing};

const IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub(super) fn log(suite: &str, cases: &[Case]) -> Value {
    let shown = Vec::from_iter(cases.iter().filter_map(|it| Some((it, level(it)?))));
    let rules = BTreeSet::from_iter(shown.iter().map(|(it, _)| rule(it)));
    let described =
        |id: &String| json!({"id": id, "shortDescription": {"text": id.replace('/', ": ")}});
    let is_complete = cases.iter().all(|it| it.standing != Standing::NotChecked);
    json!({
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": format!("git meta {suite}"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(rules.iter().map(described)),
            }},
            "invocations": [{"executionSuccessful": is_complete}],
            "results": Vec::from_iter(shown.iter().map(|(case, level)| result(case, level))),
        }],
    })
}

fn level(case: &Case) -> Option<&'static str> {
    match case.standing {
        Standing::Passed | Standing::Skipped => None,
        Standing::Failed | Standing::NotChecked => Some("error"),
        Standing::Excused => Some("note"),
    }
}

fn rule(case: &Case) -> String {
    let result = case.result.unwrap_or(match case.standing {
        Standing::NotChecked => "unverified",
        _ => "failed",
    });
    format!("{}/{result}", case.class)
}

fn result(case: &Case, level: &str) -> Value {
    let lines = Vec::from_iter(case.lines.iter().map(|it| plain(it)));
    // GitHub refuses a result that has no place.
    let uri = utf8_percent_encode(case.file.as_deref().unwrap_or("."), IN_PATHS);
    json!({
        "ruleId": rule(case),
        "level": level,
        "message": {"text": lines.join("\n")},
        "locations": [{
            "physicalLocation": {
                "artifactLocation": {"uri": uri.to_string(), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": case.line.unwrap_or(1)},
            },
            "logicalLocations": [{"fullyQualifiedName": printable(&case.name)}],
        }],
    })
}

/// In a message, brackets make links and braces make placeholders.
fn plain(text: &str) -> String {
    let escapes = [
        ("\\", "\\\\"),
        ("[", "\\["),
        ("]", "\\]"),
        ("{", "{{"),
        ("}", "}}"),
    ];
    (escapes.iter()).fold(printable(text).into_owned(), |text, (from, to)| {
        text.replace(from, to)
    })
}
