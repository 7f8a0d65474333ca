use anyhow::Context as _;
use git_meta_ledger::Outcome;
use git_meta_ledger::hook::{self, Hook};
use serde_json::json;

use super::{Context, path_text, shared_folder, warn_of_edits};

/// Add a pre-push hook to this clone, or a pre-receive hook to a server
#[derive(clap::Args)]
pub struct Args {
    /// Protect this repository from pushes, with a pre-receive hook
    #[arg(long)]
    server: bool,
    /// Write even into a core.hooksPath that other repositories may share
    #[arg(long)]
    shared_hooks_path: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ledger = context.ledger()?;
    let hook = if args.server {
        Hook::PreReceive
    } else {
        Hook::PrePush
    };
    let program = std::env::current_exe().context("cannot find this program's own path")?;
    let done = hook::install(
        &ledger,
        hook,
        &program,
        shared_folder(args.shared_hooks_path),
    )?;
    let status = hook::status(&ledger)?;
    let state = if args.server {
        &status.pre_receive
    } else {
        &status.pre_push
    };
    let ui = &mut context.ui;
    if args.json {
        ui.json(&json!({
            "hook": hook,
            "ref": ledger.ref_name(),
            "path": path_text(&done.path),
            "changed": done.changed,
            "kept": done.kept.as_deref().map(path_text),
            "in_force": state.is_in_force(),
        }));
    } else {
        let (name, path) = (hook.name(), done.path.display());
        ui.line(if done.changed {
            format!(
                "installed the {name} hook for {} at {path}",
                ledger.ref_name()
            )
        } else {
            format!("the {name} hook is already at {path}; nothing changed")
        });
        if let Some(kept) = &done.kept {
            ui.line(format_args!(
                "the earlier hook is kept at {}, and runs after it",
                kept.display()
            ));
        }
    }
    warn_of_edits(ui, done.edited_copy.as_deref());
    state
        .problems
        .iter()
        .for_each(|problem| ui.warning(problem));
    if !args.server {
        let install = crate::words::install_on_server(ledger.ref_name());
        ui.note(format_args!(
            "a pre-push hook is advice; `{install}` on the server protects"
        ));
    }
    Ok(if state.is_in_force() {
        Outcome::Holds
    } else {
        Outcome::Unverified
    })
}
