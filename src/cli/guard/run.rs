use git_meta_ledger::Outcome;
use git_meta_ledger::guard::{RunPlan, RunReport, RunRow, RunStatus};
use git_meta_ledger::ledger::Writer;
use serde_json::Value;

use crate::cli::ci::{Case, FormatArg, Results, Standing};
use crate::cli::recording::{offer_no_record, record};
use crate::cli::screen::{AllArg, List, list, tally_outcomes};
use crate::cli::{Context, Ui, interrupt};

/// How much of a value a table shows.
const MAX_CELL_CHARS: usize = 60;

/// Run guard specs to see whether an old bug is back, and record the verdicts
///
/// This runs the commands that the specs name.
#[derive(clap::Args)]
pub struct Args {
    /// The specs to run [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Write nothing to the ledger; needs no ledger
    #[arg(long)]
    no_record: bool,
    #[command(flatten)]
    all: AllArg,
    #[command(flatten)]
    format: FormatArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    args.format
        .report("guard run", context, |context, results| {
            run_specs(&args, context, results)
        })
}

fn run_specs(args: &Args, context: &mut Context, results: &mut Results) -> anyhow::Result<Outcome> {
    let ledger = context.ledger()?;
    if !args.no_record {
        Writer::of(&ledger)
            .ensure_writable()
            .map_err(offer_no_record)?;
    }
    let plan = RunPlan::new(&ledger, &args.names)?;
    let ui = &mut context.ui;
    let mut reports = Vec::new();
    // A violation shows as soon as it is known. The rest waits, so as not to bury one.
    let mut violated = List::new(ui, 48);
    for report in plan.run(&interrupt::cancel_on_signal()) {
        interrupt::exit_if_interrupted();
        results.json(ui, &report);
        let (lines, outcome) = (lines(&report, ui), report.outcome());
        if outcome == Outcome::Finding {
            results.text(ui, |ui| violated.add(ui, lines.clone()));
        }
        let case = Case::new("guard", &report.name, outcome.into(), lines);
        results.add(case.at(Some(&report.path), Some(report.line)));
        ui.flush();
        reports.push(report);
    }
    violated.end(ui);
    results.text(ui, |ui| {
        let shows_passes = ui.lists_all || reports.len() == 1 || !args.names.is_empty();
        for outcome in [
            Some(Outcome::Unverified),
            shows_passes.then_some(Outcome::Holds),
        ] {
            let chosen = reports.iter().filter(|it| Some(it.outcome()) == outcome);
            let items = Vec::from_iter(chosen.map(|it| lines(it, ui)));
            list(ui, 24, items);
        }
    });
    let mut gone = Vec::new();
    for name in plan.missing() {
        let why = format!("MISSING: {name} is bound, but its spec is gone, so it was not run");
        let case = Case::new("guard", name, Standing::NotChecked, vec![why.clone()]);
        results.add(case.at(plan.bound_path(name), None));
        gone.push(why);
    }
    ui.asides(
        "warning",
        gone.iter()
            .chain(reports.iter().flat_map(|it| &it.warnings)),
    );
    if reports.iter().any(RunReport::has_drifted) {
        let list = crate::words::meta("guard list");
        ui.hint(&format!(
            "`{list}` shows what changed, and how to accept it"
        ));
    }
    let unchecked = plan.missing().iter().map(|_| Outcome::Unverified);
    let outcomes = reports.iter().map(RunReport::outcome).chain(unchecked);
    let outcome = outcomes.clone().max().unwrap_or_else(|| {
        let why = "there is no guard spec, so nothing was run";
        results.found_nothing(why, Standing::NotChecked, ui);
        ui.hint("write one in a file named *.guard.yaml");
        Outcome::Unverified
    });
    // Last, since a ledger that cannot be written must not hide what was found.
    let verdicts = reports.iter().map(RunReport::verdict).collect();
    let recorded = if args.no_record {
        Ok(())
    } else {
        record(&ledger, verdicts, ui)
    };
    let counts = tally_outcomes(outcomes.map(Some));
    results.text(ui, |ui| ui.line(format_args!("specs: {counts}")));
    results.conclude(outcome, recorded, ui)
}

fn lines(report: &RunReport, ui: &mut Ui) -> Vec<String> {
    ui.capture(|ui| print(report, ui))
}

fn print(report: &RunReport, ui: &mut Ui) {
    let reason = report.reason.as_ref().map(|it| format!(" ({it})"));
    let reason = reason.unwrap_or_default();
    ui.line(format_args!("{}: {}{reason}", report.name, report.status));
    if report.outcome() != Outcome::Holds {
        ui.line(format_args!("  at {}:{}", report.path, report.line));
    }
    if report.status != RunStatus::Holds && !report.rows.is_empty() {
        print_table(report, ui);
    }
    let shapes = [
        ("pathologyShape", &report.pathology_shape),
        ("correctShape", &report.correct_shape),
    ];
    for (label, shape) in shapes {
        if let (RunStatus::Violated, Some(shape)) = (report.status, shape) {
            ui.line(format_args!("  {label}: {}", shape.trim()));
        }
    }
    if report.has_drifted() {
        ui.line("  DRIFTED: this is not the spec that was bound, so that one went unchecked");
    }
}

fn print_table(report: &RunReport, ui: &mut Ui) {
    let head = report.sweep_variable.as_deref().unwrap_or("sweep");
    let width = |head: &str, column: fn(&RunRow) -> &Option<Value>| {
        let cells = report.rows.iter().map(|row| cell(column(row)));
        let widths = cells.map(|cell| cell.chars().count());
        widths.fold(head.chars().count().min(MAX_CELL_CHARS), usize::max)
    };
    let left = width(head, |row| &row.sweep_value);
    let middle = width("observed", |row| &row.observed);
    ui.line(format_args!("  {head:left$}  observed"));
    for row in &report.rows {
        // A program's own lines are marked, so that none can pass for one of ours.
        let mut error = row.error.as_deref().unwrap_or_default().lines();
        let remark = match (row.holds, &row.expected) {
            (Some(false), Some(_)) => format!("expected {}", cell(&row.expected)),
            (Some(false), None) => "breaks the invariant".to_owned(),
            _ => error.next().unwrap_or_default().to_owned(),
        };
        let (given, observed) = (cell(&row.sweep_value), cell(&row.observed));
        ui.line(format!("  {given:left$}  {observed:middle$}  {remark}").trim_end());
        error.for_each(|line| ui.line(format_args!("    | {line}")));
    }
}

/// As JSON, which keeps 7 apart from "7".
fn cell(value: &Option<Value>) -> String {
    let text = value.as_ref().map_or("-".to_owned(), Value::to_string);
    match text.char_indices().nth(MAX_CELL_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
