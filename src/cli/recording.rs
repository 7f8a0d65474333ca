//! Recording what `check` and `guard run` have measured.

use git_meta_ledger::ledger::{Ledger, Writer};
use git_meta_ledger::{Error, ErrorKind, Hint};
use serde_json::Value;

use super::Ui;
use crate::words::{git, meta};

/// Appends each verdict, which comes after the name of what it is about.
pub fn record<'a>(
    ledger: &Ledger,
    verdicts: impl Iterator<Item = (&'a String, Value)>,
    ui: &mut Ui,
) -> anyhow::Result<()> {
    let mut recorded = Vec::new();
    let result = verdicts.into_iter().try_for_each(|(name, verdict)| {
        recorded.push((
            name,
            Writer::of(ledger).record_verdict(&verdict)?.entry.seq(),
        ));
        Ok(())
    });
    match &recorded[..] {
        [(_, first), _, _, .., (_, last)] if !ui.lists_all => {
            ui.note(format_args!(
                "recorded {} verdicts, from seq {first} to {last}",
                recorded.len()
            ));
        }
        few => {
            for (name, seq) in few {
                ui.note(format_args!("recorded the verdict on {name} at seq {seq}"));
            }
        }
    }
    result
}

pub fn offer_no_record(error: Error) -> Error {
    let mut hints = match error.kind() {
        ErrorKind::NoRepository => {
            vec![Hint::Advice(format!(
                "run `{}` and `{}` to start a ledger",
                git("init"),
                meta("init")
            ))]
        }
        ErrorKind::NoLedger => error.hints().to_vec(),
        _ => return error,
    };
    hints.push("or pass --no-record to check without recording".into());
    error.with_hints(hints)
}
