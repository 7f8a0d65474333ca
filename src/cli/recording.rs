//! Recording what `check` and `guard run` have measured.

use git_meta_ledger::ledger::{Ledger, Writer};
use git_meta_ledger::{Error, ErrorKind};
use serde_json::Value;

use super::Ui;

/// Appends each verdict, which comes after the name of what it is about.
pub fn record<'a>(
    ledger: &Ledger,
    verdicts: impl Iterator<Item = (&'a String, Value)>,
    ui: &mut Ui,
) -> anyhow::Result<()> {
    for (name, verdict) in verdicts {
        let seq = Writer::of(ledger).record_verdict(&verdict)?.entry.seq();
        ui.note(format_args!("recorded the verdict on {name} at seq {seq}"));
    }
    Ok(())
}

pub fn offer_no_record(error: Error) -> Error {
    let mut hints = match error.kind() {
        ErrorKind::NoRepository => {
            vec!["run `git init` and `git meta init` to start a ledger".into()]
        }
        ErrorKind::NoLedger => error.hints().to_vec(),
        _ => return error,
    };
    hints.push("or pass --no-record to check without recording".into());
    error.with_hints(hints)
}
