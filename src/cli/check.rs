use std::collections::HashSet;
use std::path::{Path, PathBuf};

use git_meta_ledger::check::{self, Divergence, Environment, FailOn, Fingerprint, Options, Report};
use git_meta_ledger::ledger::Ledger;
use git_meta_ledger::registry::Registry;
use git_meta_ledger::{Error, ErrorKind, Outcome, pin};
use serde_json::Value;

use super::ci::{Case, FormatArg, Results, Standing};
use super::{Context, Ui, interrupt};

/// Compare the copies of each object, and record the verdicts
///
/// This runs the commands that the registry names.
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

#[derive(clap::Args)]
pub struct RegistryArg {
    /// The registry [default: config/sources.yaml]
    #[arg(long, value_name = "FILE", env = "GIT_META_REGISTRY")]
    registry: Option<std::ffi::OsString>,
}

impl RegistryArg {
    pub fn path(&self) -> Option<PathBuf> {
        let given = self.registry.as_ref().filter(|path| !path.is_empty());
        given.map(PathBuf::from)
    }

    pub fn load(&self, ui: &mut Ui) -> Result<Registry, Error> {
        let registry = match self.path() {
            Some(path) => Registry::load(&path)?,
            None => Registry::discover(Path::new("."))?,
        };
        for warning in registry.warnings() {
            ui.warning(warning);
        }
        Ok(registry)
    }
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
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
        ledger.ensure_writable().map(|()| ledger)
    };
    let ledger = (!args.no_record).then(writable).transpose();
    let ledger = ledger.map_err(offer_no_record)?;

    let mut options = Options::default();
    options.detail = args.detail;
    options.env = match &args.env {
        Some(label) => Some(label.parse()?),
        None => Environment::from_variable()?,
    };
    options.pins = pin::read(opened.as_ref(), &registry);
    let reports = check::run(&registry, &names, &options, &interrupt::cancel_on_signal());
    interrupt::exit_if_interrupted();

    // A ledger that cannot be written must not hide what was found.
    let ui = &mut context.ui;
    let fail_on = args.fail_on.into();
    for report in &reports {
        results.show(report, print, ui);
        let lines = ui.capture(|ui| print(report, ui));
        let case = Case::new("object", &report.object, standing(report, fail_on), lines);
        results.add(case.at(
            registry.path_in_work_tree(),
            registry.line_of(&report.object),
        ));
    }
    let recorded = ledger.map_or(Ok(()), |ledger| record(ledger, &reports, ui));
    let outcome = outcome(&reports, fail_on, results, ui);
    let outcome = results.conclude(outcome, recorded, ui)?;
    for name in names {
        registry.ensure_object(name)?;
    }
    Ok(outcome)
}

fn record(ledger: &Ledger, reports: &[Report], ui: &mut Ui) -> anyhow::Result<()> {
    for report in reports {
        if let Some(verdict) = report.verdict() {
            let seq = ledger.record_verdict(&verdict)?.entry.seq();
            let object = &report.object;
            ui.note(format_args!(
                "recorded the verdict on {object} at seq {seq}"
            ));
        }
    }
    Ok(())
}

fn chosen<'a>(given: &'a [String], registry: &'a Registry) -> Vec<&'a str> {
    if given.is_empty() {
        return registry.object_names().collect();
    }
    let mut seen = HashSet::new();
    let names = given.iter().map(String::as_str);
    names.filter(|name| seen.insert(*name)).collect()
}

