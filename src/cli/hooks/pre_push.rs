use git_meta_ledger::{Outcome, hook};

use super::{Context, tell_pusher};

/// Judge the push on standard input; the pre-push hook runs this
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let judged = context
        .ledger()
        .and_then(|ledger| hook::pre_push(&ledger, std::io::stdin().lock()));
    tell_pusher(&mut context.ui, judged)
}
