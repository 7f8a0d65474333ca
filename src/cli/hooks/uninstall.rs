use git_meta_ledger::Outcome;
use git_meta_ledger::hook::{self, Hook, Removed};
use serde_json::json;

use super::{Context, path_text, shared_folder, warn_of_edits};

/// Remove the hooks, and restore those that were there before
#[derive(clap::Args)]
pub struct Args {
    /// Remove only the pre-receive hook
    #[arg(long)]
    server: bool,
    /// Remove even from a core.hooksPath that other repositories may share
    #[arg(long)]
    shared_hooks_path: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let hooks: &[Hook] = if args.server {
        &[Hook::PreReceive]
    } else {
        &[Hook::PreReceive, Hook::PrePush]
    };
    let removed = hook::uninstall(
        &context.ledger()?,
        hooks,
        shared_folder(args.shared_hooks_path),
    )?;
    let ui = &mut context.ui;
    if args.json {
        let describe = |one: &Removed| json!({"hook": one.hook, "path": path_text(&one.path), "restored": one.restored});
        ui.json(&json!({"removed": removed.iter().map(describe).collect::<Vec<_>>()}));
    } else if removed.is_empty() {
        ui.line("no hook of git meta is installed; nothing changed");
    } else {
        for one in &removed {
            let restored = if one.restored {
                ", and restored the earlier hook"
            } else {
                ""
            };
            ui.line(format_args!("removed {}{restored}", one.path.display()));
        }
    }
    for one in &removed {
        warn_of_edits(ui, one.edited_copy.as_deref());
    }
    Ok(Outcome::Holds)
}
