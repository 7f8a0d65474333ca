use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Writer;

use super::Context;
use crate::cli::append::print_written;

/// Revoke a signer; their earlier entries stay valid
#[derive(clap::Args)]
pub struct Args {
    /// Their name, as `signer list` shows it
    name: String,
    /// Why they may no longer write
    #[arg(long)]
    reason: String,
    /// Print the entry as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let record = Writer::of(&context.ledger()?).revoke_signer(&args.name, &args.reason)?;
    print_written(&mut context.ui, &record, args.json);
    Ok(Outcome::Holds)
}
