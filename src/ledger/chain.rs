//! The chain half of `verify`: the audit, the remembered heads, and the report.

use serde::Serialize;

use super::ancestry::Fork;
use super::anchor::{Anchor, CheckpointReport};
use super::audit::{Audit, Plan};
use super::marks::Mark;
use super::state::State;
use super::tip::View;
use super::violation::refuse_any;
use super::{CommitId, Ledger, LeftOut, Violation, ViolationKind};
use crate::entry::{Digest, Seq};
use crate::store::Lock;
use crate::text::shell_word;
use crate::{Error, ErrorKind, Outcome, Result};

/// How much of a chain to check.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Depth {
    /// Every entry, trusting no cache.
    #[default]
    Full,
    /// Only what follows the last head that this clone verified.
    Quick,
}

/// What verifying a chain found.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChainReport {
    /// Whether all of it was checked, and holds.
    pub ok: bool,
    /// How many entries it has.
    pub entries: u64,
    /// The hash of its newest entry.
    pub head: Option<Digest>,
    /// Its newest commit.
    pub head_commit: Option<CommitId>,
    /// Every broken rule, oldest first.
    pub violations: Vec<Violation>,
    /// Stray commits that an entry accepts as damage.
    pub left_out: Vec<LeftOut>,
    /// After a quick check: entries up to this seq were not read again.
    pub checked_after: Option<Seq>,
    /// The checkpoint that it was compared with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<CheckpointReport>,
    /// What could not be checked, and why.
    pub unverified: Vec<String>,
    /// What a reader should know beside the result.
    pub notes: Vec<String>,
    /// What to do next.
    pub hints: Vec<String>,
    /// `None` if the chain's start was out of reach.
    #[serde(skip)]
    pub(crate) state: Option<State>,
}

impl ChainReport {
    /// How the check ended.
    pub fn outcome(&self) -> Outcome {
        if !self.violations.is_empty() {
            Outcome::Finding
        } else if !self.unverified.is_empty() {
            Outcome::Unverified
        } else {
            Outcome::Holds
        }
    }

    pub(super) fn new(state: State, violations: Vec<Violation>) -> Self {
        let mut report = Self {
            entries: state.entries,
            head: state.head.map(|head| head.hash),
            left_out: state.left_out.clone(),
            violations,
            ..Self::default()
        };
        if let Err(error) = state.understood() {
            report.cannot_check(&error);
        }
        report.state = Some(state);
        report
    }

    pub(super) fn cannot_check(&mut self, why: &Error) {
        self.unverified.push(why.to_string());
        self.hints.extend(why.hint().map(str::to_owned));
    }

    pub(super) fn concluded(mut self) -> Self {
        self.ok = self.outcome() == Outcome::Holds;
        self
    }
}

impl State {
    /// Fails if the chain has rules that this release cannot apply.
    pub(super) fn understood(&self) -> Result<()> {
        let Some(kind) = self.unknown_kinds.first() else {
            return Ok(());
        };
        let message = format!("the ledger holds the kind '{kind}', from a later release");
        Err(Error::new(ErrorKind::Unverified, message).with_hint("upgrade git meta"))
    }
}

impl Ledger {
    /// Verifies the chain. If it holds, the remembered heads move up to its tip.
    ///
    /// With `state_at`, the report carries the state as of that entry.
    pub(crate) fn verify_chain(&self, depth: Depth, state_at: Option<Seq>) -> Result<ChainReport> {
        self.verify_chain_against(depth, state_at, None)
    }

