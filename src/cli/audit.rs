use git_meta_ledger::Outcome;
use git_meta_ledger::audit::{self, Cheat, Inline, Options, Report};
use git_meta_ledger::text::{counted, shell_word};

use super::ci::{Case, FormatArg, Results, Standing};
use super::screen::{self, AllArg, labelled, list, tally};
use super::{Context, Ui, recording};
use crate::words::{self, meta};

const ROOM: usize = 40;

/// Find the numbers that somebody just put in the code, and answers hard-coded for a test
///
/// The first run is a baseline. After that, a new number needs a name, a setting, or a
/// comment that starts with `why:`. It runs nothing.
#[derive(clap::Args)]
pub struct Args {
    /// The files and folders to report on [default: all]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Read only what has changed since the merge base with REV
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Make all that is there now the new baseline
    #[arg(long, requires = "reason", conflicts_with_all = ["no_record", "base", "paths"])]
    accept: bool,
    /// Why that is acceptable
    #[arg(long, requires = "accept")]
    reason: Option<String>,
    /// Write no verdict to the ledger
    #[arg(long)]
    no_record: bool,
    #[command(flatten)]
    all: AllArg,
    #[command(flatten)]
    format: FormatArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    context.ui.lists_all = args.all.all;
    let mut options = Options::default();
    (options.paths, options.base) = (args.paths, args.base);
    (options.record, options.accept) = (!args.no_record, args.reason);
    args.format.report("audit", context, |context, results| {
        let (report, recorded) =
            audit::audit(&context.ledger()?, &options).map_err(recording::offer_no_record)?;
        let ui = &mut context.ui;
        results.json(ui, &words::audited(&report));
        results.text(ui, |ui| print_items(&report, ui));
        ui.asides("note", report.notes.iter().cloned());
        print_hints(&report, &options, ui);
        if recorded.is_ok() || report.outcome() != Outcome::Holds {
            results.text(ui, |ui| print_counts(&report, ui));
        }
        add_cases(&report, results);
        results.conclude(report.outcome(), recorded.map_err(Into::into), ui)
    })
}

fn of_number(it: &Inline) -> Vec<String> {
    let label = if it.is_new { "NEW" } else { "inline" };
    vec![format!(
        "{label}: {}:{}: {} in `{}`",
        it.path, it.line, it.literal, it.code
    )]
}

fn of_cheat(it: &Cheat) -> Vec<String> {
    let approval = it.approval.map(|seq| format!(", approved at seq {seq}"));
    let label = it.kind.word().replace('_', " ").to_uppercase();
    let head = format!(
        "{label}: {} (line {}{})",
        it.name,
        it.line,
        approval.unwrap_or_default()
    );
    [head]
        .into_iter()
        .chain(it.why.iter().map(|it| format!("  {it}")))
        .collect()
}

fn print_items(report: &Report, ui: &mut Ui) {
    list(ui, ROOM, report.cheats.iter().map(of_cheat));
    let all = report.is_baseline || ui.lists_all;
    list(
        ui,
        ROOM,
        report
            .inline
            .iter()
            .filter(|it| all || it.is_new)
            .map(of_number),
    );
    labelled(ui, "UNVERIFIED", &report.unverified);
}

fn print_hints(report: &Report, options: &Options, ui: &mut Ui) {
    if report.is_baseline && !options.record {
        ui.note("there is no baseline yet, so nothing counts as new");
    }
    let cheat = report.cheats.iter().find(|it| it.approval.is_none());
    if let Some(cheat) = cheat.filter(|_| !report.is_baseline) {
        let approve = meta(&format!(
            "guard approve {} --reason \"…\"",
            shell_word(&cheat.name)
        ));
        ui.hint(&format!(
            "make the code do the work; if it is meant: {approve}"
        ));
    }
    if report.inline.iter().any(|it| it.is_new) {
        let accept = meta("audit --accept --reason \"…\"");
        ui.hint(&format!("give each a name, make it a setting, or explain it in a comment that starts with `why:`; or: {accept}"));
    }
}

fn print_counts(report: &Report, ui: &mut Ui) {
    let words = Vec::from_iter(
        report
            .counts
            .iter()
            .map(|(class, count)| (*count, format!("{class:?}").to_lowercase())),
    );
    let counts = match words.iter().any(|it| it.0 > 0) {
        true => tally(words.iter().map(|(count, word)| (*count, &**word))),
        false => "no numbers".to_owned(),
    };
    let files = counted(
        report.files as u64,
        if report.base.is_some() {
            "changed file"
        } else {
            "file"
        },
    );
    let entry = if report.is_baseline {
        "baseline"
    } else {
        "verdict"
    };
    let recorded = report
        .verdict_seq
        .map(|seq| format!("; {entry} at seq {seq}"));
    ui.line(format_args!(
        "{files}: {counts}{}",
        recorded.unwrap_or_default()
    ));
    screen::verdict(ui, report.outcome());
}

fn add_cases(report: &Report, results: &mut Results) {
    for it in &report.cheats {
        let standing = if it.approval.is_some() || report.is_baseline {
            Standing::Excused
        } else {
            Standing::Failed
        };
        let case =
            Case::new("code", &it.name, standing, of_cheat(it)).changed(Some(it.kind.word()), None);
        results.add(case.at(Some(&it.path), Some(it.line)));
    }
    for it in report.inline.iter().filter(|it| it.is_new) {
        let case = Case::new(
            "literal",
            &format!("{}:{}", it.path, it.line),
            Standing::Failed,
            of_number(it),
        );
        results.add(
            case.changed(Some("inline"), None)
                .at(Some(&it.path), Some(it.line)),
        );
    }
    for what in &report.unverified {
        results.add(Case::new(
            "code",
            what,
            Standing::NotChecked,
            vec![what.clone()],
        ));
    }
    if report.outcome() == Outcome::Holds {
        results.add(Case::new(
            "code",
            "literals",
            Standing::Passed,
            vec!["nothing is new".to_owned()],
        ));
    }
}
