use std::path::{Path, PathBuf};

use git_meta_ledger::Outcome;
use git_meta_ledger::chain::{Checkpoint, CheckpointKey, Policy};
use git_meta_ledger::ledger::Prover;
use git_meta_ledger::ledger::{Ledger, checkpoint_key, configured_checkpoint_key};
use serde_json::json;

use super::{Context, input};

/// Verify the ledger, and print a checkpoint that it must extend from now on
///
/// A checkpoint is a few lines that fix every entry so far. Keep it where the
/// ledger's server cannot change it, and give it to `verify --checkpoint`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    key: KeyArg,
    /// Do not sign it, as for config/ledger.checkpoint
    #[arg(long, conflicts_with = "key")]
    unsigned: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    let ledger = context.ledger()?;
    let key = (!args.unsigned).then(|| args.key.read(&ledger));
    let key = key.transpose().map_err(|error| {
        let hints = [error.hints(), &["--unsigned needs no key".into()]].concat();
        error.with_hints(hints)
    })?;
    let prover = key.iter().fold(Prover::new(&ledger)?, Prover::signed);
    let checkpoint = prover.checkpoint();
    let verifier = key.map(|key| key.verifier_key(checkpoint.origin()).to_string());
    let ui = &mut context.ui;
    if args.json {
        let mut result = json!(checkpoint);
        result["text"] = json!(checkpoint.text());
        result["verifierKey"] = json!(verifier);
        ui.json(&result);
    } else {
        checkpoint.text().lines().for_each(|line| ui.verbatim(line));
    }
    if let Some(verifier) = verifier {
        ui.note(format_args!("verifier key: {verifier}"));
    }
    Ok(Outcome::Holds)
}

#[derive(clap::Args)]
pub struct KeyArg {
    /// An Ed25519 private key [default: git config meta.signingKey, else user.signingKey]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
}

impl KeyArg {
    pub fn read(&self, ledger: &Ledger) -> git_meta_ledger::Result<CheckpointKey> {
        (self.key.as_deref()).map_or_else(|| configured_checkpoint_key(ledger), checkpoint_key)
    }
}

pub fn read(path: &Path) -> anyhow::Result<Checkpoint> {
    Ok(Checkpoint::read(input::open(path)?).map_err(input::blame(path))?)
}

pub fn read_policy(path: Option<&Path>) -> anyhow::Result<Option<Policy>> {
    let read = |path| Ok(Policy::read(input::open(path)?).map_err(input::blame(path))?);
    path.map(read).transpose()
}

/// A checkpoint in a line of a report.
pub fn describe(checkpoint: &Checkpoint) -> String {
    format!(
        "origin={} entries={} root={}",
        checkpoint.origin(),
        checkpoint.size(),
        checkpoint.root()
    )
}
