use git_meta_ledger::Outcome;
use git_meta_ledger::status::Overview;
use serde_json::json;

use super::registry::RegistryArg;
use super::verify::print_verdict;
use super::{Context, Ui};

/// Show the ledger's health, the guards and each object's last verdict
///
/// It asks no source and runs nothing. The worst result decides the exit code.
#[derive(clap::Args)]
pub struct Args {
    /// Count only the verdicts with this label [default: every environment]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    #[command(flatten)]
    registry: RegistryArg,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let env = args.env.as_deref().map(str::parse).transpose()?;
    let ledger = context.ledger()?;
    let ui = &mut context.ui;
    let registry = args.registry.load_if_any(ui);
    let overview = Overview::read(&ledger, &registry, env)?;
    let outcome = overview.outcome();
    if args.json {
        let (mut all, verified) = (
            json!(overview),
            crate::words::verified(overview.verification()),
        );
        (all["chain"], all["bindings"]) = (json!(verified.chain), json!(verified.bindings));
        ui.json(&all);
    } else {
        overview.lines().iter().for_each(|line| ui.line(line));
        print_verdict(ui, outcome);
    }
    print_asides(&overview, ui);
    match registry {
        // No trouble with a file may hide a finding.
        Err(error) if outcome == Outcome::Finding => ui.warning(error),
        registry => drop(registry?),
    }
    Ok(outcome)
}

pub fn print_asides(overview: &Overview, ui: &mut Ui) {
    let result = overview.verification();
    for note in result.chain.notes.iter().chain(&result.bindings.notes) {
        ui.note(note);
    }
    ui.hints(&result.chain.hints);
    ui.hints(&result.bindings.hints);
}
