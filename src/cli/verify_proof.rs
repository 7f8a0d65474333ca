use std::path::{Path, PathBuf};

use git_meta_ledger::Outcome;
use git_meta_ledger::chain::{Proof, ProofReport, VerifierKey};

use super::checkpoint::{describe, read_policy};
use super::{Context, Ui, input};

/// Check a proof, with no repository and no network
#[derive(clap::Args)]
pub struct Args {
    /// The proof; - is standard input
    file: PathBuf,
    /// The signer's verifier key, or a file that holds it; no proof passes without it, or a policy
    #[arg(long, value_name = "VERIFIER_KEY")]
    key: Option<String>,
    /// Require the log's key and the witnesses' quorum of this policy
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    /// The ledger that the proof must be of [default: the one that the key is named after]
    #[arg(long)]
    origin: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let key = args.key.as_deref().map(verifier_key).transpose()?;
    let policy = read_policy(args.policy.as_deref())?;
    let proof = Proof::read(input::open(&args.file)?).map_err(input::blame(&args.file))?;
    let report = proof.verify(key.as_ref(), policy.as_ref(), args.origin.as_deref());
    let ui = &mut context.ui;
    for note in &report.notes {
        ui.note(note);
    }
    if args.json {
        ui.json(&report);
    } else {
        print(ui, &report);
    }
    if key.is_none() && policy.is_none() {
        ui.hint("give --key the signer's verifier key, which must not come with the proof");
    }
    Ok(report.outcome())
}

/// The key itself comes first, so that no file of that name can stand in for it.
fn verifier_key(text: &str) -> git_meta_ledger::Result<VerifierKey> {
    VerifierKey::parse(text).or_else(|error| match Path::new(text) {
        path if path.exists() => git_meta_ledger::ledger::verifier_key(path),
        _ => Err(error.at("--key names no file")),
    })
}

fn print(ui: &mut Ui, report: &ProofReport) {
    if let Some(entry) = &report.entry {
        ui.line(format_args!("entry: {entry}"));
    }
    if let Some(old) = &report.from {
        ui.line(format_args!("from: {}", describe(old)));
    }
    ui.line(format_args!("checkpoint: {}", describe(&report.checkpoint)));
    if let Some(by) = report
        .witnessed
        .as_ref()
        .filter(|it| !it.witnesses.is_empty())
    {
        let when = by
            .time
            .map(|time| format!(" at {time}"))
            .unwrap_or_default();
        ui.line(format_args!(
            "witnessed: by {}{when}",
            by.witnesses.join(", ")
        ));
    }
    for why in &report.failures {
        ui.line(format_args!("  FAILED: {why}"));
    }
    for why in &report.unverified {
        ui.line(format_args!("  UNVERIFIED: {why}"));
    }
    super::screen::verdict(ui, report.outcome());
}
