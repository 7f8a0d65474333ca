use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::OnConflict;
use git_meta_ledger::ledger::{Exchange, Moved, Replay};

use super::{Context, Ui};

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
        super::accept_rewrite::print_accepted(ui, &done.accepted);
        print_replay(ui, &done.replay);
        ui.line(format_args!(
            "pushed {} to {}",
            super::ui::entries(done.pushed),
            done.remote
        ));
    }
    Ok(Outcome::Holds)
}

pub fn print_replay(ui: &mut Ui, replay: &Replay) {
    for &Moved {
        from, to, count, ..
    } in &replay.moved
    {
        match count - 1 {
            0 => ui.line(format_args!("replayed seq {from} -> {to}")),
            more => ui.line(format_args!(
                "replayed seq {from}..{} -> {to}..{}",
                from + more,
                to + more
            )),
        }
    }
    for dropped in &replay.dropped {
        ui.line(format_args!("dropped seq {}: {}", dropped.seq, dropped.why));
    }
    if let Some(backup) = &replay.backup {
        ui.note(format_args!("the old tip is kept at {backup}"));
    }
}
