//! What else this clone holds that claims to be the ledger: other remotes' copies, a
//! download that was refused, and refs that git would take for it.

use super::{ChainReport, Depth, Reader};
use crate::chain::{State, Violation, ViolationKind};
use crate::entry::CommitId;
use crate::ledger::heads::{Mark, RemoteView};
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
            }
        }
        self.find_shadows(report, tip, &view.remotes)?;
        report.conclude();
        Ok(())
    }

    fn copies_of(&self, remote: &RemoteView, is_usual: bool) -> Result<Vec<CommitId>> {
        let downloaded = self.heads.marks.get(Mark::Incoming(&remote.name))?;
        // A download that verified became the tracking ref, or was lost from it since.
        let is_refused = is_usual && remote.tracking.is_none() && remote.remembered.is_none();
        let mut copies = Vec::from_iter(remote.tracking.or(downloaded.filter(|_| is_refused)));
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
                Hint::JoinTheirs(remote.to_owned()),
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
                        (Ok(before), Ok(after)) => bound_meanwhile(ours, before, after),
                        _ => 1,
                    });
                let why = format!(
                    "this ledger is stale: the one on '{remote}' binds guards that it does not"
                );
                let hint = Hint::CatchUp {
                    remote: remote.to_owned(),
                    has_unpushed: ahead > 0,
                };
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
