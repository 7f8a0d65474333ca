//! `meta_audit`: what `audit` finds that is new.

use git_meta_ledger::audit::{self, Options};
use serde_json::{Value, json};

use super::arguments::{Shape, optional};
use super::call::Call;
use super::error::Result;
use super::size;
use super::tool::{Effect, Tool};
use crate::words;

pub(super) const AUDIT: Tool = Tool {
    name: "meta_audit",
    description: "Find the new numbers in the project's code that nothing accounts for, and new code \
        that passes a test without doing its work. It appends a verdict, and runs nothing. The \
        first run is a baseline. `ok` is true only if nothing is new and all was read. `inline` \
        lists the new numbers: give each a name, make it a setting, or explain it in a comment \
        that starts with why: and a true reason. `cheats` lists hard-coded answers, equalities that \
        always hold, and code that detects the test runner. `not_recorded` says why no verdict \
        was written, or is null.",
    parameters: &[
        optional(
            "path",
            Shape::Text,
            "A file or folder to report on. Default: all.",
        ),
        optional(
            "base",
            Shape::Text,
            "Read only what changed since the merge base with this branch.",
        ),
    ],
    output: &[
        ("ok", "boolean"),
        ("outcome", "string"),
        ("counts", "object"),
        ("inline", "array"),
        ("cheats", "array"),
        ("unverified", "array"),
        ("not_recorded", "string|null"),
    ],
    effect: Effect::Appends,
    run,
};

fn run(call: &mut Call) -> Result<Value> {
    let mut options = Options::default();
    options
        .paths
        .extend(call.arguments.optional_text("path").map(str::to_owned));
    options.base = call.arguments.optional_text("base").map(str::to_owned);
    options.record = true;
    let (mut report, recorded) = audit::audit(&call.ledger()?, &options)?;
    report.inline.retain(|it| it.is_new);
    let mut result = words::audited(&report);
    result["not_recorded"] = json!(recorded.err().map(|it| it.to_string()));
    Ok(size::shortened(result, &[]))
}
