//! The tools that work from the registry. They need no ledger.

use git_meta_ledger::check;
use git_meta_ledger::entry::Seq;
use git_meta_ledger::entry::json::MAX_SAFE_INTEGER;
use git_meta_ledger::ledger::{Ledger, Measured, Writer};
use serde_json::{Value, json};

use super::arguments::{Shape, optional, required};
use super::call::Call;
use super::error::{Result, ToolError};
use super::lineage::pass_on_loop;
use super::size;
use super::tool::{Effect, Tool};

pub(super) const LIST_SOURCES: Tool = Tool {
    name: "meta_list_sources",
    description: "Show which copies of the project's data answer, and how fresh they are. Returns \
        `objects`, each with `name`, `description`, `identity_key` and `sources`. A source has \
        `name`, `kind`, `reachable`, `record_count`, `latest_id`, `git_head`, `git_head_date` and \
        `error`, which are null where they do not apply. It compares nothing and records nothing, \
        but it runs the commands, and contacts the servers, that the registry names. A page ends at \
        256 KiB; `next_offset` is the offset argument for the next one, or null.",
    parameters: &[
        optional(
            "object_name",
            Shape::Text,
            "An object in the registry. Default: all of them.",
        ),
        optional(
            "offset",
            Shape::Count(0, MAX_SAFE_INTEGER),
            "Skip this many objects.",
        ),
    ],
    output: &[("objects", "array"), ("next_offset", "integer|null")],
    effect: Effect::RunsSources,
    run: list_sources,
};

fn list_sources(call: &mut Call) -> Result<Value> {
    let registry = call.registry_to_run()?;
    let object = call.arguments.optional_text("object_name");
    let listing = check::list_sources(&registry, object, &call.cancel)?;
    call.ensure_wanted()?;
    let sources = listing.objects.iter().flat_map(|object| &object.sources);
    pass_on_loop(sources.flat_map(|source| &source.error))?;
    let offset = call.arguments.count("offset").unwrap_or(0) as usize;
    let rest = listing.objects.get(offset..).unwrap_or_default();
    let length = size::page_length(rest.iter().map(|object| json!(object)));
    let next_offset = (length < rest.len()).then_some(offset + length);
    let page = json!({"objects": rest[..length], "next_offset": next_offset});
    Ok(size::shortened(page, &["objects", "objects.sources"]))
}

pub(super) const CHECK_COHERENCE: Tool = Tool {
    name: "meta_check_coherence",
    description: "Compare the copies of one object, and append the verdict to the ledger if there \
        is one. It runs the commands, and contacts the servers, that the registry names. Returns \
        `object`, `checked_at` and `status`: coherent, divergent, contract_mismatch, \
        single_source, insufficient_basis, unreachable, no_sources or unknown_object. Coherent \
        covers only the copies that were compared, so also read `sources` (is each `reachable`?), \
        `basis` (what was `compared`, and what that `cannot_detect`) and `warnings`. `findings` \
        has the contract warnings as data. `divergence` tells how copies differ, or is null. \
        `verdict_seq` is the seq of the new entry; if it is null, `not_recorded` says why. \
        Past 256 KiB, long lists and texts are cut, and a member named omitted counts the loss.",
    parameters: &[
        required("object_name", Shape::Text, "An object in the registry."),
        optional(
            "detail",
            Shape::Flag,
            "Also list the ids of the records that differ. They are never recorded.",
        ),
    ],
    output: &[
        ("object", "string"),
        ("status", "string"),
        ("checked_at", "string"),
        ("sources", "array"),
        ("divergence", "object|null"),
        ("basis", "object"),
        ("warnings", "array"),
        ("findings", "array"),
        ("verdict_seq", "integer|null"),
        ("not_recorded", "string|null"),
    ],
    effect: Effect::RunsSources,
    run: check_coherence,
};

