//! Reading entries. Each is checked by itself; only `verify` checks the chain.

mod attribution;
mod checkpoints;
mod committed;
mod copies;
pub(super) mod file;
mod keys;
mod name;
mod prove;
mod report;
mod signers;
mod verify;

use std::collections::HashMap;
use std::ops::ControlFlow;

use self::attribution::Attribution;
pub(crate) use self::checkpoints::{Expected, Extension};
pub(crate) use self::committed::committed_file;
pub(crate) use self::file::verify_file;
pub use self::keys::{checkpoint_key, configured_checkpoint_key, verifier_key};
use self::name::EntryName;
pub use self::prove::Prover;
pub(crate) use self::prove::verified;
pub use self::report::{ChainReport, CheckpointReport, Coverage};
pub use self::signers::Signer;
use super::Ledger;
use super::audit::{Auditor, Plan};
use super::cache::{Index, Unusable};
use super::heads::{Heads, Mark};
use super::history::{History, Query, Record, Retraction};
use crate::Result;
use crate::chain::{Violation, refuse_any};
use crate::entry::{CommitId, Digest, Entry, Seq};

/// How much of a chain to check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Depth {
    /// Every entry, trusting no cache.
    #[default]
    Full,
    /// Only what follows the last head that this clone verified.
    Quick,
}

/// Lists, finds and verifies the entries of a ledger.
#[derive(Clone, Copy)]
pub struct Reader<'l> {
    ledger: &'l Ledger,
    history: History<'l>,
    auditor: Auditor<'l>,
    heads: Heads<'l>,
}

impl<'l> Reader<'l> {
    /// A reader of `ledger`.
    pub fn of(ledger: &'l Ledger) -> Self {
        Self {
            ledger,
            history: History::of(ledger),
            auditor: Auditor::of(ledger),
            heads: Heads::of(ledger),
        }
    }

    /// Shows `visit` the entries that match, newest first, until it breaks.
    /// Returns what it noticed on the way: unreadable commits, broken links, a lost head.
    pub fn log(
        &self,
        query: &Query,
        mut visit: impl FnMut(Record) -> ControlFlow<()>,
    ) -> Result<Vec<Violation>> {
        let seen = self.heads.marks.get(Mark::Seen)?;
        let tip = self.heads.existing_tip()?;
        let (mut signers, mut named) = (Attribution::new(self.ledger, tip)?, Ok(()));
        let mut noticed = self.list(tip, query, |mut record| {
            named = signers.name(&mut record);
            if named.is_ok() {
                visit(record)
            } else {
                ControlFlow::Break(())
            }
        })?;
        named?;
        if let Some(seen) = seen
            && self.history.contains(tip, seen)? == Some(false)
        {
            noticed.push(self.heads.loss(seen, None)?.0);
        }
        Ok(noticed)
    }

    /// The ledger's tip, and that of the usual remote when this clone last saw it.
    pub(crate) fn tips(&self) -> Result<(CommitId, Option<CommitId>)> {
        let tracking = self.ledger.tracking_ref(&self.ledger.usual_remote());
        Ok((
            self.heads.existing_tip()?,
            self.ledger.repo.read_ref(&tracking)?,
        ))
    }

    /// Shows `visit` the entries that the usual remote lacks, oldest first.
    pub(crate) fn unpushed(&self, mut visit: impl FnMut(&Entry)) -> Result<()> {
        let (ours, theirs) = self.tips()?;
        let fork = theirs.map(|it| self.history.fork(ours, it)).transpose()?;
        (self.history).forward(ours, fork.and_then(|it| it.base), |_, entry, _| {
            entry.iter().for_each(&mut visit);
            Ok(ControlFlow::Continue(()))
        })
    }

    /// Shows `visit` every entry, oldest first, until it breaks.
    ///
    /// A ledger that does not verify is evidence, so its readable entries are
    /// still shown; the error comes after them.
    pub fn export(&self, mut visit: impl FnMut(&Entry) -> ControlFlow<()>) -> Result<()> {
        let seen = self.heads.marks.get(Mark::Seen)?;
        let tip = self.heads.existing_tip()?;
        let audit = self.auditor.audit(
            tip,
            Plan {
                watch: Vec::from_iter(seen),
                ..Plan::default()
            },
        )?;
        if audit.is_shallow {
            return Err(self.ledger.shallow_error());
        }
        let left_out = audit.state.strays();
        self.history
            .forward(tip, None, |commit, entry, _| match entry {
                Some(entry) if !left_out.contains(&commit) => Ok(visit(&entry)),
                _ => Ok(ControlFlow::Continue(())),
            })?;
        refuse_any(&audit.violations, "the exported ledger")?;
        match seen {
            Some(seen) if self.heads.has_lost(tip, seen, &audit)? => {
                Err(self.heads.lost_head_error(seen, None)?)
            }
            _ => Ok(()),
        }
    }

