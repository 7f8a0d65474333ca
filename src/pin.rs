//! Pins: an MCP server's tools, as they were when people approved them.

use serde::Serialize;

use crate::check::contract::pins::{Unknown, difference, digests};
use crate::check::{Finding, Pins, explained};
use crate::entry::Seq;
use crate::entry::act::Act;
use crate::ledger::{Ledger, Needs, required_reason};
use crate::registry::Registry;
use crate::source::Probe;
use crate::text::shell_word;
use crate::{Cancel, Error, ErrorKind, Result};

/// What `contract pin` did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pinned {
    /// The source's name.
    pub source: String,
    /// The names of its tools.
    pub tools: Vec<String>,
    /// The seq of the pin that holds now.
    pub seq: Seq,
    /// Whether that entry is new.
    pub written: bool,
    /// How the tools differ from the pin before.
    pub changes: Vec<Finding>,
}

/// The pins that a check of `registry` should apply. `ledger` is the result of
/// opening one: without a ledger, a check still runs, and says what it lacked.
pub fn read(ledger: Result<&Ledger, &Error>, registry: &Registry) -> Pins {
    let mut sources = registry.objects.iter().flat_map(|object| &object.sources);
    if !sources.any(|declared| declared.source.server().is_some()) {
        return Pins::default();
    }
    Pins(match ledger.map_err(Error::clone).and_then(Ledger::state) {
        Ok(state) => Ok(state
            .pins
            .into_iter()
            .map(|(name, pin)| (name, (pin.origin.seq, pin.tools)))
            .collect()),
        Err(error) if matches!(error.kind(), ErrorKind::NoRepository | ErrorKind::NoLedger) => {
            Err(Unknown::NoLedger)
        }
        Err(_) => Err(Unknown::BadLedger),
    })
}

/// Records the tools of the MCP source called `source`. This runs its command.
/// To replace a pin takes a reason.
pub fn pin(
    ledger: &Ledger,
    registry: &Registry,
    source: &str,
    reason: Option<&str>,
    cancel: &Cancel,
) -> Result<Pinned> {
    let reason = reason.map(required_reason).transpose()?;
    let declared = registry.source(source)?;
    let server = declared.source.server().ok_or_else(|| {
        Error::input(format!(
            "'{source}' is of the kind {}, which has no tools",
            declared.kind
        ))
        .with_hint("pin an MCP source")
    })?;
    ledger.ensure_writable()?;
    let listed = server.tools(&Probe::new(&registry.base, cancel));
    let unverified = |why: String| {
        Error::new(
            ErrorKind::Unverified,
            format!("nothing was pinned: '{source}' {why}"),
        )
        .with_hint("`git meta sources` shows whether it can be reached")
    };
    let tools = digests(
        &listed
            .map_err(|failure| unverified(format!("did not answer: {}", explained(&failure))))?,
    );
    if tools.is_empty() {
        return Err(unverified("lists no tools".to_owned()));
    }

    ledger.write(Needs::State, |writer| {
        let mut done = Pinned {
            source: source.to_owned(),
            tools: tools.keys().cloned().collect(),
            seq: 0,
            written: false,
            changes: Vec::new(),
        };
        if let Some(old) = writer.state().pins.get(source) {
            done.seq = old.origin.seq;
            let drifts = difference(&old.tools, &tools, done.seq).into_iter();
            done.changes = drifts
                .map(|drift| Finding {
                    source: source.to_owned(),
                    drift,
                })
                .collect();
            if done.changes.is_empty() {
                return Ok(done);
            }
            if reason.is_none() {
                let again =
                    ledger.command(&format!("contract pin {} --reason '…'", shell_word(source)));
                let changes: String = done
                    .changes
                    .iter()
                    .take(20)
                    .map(|change| format!("{}\n", crate::text::printable(&change.to_string())))
                    .collect();
                return Err(Error::input(format!(
                    "'{source}' is pinned at seq {}, and its tools have changed",
                    done.seq
                ))
                .with_hint(format!("{changes}if that is acceptable: {again}")));
            }
        }
        done.seq = writer
            .act(&Act::ContractPinned {
                name: source.to_owned(),
                tools,
                reason,
            })?
            .entry
            .seq();
        done.written = true;
        Ok(done)
    })
}
