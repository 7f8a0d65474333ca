use std::path::PathBuf;

use anyhow::Context as _;
use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::{Prover, Reader, checkpoint_key};

use super::{Context, checkpoint};

/// Write a proof that the ledger holds an entry, or extends a checkpoint
#[derive(clap::Args)]
pub struct Args {
    /// The entry's number (seq), or the start of a hash, claim id or commit id
    #[arg(required_unless_present = "from")]
    entry: Option<String>,
    /// Prove instead that the ledger extends this checkpoint; - is standard input
    #[arg(long, value_name = "CHECKPOINT", conflicts_with = "entry")]
    from: Option<PathBuf>,
    /// An Ed25519 private key [default: git config meta.signingKey, else user.signingKey]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    /// Where to write the proof [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    if let Some(path) = args.output.as_ref().filter(|path| holds_a_key(path)) {
        anyhow::bail!(
            "{} holds a private key: give -o another file",
            path.display()
        );
    }
    let ledger = context.ledger()?;
    let key = checkpoint::signing_key(&ledger, args.key.as_deref())?;
    let ui = &mut context.ui;
    let proof = if let Some(path) = &args.from {
        let old = checkpoint::read(path)?;
        Prover::new(&ledger)?.consistency(&old, &key)?
    } else {
        let record = Reader::of(&ledger).find(&args.entry.unwrap_or_default())?;
        let proof = Prover::new(&ledger)?.inclusion(&record.entry, &key)?;
        if let Some(retraction) = record.retraction {
            ui.warning(format_args!(
                "seq {} retracts this entry, which the proof does not show",
                retraction.seq
            ));
        }
        proof
    };
    let verifier = key.verifier_key(proof.checkpoint().origin())?;
    let text = proof.to_string();
    match args.output.filter(|path| path.as_os_str() != "-") {
        Some(path) => std::fs::write(&path, text)
            .with_context(|| format!("cannot write {}", path.display()))?,
        None => text.lines().for_each(|line| ui.verbatim(line)),
    }
    ui.note(format_args!("verifier key: {verifier}"));
    Ok(Outcome::Holds)
}

fn holds_a_key(path: &std::path::Path) -> bool {
    path.is_file() && checkpoint_key(path).is_ok()
}
