use std::path::PathBuf;

use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::{ChainReport, Depth};
use git_meta_ledger::verify::{self, Options, Verification};

use super::{Context, Ui, input};

/// Check that nothing in the ledger was altered, and that its guards are intact
#[derive(clap::Args)]
pub struct Args {
    /// Check only what follows the last head that this clone verified
    #[arg(long)]
    quick: bool,
    /// Check a JSON Lines ledger instead; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "quick")]
    file: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let mut options = Options::default();
    options.depth = if args.quick {
        Depth::Quick
    } else {
        Depth::Full
    };
    let result = match &args.file {
        Some(path) => verify::file(input::open(path)?).map_err(input::blame(path))?,
        None => verify::repository(&context.ledger()?, &options)?,
    };
    let ui = &mut context.ui;
    for note in &result.chain.notes {
        ui.note(note);
    }
    if args.json {
        ui.json(&result);
    } else {
        print(ui, &result);
    }
    for hint in &result.chain.hints {
        ui.hint(hint);
    }
    Ok(result.outcome())
}

fn print(ui: &mut Ui, result: &Verification) {
    print_chain(ui, &result.chain);
    let bindings = &result.bindings;
    ui.line(format_args!(
        "bindings: ok={} total={} intact={} drifted={} missing={}",
        bindings.ok, bindings.total, bindings.intact, bindings.drifted, bindings.missing
    ));
    ui.line(match result.outcome() {
        Outcome::Holds => "verdict: PASS",
        Outcome::Finding => "verdict: FAIL",
        Outcome::Unverified => "verdict: UNVERIFIED",
    });
}

fn print_chain(ui: &mut Ui, chain: &ChainReport) {
    let scope = chain
        .checked_after
        .map(|seq| format!(" (quick: checked only after seq {seq})"));
    ui.line(format_args!(
        "chain: ok={} entries={}{}",
        chain.ok,
        chain.entries,
        scope.unwrap_or_default()
    ));
    for violation in &chain.violations {
        ui.line(format_args!("  {violation}"));
    }
    for stray in &chain.left_out {
        ui.line(format_args!(
            "  LEFT OUT: commit {} (accepted at seq {}: {})",
            stray.commit.short(),
            stray.accepted_at,
            stray.reason
        ));
    }
    for why in &chain.unverified {
        ui.line(format_args!("  UNVERIFIED: {why}"));
    }
}
