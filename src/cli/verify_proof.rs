use std::path::{Path, PathBuf};

use git_meta_ledger::Outcome;
use git_meta_ledger::chain::{Proof, ProofReport, VerifierKey};

use super::checkpoint::describe;
use super::{Context, Ui, input};

/// Check a proof, with no repository and no network
#[derive(clap::Args)]
pub struct Args {
    /// The proof; - is standard input
    file: PathBuf,
    /// The signer's verifier key, or a file that holds it; no proof passes without it
    #[arg(long, value_name = "VERIFIER_KEY")]
    key: Option<String>,
    /// The ledger that the proof must be of [default: the one that the key is named after]
    #[arg(long)]
    origin: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let key = args.key.as_deref().map(verifier_key).transpose()?;
    let proof = Proof::read(input::open(&args.file)?).map_err(input::blame(&args.file))?;
    let report = proof.verify(key.as_ref(), args.origin.as_deref());
    let ui = &mut context.ui;
    for note in &report.notes {
        ui.note(note);
    }
    if args.json {
        ui.json(&report);
    } else {
        print(ui, &report);
    }
    if key.is_none() {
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
    for why in &report.failures {
        ui.line(format_args!("  FAILED: {why}"));
    }
    for why in &report.unverified {
        ui.line(format_args!("  UNVERIFIED: {why}"));
    }
    super::screen::verdict(ui, report.outcome());
}
