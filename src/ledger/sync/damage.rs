//! Going on after a stray commit reached the ledger's branch.

use std::iter::repeat;

use serde::Serialize;

use super::Exchange;
use super::replay::{Replay, Route};
use crate::chain::{LeftOut, State, refuse_any};
use crate::entry::CommitId;
use crate::entry::act::Act;
use crate::ledger::audit::Plan;
use crate::ledger::heads::{Mark, View};
use crate::ledger::history::Record;
use crate::ledger::write::{Draft, required_reason};
use crate::{Error, Hint, Result};

/// No acceptance can have the seq of the genesis.
const NOT_YET: crate::entry::Seq = 0;

/// What `accept-damage` did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AcceptedDamage {
    /// One entry for each commit that was not left out already.
    pub entries: Vec<Record>,
    /// What became of this clone's unpublished entries.
    #[serde(flatten)]
    pub replay: Replay,
}

impl Exchange<'_> {
    /// Leaves stray commits out of the chain. The rest must be whole without them.
    /// They may be in the local ledger, or in what a refused fetch downloaded.
    pub fn accept_damage(&self, commits: &[String], reason: &str) -> Result<AcceptedDamage> {
        let reason = required_reason(reason)?;
        let strays = self.resolve_strays(commits)?;
        let lock = self.ledger.repo.lock()?;
        let view = self.heads.view()?;
        let (remote, tip) = self.holder_of(&strays, &view)?;

        let state = self.state_without(tip, &strays, &reason)?;
        let new = state
            .accepted_damage()
            .filter(|it| it.accepted_at == NOT_YET);
        let new: Vec<_> = new.map(|stray| stray.commit).collect();

        let ours = view.tip.unwrap_or(tip);
        if let Some(seen) = view.seen
            && self.history.contains(ours, seen)? == Some(false)
        {
            return Err(self.heads.lost_head_error(seen, None)?);
        }
        let mut draft = Draft::on(self.ledger, &lock, view.local, Some((tip, state)));
        let accept = |commit: &CommitId| {
            draft.act(&Act::DamageAccepted {
                commit: commit.to_string(),
                reason: reason.clone(),
            })
        };
        let entries = new.iter().map(accept).collect::<Result<_>>()?;
        let route = Route {
            ours,
            theirs: tip,
            remote,
            lost: None,
            theirs_win: remote == self.ledger.usual_remote(),
        };
        Ok(AcceptedDamage {
            entries,
            replay: self.replay(draft, &view, &route)?.1,
        })
    }

    fn resolve_strays(&self, commits: &[String]) -> Result<Vec<CommitId>> {
        let mut strays = Vec::new();
        for name in commits {
            let stray = self.ledger.repo.resolve(name)?.ok_or_else(|| {
                Error::input(format!("'{name}' names no commit here")).with_hint(Hint::FindStrays)
            })?;
            strays.extend(Some(stray).filter(|stray| !strays.contains(stray)));
        }
        Ok(strays)
    }

    /// Fails unless the chain is whole without `strays`, and none of them is sound.
    fn state_without(&self, tip: CommitId, strays: &[CommitId], reason: &str) -> Result<State> {
        let excuse = |&commit| LeftOut {
            commit,
            accepted_at: NOT_YET,
            reason: reason.to_owned(),
        };
        let plan = Plan {
            excuses: strays.iter().map(excuse).collect(),
            ..Plan::default()
        };
        let audit = self.auditor.audit(tip, plan)?;
        refuse_any(&audit.violations, "even without that, the ledger").map_err(|error| {
            error.with_hint("name every stray commit in one command; if entries were altered or lost, restore the ledger from a clone")
        })?;
        self.auditor.require_whole(&audit)?;
        let is_sound = |named: &&CommitId| {
            audit
                .state
                .accepted_damage()
                .all(|stray| stray.commit != **named)
        };
        let Some(sound) = strays.iter().find(is_sound).map(CommitId::short) else {
            return Ok(audit.state);
        };
        let why = format!("commit {sound} is a sound entry, not damage");
        Err(Error::input(why).with_hint(Hint::Retract(sound)))
    }

    /// The tip whose chain has all of `strays`, and the remote that it is, or is meant, for.
    fn holder_of<'v>(&self, strays: &[CommitId], view: &'v View) -> Result<(&'v str, CommitId)> {
        let mut tips = Vec::new();
        for (remote, own) in view
            .remotes
            .iter()
            .zip([view.tip].into_iter().chain(repeat(None)))
        {
            let incoming = self.heads.marks.get(Mark::Incoming(&remote.name))?;
            let all = [own, incoming, remote.tracking].into_iter().flatten();
            tips.extend(all.map(|tip| (remote, tip)));
        }
        for (remote, tip) in tips {
            let holds = |commit| {
                self.history
                    .contains(tip, commit)
                    .map(|found| found == Some(true))
            };
            if !strays
                .iter()
                .try_fold(true, |all, &stray| Ok::<_, Error>(all && holds(stray)?))?
            {
                continue;
            }
            return match remote.remembered.filter(|_| Some(tip) != view.tip) {
                Some(head) if !holds(head)? => {
                    Err(self.heads.lost_head_error(head, Some(&remote.name))?)
                }
                _ => Ok((&remote.name, tip)),
            };
        }
        Err(
            Error::input("not all of these commits are on the ledger's line of first parents")
                .with_hint(Hint::FindStrays),
        )
    }
}
