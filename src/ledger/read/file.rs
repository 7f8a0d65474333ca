//! A ledger as JSON Lines, oldest entry first.

use std::io::Read;

use super::{ChainReport, Expected};
use crate::chain::proof::Tree;
use crate::chain::{Place, State, Step, Verifier, Violation, ViolationKind};
use crate::entry::{Entry, Payload};
use crate::text::Lines;
use crate::{Error, ErrorKind, Hint, Result};

/// A file with more is no ledger, and may be an endless pipe.
const MAX_VIOLATIONS: usize = 10_000;

/// Verifies the chain in a JSON Lines ledger. It needs no repository.
pub(crate) fn verify_file(input: impl Read, expected: &[Expected]) -> Result<ChainReport> {
    let mut tree = Tree::default();
    let verifier = read(input, |entry| {
        if !expected.is_empty() {
            tree.push(&entry);
        }
        Ok(())
    })?;
    let has_policy = verifier.state.has_policy();
    let mut report = ChainReport::new(&verifier.state, verifier.violations);
    report.state = Some(verifier.state);
    if has_policy {
        report.cannot_check(&unsigned_error());
    }
    if expected.is_empty() || !report.violations.is_empty() {
        report.notes.push("a file cannot show its own truncation or a full re-hash: compare its head with one that you trust".to_owned());
    } else {
        Expected::compare_all(expected, |it| Ok(tree.departure_from(it)), &mut report)?;
    }
    report.conclude();
    Ok(report)
}

/// Verifies a file, and shows `visit` each entry until the first violation.
pub(crate) fn read(
    input: impl Read,
    mut visit: impl FnMut(Entry) -> Result<()>,
) -> Result<Verifier> {
    let mut lines = Lines::new(input, Payload::MAX_INPUT_BYTES)?;
    let mut verifier = Verifier::resume(State::default());
    while let Some((number, bytes)) = lines.next_bytes()? {
        if verifier.violations.len() >= MAX_VIOLATIONS {
            verifier.violations.push(Violation {
                kind: ViolationKind::ParseError,
                seq: None,
                commit: None,
                line: Some(number),
                detail: format!(
                    "nothing from here on was checked, past the limit of {MAX_VIOLATIONS} violations"
                ),
            });
            return Ok(verifier);
        }
        let place = Place::Line(number);
        let text =
            str::from_utf8(bytes).map_err(|_| "it is not UTF-8; save the file as UTF-8".to_owned());
        match text.and_then(|text| Entry::parse(text).map_err(|error| error.to_string())) {
            Err(why) => verifier.feed(Step::unreadable(place, why))?,
            Ok(entry) => {
                verifier.feed(Step::of(&entry, place))?;
                if verifier.violations.is_empty() {
                    visit(entry)?;
                }
            }
        }
    }
    if verifier.state.entries == 0 {
        verifier.violations.push(Violation {
            kind: ViolationKind::BadGenesis,
            seq: Some(0),
            commit: None,
            line: None,
            detail: "the file holds no entry".to_owned(),
        });
    }
    Ok(verifier)
}

pub(crate) fn unsigned_error() -> Error {
    Error::new(
        ErrorKind::Unverified,
        "the ledger has signers, and JSON Lines carries no signatures",
    )
    .with_hint(Hint::Bundle)
}
