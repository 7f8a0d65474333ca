use git_meta_ledger::{Outcome, trust};

use super::Context;
use crate::cli::append::print_written;

/// End a signer; their earlier entries stay valid
#[derive(clap::Args)]
pub struct Args {
    /// The signer
    name: String,
    /// Why
    #[arg(long)]
    reason: String,
    /// Print the entry as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let record = trust::revoke_signer(&context.ledger()?, &args.name, &args.reason)?;
    print_written(&mut context.ui, &record, args.json);
    Ok(Outcome::Holds)
}