    /// As [`verify_chain`](Self::verify_chain), and the chain must also extend `anchor`.
    pub(crate) fn verify_chain_against(
        &self,
        depth: Depth,
        state_at: Option<Seq>,
        anchor: Option<&Anchor>,
    ) -> Result<ChainReport> {
        let view = match self.view() {
            Err(error) if error.kind() == ErrorKind::Unverified => return Ok(unchecked(&error)),
            view => view?,
        };
        let Some(mut tip) = view.tip else {
            let Some(seen) = view.seen else {
                return Ok(unchecked(&self.no_ledger_error()));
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
            self.audit(
                tip,
                Plan {
                    state_at,
                    ..self.plan(&view, depth)
                },
            )
        };
        let mut audit = audit_of(tip)?;
        let mut divergence = None;
        if let Some((remote, theirs)) = view
            .upstream()
            .filter(|(_, theirs)| !audit.met.contains(theirs))
        {
            match self.fork(tip, theirs)? {
                Fork { behind: 0, .. } => {}
                Fork { ahead: 0, .. } => (tip, audit) = (theirs, audit_of(theirs)?),
                Fork { ahead, behind, .. } => {
                    divergence = Some(format!(
                        "the local ledger and the one on '{remote}' have diverged: {ahead} unpushed, {behind} unread; the local one was checked"
                    ))
                }
            }
        }

        let mut report =
            ChainReport::new(audit.state.clone(), std::mem::take(&mut audit.violations));
        report.head_commit = Some(tip);
        report.checked_after = audit.resumed_after;
        if !report.violations.is_empty() {
            report.hints.push(self.damage_hint(&report.violations));
            if audit.resumed_after.is_none() {
                // The damage may lie in what was verified before.
                self.drop_snapshots();
            }
        }
        if audit.is_shallow {
            report.cannot_check(&self.shallow_error());
        }
        for (head, remote) in self.losses(&view, tip, &audit)? {
            if self.is_honoured(&audit.state, &view, head)? {
                report.notes.push(format!(
                    "the head {} is lost, and an admin accepted that",
                    head.short()
                ));
            } else {
                self.report_loss(&mut report, head, remote)?;
            }
        }
        if let Some(anchor) = anchor.filter(|_| audit.is_complete) {
            anchor.check(self, tip, &mut report)?;
        }
        report.notes.extend(divergence);
        self.add_notes(&mut report, &view, depth)?;
        if report.outcome() == Outcome::Holds && !self.remember(&view, tip, &audit) {
            report.notes.push(
                "this head could not be remembered: the repository is read-only or busy".to_owned(),
            );
        }
        report.state = audit
            .state_at
            .or(report.state)
            .filter(|_| audit.is_complete);
        Ok(report.concluded())
    }

    pub(super) fn plan(&self, view: &View, depth: Depth) -> Plan {
        let tracked = view.remotes.iter().filter_map(|remote| remote.tracking);
        Plan {
            may_resume: depth == Depth::Quick,
            watch: tracked.chain(view.seen).collect(),
            ..Plan::default()
        }
    }

    /// Each remembered head that is gone, with the remote that lost it.
    fn losses<'v>(
        &self,
        view: &'v View,
        tip: CommitId,
        audit: &Audit,
    ) -> Result<Vec<(CommitId, Option<&'v str>)>> {
        let mut losses = Vec::new();
        if let Some(seen) = view.seen
            && self.has_lost(tip, seen, audit)?
        {
            losses.push((seen, None));
        }
        losses.extend(
            self.remote_losses(view)?
                .into_iter()
                .map(|(remote, head)| (head, Some(remote))),
        );
        Ok(losses)
    }

    /// Whether `head` is known to be gone from the chain that ends at `tip`.
    pub(super) fn has_lost(&self, tip: CommitId, head: CommitId, audit: &Audit) -> Result<bool> {
        Ok(match audit.resumed_after {
            _ if audit.met.contains(&head) => false,
            Some(_) => self.contains(tip, head)? == Some(false),
            None => audit.is_complete,
        })
    }

