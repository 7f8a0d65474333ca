//! What else this clone holds that claims to be the ledger: other remotes' copies, a
//! download that was refused, and refs that git would take for it.

use std::collections::HashSet;
use std::ops::ControlFlow;

use super::{ChainReport, Depth, Reader};
use crate::chain::{State, Violation, ViolationKind};
use crate::entry::CommitId;
use crate::ledger::heads::{Mark, RemoteView};
use crate::repo::remote_of;
use crate::{Error, ErrorKind, Hint, Result};

impl Reader<'_> {
    /// Adds to `report` each sign that the chain which it checked is stale or foreign.
    /// `base` is the remote of the branch that a change is meant for.
    pub(crate) fn compare_copies(
        &self,
        report: &mut ChainReport,
        depth: Depth,
        base: Option<&str>,
    ) -> Result<()> {
        let Some(tip) = report.head_commit else {
            return Ok(());
        };
        let view = self.heads.view()?;
        // Whoever has said whose ledger counts may fetch forks without an alarm.
        let is_chosen = self.ledger.repo.config("meta.remote").is_some();
        for (index, remote) in view
            .remotes
            .iter()
            .enumerate()
            .filter(|_| report.ok)
            .collect::<Vec<_>>()
        {
            let is_decisive = index == 0 || base == Some(&remote.name);
            for theirs in self.copies_of(remote, index == 0)? {
                let seq =
                    |commit| Ok::<_, Error>(self.history.entry_at(commit)?.map(|it| it.seq()));
                if depth == Depth::Full || is_decisive || seq(theirs)? > seq(tip)? {
                    self.compare(
                        report,
                        tip,
                        (&remote.name, theirs),
                        is_decisive || !is_chosen,
                    )?;
                }
                if is_decisive && index > 0 && !is_chosen {
                    self.compare_with_target(report, tip, (&remote.name, theirs))?;
                }
            }
        }
        self.find_shadows(report, tip, &view.remotes)?;
        report.conclude();
        Ok(())
    }

    fn copies_of(&self, remote: &RemoteView, is_usual: bool) -> Result<Vec<CommitId>> {
        let downloaded = self.heads.marks.get(Mark::Incoming(&remote.name))?;
        // A download that verified became the tracking ref, or was lost from it since.
        let refused = match (downloaded.filter(|_| is_usual), remote.tracking) {
            (Some(new), Some(old)) => (self.history.fork(old, new)?.ahead == 0).then_some(new),
            (new, _) => new.filter(|_| remote.remembered.is_none()),
        };
        let mut copies = Vec::from_iter(refused.or(remote.tracking));
        if let Some(&copy) = copies.first()
            && self.heads.marks.get(Mark::Lost(copy))?.is_some()
        {
            copies.clear();
        }
        Ok(copies)
    }

    fn compare(
        &self,
        report: &mut ChainReport,
        tip: CommitId,
        (remote, theirs): (&str, CommitId),
        counts: bool,
    ) -> Result<()> {
        let fork = self.history.fork(tip, theirs)?;
        let (ahead, behind) = (fork.ahead, fork.behind);
        let (why, hint) = match fork.base {
            _ if behind == 0 => return Ok(()),
            None => (
                Some(format!(
                    "the ledger on '{remote}' has another genesis, so this may be the wrong one"
                )),
                Hint::JoinTheirs(remote_of(remote).to_owned()),
            ),
            Some(base) => {
                report.notes.push(format!(
                    "the ledger on '{remote}' has entries that this one lacks: {behind} unread, {ahead} unpushed; they were not checked"
                ));
                let [before, after] =
                    [base, theirs].map(|it| self.auditor.catch_up_to(it).map(|it| it.state));
                let unread = report
                    .state
                    .as_ref()
                    .map_or(0, |ours| match (&before, &after) {
                        (Ok(before), Ok(after)) => {
                            bound_meanwhile(ours, before, after) + ended_meanwhile(ours, after)
                        }
                        _ => 1,
                    });
                let why = format!(
                    "this ledger is stale: the one on '{remote}' has bound guards or ended approvals since"
                );
                let targets = self.ledger.repo.push_targets(remote_of(remote));
                let hint = match ahead > 0 && targets.iter().all(|it| it.name != remote) {
                    true => Hint::PushesElsewhere(remote.to_owned()),
                    false => Hint::CatchUp {
                        remote: remote_of(remote).to_owned(),
                        has_unpushed: ahead > 0,
                    },
                };
                if counts && self.has_finding(theirs, base)? {
                    report.unread_findings.push(remote.to_owned());
                }
                ((unread > 0).then_some(why), hint)
            }
        };
        match why {
            Some(why) if counts => {
                let hints = [
                    Some(hint),
                    (remote != self.ledger.usual_remote())
                        .then(|| Hint::ChooseRemote(self.ledger.usual_remote())),
                ];
                let hints = hints.into_iter().flatten().collect();
                report.cannot_check(&Error::new(ErrorKind::Unverified, why).with_hints(hints));
            }
            why => report.notes.extend(why),
        }
        Ok(())
    }

    /// Whether a verdict after `base` is no pass.
    fn has_finding(&self, theirs: CommitId, base: CommitId) -> Result<bool> {
        let mut found = false;
        self.history.forward(theirs, Some(base), |_, entry, _| {
            found |= entry.is_some_and(|it| it.is_measured() && !it.says_it_holds());
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(found)
    }

    /// What a fork retires or binds anew, the repository that a change is meant for still guards.
    fn compare_with_target(
        &self,
        report: &mut ChainReport,
        tip: CommitId,
        (remote, theirs): (&str, CommitId),
    ) -> Result<()> {
        let Some(ours) = (report.state.as_ref()).filter(|_| tip != theirs) else {
            return Ok(());
        };
        let theirs = self.auditor.catch_up_to(theirs)?.state;
        let mut changed = (theirs.bindings.iter()).filter(|(name, was)| {
            ours.bindings
                .get(*name)
                .is_none_or(|it| it.digest != was.digest)
        });
        if let Some((name, _)) = changed.next().filter(|_| report.unverified.is_empty()) {
            let why = format!(
                "as last fetched, the ledger on '{remote}' binds what this one has retired or bound anew, such as {name}"
            );
            let hints = [false, true].map(|has_unpushed| Hint::CatchUp {
                remote: remote.to_owned(),
                has_unpushed,
            });
            report.cannot_check(&Error::new(ErrorKind::Unverified, why).with_hints(hints.into()));
        }
        Ok(())
    }

    /// `git log meta-ledger` shows a tag of that name, if there is one.
    fn find_shadows(
        &self,
        report: &mut ChainReport,
        tip: CommitId,
        remotes: &[RemoteView],
    ) -> Result<()> {
        let tracked = remotes.iter().filter(|it| it.tracking.is_some());
        let tracked = tracked.map(|it| self.ledger.tracking_ref(&it.name));
        let real: Vec<_> = [self.ledger.name.clone()]
            .into_iter()
            .chain(tracked)
            .collect();
        for (name, shadow) in real.iter().flat_map(|name| {
            crate::repo::shadows_of(name)
                .into_iter()
                .map(move |it| (name, it))
        }) {
            let found = self.ledger.repo.read_ref(&shadow).unwrap_or_default();
            if found.is_some_and(|it| it != tip) && !real.contains(&shadow) {
                report.violations.push(Violation::of_ledger(
                    ViolationKind::Shadowed,
                    format!("git shows {shadow} in place of {name}"),
                ));
                report.hints.push(Hint::DeleteRef(shadow));
            }
        }
        Ok(())
    }
}

/// How many guards were bound between `before` and `after`, other than `ours` has them.
fn bound_meanwhile(ours: &State, before: &State, after: &State) -> usize {
    let is_news = |name: &String, state: &State| {
        state.bindings.get(name).map(|it| it.digest) != after.bindings.get(name).map(|it| it.digest)
    };
    let names = after.bindings.keys();
    names
        .filter(|name| is_news(name, before) && is_news(name, ours))
        .count()
}

/// How many approvals that count in `ours` are retracted in `after`.
fn ended_meanwhile(ours: &State, after: &State) -> usize {
    let ended = after.approvals().filter(|it| it.retracted_at.is_some());
    let ended = HashSet::<_>::from_iter(ended.map(|it| it.claim));
    let open = ours.approvals().filter(|it| it.retracted_at.is_none());
    open.filter(|it| ended.contains(&it.claim)).count()
}
