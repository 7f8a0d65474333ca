use git_meta_ledger::text::{counted, grouped};
use git_meta_ledger::{Outcome, guard};

use super::{AllArg, Context, print_changes};

/// Bind new guard specs and tests, and carry out approvals that have landed
#[derive(clap::Args)]
pub struct Args {
    /// Files, folders or single tests [default: every guard spec]
    #[arg(value_name = "PATH[::TEST]")]
    paths: Vec<String>,
    /// Bind these guards anew after a change; a path stands for all under it
    #[arg(long, value_name = "NAME", num_args = 1.., requires = "reason", conflicts_with = "paths")]
    rebind: Vec<String>,
    /// Why they changed
    #[arg(long, requires = "rebind")]
    reason: Option<String>,
    /// Also bind what the main branch lacks; main then fails until it has it
    #[arg(long)]
    unmerged: bool,
    #[command(flatten)]
    all: AllArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    let ledger = context.ledger()?;
    let admit = match args.unmerged {
        true => guard::Admit::Unmerged,
        false => guard::Admit::Merged,
    };
    let changes = match &args.reason {
        Some(reason) => guard::rebind(&ledger, &args.rebind, reason, admit)?,
        None => guard::bind(&ledger, &args.paths, admit)?,
    };
    let mut summary = format!(
        "{}, {} already present",
        counted(changes.bound.len() as u64, "new binding"),
        grouped(changes.already_present as u64)
    );
    for (count, verb) in [
        (changes.rebound.len(), "rebound"),
        (changes.retired.len(), "retired"),
    ] {
        if count > 0 {
            summary += &format!(", {} {verb}", grouped(count as u64));
        }
    }
    let outcome = print_changes(&mut context.ui, &changes, args.json, &summary);
    if args.paths.is_empty()
        && args.rebind.is_empty()
        && changes.bound.len() + changes.already_present + changes.skipped.len() == 0
    {
        let bind = crate::words::meta("guard bind PATH");
        context.ui.hint(&format!(
            "without a path, only guard specs are bound; for tests: {bind}"
        ));
    }
    Ok(outcome)
}
