use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::{Init, Writer};
use serde_json::json;

use super::Context;

/// Start a ledger in this repository
///
/// The ledger is a branch of its own. No command that writes to it touches your
/// files, the index or HEAD. If there is a ledger already, nothing changes.
#[derive(clap::Args)]
pub struct Args {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ledger = context.ledger()?;
    let ui = &mut context.ui;
    match (Writer::of(&ledger).init()?, args.json) {
        (Init::Created(genesis), true) => {
            ui.json(&json!({"created": true, "ref": ledger.ref_name(), "entry": genesis}))
        }
        (Init::Exists(name), true) => ui.json(&json!({"created": false, "ref": name})),
        (Init::Created(_), false) => {
            ui.line(format_args!("started a ledger at {}", ledger.ref_name()))
        }
        (Init::Exists(name), false) => ui.line(format_args!(
            "a ledger already exists at {name}; nothing changed"
        )),
    }
    Ok(Outcome::Holds)
}
