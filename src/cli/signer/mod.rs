//! `git meta signer`.

mod add;
mod list;
mod revoke;

use git_meta_ledger::Outcome;

use super::Context;

/// Say whose SSH keys may write to the ledger, and what each may do
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

commands! {
    Add => add,
    Revoke => revoke,
    List => list,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    args.command.run(context)
}