pub fn offer_no_record(error: Error) -> Error {
    let first = match (error.kind(), error.hint()) {
        (ErrorKind::NoRepository, _) => "run `git init` and `git meta init` to start a ledger",
        (ErrorKind::NoLedger, hint) => hint.unwrap_or("run `git meta init` to start a ledger"),
        _ => return error,
    };
    let hint = format!("{first}\nor pass --no-record to check without recording");
    error.with_hint(hint)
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

fn print(report: &Report, ui: &mut Ui) {
    let summary = report.summary().map(|summary| format!(" ({summary})"));
    let summary = summary.unwrap_or_default();
    ui.line(format_args!(
        "{}: {}{summary}",
        report.object, report.status
    ));
    for source in &report.sources {
        let label = format!("  {} ({})", source.name, source.kind);
        match (&source.fingerprint, &source.error) {
            (Some(found), _) => ui.line(format_args!("{label}: {}", describe(found))),
            (None, error) => print_unreachable(&label, error.as_deref(), ui),
        }
    }
    if let Some(divergence) = &report.divergence {
        print_divergence(divergence, ui);
    }
    if !report.basis.compared.is_empty() {
        ui.line(format_args!(
            "  compared: {}",
            report.basis.compared.join(", ")
        ));
    }
    for blind_spot in &report.basis.cannot_detect {
        ui.line(format_args!("  cannot detect: {blind_spot}"));
    }
    for warning in &report.warnings {
        ui.line(format_args!("  {warning}"));
    }
}

/// A server's own lines are marked, so that none can pass for one of ours.
pub fn print_unreachable(label: &str, error: Option<&str>, ui: &mut Ui) {
    let mut lines = error.unwrap_or_default().lines();
    let first = lines.next().unwrap_or_default();
    ui.line(format_args!("{label}: unreachable: {first}"));
    lines.for_each(|line| ui.line(format_args!("    | {line}")));
}

fn describe(found: &Fingerprint) -> String {
    let hash = |name: &str, hash: &Option<String>| Some(format!("{name} {:.12}", hash.as_ref()?));
    let parts = [
        found.record_count.map(records),
        hash("ids", &found.id_set_hash),
        hash("content", &found.content_hash),
        found.latest_id.as_ref().map(|id| format!("latest id {id}")),
        hash("categories", &found.categories_hash),
        found
            .latest_timestamp
            .as_ref()
            .map(|time| format!("updated {time}")),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    if parts.is_empty() {
        return "answered, with no field to compare".to_owned();
    }
    parts.join(", ")
}

pub fn records(count: u64) -> String {
    format!("{count} record{}", if count == 1 { "" } else { "s" })
}

fn print_divergence(divergence: &Divergence, ui: &mut Ui) {
    let fields = divergence.disagreements.iter().map(|it| it.field.as_str());
    let fields = fields.collect::<Vec<_>>().join(", ");
    match divergence.count_diff.filter(|diff| *diff > 0) {
        Some(diff) => ui.line(format_args!("  differ in: {fields} (count_diff {diff})")),
        None => ui.line(format_args!("  differ in: {fields}")),
    }
    let Some(rows) = &divergence.rows else { return };
    for ((name, ids), count) in rows.only_in.iter().zip(rows.only_in_count.values()) {
        print_ids(&format!("only in {name}"), ids, *count, ui);
    }
    print_ids("changed", &rows.changed, rows.changed_count, ui);
    for change in &rows.changes {
        let counts = change
            .rows
            .iter()
            .map(|(name, rows)| format!("{rows} in {name}"));
        let counts = format!("rows: {}", Vec::from_iter(counts).join(", "));
        let label = |name: &String| match change.lookalike.contains(name) {
            true => format!("{name} (only in spacing, Unicode form or type)"),
            false => name.clone(),
        };
        let columns: Vec<_> = change.columns.iter().map(label).collect();
        let repeated = change.rows.values().any(|rows| *rows > 1);
        let parts = [
            (!columns.is_empty()).then(|| columns.join(", ")),
            repeated.then_some(counts),
        ];
        let parts = Vec::from_iter(parts.into_iter().flatten()).join("; ");
        ui.line(format_args!("    {}: {parts}", change.id));
    }
}

/// As JSON, which keeps the id 7 apart from the id "7".
fn print_ids(label: &str, ids: &[Value], count: u64, ui: &mut Ui) {
    let listed: Vec<_> = ids.iter().map(Value::to_string).collect();
    match (listed.join(", "), count - ids.len() as u64) {
        _ if ids.is_empty() => {}
        (listed, 0) => ui.line(format_args!("  {label}: {listed}")),
        (listed, more) => ui.line(format_args!("  {label}: {listed} and {more} more")),
    }
}
