//! Recording what `check` and `guard run` have measured.

use git_meta_ledger::ledger::{Ledger, Measured, Writer};
use git_meta_ledger::{Error, ErrorKind, Hint};

use super::Ui;
use crate::words::{git, meta};

/// Appends each verdict.
pub fn record(
    ledger: &Ledger,
    verdicts: Result<Vec<Measured>, Error>,
    ui: &mut Ui,
) -> anyhow::Result<()> {
    let (verdicts, mut recorded) = (verdicts?, Vec::new());
    let result = verdicts.iter().try_for_each(|verdict| {
        let record = Writer::of(ledger).record_verdict(verdict)?;
        recorded.push((verdict.name(), record.entry.seq()));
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
