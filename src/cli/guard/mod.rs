//! `git meta guard`, and what its commands share.

mod approve;
mod bind;
mod list;
mod retire;
mod run;

use git_meta_ledger::Outcome;
use git_meta_ledger::guard::Changes;
use git_meta_ledger::text::{counted, grouped};

use super::screen::{AllArg, labelled, list};
use super::{Context, Ui, guard_text};

/// More entries of one kind than this are only counted.
const MOST_NAMED: usize = 10;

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

/// Shows what a command left failing, then what it did, ending in `summary`.
fn print_changes(ui: &mut Ui, changes: &Changes, json: bool, summary: &str) -> Outcome {
    if json {
        ui.json(&crate::words::worded(changes, &changes.hints));
    } else {
        guard_text::print(ui, &changes.failing);
        labelled(ui, "NOT BOUND", &changes.skipped);
        for (verb, written) in [
            ("bound", &changes.bound),
            ("rebound", &changes.rebound),
            ("retired", &changes.retired),
            ("approved", &changes.approved),
        ] {
            if ui.lists_all || written.len() <= MOST_NAMED {
                let lines = written
                    .iter()
                    .map(|it| vec![format!("{verb} {} (seq {})", it.name, it.seq)]);
                list(ui, MOST_NAMED, lines);
            }
        }
    }
    let empty = changes.without_tests.iter();
    let empty = empty.map(|it| format!("{it} looks like a test file, but no test was found in it"));
    ui.asides("warning", empty);
    if let [first, ..] = &changes.fixtures[..] {
        let count = counted(changes.fixtures.len() as u64, "fixture");
        let note = format!("passed over {count} that no runner collects, such as {first}");
        ui.asides("note", &[note]);
    }
    ui.asides("warning", &changes.warnings);
    ui.hints(&changes.hints);
    if !json {
        let left = [
            (changes.failing.len(), "failing"),
            (changes.skipped.len(), "not bound"),
        ];
        let left = left
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(count, what)| format!(", {} {what}", grouped(*count as u64)));
        ui.line(format_args!("{summary}{}", String::from_iter(left)));
    }
    changes.outcome()
}
