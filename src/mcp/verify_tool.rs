//! `ledger_verify`: the result of `verify`, a page at a time and findings first.

use std::cmp::Reverse;

use git_meta_ledger::entry::json::MAX_SAFE_INTEGER;
use git_meta_ledger::guard::{Status, verify};
use serde_json::{Value, json};

use super::arguments::{Shape, optional};
use super::call::Call;
use super::error::Result;
use super::size;
use super::tool::{Effect, Tool};

const DEFAULT_ITEMS: u64 = 20;
const MAX_ITEMS: u64 = 200;

pub(super) const VERIFY: Tool = Tool {
    name: "ledger_verify",
    description: "Check that nothing in the ledger was altered, and that the tests and specs \
        bound in it are unchanged in the work tree. It runs none of them. `ok` is true only if \
        everything was checked and holds. `chain` has the number of `entries`, the `head`, any \
        `violations` and what stayed `unverified`; `bindings` has the `guards`. The lists come a \
        page at a time: violations, then guards from failing to intact, then accepted stray \
        commits. `next_offset` is the offset argument for the next page, or null. `ok` and \
        `counts`, with `failing_guards`, always cover the whole. It adds no entry, but this \
        clone remembers a head that holds, to notice a later rewrite.",
    parameters: &[
        optional(
            "limit",
            Shape::Count(1, MAX_ITEMS),
            "At most this many items in the page. Default: 20.",
        ),
        optional(
            "offset",
            Shape::Count(0, MAX_SAFE_INTEGER),
            "Skip this many items.",
        ),
    ],
    output: &[
        ("ok", "boolean"),
        ("counts", "object"),
        ("chain", "object"),
        ("bindings", "object"),
        ("next_offset", "integer|null"),
    ],
    effect: Effect::Remembers,
    run: verify,
};

fn verify(call: &mut Call) -> Result<Value> {
    let offset = call.arguments.count("offset").unwrap_or(0) as usize;
    let limit = call.arguments.count("limit").unwrap_or(DEFAULT_ITEMS) as usize;
    let mut result = verify::repository(&call.ledger()?, &verify::Options::default())?;
    let (violations, left_out) = (&mut result.chain.violations, &mut result.chain.left_out);
    let guards = &mut result.bindings.guards;
    guards.sort_by_key(|it| {
        Reverse((
            it.fails,
            it.status == Status::Unverified,
            it.status != Status::Intact,
        ))
    });
    let counts = json!({
        "violations": violations.len(),
        "failing_guards": guards.iter().filter(|guard| guard.fails).count(),
        "guards": guards.len(),
        "left_out": left_out.len(),
    });

    let total = violations.len() + guards.len() + left_out.len();
    let items = (violations.iter().map(|it| json!(it)))
        .chain(guards.iter().map(|it| json!(it)))
        .chain(left_out.iter().map(|it| json!(it)));
    let end = offset + size::page_length(items.skip(offset).take(limit));
    let mut positions = 0..;
    let mut is_on_page = || {
        positions
            .next()
            .is_some_and(|at| (offset..end).contains(&at))
    };
    violations.retain(|_| is_on_page());
    guards.retain(|_| is_on_page());
    left_out.retain(|_| is_on_page());

    let mut page = json!(crate::words::verified(&result));
    page["counts"] = counts;
    page["next_offset"] = json!((end < total).then_some(end));
    Ok(size::shortened(
        page,
        &["chain.violations", "bindings.guards", "chain.left_out"],
    ))
}