    fn list(
        &self,
        tip: CommitId,
        query: &Query,
        mut visit: impl FnMut(Record) -> ControlFlow<()>,
    ) -> Result<Vec<Violation>> {
        let mut room = query.limit.unwrap_or(u64::MAX);
        if room == 0 {
            return Ok(Vec::new());
        }
        let mut show = |record| {
            visit(record)?;
            room -= 1;
            if room == 0 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        // Should the index fail midway, the walk goes on from there.
        let mut rest = query.clone();
        if Index::with(self.ledger, tip, |index| {
            log_indexed(index, &mut rest, &mut show)
        })
        .is_some()
        {
            return Ok(Vec::new());
        }
        let retractions = self.retractions(tip)?;
        self.history.scan(tip, |mut record| {
            if rest.matches(&record.entry) {
                retractions.mark(&mut record);
                show(record)?;
            }
            ControlFlow::Continue(())
        })
    }

    /// The entry that `name` stands for: a seq, or the start of a hash, a claim
    /// id or a commit id.
    pub fn find(&self, name: &str) -> Result<Record> {
        let name = EntryName::parse(name)?;
        let tip = self.heads.existing_tip()?;
        let mut record = self.find_from(tip, &name)?;
        Attribution::new(self.ledger, tip)?.name(&mut record)?;
        Ok(record)
    }

    fn find_from(&self, tip: CommitId, name: &EntryName) -> Result<Record> {
        if let Some(matches) = Index::with(self.ledger, tip, |index| find_indexed(index, name)) {
            return name.choose(matches);
        }
        let mut matches = Vec::new();
        let unreadable = self.history.scan(tip, |record| {
            if name.seq == Some(record.entry.seq()) {
                matches = vec![record];
                return ControlFlow::Break(());
            }
            if name.is_prefix_for(&record) {
                matches.push(record);
            }
            ControlFlow::Continue(())
        })?;
        if matches.is_empty() {
            refuse_any(
                &unreadable,
                &format!("no entry matches '{}', and the ledger", name.text),
            )?;
        }
        let mut record = name.choose(matches)?;
        self.retractions(tip)?.mark(&mut record);
        Ok(record)
    }

    /// A replay can put a claim's twin after its retraction, so all are needed
    /// before any entry is shown.
    fn retractions(&self, tip: CommitId) -> Result<Retractions> {
        let mut found = Retractions::default();
        self.history.scan(tip, |record| {
            found.0.extend(record.retracts());
            ControlFlow::Continue(())
        })?;
        Ok(found)
    }
}

fn log_indexed(
    index: &mut Index<'_>,
    rest: &mut Query,
    show: &mut impl FnMut(Record) -> ControlFlow<()>,
) -> Result<(), Unusable> {
    loop {
        let rows = index.page(rest, rest.before.unwrap_or(Seq::MAX))?;
        if rows.is_empty() {
            return Ok(());
        }
        for row in rows {
            let mut record = index.read(row)?;
            if rest.matches(&record.entry) {
                record.retraction = index.retraction(record.entry.claim_id())?;
                if show(record).is_break() {
                    return Ok(());
                }
            }
            rest.before = Some(row.seq);
        }
    }
}

fn find_indexed(index: &mut Index<'_>, name: &EntryName) -> Result<Vec<Record>, Unusable> {
    let mut matches = Vec::from_iter(name.seq.map_or(Ok(None), |seq| index.by_seq(seq))?);
    if matches.is_empty() && name.is_prefix {
        matches = index.by_prefix(&name.text)?;
        matches.retain(|record| name.is_prefix_for(record));
    }
    for record in &mut matches {
        record.retraction = index.retraction(record.entry.claim_id())?;
    }
    Ok(matches)
}

#[derive(Default)]
struct Retractions(HashMap<Digest, Retraction>);

impl Retractions {
    fn mark(&self, record: &mut Record) {
        if !self.0.is_empty() {
            record.retraction = self.0.get(&record.entry.claim_id()).cloned();
        }
    }
}