fn check_coherence(call: &mut Call) -> Result<Value> {
    let registry = call.registry_to_run()?;
    let name = call.arguments.text("object_name");
    let ledger = call.ledger();
    let options = check::Options {
        detail: call.arguments.value("detail") == true,
        values: false,
        pins: check::read_pins(ledger.as_ref(), &registry),
        env: check::Environment::from_variable()?,
    };
    let (mut reports, verdicts) = match &ledger {
        Ok(ledger) => check::measure(ledger, &registry, &[name], &options, &call.cancel),
        Err(_) => (
            check::run(&registry, &[name], &options, &call.cancel),
            Ok(Vec::new()),
        ),
    };
    let report = reports
        .pop()
        .ok_or_else(|| ToolError::new("the check gave no report"))?;
    call.ensure_wanted()?;
    pass_on_loop(report.sources.iter().flat_map(|source| &source.error))?;

    // A ledger that cannot be written must not hide what was found.
    let recorded = registry
        .ensure_object(name)
        .map_err(ToolError::from)
        .and_then(|()| record(&verdicts?, &ledger?));
    let mut result = json!(report);
    result["verdict_seq"] = json!(recorded.as_ref().ok());
    result["not_recorded"] = json!(recorded.as_ref().err().map(ToolError::to_string));
    Ok(size::shortened(result, &["sources"]))
}

fn record(verdicts: &[Measured], ledger: &Ledger) -> Result<Seq> {
    let verdict = verdicts.first();
    let verdict = verdict.ok_or_else(|| ToolError::new("the report has no verdict"))?;
    Writer::of(ledger).ensure_writable()?;
    Ok(Writer::of(ledger).record_verdict(verdict)?.entry.seq())
}

pub(super) const COMPARE: Tool = Tool {
    name: "meta_compare",
    description: "Compare two sources that the registry names, row by row, and record nothing. \
        It runs their commands, and contacts their servers. Returns `object`, `status`, `sources`, \
        `basis`, `warnings` and `divergence`, which is null or names the rows and columns that \
        differ, and the rules that would explain them. Past 256 KiB, long lists are cut.",
    parameters: &[
        required(
            "source_a",
            Shape::Text,
            "A source in the registry. Its object's rules apply.",
        ),
        required("source_b", Shape::Text, "Another source in the registry."),
        optional("values", Shape::Flag, "Also give the values that differ."),
    ],
    output: &[
        ("object", "string"),
        ("status", "string"),
        ("checked_at", "string"),
        ("sources", "array"),
        ("divergence", "object|null"),
        ("basis", "object"),
        ("warnings", "array"),
        ("findings", "array"),
    ],
    effect: Effect::RunsSources,
    run: compare,
};

fn compare(call: &mut Call) -> Result<Value> {
    let registry = call.registry_to_run()?;
    let options = check::Options {
        detail: true,
        values: call.arguments.value("values") == true,
        pins: check::read_pins(call.ledger().as_ref(), &registry),
        env: None,
    };
    let names = ["source_a", "source_b"].map(|name| call.arguments.text(name));
    let report = check::run_pair(&registry, names, &options, &call.cancel)?;
    call.ensure_wanted()?;
    pass_on_loop(report.sources.iter().flat_map(|source| &source.error))?;
    Ok(size::shortened(json!(report), &["sources"]))
}

pub(super) const COMPOSE: Tool = Tool {
    name: "meta_compose",
    description: "Tell whether one source's output fits another's input, going by the schemas in \
        the registry. It runs nothing. Returns `from`, `to`, `composable`, `adapter_needed` and \
        the `reason`. If both flags are false, the schemas do not settle it.",
    parameters: &[
        required("from_source", Shape::Text, "The source that gives."),
        required("to_source", Shape::Text, "The source that takes."),
    ],
    output: &[
        ("composable", "boolean"),
        ("from", "string"),
        ("to", "string"),
        ("reason", "string"),
        ("adapter_needed", "boolean"),
    ],
    effect: Effect::Reads,
    run: compose,
};

fn compose(call: &mut Call) -> Result<Value> {
    let registry = call.registry()?;
    let [from, to] = ["from_source", "to_source"].map(|name| call.arguments.text(name));
    Ok(size::shortened(
        json!(check::compose(&registry, from, to)?),
        &[],
    ))
}
