//! A check's report as lines for people.

use std::collections::BTreeMap;

use git_meta_ledger::check::{
    Change, ColumnDifference, Divergence, Fingerprint, Report, RowDifference,
};
use git_meta_ledger::text::counted;
use serde_json::{Value, json};

use super::Ui;
use super::screen::list;

const MOST_COLUMNS: usize = 24;

pub fn print(report: &Report, ui: &mut Ui) {
    let summary = report.summary().map(|summary| format!(" ({summary})"));
    let summary = summary.unwrap_or_default();
    ui.line(format_args!(
        "{}: {}{summary}",
        report.object, report.status
    ));
    for source in &report.sources {
        let label = format!("  {} ({})", source.name, source.kind);
        match (&source.fingerprint, &source.error) {
            (Some(found), _) => ui.line(format_args!("{label}: {}", describe(found))),
            (None, error) => print_unreachable(&label, error.as_deref(), ui),
        }
    }
    if let Some(divergence) = &report.divergence {
        print_divergence(divergence, ui);
        print_advice(divergence, ui);
    }
    if !report.basis.compared.is_empty() {
        ui.line(format_args!(
            "  compared: {}",
            report.basis.compared.join(", ")
        ));
    }
    for blind_spot in &report.basis.cannot_detect {
        ui.line(format_args!("  cannot detect: {blind_spot}"));
    }
    for warning in &report.warnings {
        ui.line(format_args!("  {warning}"));
    }
    let rows = report.divergence.iter().filter_map(|it| it.rows.as_ref());
    rows.for_each(|it| print_rows(it, ui));
}

/// A server's own lines are marked, so that none can pass for one of ours.
pub fn print_unreachable(label: &str, error: Option<&str>, ui: &mut Ui) {
    let mut lines = error.unwrap_or_default().lines();
    let first = lines.next().unwrap_or_default();
    ui.line(format_args!("{label}: unreachable: {first}"));
    lines.for_each(|line| ui.line(format_args!("    | {line}")));
}

fn describe(found: &Fingerprint) -> String {
    let hash = |name: &str, hash: &Option<String>| Some(format!("{name} {:.12}", hash.as_ref()?));
    let parts = [
        found.record_count.map(|count| counted(count, "record")),
        hash("ids", &found.id_set_hash),
        hash("content", &found.content_hash),
        found.latest_id.as_ref().map(|id| format!("latest id {id}")),
        hash("categories", &found.categories_hash),
        found
            .latest_timestamp
            .as_ref()
            .map(|time| format!("updated {time}")),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() {
        return "answered, with no field to compare".to_owned();
    }
    parts.join(", ")
}

fn print_divergence(divergence: &Divergence, ui: &mut Ui) {
    let fields = divergence.disagreements.iter().map(|it| it.field.as_str());
    let fields = fields.collect::<Vec<_>>().join(", ");
    match divergence.count_diff.filter(|diff| *diff > 0) {
        Some(diff) => ui.line(format_args!("  differ in: {fields} (count_diff {diff})")),
        None => ui.line(format_args!("  differ in: {fields}")),
    }
    if let Some(name) = &divergence.odd_one_out {
        ui.line(format_args!("  the odd one out: {name}; the others agree"));
    }
    if !divergence.columns.is_empty() {
        let columns = divergence.columns.join(", ");
        ui.line(format_args!("  columns whose values differ: {columns}"));
    }
    let columns = divergence.rows.iter().flat_map(|it| &it.by_column);
    let line = |it: &ColumnDifference| {
        let (rows, values) = (counted(it.count, "row"), describe_values(&it.values));
        vec![format!(
            "    {} in {rows}, first at {}{values}",
            it.column, it.first_id
        )]
    };
    list(ui, MOST_COLUMNS, columns.map(line));
}

/// The lines that would explain the differences.
fn print_advice(divergence: &Divergence, ui: &mut Ui) {
    for (source, renames) in &divergence.renames {
        let names = renames
            .iter()
            .map(|(from, to)| format!("{}: {}", json!(from), json!(to)));
        ui.line(format_args!(
            "  if those are the same columns, give {source} this line:"
        ));
        ui.line(format_args!(
            "    rename: {{{}}}",
            Vec::from_iter(names).join(", ")
        ));
    }
    let Some(rows) = &divergence.rows else { return };
    let mut by_cause = BTreeMap::<_, Vec<_>>::new();
    for it in &rows.suggestions {
        by_cause
            .entry((&it.cause, it.unexplained, it.rule.is_null()))
            .or_default()
            .push(&*it.column);
    }
    let line = |((cause, unexplained, needs_zone), columns): ((&String, _, _), Vec<&str>)| {
        let (subject, rest) = match unexplained {
            None => ("the ids in ", String::new()),
            Some(0) => ("", String::new()),
            Some(count) => ("", format!(", but for {}", counted(count, "row"))),
        };
        let advice = if needs_zone {
            "; if so, give a source its time_zone"
        } else {
            ""
        };
        vec![format!(
            "  {subject}{}: only {cause}{rest}{advice}",
            columns.join(", ")
        )]
    };
    list(ui, MOST_COLUMNS / 2, by_cause.into_iter().map(line));
    if let Some(line) = rows.suggested_line() {
        ui.line("  if that does not matter, give the object this line:");
        ui.line(format_args!("    {line}"));
    }
}

/// They come last, as they may fill the screen.
fn print_rows(rows: &RowDifference, ui: &mut Ui) {
    for ((name, ids), count) in rows.only_in.iter().zip(rows.only_in_count.values()) {
        print_ids(&format!("only in {name}"), ids, *count, ui);
    }
    print_ids("changed", &rows.changed, rows.changed_count, ui);
    for change in &rows.changes {
        ui.line(format_args!(
            "    {}: {}",
            change.id,
            describe_change(change)
        ));
    }
}

fn describe_values(values: &BTreeMap<String, Value>) -> String {
    let each = Vec::from_iter(
        values
            .iter()
            .map(|(source, value)| format!("{value} in {source}")),
    );
    if each.is_empty() {
        String::new()
    } else {
        format!(" ({})", each.join(", "))
    }
}

fn describe_change(change: &Change) -> String {
    let counts = change
        .rows
        .iter()
        .map(|(name, rows)| format!("{rows} in {name}"));
    let counts = format!("rows: {}", Vec::from_iter(counts).join(", "));
    let label = |name: &String| match change.lookalike.contains(name) {
        true => format!("{name} (only in spacing, Unicode form or type)"),
        false => name.clone(),
    };
    let values = |name: &String| {
        change
            .values
            .get(name)
            .map(describe_values)
            .unwrap_or_default()
    };
    let columns: Vec<_> = change
        .columns
        .iter()
        .map(|it| label(it) + &values(it))
        .collect();
    let repeated = change.rows.values().any(|rows| *rows > 1);
    let parts = [
        (!columns.is_empty()).then(|| columns.join(", ")),
        repeated.then_some(counts),
        change
            .odd_one_out
            .as_ref()
            .map(|it| format!("only in {it}")),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join("; ")
}

/// As JSON, which keeps the id 7 apart from the id "7".
fn print_ids(label: &str, ids: &[Value], count: u64, ui: &mut Ui) {
    let listed: Vec<_> = ids.iter().map(Value::to_string).collect();
    match (listed.join(", "), count - ids.len() as u64) {
        _ if ids.is_empty() => {}
        (listed, 0) => ui.line(format_args!("  {label}: {listed}")),
        (listed, more) => ui.line(format_args!("  {label}: {listed} and {more} more")),
    }
}
