use std::path::PathBuf;

use git_meta_ledger::Outcome;
use git_meta_ledger::ledger::{Prover, Reader};

use super::Context;
use super::checkpoint::{self, KeyArg};
use super::output::OutputArg;

/// Write a proof that the ledger holds an entry, or extends a checkpoint
#[derive(clap::Args)]
pub struct Args {
    /// The entry's number (seq), or the start of a hash, claim id or commit id
    #[arg(required_unless_present = "from")]
    entry: Option<String>,
    /// Prove instead that the ledger extends this checkpoint; - is standard input
    #[arg(long, value_name = "CHECKPOINT", conflicts_with = "entry")]
    from: Option<PathBuf>,
    /// Lead to this signed checkpoint, as from `witness`, and not to a new one
    #[arg(long, value_name = "FILE", conflicts_with = "key")]
    checkpoint: Option<PathBuf>,
    #[command(flatten)]
    key: KeyArg,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    args.output.check()?;
    let ledger = context.ledger()?;
    let ui = &mut context.ui;
    let old = args.from.as_deref().map(checkpoint::read).transpose()?;
    let (prover, key) = match &args.checkpoint {
        Some(path) => (Prover::at(&ledger, checkpoint::read(path)?)?, None),
        None => {
            let key = args.key.read(&ledger)?;
            (Prover::new(&ledger)?.signed(&key), Some(key))
        }
    };
    let proof = if let Some(old) = old {
        prover.consistency(&old)?
    } else {
        let record = Reader::of(&ledger).find(&args.entry.unwrap_or_default())?;
        let proof = prover.inclusion(&record.entry)?;
        if let Some(retraction) = record.retraction {
            ui.warning(format_args!(
                "seq {} retracts this entry, which the proof does not show",
                retraction.seq
            ));
        }
        proof
    };
    args.output.write(ui, &proof.to_string())?;
    if let Some(key) = key {
        let verifier = key.verifier_key(proof.checkpoint().origin());
        ui.note(format_args!("verifier key: {verifier}"));
    }
    Ok(Outcome::Holds)
}
