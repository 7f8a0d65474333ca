use git_meta_ledger::suite::Proposal;
use git_meta_ledger::text::{counted, grouped};
use git_meta_ledger::{Outcome, guard};

use super::{AllArg, Context, print_changes};
use crate::cli::guard_text;
use crate::cli::screen::labelled;

/// Allow a guard's new version, or its removal, while its binding still stands
///
/// It also takes what `test` finds. It runs nothing.
#[derive(clap::Args)]
pub struct Args {
    /// The guards, or changed files that serve them; a path stands for all under it
    #[arg(value_name = "NAME", required_unless_present = "base")]
    names: Vec<String>,
    /// What changed since the merge base with REV: without a name, all of it
    #[arg(long, value_name = "REV")]
    base: Option<String>,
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
    let (ledger, mut scope) = (context.ledger()?, guard::Scope::default());
    (scope.rev, scope.base) = (args.rev, args.base);
    let proposal = Proposal::new(&ledger, &args.names, &scope)?;
    if !args.json {
        guard_text::print(&mut context.ui, &proposal.guards);
        labelled(&mut context.ui, "CHANGED", &proposal.files);
        labelled(&mut context.ui, "FOR TESTS ONLY", &proposal.cheats);
    }
    let changes = proposal.approve(&ledger, &args.reason)?;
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
