//! `git meta guard`, and how guards are shown.

mod approve;
mod bind;
mod list;
mod retire;
mod run;

use git_meta_ledger::Outcome;
use git_meta_ledger::guard::{BindingsReport, Changes, GuardReport};

use super::{Context, Ui};

/// Beyond this many, guards with nothing wrong are counted and not listed.
pub const MOST_LISTED: usize = 20;

/// Bind regression guards and tests, so that weakening one fails `verify`
///
/// A guard is a test, or a spec (*.guard.yaml) that describes a bug that was
/// fixed. To bind it is to record its digest in the ledger.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

commands! {
    Bind => bind,
    List => list,
    Approve => approve,
    Retire => retire,
    Run => run,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    args.command.run(context)
}

pub fn print_guard(ui: &mut Ui, guard: &GuardReport) {
    ui.line(format_args!("  {guard}"));
    for line in &guard.diff {
        ui.line(format_args!("      {line}"));
    }
}

pub fn print_bindings(ui: &mut Ui, report: &BindingsReport, shown: impl Fn(&GuardReport) -> bool) {
    let BindingsReport {
        ok,
        total,
        intact,
        approved,
        drifted,
        missing,
        ..
    } = report;
    let approved = if *approved > 0 {
        format!(" approved={approved}")
    } else {
        String::new()
    };
    ui.line(format_args!("bindings: ok={ok} total={total} intact={intact} drifted={drifted} missing={missing}{approved}"));
    for guard in report.guards.iter().filter(|guard| shown(guard)) {
        print_guard(ui, guard);
    }
    for why in &report.unverified {
        ui.line(format_args!("  UNVERIFIED: {why}"));
    }
}

/// Shows what a command did, ending in `summary`.
fn print_changes(ui: &mut Ui, changes: &Changes, json: bool, summary: &str) -> Outcome {
    if json {
        ui.json(&crate::words::worded(changes, &changes.hints));
    } else {
        let few_new = if changes.bound.len() <= MOST_LISTED {
            &changes.bound[..]
        } else {
            &[]
        };
        let written = [
            ("bound", few_new),
            ("rebound", &changes.rebound),
            ("retired", &changes.retired),
            ("approved", &changes.approved),
        ];
        for (verb, list) in written {
            for change in list {
                ui.line(format_args!(
                    "  {verb} {} (seq {})",
                    change.name, change.seq
                ));
            }
        }
        for guard in &changes.failing {
            print_guard(ui, guard);
        }
        for why in &changes.skipped {
            ui.line(format_args!("  NOT BOUND: {why}"));
        }
        ui.line(summary);
    }
    changes
        .warnings
        .iter()
        .for_each(|warning| ui.warning(warning));
    ui.hints(&changes.hints);
    changes.outcome()
}
