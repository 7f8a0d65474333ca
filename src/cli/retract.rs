use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Writer;

use super::Context;
use super::append::print_written;

/// Withdraw a claim; it stays in the ledger, marked
#[derive(clap::Args)]
pub struct Args {
    /// The entry's number (seq), or the start of a hash, claim id or commit id
    entry: String,
    /// Why it is withdrawn
    #[arg(long)]
    reason: String,
    /// Print the retraction as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let record = Writer::of(&context.ledger()?).retract(&args.entry, &args.reason)?;
    print_written(&mut context.ui, &record, args.json);
    Ok(Outcome::Holds)
}
