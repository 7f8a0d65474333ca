use git_meta_ledger::text::counted;
use git_meta_ledger::{Outcome, guard};

use super::{AllArg, Context, print_changes};

/// Release guards from their bindings, and record why
#[derive(clap::Args)]
pub struct Args {
    /// The guards; a path stands for all under it
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    /// Why they are no longer needed
    #[arg(long)]
    reason: String,
    #[command(flatten)]
    all: AllArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    let changes = guard::retire(&context.ledger()?, &args.names, &args.reason)?;
    let summary = format!("{} retired", counted(changes.retired.len() as u64, "guard"));
    Ok(print_changes(
        &mut context.ui,
        &changes,
        args.json,
        &summary,
    ))
}
