//! Reading entries. Each is checked by itself; only `verify` checks the chain.

use std::collections::HashMap;
use std::ops::ControlFlow;

use super::index::{Index, Unusable};
use super::marks::Mark;
use super::step::{Place, Step};
use super::walk::{Excuses, Obstacle};
use super::{CommitId, Ledger, Query, Record, Retraction, Violation, ViolationKind};
use crate::entry::{Digest, Seq};
use crate::text::excerpt;
use crate::{Error, Result};

const SHORTEST_PREFIX: usize = 4;

impl Ledger {
    /// Shows `visit` the entries that match, newest first, until it breaks.
    /// Returns what it noticed on the way: unreadable commits, broken links, a lost head.
    pub fn log(
        &self,
        query: &Query,
        mut visit: impl FnMut(Record) -> ControlFlow<()>,
    ) -> Result<Vec<Violation>> {
        let seen = self.mark(Mark::Seen)?;
        let tip = self.existing_tip()?;
        let (mut signers, mut named) = (self.attribution(tip)?, Ok(()));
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
            && self.contains(tip, seen)? == Some(false)
        {
            noticed.push(self.loss(seen, None)?.0);
        }
        Ok(noticed)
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
        if self
            .with_index(tip, |index| log_indexed(index, &mut rest, &mut show))
            .is_some()
        {
            return Ok(Vec::new());
        }
        let retractions = self.retractions(tip)?;
        self.scan(tip, |mut record| {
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
        let tip = self.existing_tip()?;
        let mut record = self.find_from(tip, &name)?;
        self.attribution(tip)?.name(&mut record)?;
        Ok(record)
    }

    fn find_from(&self, tip: CommitId, name: &EntryName) -> Result<Record> {
        if let Some(matches) = self.with_index(tip, |index| find_indexed(index, name)) {
            return name.choose(matches);
        }
        let mut matches = Vec::new();
        let unreadable = self.scan(tip, |record| {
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
            super::violation::refuse_any(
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
        self.scan(tip, |record| {
            found.0.extend(record.retracts());
            ControlFlow::Continue(())
        })?;
        Ok(found)
    }

    /// Every entry from `tip` back, but for accepted damage. Returns what is
    /// wrong between them.
    pub(crate) fn scan(
        &self,
        tip: CommitId,
        mut visit: impl FnMut(Record) -> ControlFlow<()>,
    ) -> Result<Vec<Violation>> {
        let mut walk = self.walk(tip)?;
        let mut excuses = Excuses::default();
        let mut unreadable = Vec::new();
        // The sound entry just visited, and the hash that it names.
        let mut newer: Option<(Seq, CommitId, Digest)> = None;
        while let Some(inspected) = walk.inspect_next()? {
            let violations = inspected.step.own_violations();
            let hash = inspected
                .entry
                .as_ref()
                .filter(|_| violations.is_empty())
                .map(|entry| entry.hash());
            let is_named = hash.is_some() && hash == newer.map(|(.., named)| named);
            if excuses.meet(&inspected.step).is_some() && !is_named {
                continue;
            }
            if let Some((seq, commit, _)) = newer.take().filter(|_| hash.is_some() && !is_named) {
                unreadable.push(Violation {
                    kind: ViolationKind::PrevHashBroken,
                    seq: Some(seq),
                    commit: Some(commit),
                    line: None,
                    detail: "its prevHash is not the hash of the entry before it".to_owned(),
                });
            }
            let Some(entry) = inspected.entry else {
                unreadable.extend(violations);
                continue;
            };
            newer = hash.map(|_| (entry.seq(), inspected.commit, entry.prev_hash()));
            if visit(Record {
                violations,
                ..Record::new(entry, inspected.commit)
            })
            .is_break()
            {
                break;
            }
        }
        match walk.obstacle {
            Some(Obstacle::Shallow) => return Err(self.shallow_error()),
            Some(Obstacle::Unreadable(commit, why)) => {
                unreadable.extend(Step::unreadable(Place::Commit(commit), why).own_violations());
            }
            None => {}
        }
        Ok(unreadable)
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

/// How a user names an entry. Digits alone are a seq, if the ledger has that one.
struct EntryName {
    text: String,
    seq: Option<Seq>,
    is_prefix: bool,
}

impl EntryName {
    const HINT: &str = "give a seq, or at least 4 hex digits of a hash, claim id or commit id; `git meta log` lists them";

    fn parse(name: &str) -> Result<Self> {
        let text = name.to_ascii_lowercase();
        let seq = text
            .parse()
            .ok()
            .filter(|seq: &Seq| seq.to_string() == text);
        let is_prefix = (SHORTEST_PREFIX..=64).contains(&text.len())
            && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        if seq.is_none() && !is_prefix {
            return Err(
                Error::input(format!("'{}' does not name an entry", excerpt(name, 70)))
                    .with_hint(Self::HINT),
            );
        }
        Ok(Self {
            text,
            seq,
            is_prefix,
        })
    }

    fn is_prefix_for(&self, record: &Record) -> bool {
        self.is_prefix
            && (record.entry.hash().hex().starts_with(&self.text)
                || record.entry.claim_id().hex().starts_with(&self.text)
                || record.commit.to_string().starts_with(&self.text))
    }

    /// The one entry among `matches`, which are newest first. Twins are one
    /// claim, and the oldest stands for it.
    fn choose(&self, mut matches: Vec<Record>) -> Result<Record> {
        let Some(oldest) = matches.pop() else {
            return Err(
                Error::input(format!("no entry matches '{}'", self.text)).with_hint(Self::HINT)
            );
        };
        match matches
            .iter()
            .find(|other| other.entry.claim_id() != oldest.entry.claim_id())
        {
            None => Ok(oldest),
            Some(other) => Err(Error::input(format!(
                "'{}' is ambiguous: it matches seq {} and seq {}",
                self.text,
                oldest.entry.seq(),
                other.entry.seq()
            ))
            .with_hint("give more digits, or the seq")),
        }
    }
}
