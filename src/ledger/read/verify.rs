//! The chain half of `verify`: the audit, then the remembered heads.

use super::{ChainReport, Depth, Expected, Extension, Reader};
use crate::chain::{State, refuse_any};
use crate::entry::{CommitId, Seq};
use crate::ledger::audit::Plan;
use crate::ledger::cache::Notable;
use crate::ledger::heads::View;
use crate::ledger::history::Fork;
use crate::{Error, ErrorKind, Outcome, Result};

impl Reader<'_> {
    /// Verifies the chain. If it holds, the remembered heads move up to its tip.
    ///
    /// With `state_at`, the report carries the state as of that entry.
    /// The chain must also extend each of `expected`. If the remote `base` is ahead, its
    /// ledger is checked instead, and not remembered.
    pub(crate) fn verify_chain(
        &self,
        depth: Depth,
        state_at: Option<Seq>,
        expected: &[Expected],
        base: Option<&str>,
    ) -> Result<ChainReport> {
        let view = match self.heads.view() {
            Err(error) if error.kind() == ErrorKind::Unverified => return Ok(unchecked(&error)),
            view => view?,
        };
        let Some(mut tip) = view.tip else {
            let Some(seen) = view.seen else {
                return Ok(unchecked(&self.ledger.no_ledger_error()));
            };
            let mut report = ChainReport::default();
            self.report_loss(&mut report, seen, None)?;
            return Ok(report);
        };
        let depth = if state_at.is_some() {
            Depth::Full
        } else {
            depth
        };
        let audit_of = |tip| {
            self.auditor.audit(
                tip,
                Plan {
                    state_at,
                    ..self.heads.plan(&view, depth == Depth::Quick)
                },
            )
        };
        let mut audit = audit_of(tip)?;
        let of_base = base.and_then(|name| view.remote(name)?.tracking);
        let mut is_borrowed = false;
        for (theirs, is_usual) in [(view.upstream().map(|it| it.1), true), (of_base, false)] {
            if let Some(theirs) = theirs.filter(|theirs| !audit.met.contains(theirs))
                && let Fork {
                    ahead: 0,
                    behind: 1..,
                    ..
                } = self.history.fork(tip, theirs)?
            {
                (tip, audit, is_borrowed) = (theirs, audit_of(theirs)?, !is_usual);
            }
        }

        let mut report = ChainReport::new(&audit.state, std::mem::take(&mut audit.violations));
        report.head_commit = Some(tip);
        report.checked_after = audit.resumed_after;
        if !report.violations.is_empty() && audit.resumed_after.is_none() {
            // The damage may lie in what was verified before.
            self.auditor.snapshots.clear();
        }
        let mut lost = Vec::new();
        for (head, remote) in self.heads.losses(&view, tip, &audit)? {
            if self.heads.is_honoured(&audit.state, &view, head)? {
                let note = format!(
                    "the head {} is lost, and an admin accepted that",
                    head.short()
                );
                report.notes.push(note);
            } else {
                lost.push((head, remote));
            }
        }
        // A lost head is the better copy to restore, and has its own hint.
        if !report.violations.is_empty() && lost.is_empty() {
            report
                .hints
                .push(self.auditor.damage_hint(&report.violations));
        }
        if depth == Depth::Full {
            (self.ledger.repo.damaged_files(audit.state.entries)?.iter())
                .for_each(|file| report.cannot_check(file));
        }
        if audit.is_shallow {
            report.cannot_check(&self.ledger.shallow_error());
        }
        for (head, remote) in lost {
            self.report_loss(&mut report, head, remote)?;
        }
        if audit.is_complete {
            let mut chain = Extension::of(self.ledger, (tip, &audit.state.left_out), depth);
            Expected::compare_all(expected, |it| chain.departure(it), &mut report)?;
        }
        self.add_notes(&mut report, &view, depth)?;
        if audit.resumed_after.is_none() {
            let notable = Notable::new(tip, std::mem::take(&mut audit.notable));
            notable.keep(self.ledger, report.entries, report.outcome());
        }
        if report.outcome() == Outcome::Holds
            && !is_borrowed
            && !self.heads.remember(&view, tip, &audit)
        {
            report.notes.push(
                "this head could not be remembered: the repository is read-only or busy".to_owned(),
            );
        }
        report.state = audit
            .state_at
            .or(Some(audit.state))
            .filter(|_| audit.is_complete);
        report.conclude();
        Ok(report)
    }

    fn report_loss(
        &self,
        report: &mut ChainReport,
        head: CommitId,
        remote: Option<&str>,
    ) -> Result<()> {
        let (violation, hint) = self.heads.loss(head, remote)?;
        if !report
            .violations
            .iter()
            .any(|known| (known.kind, known.commit) == (violation.kind, violation.commit))
        {
            report.violations.push(violation);
        }
        report.hints.push(hint);
        Ok(())
    }

    fn add_notes(&self, report: &mut ChainReport, view: &View, depth: Depth) -> Result<()> {
        let notes = &mut report.notes;
        if view.seen.is_none() && report.checkpoint.is_none() {
            notes.push("this clone remembered no head yet, so it could not have seen a truncation or a full re-hash".to_owned());
        }
        match (depth, report.checked_after) {
            (Depth::Full, _) => {}
            (_, Some(seq)) => notes.push(format!(
                "quick: entries up to seq {seq} were verified before, and not checked again"
            )),
            (_, None) => notes.push(
                "quick: there is no verified head to start from, so every entry was checked"
                    .to_owned(),
            ),
        }
        for (commit, how) in self.ledger.repo.disguised_commits()? {
            if let (Some(entry), Some(tip)) = (self.history.entry_at(commit)?, view.tip)
                && self.history.contains(tip, commit)? == Some(true)
            {
                notes.push(format!(
                    "{how} changes what `git log` shows for seq {} (commit {}); the stored commit was checked",
                    entry.seq(),
                    commit.short()
                ));
            }
        }
        Ok(())
    }

    /// What the ledger adds up to, for a reader: verified from the last verified head on.
    pub(crate) fn state(&self) -> Result<State> {
        let report = self.verify_chain(Depth::Quick, None, &[], None)?;
        refuse_any(&report.violations, "the ledger")?;
        let kind = if report.head_commit.is_some() {
            ErrorKind::Unverified
        } else {
            ErrorKind::NoLedger
        };
        report
            .state
            .filter(|_| report.ok)
            .ok_or_else(|| Error::new(kind, report.unverified.join("; ")).with_hints(report.hints))
    }
}

fn unchecked(why: &Error) -> ChainReport {
    let mut report = ChainReport::default();
    report.cannot_check(why);
    report
}
