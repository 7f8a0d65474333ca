use std::collections::HashSet;

use git_meta_ledger::check::registry::Registry;
use git_meta_ledger::check::{self, Environment, FailOn, Options, Report};
use git_meta_ledger::ledger::Writer;
use git_meta_ledger::{Error, Outcome};

use super::check_text::print;
use super::ci::{Case, FormatArg, Results, Standing};
use super::recording::{offer_no_record, record};
use super::registry::RegistryArg;
use super::screen::{AllArg, list, tally_outcomes};
use super::{Context, Ui, interrupt};

/// Compare the copies of your data, and record the verdicts
///
/// The registry declares the objects, such as a table, and the sources that hold
/// a copy of each. This runs the commands that it names.
#[derive(clap::Args)]
pub struct Args {
    /// The objects to check [default: all]
    #[arg(value_name = "OBJECT")]
    objects: Vec<String>,
    #[command(flatten)]
    registry: RegistryArg,
    /// List the ids of the records that differ (they are never recorded)
    #[arg(long)]
    detail: bool,
    /// Also show the values that differ (they are never recorded)
    #[arg(long)]
    values: bool,
    /// Write nothing to the ledger; needs no repository
    #[arg(long)]
    no_record: bool,
    /// Label the verdicts with where they were taken [default: $GIT_META_ENV]
    #[arg(long, value_name = "NAME")]
    env: Option<String>,
    /// The mildest result that fails
    #[arg(long, value_name = "LEVEL", default_value = "unchecked")]
    fail_on: Level,
    #[command(flatten)]
    all: AllArg,
    #[command(flatten)]
    format: FormatArg,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    /// Only divergence or a broken contract; what was not checked exits 0
    Finding,
    /// Also what was not checked, with exit 3
    Unchecked,
    /// Also a contract warning, with exit 1
    Warning,
}

impl From<Level> for FailOn {
    fn from(level: Level) -> Self {
        match level {
            Level::Finding => Self::Finding,
            Level::Unchecked => Self::Unchecked,
            Level::Warning => Self::Warning,
        }
    }
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    args.format.report("check", context, |context, results| {
        compare(&args, context, results)
    })
}

fn compare(args: &Args, context: &mut Context, results: &mut Results) -> anyhow::Result<Outcome> {
    let registry = args.registry.load(&mut context.ui)?;
    let names = chosen(&args.objects, &registry);
    let opened = context.ledger();
    let writable = || {
        let ledger = opened.as_ref().map_err(Error::clone)?;
        Writer::of(ledger).ensure_writable().map(|()| ledger)
    };
    let ledger = (!args.no_record).then(writable).transpose();
    let ledger = ledger.map_err(offer_no_record)?;

    let options = Options {
        detail: args.detail || args.values,
        values: args.values,
        env: match &args.env {
            Some(label) => Some(label.parse()?),
            None => Environment::from_variable()?,
        },
        pins: git_meta_ledger::check::read_pins(opened.as_ref(), &registry),
    };
    let cancel = interrupt::cancel_on_signal();
    let (reports, verdicts) = match ledger {
        Some(ledger) => check::measure(ledger, &registry, &names, &options, &cancel),
        None => (
            check::run(&registry, &names, &options, &cancel),
            Ok(Vec::new()),
        ),
    };
    interrupt::exit_if_interrupted();

    // A ledger that cannot be written must not hide what was found.
    let ui = &mut context.ui;
    let fail_on = args.fail_on.into();
    for report in &reports {
        results.json(ui, report);
        let lines = ui.capture(|ui| print(report, ui));
        let case = Case::new("object", &report.object, standing(report, fail_on), lines);
        results.add(case.at(
            registry.path_in_work_tree(),
            registry.line_of(&report.object),
        ));
    }
    let is_asked_for = reports.len() == 1 || !args.objects.is_empty();
    results.text(ui, |ui| {
        print_reports(&reports, &registry, fail_on, is_asked_for, ui)
    });
    let recorded = ledger.map_or(Ok(()), |ledger| record(ledger, verdicts, ui));
    let outcome = outcome(&reports, fail_on, results, ui);
    let counts = tally_outcomes(reports.iter().map(|it| match standing(it, fail_on) {
        Standing::Excused => None,
        _ => Some(it.outcome(fail_on)),
    }));
    results.text(ui, |ui| ui.line(format_args!("objects: {counts}")));
    let outcome = results.conclude(outcome, recorded, ui)?;
    for name in names {
        registry.ensure_object(name)?;
    }
    Ok(outcome)
}

/// The worst first. What passes shows only if it was asked for, or has a warning or a weakness.
fn print_reports(
    reports: &[Report],
    registry: &Registry,
    fail_on: FailOn,
    is_asked_for: bool,
    ui: &mut Ui,
) {
    let shows_all = is_asked_for || ui.lists_all;
    let mut shown = Vec::from_iter(reports.iter().filter(|it| match standing(it, fail_on) {
        Standing::Failed | Standing::NotChecked => true,
        Standing::Excused | Standing::Skipped => shows_all,
        Standing::Passed => shows_all || !it.warnings.is_empty() || it.summary().is_some(),
    }));
    shown.sort_by_key(|it| std::cmp::Reverse(it.outcome(fail_on)));
    let items = Vec::from_iter(shown.into_iter().map(|report| {
        let mut lines = ui.capture(|ui| print(report, ui));
        let place = registry
            .path_in_work_tree()
            .zip(registry.line_of(&report.object));
        if let Some((path, line)) = place.filter(|_| report.outcome(fail_on) != Outcome::Holds) {
            lines.insert(1, format!("  at {path}:{line}"));
        }
        lines
    }));
    list(ui, 92, items);
}

fn chosen<'a>(given: &'a [String], registry: &'a Registry) -> Vec<&'a str> {
    if given.is_empty() {
        return registry.object_names().collect();
    }
    let mut seen = HashSet::new();
    let names = given.iter().map(String::as_str);
    names.filter(|name| seen.insert(*name)).collect()
}

/// `--fail-on finding` lets the command pass, but not what went unchecked.
fn standing(report: &Report, fail_on: FailOn) -> Standing {
    match (report.outcome(fail_on), report.outcome(FailOn::Unchecked)) {
        (Outcome::Holds, Outcome::Unverified) => Standing::Excused,
        (outcome, _) => outcome.into(),
    }
}

fn outcome(reports: &[Report], fail_on: FailOn, results: &mut Results, ui: &mut Ui) -> Outcome {
    let worst = reports.iter().map(|report| report.outcome(fail_on)).max();
    worst.unwrap_or_else(|| {
        let (outcome, standing) = match fail_on {
            FailOn::Finding => (Outcome::Holds, Standing::Excused),
            _ => (Outcome::Unverified, Standing::NotChecked),
        };
        let why = "the registry declares no object, so nothing was checked";
        results.found_nothing(why, standing, ui);
        outcome
    })
}
