//! `git meta hooks`, and what its commands share.

mod agent_stop;
mod install;
mod pre_push;
mod pre_receive;
mod status;
mod uninstall;

use std::path::Path;

use git_meta_ledger::Outcome;
use git_meta_ledger::hook::{Refusal, SharedFolder};

use super::screen::list;
use super::{Context, Ui, guard_text};

/// Install git hooks that refuse a rewrite of the ledger
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

commands! {
    Install => install,
    Uninstall => uninstall,
    Status => status,
    AgentStop => agent_stop,
    PreReceive => pre_receive,
    PrePush => pre_push,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    args.command.run(context)
}

fn shared_folder(allowed: bool) -> SharedFolder {
    if allowed {
        SharedFolder::Allow
    } else {
        SharedFolder::Refuse
    }
}

/// For JSON, which cannot hold a path that is not UTF-8.
fn path_text(path: &Path) -> String {
    path.display().to_string()
}

fn warn_of_edits(ui: &mut Ui, copy: Option<&Path>) {
    if let Some(copy) = copy {
        ui.warning(format_args!(
            "the script had been modified; a copy is at {}",
            copy.display()
        ));
    }
}

/// Tells the pusher. An error refuses the push too.
fn tell_pusher(
    ui: &mut Ui,
    judged: git_meta_ledger::Result<Vec<Refusal>>,
) -> anyhow::Result<Outcome> {
    let refusals = judged.map_err(|error| error.at("push refused, as it could not be checked"))?;
    // A pusher cannot give a hook an option.
    ui.how_to_see_all = "";
    let mut room = 60_usize;
    for (shown, refusal) in refusals.iter().enumerate() {
        if room == 0 {
            ui.aside(
                "refused",
                format_args!("… and {} more", refusals.len() - shown),
            );
            break;
        }
        ui.aside("refused", &refusal.ref_name);
        let reasons = ui.capture(|ui| {
            guard_text::print(ui, &refusal.guards);
            list(ui, 20, refusal.reasons.iter().map(|it| vec![it.clone()]));
        });
        reasons.iter().for_each(|it| ui.aside("reason", it));
        ui.hints(std::slice::from_ref(&refusal.hint));
        room = room.saturating_sub(reasons.len() + 2);
    }
    Ok(if refusals.is_empty() {
        Outcome::Holds
    } else {
        Outcome::Finding
    })
}
