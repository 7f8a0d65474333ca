use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Writer;

use super::Context;
use super::append::print_written;

/// Withdraw a claim; it stays in the ledger, marked
#[derive(clap::Args)]
pub struct Args {
    /// The entry's number (seq), or the start of a hash, claim id or commit id
    #[arg(required_unless_present = "env")]
    entry: Option<String>,
    /// Withdraw every verdict so far with this label, in place of one entry
    #[arg(long, value_name = "NAME", conflicts_with = "entry")]
    env: Option<String>,
    /// Why it is withdrawn
    #[arg(long)]
    reason: String,
    /// Print the retraction as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ledger = context.ledger()?;
    let (writer, entry) = (Writer::of(&ledger), args.entry.unwrap_or_default());
    let record = match &args.env {
        Some(env) => writer.retract_environment(env, &args.reason)?,
        None => writer.retract(&entry, &args.reason)?,
    };
    print_written(&mut context.ui, &record, args.json);
    Ok(Outcome::Holds)
}