    /// The remotes whose last fetched tip lacks the head remembered for them.
    pub(crate) fn remote_losses<'v>(&self, view: &'v View) -> Result<Vec<(&'v str, CommitId)>> {
        let mut losses = Vec::new();
        for remote in &view.remotes {
            let Some(head) = remote.remembered else {
                continue;
            };
            let is_lost = match remote.tracking {
                Some(tracking) => self.contains(tracking, head)? == Some(false),
                // `git fetch --prune` saw the ledger deleted there.
                None => self.store.remotes().contains(&remote.name),
            };
            if is_lost {
                losses.push((remote.name.as_str(), head));
            }
        }
        Ok(losses)
    }

    /// The violation for a lost head, and the ways out.
    pub(crate) fn loss(&self, head: CommitId, remote: Option<&str>) -> Result<(Violation, String)> {
        let (detail, restore) = match remote {
            None => (
                "the ledger no longer contains this head, which this clone remembers".to_owned(),
                format!("git update-ref {} {head}", shell_word(&self.name)),
            ),
            Some(remote) => (
                format!(
                    "the ledger on '{remote}' no longer contains this head, which this clone saw there"
                ),
                format!(
                    "git push {} {}",
                    shell_word(remote),
                    shell_word(&format!("{head}:{}", self.name))
                ),
            ),
        };
        let violation = Violation {
            kind: ViolationKind::HistoryRewritten,
            seq: self.entry_at(head)?.map(|entry| entry.seq()),
            commit: Some(head),
            line: None,
            detail,
        };
        let hint = format!(
            "to put the lost history back: {restore}\n\
             to go on without it: {}",
            self.command("accept-rewrite --reason '…'")
        );
        Ok((violation, hint))
    }

    fn report_loss(
        &self,
        report: &mut ChainReport,
        head: CommitId,
        remote: Option<&str>,
    ) -> Result<()> {
        let (violation, hint) = self.loss(head, remote)?;
        if !report
            .violations
            .iter()
            .any(|known| (known.kind, known.commit) == (violation.kind, violation.commit))
        {
            report.violations.push(violation);
        }
        // The lost head is the better copy to restore.
        report
            .hints
            .retain(|hint| !hint.contains(" accept-damage "));
        report.hints.push(hint);
        Ok(())
    }

    pub(crate) fn lost_head_error(&self, head: CommitId, remote: Option<&str>) -> Result<Error> {
        let (violation, hint) = self.loss(head, remote)?;
        Ok(Error::refused(violation.to_string()).with_hint(hint))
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
        for (commit, how) in self.store.disguised_commits()? {
            if let (Some(entry), Some(tip)) = (self.entry_at(commit)?, view.tip)
                && self.contains(tip, commit)? == Some(true)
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

    /// Moves the marks to a tip that holds. Returns whether it could.
    fn remember(&self, view: &View, tip: CommitId, audit: &Audit) -> bool {
        self.save_snapshot(tip, &audit.state);
        let moves = self.mark_moves(view, tip, audit);
        moves.is_empty()
            || self
                .store
                .try_lock()
                .is_some_and(|lock| self.move_marks(&lock, moves))
    }

    fn mark_moves(&self, view: &View, tip: CommitId, audit: &Audit) -> Vec<MarkMove> {
        let remotes = view.remotes.iter().filter_map(|remote| {
            let tracking = remote
                .tracking
                .filter(|&tracking| Some(tracking) != remote.remembered)?;
            let holds = |tip, head| self.fork(tip, head).is_ok_and(|fork| fork.behind == 0);
            let is_verified = audit.met.contains(&tracking)
                || audit.resumed_after.is_some() && holds(tip, tracking);
            (is_verified
                && remote.remembered.is_none_or(|head| {
                    holds(tracking, head)
                        || self.is_honoured(&audit.state, view, head).unwrap_or(false)
                }))
            .then_some((Mark::Remote(&remote.name), remote.remembered, tracking))
        });
        [
            (Mark::Seen, view.seen, tip),
            (Mark::Verified, view.verified, tip),
        ]
        .into_iter()
        .chain(remotes)
        .filter(|(_, old, new)| *old != Some(*new))
        .map(|(mark, old, new)| (self.mark_ref(mark), old, new))
        .collect()
    }

    /// A mark that another process has moved meanwhile stays where that put it.
    fn move_marks(&self, lock: &Lock, moves: Vec<MarkMove>) -> bool {
        (moves.into_iter())
            .all(|(name, old, new)| self.store.swap_mark(lock, &name, old, new).is_ok())
    }

    /// The state at `tip`, for a writer: verified from the last verified head on.
    pub(super) fn verified_state(&self, lock: &Lock, view: &View, tip: CommitId) -> Result<State> {
        let audit = self.audit(tip, self.plan(view, Depth::Quick))?;
        for (head, remote) in self.losses(view, tip, &audit)? {
            if !self.is_honoured(&audit.state, view, head)? {
                return Err(self.lost_head_error(head, remote)?);
            }
        }
        self.require_whole(&audit)?;
        self.save_snapshot(tip, &audit.state);
        self.move_marks(lock, self.mark_moves(view, tip, &audit));
        Ok(audit.state)
    }

    /// What the ledger adds up to, for a reader: verified from the last verified head on.
    pub(crate) fn state(&self) -> Result<State> {
        let report = self.verify_chain(Depth::Quick, None)?;
        refuse_any(&report.violations, "the ledger")?;
        let kind = if report.head_commit.is_some() {
            ErrorKind::Unverified
        } else {
            ErrorKind::NoLedger
        };
        report.state.filter(|_| report.ok).ok_or_else(|| {
            Error::new(kind, report.unverified.join("; ")).with_hint(report.hints.join("\n"))
        })
    }

    /// Fails unless the audit checked everything, and found nothing.
    pub(crate) fn require_whole(&self, audit: &Audit) -> Result<()> {
        refuse_any(&audit.violations, "the ledger")?;
        if audit.is_shallow {
            return Err(self.shallow_error());
        }
        audit.state.understood()
    }
}

/// A mark's ref, its value when it was read, and its new value.
type MarkMove = (String, Option<CommitId>, CommitId);

fn unchecked(why: &Error) -> ChainReport {
    let mut report = ChainReport::default();
    report.cannot_check(why);
    report
}
