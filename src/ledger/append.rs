//! The writing that users ask for by name.

use std::io::Read;

use serde::Serialize;
use serde_json::Value;

use super::writer::{Needs, Writer};
use super::{Ledger, Record, batch, now, required_reason};
use crate::entry::act::{self, Act};
use crate::entry::{Kind, Payload, Seq};
use crate::text::Lines;
use crate::{Error, Result};

/// What `init` did.
#[derive(Clone, Debug)]
pub enum Init {
    /// It wrote this genesis.
    Created(Box<Record>),
    /// This ref holds a ledger already, and nothing changed.
    Exists(String),
}

/// What a batch added.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Appended {
    /// How many entries.
    pub appended: u64,
    /// The seq of the first.
    pub first_seq: Option<Seq>,
    /// The seq of the last.
    pub last_seq: Option<Seq>,
}

impl Ledger {
    /// Writes the genesis, unless a ledger exists here or on a remote-tracking ref.
    pub fn init(&self) -> Result<Init> {
        let lock = self.store.lock()?;
        let view = self.view()?;
        if let Some(seen) = view.seen
            && view
                .tip
                .map_or(Ok(Some(false)), |tip| self.contains(tip, seen))?
                == Some(false)
        {
            return Err(self.lost_head_error(seen, None)?);
        }
        let Some(tip) = view.tip else {
            let mut writer = Writer::on(self, &lock, None, None);
            let genesis = writer.start()?;
            writer.publish()?;
            return Ok(Init::Created(Box::new(genesis)));
        };
        let holder = match view.upstream() {
            Some((remote, _)) if view.local.is_none() => self.tracking_ref(remote),
            _ => self.name.clone(),
        };
        if view.seen.is_none() && self.entry_at(tip)?.is_none() {
            return Err(Error::input(format!(
                "{holder} exists, and its tip is not a ledger entry"
            ))
            .with_hint(
                "choose another ref with --ref; if it is a damaged ledger, run `git meta verify`",
            ));
        }
        Ok(Init::Exists(holder))
    }

    /// Adds one entry. When this returns, the entry is on disk.
    pub fn append(&self, kind: &Kind, payload: &Payload) -> Result<Record> {
        act::check_free_to_append(kind, payload)?;
        self.write(Needs::Head, |writer| writer.add(now()?, kind, payload))
    }

    /// Adds one entry for each line of `{"kind", "payload"}`: all, or none.
    ///
    /// Other writers wait while `lines` is read, so it should not be a slow pipe.
    pub fn append_batch(&self, lines: impl Read) -> Result<Appended> {
        let mut lines = Lines::new(lines, Payload::MAX_INPUT_BYTES)?;
        self.write(Needs::Head, |writer| {
            let mut done = Appended::default();
            batch::for_each(&mut lines, |kind, payload| {
                let seq = writer.add(now()?, kind, payload)?.entry.seq();
                done.appended += 1;
                done.first_seq.get_or_insert(seq);
                done.last_seq = Some(seq);
                Ok(())
            })?;
            Ok(done)
        })
    }

    /// Records a measured result, which [`append`](Self::append) refuses.
    pub fn record_verdict(&self, report: &Value) -> Result<Record> {
        let (kind, payload) = (act::VERDICT.parse()?, Payload::from_value(report)?);
        self.write(Needs::Head, |writer| writer.add(now()?, &kind, &payload))
    }

    /// Withdraws the claim of `entry`, named as for [`find`](Self::find). The
    /// claim stays in the ledger, marked.
    pub fn retract(&self, entry: &str, reason: &str) -> Result<Record> {
        let reason = required_reason(reason)?;
        self.write(Needs::Head, |writer| {
            let entry = self.find(entry)?.entry;
            if entry.kind() == act::GENESIS {
                return Err(
                    Error::input("the genesis claims nothing, so it cannot be retracted")
                        .with_hint(format!("`{}` lists the entries", self.command("log"))),
                );
            }
            let claim = entry.claim_id();
            writer.act(&Act::Retraction { claim, reason })
        })
    }
}

impl Writer<'_> {
    /// Adds the genesis of a new ledger.
    pub(super) fn start(&mut self) -> Result<Record> {
        let mut id = [0; 16];
        getrandom::fill(&mut id).map_err(|cause| Error::io("get random bytes", cause))?;
        self.act(&Act::Genesis {
            format: act::FORMAT,
            ledger_id: Some(faster_hex::hex_string(&id)),
        })
    }
}
