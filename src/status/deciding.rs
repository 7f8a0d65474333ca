//! Which of the verdicts on one subject decides.

use super::lineage::Position;
use super::verdict::Verdict;
use crate::Outcome;
use crate::entry::Timestamp;

/// Past this many verdicts on unrelated commits, only a worse one is kept.
const MOST_OPEN: usize = 64;

/// Whether the code at one position has all that the code at another had.
pub(super) type Includes<'a> = &'a dyn Fn(&Position, &Position) -> bool;

/// Takes a subject's verdicts newest first.
///
/// A verdict replaces the earlier ones whose code it looked at, and the worst that
/// is left decides. But a replay can put an older verdict after a newer one, and an
/// old pass must not clear what was found since.
#[derive(Clone, Debug)]
pub(crate) struct Deciding {
    last: Verdict,
    /// Those that no later one replaces. There is always one.
    open: Vec<Verdict>,
    latest: Option<Verdict>,
}

impl Deciding {
    pub(super) fn new(last: Verdict) -> Self {
        Self {
            open: vec![last.clone()],
            last,
            latest: None,
        }
    }

    pub(super) fn meet(&mut self, earlier: &Verdict, now: Timestamp, includes: Includes) {
        if earlier.at > self.latest.as_ref().unwrap_or(&self.last).at && !earlier.is_after(now) {
            self.latest = Some(earlier.clone());
        }
        if !self.has_seen(earlier, includes)
            && (self.open.len() < MOST_OPEN || earlier.outcome > self.verdict().outcome)
        {
            self.open.push(earlier.clone());
        }
    }

    fn has_seen(&self, earlier: &Verdict, includes: Includes) -> bool {
        (self.open.iter()).any(|later| includes(&later.position, &earlier.position))
    }

    /// Whether something has looked again at what `earlier` looked at.
    pub(super) fn replaces(&self, earlier: &Verdict, now: Timestamp, includes: Includes) -> bool {
        let latest = self.latest.as_ref().unwrap_or(&self.last);
        self.has_seen(earlier, includes) && (earlier.at <= latest.at || earlier.is_after(now))
    }

    /// For verdicts on code alone: a run on an older commit, as in a bisection, does
    /// not outweigh one on a newer commit.
    pub(super) fn prefer_newer_code(&mut self, includes: Includes) {
        let all = self.open.clone();
        let is_behind = |it: &Verdict, other: &Verdict| {
            includes(&other.position, &it.position)
                && !includes(&it.position, &other.position)
                && !is_unfetched_pass(it)
        };
        (self.open).retain(|it| !all.iter().any(|other| is_behind(it, other)));
    }

    /// The verdict that counts in place of the ledger's last, if one does.
    pub(super) fn overruling(&self) -> Option<&Verdict> {
        Some(self.verdict()).filter(|it| it.seq != self.last.seq)
    }

    pub(crate) fn verdict(&self) -> &Verdict {
        let candidates = self.open.iter().chain(&self.latest);
        let worst = candidates.rev().max_by_key(|it| it.outcome);
        worst.unwrap_or(&self.last)
    }

    /// Whether bad news may be another branch's, or mended by one that was merged:
    /// only history that a shallow clone lacks could tell.
    pub(super) fn needs_history(&self) -> bool {
        let is_uncertain = |bad: &Verdict| match &bad.position {
            Position::Unfetched { branch, is_ours } => {
                let may_clear = |it: &Verdict| it.seq > bad.seq && is_unfetched_pass(it);
                (branch.is_some() && !is_ours) || self.open.iter().any(may_clear)
            }
            _ => false,
        };
        let worst = self.verdict().outcome;
        let mut bad = self
            .open
            .iter()
            .chain(&self.latest)
            .filter(|it| it.outcome == worst);
        worst != Outcome::Holds && bad.all(is_uncertain)
    }
}

/// Such a pass may have been merged, or not.
fn is_unfetched_pass(verdict: &Verdict) -> bool {
    verdict.outcome == Outcome::Holds && matches!(verdict.position, Position::Unfetched { .. })
}
