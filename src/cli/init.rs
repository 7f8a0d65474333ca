use git_meta_ledger::Outcome;

use super::Context;

/// Start a ledger in this repository
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, _: &mut Context) -> anyhow::Result<Outcome> {
    anyhow::bail!("this build has no ledger store")
}
