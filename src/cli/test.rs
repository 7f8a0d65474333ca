use std::io::IsTerminal;

use git_meta_ledger::check::Environment;
use git_meta_ledger::ledger::Writer;
use git_meta_ledger::suite::{self, Options, Phase, Watch};
use git_meta_ledger::text::printable;
use git_meta_ledger::{Outcome, Progress};

use super::ci::{FormatArg, Results};
use super::screen::AllArg;
use super::{Context, interrupt, meter, test_text};
use crate::words;

/// Run the tests, and replay those that changed as they were
///
/// An honest edit of a test passes in both versions. One that hides a failure does not.
/// This runs the commands that config/suites.yaml names.
#[derive(clap::Args)]
pub struct Args {
    /// The suites to run [default: all]
    #[arg(value_name = "SUITE")]
    suites: Vec<String>,
    /// Replay the tests of the merge base with REV [default: of the last commit that passed]
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// After a pass, accept the cleared changes, bind new tests and carry out approvals
    #[arg(long, conflicts_with = "no_record")]
    bind: bool,
    /// Write no receipt to the ledger
    #[arg(long)]
    no_record: bool,
    /// Label the receipts with where they ran [default: $GIT_META_ENV]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    #[command(flatten)]
    all: AllArg,
    #[command(flatten)]
    format: FormatArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    (args.format).report("test", context, |context, results| {
        run_suites(&args, context, results)
    })
}

fn run_suites(
    args: &Args,
    context: &mut Context,
    results: &mut Results,
) -> anyhow::Result<Outcome> {
    let env = match &args.env {
        Some(label) => Some(label.parse()?),
        None => Environment::from_variable()?,
    };
    let mut options = Options::default();
    options.suites.clone_from(&args.suites);
    options.base.clone_from(&args.base);
    options.env = env.map(|it| it.to_string());
    (options.record, options.bind) = (!args.no_record, args.bind);
    let ledger = context.ledger()?;
    if options.record {
        // A ledger that was altered is a finding, which the run reports.
        let is_altered = || {
            git_meta_ledger::guard::verify::repository(&ledger, &Default::default())
                .is_ok_and(|it| !it.chain.ok)
        };
        match Writer::of(&ledger).ensure_writable() {
            Err(error) if !is_altered() => {
                return Err(super::recording::offer_no_record(error).into());
            }
            _ => {}
        }
    }
    let progress = Progress::default();
    let watch = Watch {
        cancel: &interrupt::cancel_on_signal(),
        progress: &progress,
        on_phase: &|suite, phase| show_phase(suite, phase, &progress),
    };
    let result = suite::test(&ledger, &options, watch);
    interrupt::exit_if_interrupted();
    let (report, recorded) = result?;
    let ui = &mut context.ui;
    results.json(ui, &words::tested(&report));
    test_text::print(&report, recorded.is_ok(), results, ui);
    results.conclude(report.outcome(), recorded.map_err(Into::into), ui)
}

/// A log has no meter, so it gets a line.
pub fn show_phase(suite: &str, phase: Phase, progress: &Progress) {
    let activity = format!("{}: {}", printable(suite), words::phase(phase));
    match std::io::stderr().is_terminal() {
        true => meter::count(activity, progress, "tests"),
        false => meter::log(&activity),
    }
}
