//! Going on after a stray commit reached the ledger's branch.

use serde::Serialize;

use super::audit::Plan;
use super::marks::Mark;
use super::replay::Route;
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
        let lock = self.store.lock()?;
        let view = self.view()?;
        let remote = self.usual_remote();
        let tip = self.holder_of(&strays, &view, &remote)?;

        let excuse = |&commit| LeftOut {
            commit,
            accepted_at: NOT_YET,
            reason: reason.clone(),
        };
        let audit = self.audit(
            tip,
            Plan {
                excuses: strays.iter().map(excuse).collect(),
                ..Plan::default()
            },
        )?;
        refuse_any(&audit.violations, "even without that, the ledger").map_err(|error| {
            error.with_hint("name every stray commit in one command; if entries were altered or lost, restore the ledger from a clone")
        })?;
        self.require_whole(&audit)?;
        if let Some(sound) = strays.iter().find(|&&named| {
            !audit
                .state
                .left_out
                .iter()
                .any(|stray| stray.commit == named)
        }) {
            return Err(Error::input(format!(
                "commit {} is a sound entry, not damage",
                sound.short()
            ))
            .with_hint(format!(
                "to withdraw its claim: {}",
                self.command(&format!("retract {} --reason '…'", sound.short()))
            )));
        }
        let is_new = |stray: &&LeftOut| stray.accepted_at == NOT_YET;
        let new: Vec<_> = audit
            .state
            .left_out
            .iter()
            .filter(is_new)
            .map(|stray| stray.commit)
            .collect();

        let ours = view.tip.unwrap_or(tip);
        if let Some(seen) = view.seen
            && self.contains(ours, seen)? == Some(false)
        {
            return Err(self.lost_head_error(seen, None)?);
        }
        let mut writer = Writer::on(self, &lock, view.local, Some((tip, audit.state)));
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
