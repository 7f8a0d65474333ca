//! The heads that a clone remembers: noticing that one is lost, and moving them on.

mod accepted;
mod marks;
mod places;
mod view;

pub(crate) use self::marks::{Mark, Marks};
use self::view::Change;
pub(crate) use self::view::{RemoteView, View};
use super::Ledger;
use super::audit::{Audit, Auditor, Plan};
use super::history::History;
use crate::chain::{State, Violation, ViolationKind};
use crate::entry::CommitId;
use crate::repo::{Lock, remote_of};
use crate::{Error, Hint, Result};

/// A mark's ref, its value when it was read, and its new value.
type MarkMove = (String, Option<CommitId>, CommitId);

/// What this clone knows of where the ledger ends, here and on its remotes.
#[derive(Clone, Copy)]
pub(crate) struct Heads<'l> {
    ledger: &'l Ledger,
    history: History<'l>,
    auditor: Auditor<'l>,
    pub(super) marks: Marks<'l>,
}

impl<'l> Heads<'l> {
    pub(crate) fn of(ledger: &'l Ledger) -> Self {
        Self {
            ledger,
            history: History::of(ledger),
            auditor: Auditor::of(ledger),
            marks: Marks(ledger),
        }
    }

    pub(crate) fn view(&self) -> Result<View> {
        let mut view = View::read(self.ledger, self.marks)?;
        for remote in &mut view.remotes {
            if let Some(head) = self.forced_away(remote)? {
                remote.remembered = Some(head);
                (view.unsettled).push(Change::Set(
                    self.marks.name(Mark::Remote(&remote.key)),
                    head,
                ));
            }
        }
        Ok(view)
    }

    /// A sound head that plain git saw on `remote`, and that a forced fetch then took away.
    fn forced_away(&self, remote: &RemoteView) -> Result<Option<CommitId>> {
        let tracking = remote.tracking.filter(|_| remote.has_own_log);
        let Some(tracking) = tracking else {
            return Ok(None);
        };
        let (repo, holds) = (&self.ledger.repo, |tip, head| self.holds(tip, head));
        for head in repo.forced_away(&remote.name, &self.ledger.tracking_ref(&remote.name))? {
            let accepted = repo.ref_names(&self.ledger.private_ref("lost/"))?;
            let mut accepted = accepted.iter().filter_map(|name| repo.read_ref(name).ok()?);
            if remote
                .remembered
                .is_none_or(|old| old != head && holds(head, old))
                && !holds(tracking, head)
                && !accepted.any(|lost| holds(lost, head))
                && (self.auditor.catch_up_to(head))
                    .is_ok_and(|it| self.auditor.require_whole(&it).is_ok())
            {
                return Ok(Some(head));
            }
        }
        Ok(None)
    }

    fn holds(&self, tip: CommitId, head: CommitId) -> bool {
        (self.history.fork(tip, head)).is_ok_and(|fork| fork.behind == 0)
    }

    /// Stores what `view` had to work out: renamed remotes, and what a mirror fetched.
    pub(crate) fn settle(&self, lock: &Lock, view: &View) -> Result<()> {
        let repo = &self.ledger.repo;
        view.unsettled.iter().try_for_each(|change| match change {
            Change::Shield(remote) => repo.shield(remote, super::NAMESPACE),
            Change::Set(name, commit) => repo.set_mark(lock, name, *commit),
            Change::Delete(name) => repo.delete_ref(lock, name),
            Change::Places => view.places.write(self.ledger),
        })
    }

    /// Each remembered head that is gone, with the remote that lost it.
    pub(crate) fn losses<'v>(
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
    pub(crate) fn has_lost(&self, tip: CommitId, head: CommitId, audit: &Audit) -> Result<bool> {
        Ok(match audit.resumed_after {
            _ if audit.met.contains(&head) => false,
            Some(_) => self.history.contains(tip, head)? == Some(false),
            None => audit.is_complete,
        })
    }

