use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::{Exchange, OnConflict};

use super::Context;
use super::sync_text::{print_accepted, print_replay};

/// Publish this clone's entries, replaying them if someone else was first
#[derive(clap::Args)]
pub struct Args {
    /// The remote [default: git config meta.remote, else origin]
    remote: Option<String>,
    /// Where the ledgers conflict, let the remote's win; a backup keeps what is dropped
    #[arg(long)]
    theirs: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let on_conflict = if args.theirs {
        OnConflict::Theirs
    } else {
        OnConflict::Stop
    };
    let done = Exchange::of(&context.ledger()?).push(args.remote.as_deref(), on_conflict)?;
    let ui = &mut context.ui;
    if args.json {
        ui.json(&done);
    } else {
        print_accepted(ui, &done.accepted);
        print_replay(ui, &done.replay);
        ui.line(format_args!(
            "pushed {} to {}",
            git_meta_ledger::text::counted(done.pushed, "entry"),
            done.remote
        ));
    }
    Ok(Outcome::Holds)
}
