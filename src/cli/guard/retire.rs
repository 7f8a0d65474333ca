use git_meta_ledger::{Outcome, guard};

use super::{Context, print_changes};

/// Release guards from their bindings, and record why
#[derive(clap::Args)]
pub struct Args {
    /// The guards; a path stands for all under it
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    /// Why they are no longer needed
    #[arg(long)]
    reason: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let changes = guard::retire(&context.ledger()?, &args.names, &args.reason)?;
    let summary = format!("{} guard(s) retired", changes.retired.len());
    Ok(print_changes(
        &mut context.ui,
        &changes,
        args.json,
        &summary,
    ))
}
