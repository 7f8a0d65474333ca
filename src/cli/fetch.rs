use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Exchange;
use git_meta_ledger::text::counted;

use super::Context;
use crate::words::meta;

/// Fetch the ledger, and verify it before the local one moves
#[derive(clap::Args)]
pub struct Args {
    /// The remote [default: git config meta.remote, else origin]
    remote: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let done = Exchange::of(&context.ledger()?).fetch(args.remote.as_deref())?;
    let ui = &mut context.ui;
    if args.json {
        ui.json(&done);
    } else {
        super::sync_text::print_accepted(ui, &done.accepted);
        ui.line(format_args!(
            "fetched {} from {}",
            counted(done.fetched, "new entry"),
            done.remote
        ));
    }
    match (done.unpushed, done.unread) {
        (0, _) => {}
        (unpushed, 0) => ui.note(format_args!(
            "{unpushed} unpushed; `{}` publishes them",
            meta("push")
        )),
        (unpushed, unread) => ui.note(format_args!(
            "the two ledgers have diverged: {unpushed} unpushed, {unread} unread; `{}` joins them",
            meta("push")
        )),
    }
    Ok(Outcome::Holds)
}
