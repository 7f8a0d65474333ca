//! Going on after a stray commit reached the ledger's branch.

use serde::Serialize;

use super::audit::Plan;
use super::marks::Mark;
use super::replay::Route;
use super::state::State;
use super::tip::View;
use super::violation::refuse_any;
use super::writer::Writer;
use super::{CommitId, Ledger, LeftOut, Record, Replay, required_reason};
use crate::entry::act::Act;
use crate::{Error, Result};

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

impl Ledger {
    /// Leaves stray commits out of the chain. The rest must be whole without them.
    /// They may be in the local ledger, or in what a refused fetch downloaded.
    pub fn accept_damage(&self, commits: &[String], reason: &str) -> Result<AcceptedDamage> {
        let reason = required_reason(reason)?;
        let strays = self.resolve_strays(commits)?;
        let lock = self.store.lock()?;
        let view = self.view()?;
        let remote = self.usual_remote();
        let tip = self.holder_of(&strays, &view, &remote)?;

        let state = self.state_without(tip, &strays, &reason)?;
        let new = state.left_out.iter().filter(|it| it.accepted_at == NOT_YET);
        let new: Vec<_> = new.map(|stray| stray.commit).collect();

        let ours = view.tip.unwrap_or(tip);
        if let Some(seen) = view.seen
            && self.contains(ours, seen)? == Some(false)
        {
            return Err(self.lost_head_error(seen, None)?);
        }
        let mut writer = Writer::on(self, &lock, view.local, Some((tip, state)));
        let accept = |commit: &CommitId| {
            writer.act(&Act::DamageAccepted {
                commit: commit.to_string(),
                reason: reason.clone(),
            })
        };
        let entries = new.iter().map(accept).collect::<Result<_>>()?;
        let route = Route {
            ours,
            theirs: tip,
            remote: &remote,
            lost: None,
            theirs_win: true,
        };
        Ok(AcceptedDamage {
            entries,
            replay: self.replay(writer, &view, &route)?.1,
        })
    }

    fn resolve_strays(&self, commits: &[String]) -> Result<Vec<CommitId>> {
        let mut strays = Vec::new();
        for name in commits {
            let stray = self.store.resolve(name)?.ok_or_else(|| {
                Error::input(format!("'{name}' names no commit here")).with_hint(format!(
                    "run `{}`, which names the commits",
                    self.command("fetch")
                ))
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
        let audit = self.audit(tip, plan)?;
        refuse_any(&audit.violations, "even without that, the ledger").map_err(|error| {
            error.with_hint("name every stray commit in one command; if entries were altered or lost, restore the ledger from a clone")
        })?;
        self.require_whole(&audit)?;
        let left_out = &audit.state.left_out;
        let is_sound = |named: &&CommitId| left_out.iter().all(|stray| stray.commit != **named);
        let Some(sound) = strays.iter().find(is_sound).map(CommitId::short) else {
            return Ok(audit.state);
        };
        let retract = self.command(&format!("retract {sound} --reason '…'"));
        Err(
            Error::input(format!("commit {sound} is a sound entry, not damage"))
                .with_hint(format!("to withdraw its claim: {retract}")),
        )
    }

    /// The tip whose chain has all of `strays`.
    fn holder_of(&self, strays: &[CommitId], view: &View, remote: &str) -> Result<CommitId> {
        let usual = view.remotes.first();
        let (tracking, remembered) =
            usual.map_or((None, None), |usual| (usual.tracking, usual.remembered));
        let incoming = self.mark(Mark::Incoming(remote))?;
        for tip in [view.tip, incoming, tracking].into_iter().flatten() {
            let holds = |commit| self.contains(tip, commit).map(|found| found == Some(true));
            if !strays
                .iter()
                .try_fold(true, |all, &stray| Ok::<_, Error>(all && holds(stray)?))?
            {
                continue;
            }
            return match remembered.filter(|_| Some(tip) != view.tip) {
                Some(head) if !holds(head)? => Err(self.lost_head_error(head, Some(remote))?),
                _ => Ok(tip),
            };
        }
        Err(
            Error::input("not all of these commits are on the ledger's line of first parents")
                .with_hint(format!(
                    "`{}` names the commits that are in the way",
                    self.command("verify")
                )),
        )
    }
}
