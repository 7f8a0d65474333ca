use git_meta_ledger::text::{counted, grouped};
use git_meta_ledger::{Outcome, guard};

use super::{AllArg, Context, print_changes};

/// Allow a guard's new version, or its removal, while its binding still stands
#[derive(clap::Args)]
pub struct Args {
    /// The guards; a path stands for all under it
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    /// Why the change is acceptable
    #[arg(long)]
    reason: String,
    /// Approve the version in this commit, not the one in the work tree
    #[arg(long)]
    rev: Option<String>,
    #[command(flatten)]
    all: AllArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    let changes = guard::approve(
        &context.ledger()?,
        &args.names,
        &args.reason,
        args.rev.as_deref(),
    )?;
    let summary = format!(
        "{}, {} intact or approved already",
        counted(changes.approved.len() as u64, "new approval"),
        grouped(changes.already_present as u64)
    );
    Ok(print_changes(
        &mut context.ui,
        &changes,
        args.json,
        &summary,
    ))
}
