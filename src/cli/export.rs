use std::io::IsTerminal;

use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::Reader;

use super::Context;

/// Print the ledger as JSON Lines, oldest entry first
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    // Canonical JSON leaves some control characters as they are.
    let on_terminal = std::io::stdout().is_terminal();
    let ledger = context.ledger()?;
    let ui = &mut context.ui;
    Reader::of(&ledger).export(|entry| {
        if on_terminal {
            ui.line(entry.json());
        } else {
            ui.verbatim(entry.json());
        }
        ui.wants_more()
    })?;
    Ok(Outcome::Holds)
}
