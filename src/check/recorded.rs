//! What checks keep in a ledger: their verdicts, and pins of an MCP server's tools.

use serde::Serialize;

use crate::check::contract::pins::{Unknown, difference, digests};
use crate::check::registry::Registry;
use crate::check::source::Probe;
use crate::check::{Finding, Options, Pins, Report, explained, run};
use crate::entry::Seq;
use crate::entry::act::Act;
use crate::ledger::{Ledger, Measured, Needs, Reader, Site, Writer, required_reason};
use crate::text::printable;
use crate::{Cancel, Error, ErrorKind, Hint, Result};

/// As [`run`], with the pins of `ledger`. It also gives the verdict on each known
/// object, for [`Writer::record_verdict`]. A failure there does not cost the reports.
pub fn measure(
    ledger: &Ledger,
    registry: &Registry,
    names: &[&str],
    options: &Options,
    cancel: &Cancel,
) -> (Vec<Report>, Result<Vec<Measured>>) {
    let site = Site::of(ledger, &registry.base);
    let options = Options {
        pins: read_pins(Ok(ledger), registry),
        ..options.clone()
    };
    let reports = run(registry, names, &options, cancel);
    let verdicts = site.and_then(|site| {
        let verdict = |it: &Report| Some(site.measured(&it.object, it.verdict()?));
        reports.iter().filter_map(verdict).collect()
    });
    (reports, verdicts)
}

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
pub fn read_pins(ledger: Result<&Ledger, &Error>, registry: &Registry) -> Pins {
    let mut sources = registry.objects.iter().flat_map(|object| &object.sources);
    if !sources.any(|declared| declared.source.server().is_some()) {
        return Pins::default();
    }
    Pins(
        match ledger
            .map_err(Error::clone)
            .and_then(|it| Reader::of(it).state())
        {
            Ok(state) => Ok(state
                .pins
                .into_iter()
                .map(|(name, pin)| (name, (pin.origin.seq, pin.tools)))
                .collect()),
            Err(error) if matches!(error.kind(), ErrorKind::NoRepository | ErrorKind::NoLedger) => {
                Err(Unknown::NoLedger)
            }
            Err(_) => Err(Unknown::BadLedger),
        },
    )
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
        let kind = declared.kind;
        Error::input(format!(
            "'{source}' is of the kind {kind}, which has no tools"
        ))
        .with_hint("pin an MCP source")
    })?;
    Writer::of(ledger).ensure_writable()?;
    let listed = server.tools(&Probe::new(&registry.base, cancel));
    let tools = match listed.map(|tools| digests(&tools)) {
        Ok(tools) if !tools.is_empty() => tools,
        Ok(_) => return Err(unpinnable(source, "lists no tools")),
        Err(failure) => {
            let why = format!("did not answer: {}", explained(&failure));
            return Err(unpinnable(source, &why));
        }
    };

    Writer::of(ledger).write(Needs::State, |draft| {
        let done = |seq, written, changes| Pinned {
            source: source.to_owned(),
            tools: tools.keys().cloned().collect(),
            seq,
            written,
            changes,
        };
        let mut changes = Vec::new();
        if let Some(old) = draft.state().pins.get(source) {
            let seq = old.origin.seq;
            let finding = |drift| Finding {
                source: source.to_owned(),
                drift,
            };
            changes.extend(difference(&old.tools, &tools, seq).into_iter().map(finding));
            if changes.is_empty() {
                return Ok(done(seq, false, changes));
            }
            if reason.is_none() {
                return Err(needs_a_reason(source, seq, &changes));
            }
        }
        let act = Act::ContractPinned {
            name: source.to_owned(),
            tools: tools.clone(),
            reason,
        };
        Ok(done(draft.act(&act)?.entry.seq(), true, changes))
    })
}

fn unpinnable(source: &str, why: &str) -> Error {
    let message = format!("nothing was pinned: '{source}' {why}");
    Error::new(ErrorKind::Unverified, message).with_hint(Hint::ListSources)
}

fn needs_a_reason(source: &str, seq: Seq, changes: &[Finding]) -> Error {
    const MOST_LISTED: usize = 20;
    // A tool's name must not add a line to the hint.
    let line = |change: &Finding| format!("{}\n", printable(&change.to_string()));
    let mut hint: String = changes.iter().take(MOST_LISTED).map(line).collect();
    if let more @ 1.. = changes.len().saturating_sub(MOST_LISTED) {
        hint += &format!("and {more} more\n");
    }
    Error::input(format!(
        "'{source}' is pinned at seq {seq}, and its tools have changed"
    ))
    .with_hints(vec![hint.into(), Hint::PinAgain(source.to_owned())])
}
