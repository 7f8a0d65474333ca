use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Exchange;

use super::Context;
use super::append::print_written;
use super::sync_text::print_replay;

/// Leave stray commits, such as a web edit or a merge, out of the chain
#[derive(clap::Args)]
pub struct Args {
    /// Every stray commit, as `verify` or `fetch` names them
    #[arg(value_name = "COMMIT", required = true)]
    commits: Vec<String>,
    /// How they got there
    #[arg(long)]
    reason: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let done = Exchange::of(&context.ledger()?).accept_damage(&args.commits, &args.reason)?;
    let ui = &mut context.ui;
    if args.json {
        ui.json(&done);
        return Ok(Outcome::Holds);
    }
    if done.entries.is_empty() {
        ui.line("nothing to accept: they are left out already");
    }
    done.entries
        .iter()
        .for_each(|record| print_written(ui, record, false));
    print_replay(ui, &done.replay);
    Ok(Outcome::Holds)
}
