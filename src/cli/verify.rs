use std::path::PathBuf;

use git_meta_ledger::guard::Status;
use git_meta_ledger::guard::verify::{self, Options, Verification};
use git_meta_ledger::ledger::{ChainReport, Depth, Ledger};
use git_meta_ledger::{ErrorKind, Outcome};

use super::ci::{Case, FormatArg, Results, Standing};
use super::guard::{MOST_LISTED, print_bindings, print_guard};
use super::{Context, Ui, checkpoint, input};

/// Check that nothing in the ledger was altered, and that its guards are intact
///
/// It runs nothing from the repository. If the ledger holds, this clone remembers
/// its newest entry (the head), to notice a later rewrite.
#[derive(clap::Args)]
pub struct Args {
    /// Check only what follows the last head that this clone verified
    #[arg(long)]
    quick: bool,
    /// Read the guards and the checkpoint from this commit, not from the work tree
    #[arg(long)]
    rev: Option<String>,
    /// Fail only for guards that changed since the merge base with REV; REV's checkpoint counts too
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Take the bindings as of this entry, for an old checkout
    #[arg(long, value_name = "ENTRY", conflicts_with_all = ["quick", "file"])]
    at: Option<String>,
    /// Check a JSON Lines ledger instead; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with = "quick")]
    file: Option<PathBuf>,
    /// Fail unless the ledger extends this checkpoint [default: config/ledger.checkpoint]
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    format: FormatArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    args.format.report("verify", context, |context, results| {
        examine(&args, context, results)
    })
}

fn examine(args: &Args, context: &mut Context, results: &mut Results) -> anyhow::Result<Outcome> {
    let mut options = Options::default();
    options.depth = if args.quick {
        Depth::Quick
    } else {
        Depth::Full
    };
    options.scope.rev.clone_from(&args.rev);
    options.scope.base.clone_from(&args.base);
    options.at.clone_from(&args.at);
    if let Some(path) = &args.checkpoint {
        options.checkpoint = Some((input::name(path), checkpoint::read(path)?));
    }
    let result = match &args.file {
        Some(path) => {
            let repository = repository_if_any(context);
            verify::file(input::open(path)?, repository.as_ref(), &options)
                .map_err(input::blame(path))?
        }
        None => verify::repository(&context.ledger()?, &options)?,
    };
    let ui = &mut context.ui;
    for note in result.chain.notes.iter().chain(&result.bindings.notes) {
        ui.note(note);
    }
    results.show(
        &crate::words::verified(&result),
        |_, ui| print(&result, ui),
        ui,
    );
    add_cases(&result, results, ui);
    ui.hints(&result.chain.hints);
    ui.hints(&result.bindings.hints);
    Ok(result.outcome())
}

/// An export must stay verifiable beside a repository that no longer opens.
fn repository_if_any(context: &mut Context) -> Option<Ledger> {
    let opened = context.ledger().inspect_err(|error| {
        if error.kind() != ErrorKind::NoRepository {
            let why = format!("no guard or checkpoint was read from this repository: {error}");
            context.ui.warning(why);
        }
    });
    opened.ok()
}

fn add_cases(result: &Verification, results: &mut Results, ui: &mut Ui) {
    let Verification {
        chain, bindings, ..
    } = result;
    let lines = ui.capture(|ui| print_chain(ui, chain));
    results.add(Case::new("ledger", "chain", chain.outcome().into(), lines));
    if !bindings.unverified.is_empty() {
        let why = bindings.unverified.clone();
        results.add(Case::new("ledger", "bindings", Standing::NotChecked, why));
    }
    for guard in &bindings.guards {
        let standing = match guard.status {
            _ if guard.fails => Standing::Failed,
            Status::Intact | Status::Approved => Standing::Passed,
            // Only a comparison with the base can excuse a change.
            _ if bindings.unverified.is_empty() => Standing::Excused,
            _ => Standing::NotChecked,
        };
        let lines = ui.capture(|ui| print_guard(ui, guard));
        let case = Case::new("binding", &guard.name, standing, lines);
        results.add(case.at(Some(&guard.path), guard.line));
    }
}

fn print(result: &Verification, ui: &mut Ui) {
    print_chain(ui, &result.chain);
    let is_few = result.bindings.total <= MOST_LISTED;
    print_bindings(ui, &result.bindings, |guard| {
        is_few || guard.status != Status::Intact
    });
    print_verdict(ui, result.outcome());
}

pub fn print_verdict(ui: &mut Ui, outcome: Outcome) {
    ui.line(match outcome {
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
    if let Some(report) = &chain.checkpoint {
        let size = report.checkpoint.size();
        ui.line(format_args!(
            "checkpoint: ok={} entries={size} ({})",
            report.ok, report.source
        ));
    }
}
