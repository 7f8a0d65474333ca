use git_meta_ledger::Outcome;
use git_meta_ledger::guard::{self, Scope};

use super::{AllArg, Context, guard_text, labelled};

/// List the bound guards with their status, open approvals and unbound specs
#[derive(clap::Args)]
pub struct Args {
    /// Read the guards from this commit, not from the work tree
    #[arg(long)]
    rev: Option<String>,
    #[command(flatten)]
    all: AllArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    let mut scope = Scope::default();
    scope.rev = args.rev;
    let report = guard::list(&context.ledger()?, &scope)?;
    let ui = &mut context.ui;
    if args.json {
        ui.json(&crate::words::worded(&report, &report.hints));
    } else {
        guard_text::print_problems(ui, &report);
        labelled(ui, "UNBOUND", report.unbound.iter().flatten());
        guard_text::print_open_approvals(ui, &report);
        // The names are what was asked for, but a failure must stay on the screen.
        if ui.lists_all || report.ok || report.total <= super::MOST_NAMED {
            guard_text::print_rest(ui, &report);
        }
    }
    ui.asides("note", &report.notes);
    ui.hints(&report.hints);
    if !args.json {
        let (counts, open) = (guard_text::counts(&report), guard_text::open_count(&report));
        ui.line(format_args!("guards:  {counts}{open}"));
    }
    Ok(report.outcome())
}
