use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Exchange;

use super::Context;
use super::sync_text::print_accepted;

/// Record that the ledger lost a remembered head, and go on without it
///
/// Use it after a force-push or a reset that cannot be undone. Until then, this
/// clone refuses to add entries.
#[derive(clap::Args)]
pub struct Args {
    /// Why the loss is acceptable
    #[arg(long)]
    reason: String,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let accepted = Exchange::of(&context.ledger()?).accept_rewrite(&args.reason)?;
    let ui = &mut context.ui;
    if args.json {
        ui.json(&serde_json::json!({"accepted": accepted}));
        return Ok(Outcome::Holds);
    }
    if accepted.is_empty() {
        ui.line("nothing to accept: the ledger holds every head that this clone remembers");
    }
    print_accepted(ui, &accepted);
    Ok(Outcome::Holds)
}