    /// The remotes whose last fetched tip lacks the head remembered for them.
    pub(crate) fn remote_losses<'v>(&self, view: &'v View) -> Result<Vec<(&'v str, CommitId)>> {
        let mut losses = Vec::new();
        for remote in &view.remotes {
            let Some(head) = remote.remembered.filter(|_| remote.is_current) else {
                continue;
            };
            let is_lost = match remote.tracking {
                Some(tracking) => self.history.contains(tracking, head)? == Some(false),
                // A fetch saw the ledger deleted there.
                None => true,
            };
            if is_lost {
                losses.push((remote.name.as_str(), head));
            }
        }
        Ok(losses)
    }

    /// The violation for a lost head, and the ways out.
    pub(crate) fn loss(&self, head: CommitId, remote: Option<&str>) -> Result<(Violation, Hint)> {
        let detail = match remote {
            None => {
                "the ledger no longer contains this head, which this clone remembers".to_owned()
            }
            Some(remote) => format!(
                "the ledger on '{remote}' no longer contains this head, which this clone saw there"
            ),
        };
        let violation = Violation {
            kind: ViolationKind::HistoryRewritten,
            seq: self.history.entry_at(head)?.map(|entry| entry.seq()),
            commit: Some(head),
            line: None,
            detail,
        };
        let hint = Hint::LostHead {
            head: head.to_string(),
            ref_name: self.ledger.name.clone(),
            remote: remote.map(|it| remote_of(it).to_owned()),
        };
        Ok((violation, hint))
    }

    pub(crate) fn lost_head_error(&self, head: CommitId, remote: Option<&str>) -> Result<Error> {
        let (violation, hint) = self.loss(head, remote)?;
        Ok(Error::refused(violation.to_string()).with_hint(hint))
    }

    /// Moves the marks to a tip that holds. Returns whether it could.
    pub(crate) fn remember(&self, view: &View, tip: CommitId, audit: &Audit) -> bool {
        self.auditor.snapshots.save(tip, &audit.state);
        let moves = self.mark_moves(view, tip, audit);
        let store = |lock: Lock| self.move_marks(&lock, view, moves.clone());
        moves.is_empty() && view.unsettled.is_empty()
            || self.ledger.repo.try_lock().is_some_and(store)
    }

    fn mark_moves(&self, view: &View, tip: CommitId, audit: &Audit) -> Vec<MarkMove> {
        let remotes = view
            .remotes
            .iter()
            .enumerate()
            .filter_map(|(index, remote)| {
                let is_new =
                    |tracking: &CommitId| remote.is_current && Some(*tracking) != remote.remembered;
                let tracking = remote.tracking.filter(is_new)?;
                let is_sound = || {
                    let shares_a_genesis = self
                        .history
                        .fork(tip, tracking)
                        .is_ok_and(|it| it.base.is_some());
                    shares_a_genesis
                        && (self.auditor.catch_up_to(tracking))
                            .is_ok_and(|it| self.auditor.require_whole(&it).is_ok())
                };
                let is_verified = audit.met.contains(&tracking)
                    || audit.resumed_after.is_some() && self.holds(tip, tracking)
                    || index == 0 && is_sound();
                let follows = remote.remembered.is_none_or(|head| {
                    self.holds(tracking, head)
                        || self.is_honoured(&audit.state, view, head).unwrap_or(false)
                });
                (is_verified && follows).then_some((
                    Mark::Remote(&remote.key),
                    remote.remembered,
                    tracking,
                ))
            });
        // A tip that was read from a remote's former place is a head of that place.
        let mut left_over = view.remotes.iter().filter(|it| it.is_left_over);
        let former = left_over.find(|it| it.tracking == Some(tip));
        let former = former.map(|it| places::mark_key(&it.name, "former"));
        let former = former.as_deref().map(Mark::Remote);
        let former = former.map(|mark| (mark, self.marks.get(mark).unwrap_or_default(), tip));
        let seen = [(Mark::Seen, view.seen, tip)];
        let all = former.into_iter().chain(seen).chain(remotes);
        all.filter(|(_, old, new)| *old != Some(*new))
            .map(|(mark, old, new)| (self.marks.name(mark), old, new))
            .collect()
    }

    /// If another process has moved a mark meanwhile, the view is out of date, and all stay.
    fn move_marks(&self, lock: &Lock, view: &View, moves: Vec<MarkMove>) -> bool {
        let repo = &self.ledger.repo;
        if self.marks.get(Mark::Seen).is_ok_and(|now| now != view.seen) {
            return true;
        }
        self.settle(lock, view).is_ok()
            && (moves.into_iter())
                .all(|(name, old, new)| repo.swap_mark(lock, &name, old, new).is_ok())
    }

    /// The heads that were seen on remotes, those that are gone included.
    pub(crate) fn published(&self) -> Result<Vec<CommitId>> {
        let (repo, view) = (&self.ledger.repo, self.view()?);
        let mut heads = Vec::from_iter(view.remotes.iter().filter_map(|it| it.tracking));
        for name in repo.ref_names(&self.marks.name(Mark::Remote("")))? {
            heads.extend(repo.read_ref(&name)?);
        }
        Ok(heads)
    }

    /// The tip, for a command that only reads.
    pub(crate) fn existing_tip(&self) -> Result<CommitId> {
        let view = self.view()?;
        match (view.tip, view.seen) {
            (Some(tip), _) => Ok(tip),
            (None, Some(seen)) => Err(self.lost_head_error(seen, None)?),
            (None, None) => Err(self.ledger.no_ledger_error()),
        }
    }

    pub(crate) fn plan(&self, view: &View, may_resume: bool) -> Plan {
        let tracked = view.remotes.iter().filter_map(|remote| remote.tracking);
        Plan {
            may_resume,
            watch: tracked.chain(view.seen).collect(),
            ..Plan::default()
        }
    }

    /// The state at `tip`, for a writer: verified from the last verified head on.
    pub(crate) fn verified_state(&self, lock: &Lock, view: &View, tip: CommitId) -> Result<State> {
        let audit = self.auditor.audit(tip, self.plan(view, true))?;
        for (head, remote) in self.losses(view, tip, &audit)? {
            if !self.is_honoured(&audit.state, view, head)? {
                return Err(self.lost_head_error(head, remote)?);
            }
        }
        self.auditor.require_whole(&audit)?;
        self.auditor.snapshots.save(tip, &audit.state);
        self.move_marks(lock, view, self.mark_moves(view, tip, &audit));
        Ok(audit.state)
    }

    /// Notes what a transfer found on `remote`, and gives the key of its mark.
    pub(crate) fn found_on(
        &self,
        lock: &Lock,
        remote: &str,
        head: Option<CommitId>,
    ) -> Result<String> {
        let (mut view, repo) = (self.view()?, &self.ledger.repo);
        self.settle(lock, &view)?;
        let place = view.places.of(remote);
        if (place.left_over, place.is_empty) != (None, head.is_none()) {
            (place.left_over, place.is_empty) = (None, head.is_none());
            view.places.write(self.ledger)?;
        }
        match head {
            Some(head) => repo.set_mark(lock, &self.ledger.tracking_ref(remote), head)?,
            None => repo.delete_ref(lock, &self.ledger.tracking_ref(remote))?,
        }
        Ok(view.remote(remote).map_or(remote, |it| &it.key).to_owned())
    }

    /// Notes a verified head of a remote. The mark never runs ahead of the
    /// tracking ref, which would look like a loss.
    pub(crate) fn saw_on(&self, lock: &Lock, remote: &str, head: CommitId) -> Result<()> {
        let key = self.found_on(lock, remote, Some(head))?;
        self.marks.set(lock, Mark::Remote(&key), head)
    }

    /// Keeps `backup`, and takes the remembered head back to `common`. Both chains hold
    /// that, so no crash can leave what looks like a rewrite.
    pub(crate) fn step_back(
        &self,
        lock: &Lock,
        backup: Option<CommitId>,
        common: Option<CommitId>,
    ) -> Result<()> {
        let repo = &self.ledger.repo;
        if let Some(tip) = backup {
            let name = self.marks.name(Mark::Backup(tip));
            repo.swap_ref(lock, &name, repo.read_ref(&name)?, tip)?;
        }
        let name = self.marks.name(Mark::Seen);
        match (repo.read_ref(&name)?, common) {
            (Some(old), Some(common)) if self.history.fork(old, common)?.ahead > 0 => {
                repo.swap_ref(lock, &name, Some(old), common)?;
            }
            (_, None) => repo.delete_ref(lock, &name)?,
            _ => {}
        }
        Ok(())
    }
}
