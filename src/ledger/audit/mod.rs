//! Feeds a ledger's commits to the verifier. It moves no ref and no mark.

mod stretch;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use self::stretch::{Pace, Stretch, Stretches};
use super::Ledger;
use super::cache::Snapshots;
use super::history::{History, Obstacle, vanished};
use crate::chain::{Excuses, LeftOut, Place, State, Step, Verifier, Violation, refuse_any};
use crate::entry::{CommitId, Seq};
use crate::{Hint, Result};

/// What an audit should do besides checking every entry.
#[derive(Default)]
pub(crate) struct Plan {
    /// Stop at the first commit that has a snapshot, and read nothing older.
    pub may_resume: bool,
    /// Damage that no entry accepts yet.
    pub excuses: Vec<LeftOut>,
    /// Commits to look out for.
    pub watch: Vec<CommitId>,
    /// Keep a copy of the state as of this entry.
    pub state_at: Option<Seq>,
    pub pace: Pace,
}

pub(crate) struct Audit {
    pub state: State,
    pub state_at: Option<State>,
    pub violations: Vec<Violation>,
    /// The seq after which it began, if it did resume.
    pub resumed_after: Option<Seq>,
    /// The watched commits that it met.
    pub met: Vec<CommitId>,
    /// The entries among those it read that `status` goes by.
    pub notable: Vec<(Seq, CommitId)>,
    pub is_shallow: bool,
    /// Whether it reached the first commit, or the one to resume from.
    pub is_complete: bool,
}

/// A signed commit takes about as long to check as this many others.
const SIGNATURE_COST: u64 = 40;

/// A proposed move of the ledger's ref, as the hooks judge it.
pub(crate) struct Update {
    pub is_fast_forward: bool,
    /// Those that the new entries bring.
    pub violations: Vec<Violation>,
    /// At the new tip.
    pub state: State,
}

/// Verifies the chain behind any tip.
#[derive(Clone, Copy)]
pub(crate) struct Auditor<'l> {
    ledger: &'l Ledger,
    history: History<'l>,
    pub(super) snapshots: Snapshots<'l>,
}

impl<'l> Auditor<'l> {
    pub(crate) fn of(ledger: &'l Ledger) -> Self {
        Self {
            ledger,
            history: History::of(ledger),
            snapshots: Snapshots::of(ledger),
        }
    }

    /// The entries of a run, oldest first.
    fn one_by_one(&self, newest: CommitId, length: u64) -> Result<Vec<Step>> {
        let mut walk = self.history.walk(newest)?;
        let mut steps = (0..length)
            .map(|_| Ok(walk.examine_next()?.ok_or_else(vanished)?.step))
            .collect::<Result<Vec<_>>>()?;
        steps.reverse();
        Ok(steps)
    }

