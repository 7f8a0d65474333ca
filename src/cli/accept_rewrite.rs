use std::ops::ControlFlow;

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
    /// Only list the guards that would lose their protection
    #[arg(long, conflicts_with = "json")]
    dry_run: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let (ledger, ui, mut is_lost) = (context.ledger()?, &mut context.ui, false);
    let accepted = Exchange::of(&ledger).accept_rewrite(&args.reason, |guards| {
        is_lost = true;
        for name in guards {
            ui.warning(format_args!(
                "{name} loses the binding that the lost history gave it"
            ));
        }
        match args.dry_run {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    })?;
    if args.dry_run && is_lost {
        ui.line("a remembered head is lost; nothing was written");
        return Ok(Outcome::Holds);
    }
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
