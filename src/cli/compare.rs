use std::path::{Path, PathBuf};

use git_meta_ledger::Outcome;
use git_meta_ledger::check::{Adhoc, FailOn, Report, Request};
use git_meta_ledger::text::shell_word;
use serde_json::Value;

use super::screen::{AllArg, list, tally_outcomes};
use super::{Context, Ui, check_text, interrupt};
use crate::words::meta;

/// Compare two tables, and say where they differ
///
/// Each is a CSV, JSON, Parquet, Excel or SQLite file, or the URL of a PostgreSQL or MySQL
/// database. Two databases are compared table by table. It needs no repository, and records nothing.
#[derive(clap::Args)]
pub struct Args {
    /// A file, a pattern, a folder of Parquet parts, or a URL
    a: String,
    /// Another
    b: String,
    /// The columns that identify a row [default: the primary key, else id, else the whole row]
    #[arg(long, value_name = "COLUMN", num_args = 1.., value_delimiter = ',')]
    key: Vec<String>,
    /// The table in a database, or the sheet in a workbook
    #[arg(long)]
    table: Option<String>,
    /// A line as in the registry, such as 'compare: {price: {tolerance: 0.01}}'; for one of the two, 'b: {decimal: ","}'
    #[arg(long, value_name = "YAML")]
    rule: Vec<String>,
    /// Show the values that differ
    #[arg(long)]
    values: bool,
    /// Add the two to the registry as the object NAME, without passwords
    #[arg(long, value_name = "NAME")]
    save: Option<String>,
    /// The registry to add to [default: config/sources.yaml]
    #[arg(long, value_name = "FILE", env = "GIT_META_REGISTRY")]
    registry: Option<PathBuf>,
    #[command(flatten)]
    all: AllArg,
    /// Print one report a line, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let (ui, mut request) = (&mut context.ui, Request::default());
    ui.lists_all = args.all.all;
    (request.places, request.key) = ([args.a, args.b], args.key);
    (request.table, request.rules) = (args.table, args.rule);
    let cancel = interrupt::cancel_on_signal();
    let compared = Adhoc::new(&request, Path::new("."), &cancel)
        .and_then(|it| Ok((it.run(args.values, &cancel)?, it)));
    interrupt::exit_if_interrupted();
    let (mut reports, adhoc) = compared?;
    let outcome = |report: &Report| report.outcome(FailOn::default());
    let worst = reports
        .iter()
        .map(|it| outcome(&it.0))
        .max()
        .unwrap_or(Outcome::Unverified);
    if args.json {
        reports.iter().for_each(|it| ui.json(&it.0));
    } else {
        reports.sort_by_key(|it| std::cmp::Reverse(outcome(&it.0)));
        let is_alone = reports.len() == 1;
        let shown = reports
            .iter()
            .filter(|it| is_alone || args.all.all || outcome(&it.0) != Outcome::Holds);
        let items =
            Vec::from_iter(shown.map(|(report, key)| ui.capture(|ui| print(report, key, ui))));
        list(ui, 92, items);
        ui.line(format_args!(
            "tables: {}",
            tally_outcomes(reports.iter().map(|it| Some(outcome(&it.0))))
        ));
        if let [(report, _)] = &reports[..]
            && let Some(line) = report
                .divergence
                .as_ref()
                .and_then(|it| it.rows.as_ref()?.suggested_line())
        {
            ui.hint(&format!(
                "to try that line, add: --rule {}",
                shell_word(&line)
            ));
        }
        let mut warnings = reports.iter().flat_map(|it| &it.0.warnings);
        if warnings.any(|it| it.contains("set '")) {
            ui.hint("to set a key for the first or the second, add: --rule 'a: {KEY: VALUE}', or 'b: …'");
        }
    }
    if let Some(name) = &args.save {
        let (path, variables) = adhoc.save(name, args.registry.as_deref())?;
        let check = meta(&format!(
            "check {}{}",
            if name.starts_with('-') { "-- " } else { "" },
            shell_word(name)
        ));
        ui.note(format_args!(
            "saved in {}; `{check}` records a verdict",
            path.display()
        ));
        variables.iter().for_each(|it| {
            ui.note(format_args!(
                "set {it} to the password, which was not saved"
            ))
        });
    }
    Ok(worst)
}

fn print(report: &Report, key: &Value, ui: &mut Ui) {
    let mut lines = ui.capture(|ui| check_text::print(report, ui));
    let key = match key {
        Value::Null => None,
        Value::Array(names) if names.is_empty() => {
            Some("none, so whole rows are counted; give --key to name the cells".to_owned())
        }
        other => Some(other.to_string()),
    };
    lines.splice(1..1, key.map(|it| format!("  key: {it}")));
    lines.iter().for_each(|it| ui.line(it));
}
