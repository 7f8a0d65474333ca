use std::path::PathBuf;
use std::time::Duration;

use git_meta_ledger::Outcome;
use git_meta_ledger::text::counted;
use git_meta_ledger::witness::{Options, Report, Status, witness};
use serde_json::json;

use super::checkpoint::{KeyArg, read_policy};
use super::output::OutputArg;
use super::{Context, Ui};
use crate::words::{for_operators, meta};

/// Have the pushed ledger's checkpoint cosigned by witnesses, and print it
///
/// A witness cosigns only what extends the last checkpoint that it saw, so a cut or a
/// rewrite shows even in a fresh clone. Without a quorum, no checkpoint is written.
#[derive(clap::Args)]
pub struct Args {
    /// The witnesses and their quorum [default: config/ledger.policy]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    key: KeyArg,
    #[command(flatten)]
    output: OutputArg,
    /// Also add it to the ledger, so that `status` shows it in every clone
    #[arg(long)]
    record: bool,
    /// How long to wait for each reply
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u16).range(1..))]
    timeout: u16,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    args.output.check()?;
    let ledger = context.ledger()?;
    let mut options = Options::default();
    options.policy = read_policy(args.policy.as_deref())?;
    options.timeout = Duration::from_secs(args.timeout.into());
    options.record = args.record;
    let report = witness(&ledger, args.key.read(&ledger)?, options)?;
    let (ui, outcome) = (&mut context.ui, report.outcome());
    let text = (outcome == Outcome::Holds).then(|| report.checkpoint.text());
    if args.json {
        let mut result = json!(report);
        (result["ok"], result["text"]) = (json!(text.is_some()), json!(text));
        ui.json(&result);
    }
    explain(ui, &report);
    if let Some(text) = text.filter(|_| !args.json || args.output.file().is_some()) {
        args.output.write(ui, text)?;
    }
    Ok(outcome)
}

/// All on stderr, as stdout is the checkpoint.
fn explain(ui: &mut Ui, report: &Report) {
    for it in &report.witnesses {
        match it.status {
            Status::Cosigned | Status::HistoryRewritten => {}
            _ if report
                .unverified
                .iter()
                .any(|why| why.ends_with(&it.detail)) => {}
            _ => ui.warning(format_args!("{}: {}", it.name, it.detail)),
        }
    }
    report
        .violations
        .iter()
        .for_each(|it| ui.aside("error", it));
    report
        .unverified
        .iter()
        .for_each(|it| ui.aside("error", it));
    if let Some(coverage) = &report.witnessed {
        let names = coverage.by.witnesses.join(", ");
        let names = if names.is_empty() { "nobody" } else { &names };
        ui.note(format_args!(
            "{} cosigned by {names}",
            counted(coverage.entries, "entry")
        ));
    }
    if let Some(seq) = report.recorded_seq {
        ui.note(format_args!(
            "recorded at seq {seq}; `{}` shares it",
            meta("push")
        ));
    }
    if (report.witnesses.iter()).any(|it| it.status == Status::UnknownLog) {
        ui.hint(&for_operators(&report.verifier_key));
    }
    if report.outcome() == Outcome::Finding {
        ui.hint(&format!(
            "if this clone's remote is a fork or a mirror that lags, bring that up to date\n\
             if the ledger was cut or rewritten, run `{}` in a clone that has all of it\n\
             if the loss is real or a witness is at fault, change the policy: a witness never forgets",
            meta("verify")
        ));
    }
}
