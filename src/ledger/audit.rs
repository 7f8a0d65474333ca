//! Feeds a ledger's commits to the verifier. It moves no ref and no mark.

use std::collections::HashMap;

use super::state::State;
use super::step::{Place, Step};
use super::stretch::{Pace, Stretch};
use super::verifier::Verifier;
use super::walk::{Excuses, Obstacle};
use super::{CommitId, Ledger, LeftOut, Violation};
use crate::Result;
use crate::entry::Seq;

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
    pub is_shallow: bool,
    /// Whether it reached the first commit, or the one to resume from.
    pub is_complete: bool,
}

/// A signed commit takes about as long to check as this many others.
const SIGNATURE_COST: u64 = 40;

impl Ledger {
    /// The entries of a run, oldest first.
    fn one_by_one(&self, newest: CommitId, length: u64) -> Result<Vec<Step>> {
        let mut walk = self.walk(newest)?;
        let vanished = || {
            crate::Error::io(
                format_args!("read the commits before {newest}"),
                "they have just vanished",
            )
        };
        let mut steps = (0..length)
            .map(|_| Ok(walk.examine_next()?.ok_or_else(vanished)?.step))
            .collect::<Result<Vec<_>>>()?;
        steps.reverse();
        Ok(steps)
    }

    pub(crate) fn audit(&self, tip: CommitId, plan: Plan) -> Result<Audit> {
        if !plan.may_resume {
            self.store.forget_objects();
        }
        let stops = if plan.may_resume {
            self.snapshot_commits()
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
        let mut walk = self.walk(tip)?;
        while let Some(commit) = walk.upcoming() {
            if plan.watch.contains(&commit) {
                met.push(commit);
            }
            // An acceptance that names something older can change how that is judged.
            if stops.contains(&commit)
                && excuses.is_empty()
                && let Some(state) = self.snapshot(commit)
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
                        self.signed_stretches(next, &plan.watch, &stops)?
                    }
                    (Some(seq), _) if seq > plan.pace.alone => {
                        self.stretches(seq - 1, &plan.watch, &stops, plan.pace)?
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
        let mut state_at = None;
        for step in steps.into_iter().rev() {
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
        Ok(Audit {
            state: verifier.state,
            state_at,
            violations: verifier.violations,
            resumed_after,
            met,
            is_shallow: walk.obstacle == Some(Obstacle::Shallow),
            is_complete: walk.obstacle.is_none(),
        })
    }
}
