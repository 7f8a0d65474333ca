use git_meta_ledger::Outcome;
use git_meta_ledger::suite::attest;

use super::Context;
use super::checkpoint::KeyArg;
use super::output::OutputArg;

/// Write a test receipt as a signed in-toto statement, for a release policy to read
#[derive(clap::Args)]
pub struct Args {
    /// The receipt's number (seq), or the start of a hash, claim id or commit id
    entry: String,
    #[command(flatten)]
    key: KeyArg,
    #[command(flatten)]
    output: OutputArg,
}

pub fn run(args: Args, context: &mut Context) -> anyhow::Result<Outcome> {
    args.output.check()?;
    let ledger = context.ledger()?;
    let key = args.key.read(&ledger)?;
    let attestation = attest(&ledger, &args.entry, &key)?;
    let ui = &mut context.ui;
    args.output.write(ui, &attestation.envelope.to_string())?;
    if !attestation.has_commit {
        ui.warning("the run had uncommitted changes, so the subject is a tree and no commit");
    }
    ui.note(format_args!("result: {}", attestation.result));
    ui.note(format_args!("public key: {}", key.public_pem_line()));
    Ok(Outcome::Holds)
}
