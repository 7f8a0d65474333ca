use git_meta_ledger::Outcome;
use git_meta_ledger::hook::{self, Hook, HookStatus, Status};
use serde_json::{Value, json};

use super::{Context, Ui, path_text};

/// Say whether this repository refuses a rewrite; exit 3 if not
#[derive(clap::Args)]
pub struct Args {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ledger = context.ledger()?;
    let status = hook::status(&ledger)?;
    let ui = &mut context.ui;
    if args.json {
        ui.json(&json!({
            "protected": status.is_protected(),
            "ref": ledger.ref_name(),
            "guarded_branches": status.guarded_branches,
            "pre_receive": describe(&status.pre_receive),
            "pre_push": describe(&status.pre_push),
        }));
    } else {
        print_hook(ui, Hook::PreReceive, &status.pre_receive);
        print_hook(ui, Hook::PrePush, &status.pre_push);
        print_verdict(ui, &status, ledger.ref_name());
    }
    Ok(status.outcome())
}

fn describe(state: &HookStatus) -> Value {
    json!({
        "path": path_text(&state.path),
        "installed": state.installed,
        "in_force": state.is_in_force(),
        "problems": state.problems,
    })
}

fn print_hook(ui: &mut Ui, hook: Hook, state: &HookStatus) {
    let word = match (state.installed, state.is_in_force()) {
        (_, true) => "in force",
        (true, false) => "faulty",
        (false, false) => "not installed",
    };
    ui.line(format_args!(
        "{}: {word} at {}",
        hook.name(),
        state.path.display()
    ));
    for problem in &state.problems {
        ui.line(format_args!("  {problem}"));
    }
}

fn print_verdict(ui: &mut Ui, status: &Status, ref_name: &str) {
    if status.is_protected() {
        for branch in &status.guarded_branches {
            ui.line(format_args!("guarded branch: {branch}"));
        }
        ui.line(format_args!("PROTECTED: {ref_name}"));
        return;
    }
    ui.line(format_args!("NOT PROTECTED: {ref_name}"));
    if status.pre_push.installed {
        ui.note("a pre-push hook is advice, not protection: `git push --no-verify` skips it");
    }
    let install = crate::words::install_on_server(ref_name);
    ui.hint(&format!("run `{install}` in the server's repository"));
}
