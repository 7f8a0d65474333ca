use git_meta_ledger::Outcome;
use git_meta_ledger::guard::{self, Scope};

use super::{Context, print_bindings};

/// List the bound guards with their status, and the specs that are not bound
#[derive(clap::Args)]
pub struct Args {
    /// Read the guards from this commit, not from the work tree
    #[arg(long)]
    rev: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let mut scope = Scope::default();
    scope.rev = args.rev;
    let report = guard::list(&context.ledger()?, &scope)?;
    let ui = &mut context.ui;
    if args.json {
        ui.json(&crate::words::worded(&report, &report.hints));
    } else {
        print_bindings(ui, &report, |_| true);
        for name in report.unbound.iter().flatten() {
            ui.line(format_args!("  UNBOUND: {name}"));
        }
    }
    report.notes.iter().for_each(|note| ui.note(note));
    ui.hints(&report.hints);
    Ok(report.outcome())
}
