//! Whether an agent may end its turn.

use std::collections::HashSet;

use super::excuses::{self, Excuse};
use super::finding::{Finding, findings};
use super::memory::{Memory, Store};
use crate::entry::CommitId;
use crate::ledger::{Ledger, Reader};
use crate::suite::{self, Report, Watch, Work};
use crate::{Error, ErrorKind, Outcome, Result};

/// An agent that trades one finding for another is let go after this many blocks in a row.
const MOST_BLOCKS: u32 = 3;

/// The hook's answer.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Decision {
    /// Whether the agent must go on.
    pub blocks: bool,
    /// What does not hold.
    pub findings: Vec<Finding>,
    /// What could not be established.
    pub unverified: Vec<String>,
    /// What the person should know was let through.
    pub excuses: Vec<Excuse>,
    /// The commit that the work was held against.
    pub start: Option<CommitId>,
}

/// Tests what has changed, if anything has, and writes nothing to the ledger.
/// `was_blocked` is the agent's word that a hook has blocked this turn before.
pub fn stop(ledger: &Ledger, was_blocked: bool, watch: Watch<'_>) -> Result<Decision> {
    let store = Store::open(ledger).ok();
    let mut memory = store.as_ref().map(Store::read).unwrap_or_default();
    let has_forgotten = was_blocked && memory.tips.is_none();
    let (reader, mut decision) = (Reader::of(ledger), Decision::default());
    let tips = reader.tips()?;
    let has_moved = memory.tips.replace(tips) != Some(tips);
    if has_moved {
        memory.excuses = excuses::unpushed(&reader)?;
    }
    // Without a remote they stay unpushed for good.
    if has_moved || memory.blocks > 0 || tips.1.is_some() {
        decision.excuses.clone_from(&memory.excuses);
    }
    let judged = Work::of(ledger).and_then(|work| {
        let now = (work.checkout.as_ref()).map(|it| (it.tree.clone(), tips.0));
        if now.is_some() && now == memory.judged {
            return Ok(memory.findings.clone());
        }
        memory.judged = None;
        let findings = judge(ledger, &work, &mut memory, &mut decision.unverified, watch)?;
        memory.judged = now.filter(|_| decision.unverified.is_empty());
        Ok(findings)
    });
    match judged {
        Ok(findings) => (memory.findings, decision.findings) = (findings.clone(), findings),
        Err(error) => decision.unverified.push(error.to_string()),
    }
    let is_new = decision.findings.iter().any(|it| it.is_new);
    decision.blocks = is_new && !has_forgotten && memory.blocks < MOST_BLOCKS;
    decision.start = memory.start;
    memory.blocks = if decision.blocks {
        memory.blocks + 1
    } else {
        0
    };
    // A block that is not remembered could be repeated without end.
    decision.blocks &= store.is_some_and(|it| it.write(&memory).is_ok());
    Ok(decision)
}

fn judge(
    ledger: &Ledger,
    work: &Work<'_>,
    memory: &mut Memory,
    unverified: &mut Vec<String>,
    watch: Watch<'_>,
) -> Result<Vec<Finding>> {
    let start = work.start(memory.start)?;
    memory.start = start.commit;
    if start.is_settled {
        return Ok(Vec::new());
    }
    let options = suite::Options {
        base: start.commit.map(|it| it.to_string()),
        ..Default::default()
    };
    let (report, _) = suite::test(ledger, &options, watch)?;
    if !report.chain.ok {
        return Err(Error::new(
            ErrorKind::Unverified,
            "the ledger does not verify",
        ));
    }
    let mut findings = findings(&report, unverified);
    let known = HashSet::<_>::from_iter(memory.findings.iter().map(Finding::key));
    for finding in &mut findings {
        finding.is_new = !known.contains(&finding.key());
    }
    if let Some(start) = start.commit {
        let new = findings.iter().filter(|it| it.is_new).map(|it| &*it.name);
        let old = work.failed_at(start, &report, &new.collect(), watch)?;
        for finding in findings.iter_mut().filter(|it| !it.needs_approval) {
            finding.is_new &= !old.contains(&finding.name);
        }
    }
    if report.outcome() == Outcome::Holds {
        let commit = work.checkout.as_ref().and_then(|it| it.commit);
        memory.start = commit.or(memory.start);
    }
    Ok(findings)
}

/// Makes the work tree as it is, which gave `report`, the hook's starting point.
pub(crate) fn remember(ledger: &Ledger, work: &Work<'_>, report: Option<&Report>) -> Result<()> {
    let Ok(store) = Store::open(ledger) else {
        return Ok(());
    };
    let (mut memory, mut unverified) = (store.read(), Vec::new());
    if memory.start.is_none() {
        memory.start = ledger.repo.resolve("HEAD")?;
        memory.findings = report.map_or(Vec::new(), |it| findings(it, &mut unverified));
        let tree = (work.checkout.as_ref()).filter(|_| report.is_some() && unverified.is_empty());
        let tip = Reader::of(ledger).tips()?.0;
        memory.judged = tree.map(|it| (it.tree.clone(), tip));
        // It only saves a run.
        let _ = store.write(&memory);
    }
    Ok(())
}