    pub(crate) fn audit(&self, tip: CommitId, plan: Plan) -> Result<Audit> {
        if !plan.may_resume {
            self.ledger.repo.forget_objects();
        }
        let stops = if plan.may_resume {
            self.snapshots.commits()
        } else {
            Vec::new()
        };
        let mut resumed = None;
        let mut steps: Vec<Step> = Vec::new();
        let mut excuses = Excuses::default();
        plan.excuses
            .into_iter()
            .for_each(|excuse| excuses.add(excuse));
        let mut met = Vec::new();
        let mut stretches: HashMap<CommitId, Stretch> = HashMap::new();
        let mut read_alone = 0;
        let mut walk = self.history.walk(tip)?;
        while let Some(commit) = walk.upcoming() {
            if plan.watch.contains(&commit) {
                met.push(commit);
            }
            // An acceptance that names something older can change how that is judged.
            if stops.contains(&commit)
                && excuses.is_empty()
                && let Some(state) = self.snapshots.load(commit)
            {
                resumed = Some(state);
                break;
            }
            if excuses.is_empty()
                && let Some(stretch) = stretches.remove(&commit)
            {
                stretch
                    .steps
                    .into_iter()
                    .for_each(|step| step.join(&mut steps));
                walk.pass(stretch.last, stretch.next);
                continue;
            }
            let Some(inspected) = walk.examine_next()? else {
                break;
            };
            let mut step = inspected.step;
            if let Some(excuse) = excuses.meet(&step) {
                step.excuse(excuse);
            }
            let before = read_alone;
            read_alone += if inspected.has_signature {
                SIGNATURE_COST
            } else {
                1
            };
            if (before + 1..=read_alone).contains(&plan.pace.alone) {
                stretches = match (step.seq(), walk.upcoming()) {
                    (_, Some(next)) if inspected.has_signature => {
                        Stretches(self.ledger).signed(next, &plan.watch, &stops)?
                    }
                    (Some(seq), _) if seq > plan.pace.alone => {
                        Stretches(self.ledger).sampled(seq - 1, &plan.watch, &stops, plan.pace)?
                    }
                    _ => stretches,
                };
            }
            step.join(&mut steps);
        }

        let resumed_after = resumed.as_ref().and_then(|state| Some(state.head?.seq));
        let mut verifier = match &walk.obstacle {
            None => Verifier::resume(resumed.unwrap_or_default()),
            Some(_) => Verifier::midway(),
        };
        if let Some(Obstacle::Unreadable(commit, why)) = &walk.obstacle {
            let detail = format!("{why}, so nothing before it could be checked");
            let mut violations = Step::unreadable(Place::Commit(*commit), detail).own_violations();
            violations[0].seq = steps.last().and_then(|next| next.seq()?.checked_sub(1));
            verifier.violations = violations;
        }
        let (mut state_at, mut notable) = (None, Vec::new());
        for mut step in steps.into_iter().rev() {
            notable.append(&mut step.notable);
            // By the chain's own count: a commit that was left out may claim any seq.
            let reached = verifier.state.head.map(|head| head.seq);
            if state_at.is_none() && plan.state_at.is_some_and(|at| reached >= Some(at)) {
                state_at = Some(verifier.state.clone());
            }
            match verifier.must_split(&step) {
                None => verifier.feed(step)?,
                Some((newest, length)) => self
                    .one_by_one(newest, length)?
                    .into_iter()
                    .try_for_each(|step| verifier.feed(step))?,
            }
        }
        // The run that holds that entry may go on past it.
        let state_at = plan.state_at.map(|at| {
            let state = state_at.unwrap_or_else(|| verifier.state.clone());
            state.without_withdrawals_after(at)
        });
        Ok(Audit {
            state: verifier.state,
            state_at,
            violations: verifier.violations,
            resumed_after,
            met,
            notable,
            is_shallow: matches!(walk.obstacle, Some(Obstacle::Shallow(_))),
            is_complete: walk.obstacle.is_none(),
        })
    }

    /// Moves no ref. It fails when it cannot decide.
    pub(crate) fn judge_update(&self, old: Option<CommitId>, new: CommitId) -> Result<Update> {
        if let Some(old) = old
            && self.history.fork(old, new)?.ahead > 0
        {
            return Ok(Update {
                is_fast_forward: false,
                violations: Vec::new(),
                state: State::default(),
            });
        }
        let mut audit = self.catch_up_to(new)?;
        if let Some(old) = old.filter(|_| !audit.violations.is_empty()) {
            // Damage from before the hook must not block its own repair.
            let known = self.catch_up_to(old)?.violations;
            let same = |a: &Violation, b: &Violation| (a.kind, a.commit) == (b.kind, b.commit);
            audit
                .violations
                .retain(|found| !known.iter().any(|known| same(known, found)));
        }
        if audit.violations.is_empty() {
            self.require_whole(&audit)?;
        }
        Ok(Update {
            is_fast_forward: true,
            violations: audit.violations,
            state: audit.state,
        })
    }

    /// Audits what has not been verified before, and saves a snapshot if all holds.
    pub(crate) fn catch_up_to(&self, tip: CommitId) -> Result<Audit> {
        let audit = self.audit(
            tip,
            Plan {
                may_resume: true,
                ..Plan::default()
            },
        )?;
        if self.require_whole(&audit).is_ok() {
            self.snapshots.save(tip, &audit.state);
        }
        Ok(audit)
    }

    /// Fails unless the audit checked everything, and found nothing.
    pub(crate) fn require_whole(&self, audit: &Audit) -> Result<()> {
        refuse_any(&audit.violations, "the ledger")?;
        if audit.is_shallow {
            return Err(self.ledger.shallow_error());
        }
        audit.state.understood()
    }

    /// Whether the disk or the commits themselves are to blame for `violations`.
    pub(crate) fn damage_hint(&self, violations: &[Violation]) -> Hint {
        let mut commits: Vec<_> = violations.iter().filter_map(|it| it.commit).collect();
        commits.dedup();
        if let Ok(mut objects) = self.ledger.repo.objects()
            && commits.iter().any(|&id| {
                !matches!(objects.commit(id), Ok(Ok(_)))
                    && self.ledger.repo.start_of_large(id).is_none()
            })
        {
            return Hint::DamagedDisk;
        }
        Hint::LeaveOut(commits.iter().map(CommitId::short).collect())
    }
}
