//! The tools that read and extend the ledger.

use std::ops::ControlFlow;

use git_meta_ledger::entry::Payload;
use git_meta_ledger::entry::json::MAX_SAFE_INTEGER;
use git_meta_ledger::ledger::{Query, Reader, Writer};
use serde_json::{Value, json};

use super::arguments::{Arguments, Shape, optional, required};
use super::call::Call;
use super::error::Result;
use super::size;
use super::tool::{Effect, Tool};

const DEFAULT_ENTRIES: u64 = 20;
const MAX_ENTRIES: u64 = 200;
const MAX_PROBLEMS: usize = 100;

const ENTRY: &[(&str, &str)] = &[
    ("seq", "integer"),
    ("timestamp", "string"),
    ("kind", "string"),
    ("payload", "object|array|string|number|boolean|null"),
    ("prevHash", "string"),
    ("hash", "string"),
    ("claimId", "string"),
    ("commit", "string"),
    ("retracted", "boolean"),
];

pub(super) const APPEND: Tool = Tool {
    name: "ledger_append",
    description: "Add an entry to the project's ledger. It can be retracted but never removed, \
        so put no secret in it. Entries that only git meta may write, such as approvals and \
        the verdicts of checks, are refused. Returns the entry: `seq`, `timestamp`, `kind`, \
        `payload`, `prevHash`, `hash`, `commit`, `retracted` and `claimId`. Cite the last, which \
        stays the same when the entry moves to another seq.",
    parameters: &[
        required(
            "kind",
            Shape::Text,
            "What sort of entry it is, in lower case, such as claim or deploy.",
        ),
        required(
            "payload",
            Shape::Any,
            "Any JSON value of up to 1 MiB, best an object with a one-line summary member. A \
             string is stored as a string. Duplicate keys, and integers that a double cannot \
             hold safely, are refused.",
        ),
    ],
    output: ENTRY,
    effect: Effect::Appends,
    run: append,
};

fn append(call: &mut Call) -> Result<Value> {
    let kind = call.arguments.text("kind").parse()?;
    let payload = Payload::from_value(call.arguments.value("payload"))?;
    Ok(json!(Writer::of(&call.ledger()?).append(&kind, &payload)?))
}

pub(super) const RETRACT: Tool = Tool {
    name: "ledger_retract",
    description: "Withdraw a claim by appending a retraction. The claim stays in the ledger, \
        marked. A retracted approval ends; no binding or pin changes, and a verdict is \
        refused. Returns the retraction's own entry: `seq`, \
        `timestamp`, `kind`, `payload`, `prevHash`, `hash`, `commit`, `retracted` and `claimId`.",
    parameters: &[
        required(
            "entry",
            Shape::TextOrSeq,
            "A seq, or at least 4 hex digits of a hash, claim id or commit id.",
        ),
        required("reason", Shape::Text, "Why it is withdrawn."),
    ],
    output: ENTRY,
    effect: Effect::Appends,
    run: retract,
};

fn retract(call: &mut Call) -> Result<Value> {
    let arguments = &call.arguments;
    let seq = arguments.count("entry").map(|seq| seq.to_string());
    let entry = seq.as_deref().unwrap_or(arguments.text("entry"));
    let ledger = call.ledger()?;
    if git_meta_ledger::ledger::Reader::of(&ledger)
        .find(entry)?
        .entry
        .is_measured()
    {
        return Err(super::error::ToolError::new(
            "this tool does not retract a measured verdict: mend the cause and check again, or ask a person",
        ));
    }
    let retraction = Writer::of(&ledger).retract(entry, arguments.text("reason"))?;
    Ok(json!(retraction))
}

pub(super) const QUERY: Tool = Tool {
    name: "ledger_query",
    description: "List the ledger's entries, newest first. Returns a page of `entries`, each with \
        `seq`, `timestamp`, `kind`, `payload`, `claimId` and `retracted`. A page ends at the \
        limit or at 256 KiB, though one larger entry gets a page to itself. If more match, \
        `next_before` is the before argument for the next page; otherwise it is null. `problems` \
        lists up to 100 signs of damage met on the way. An empty list does not show that the \
        ledger is intact: ledger_verify checks that.",
    parameters: &[
        optional("kind", Shape::Text, "Only entries of this kind."),
        optional(
            "since",
            Shape::Text,
            "Only entries from this date, time or age on: 2026-01-31, 2026-01-31T12:00:00Z, 36h.",
        ),
        optional(
            "until",
            Shape::Text,
            "Only entries up to this date, time or age.",
        ),
        optional(
            "where",
            Shape::Object,
            r#"Values that the payload must have, by dotted path: {"run.status": "green"}."#,
        ),
        optional(
            "limit",
            Shape::Count(1, MAX_ENTRIES),
            "At most this many entries. Default: 20.",
        ),
        optional(
            "before",
            Shape::Count(0, MAX_SAFE_INTEGER),
            "Only entries with a seq below this one.",
        ),
    ],
    output: &[
        ("entries", "array"),
        ("next_before", "integer|null"),
        ("problems", "array"),
    ],
    effect: Effect::Reads,
    run: query,
};

fn query(call: &mut Call) -> Result<Value> {
    let limit = call.arguments.count("limit").unwrap_or(DEFAULT_ENTRIES);
    let query = conditions(&call.arguments)?;
    let (mut entries, mut problems) = (Vec::new(), Vec::new());
    let (mut bytes, mut last, mut next_before) = (0, None, None);
    let noticed = Reader::of(&call.ledger()?).log(&query, |record| {
        let entry = json!(record);
        bytes += entry.to_string().len();
        if entries.len() as u64 == limit || (bytes > size::MAX_BYTES && last.is_some()) {
            next_before = last;
            return ControlFlow::Break(());
        }
        last = Some(record.entry.seq());
        entries.push(entry);
        problems.extend(record.violations);
        ControlFlow::Continue(())
    })?;
    problems.extend(noticed);
    problems.truncate(MAX_PROBLEMS);
    Ok(json!({"entries": entries, "next_before": next_before, "problems": problems}))
}

fn conditions(arguments: &Arguments) -> Result<Query> {
    let mut query = Query::default();
    if let Some(kind) = arguments.optional_text("kind") {
        query.kind(kind.parse()?);
    }
    if let Some(time) = arguments.optional_text("since") {
        query.since(time).map_err(|error| error.at("since"))?;
    }
    if let Some(time) = arguments.optional_text("until") {
        query.until(time).map_err(|error| error.at("until"))?;
    }
    for (key, value) in arguments.value("where").as_object().into_iter().flatten() {
        match value {
            Value::String(text) => query.member(key, text),
            other => query.member(key, &other.to_string()),
        };
    }
    if let Some(seq) = arguments.count("before") {
        query.before(seq);
    }
    Ok(query)
}
