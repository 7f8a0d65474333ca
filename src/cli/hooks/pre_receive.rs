use git_meta_ledger::{Outcome, hook};

use super::{Context, tell_pusher};

/// Judge the push on standard input; the pre-receive hook runs this
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(_: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    // GitLab's pages show only such lines.
    if std::env::var_os("GL_ID").is_some() {
        context.ui.prefix = "GL-HOOK-ERR: ";
    }
    let judged = context
        .ledger()
        .and_then(|ledger| hook::pre_receive(&ledger, std::io::stdin().lock()));
    tell_pusher(&mut context.ui, judged)
}
