//! The verdicts on one object in one environment, in bounded space.

use std::collections::BTreeMap;
use std::ops::Range;

use super::deciding::{Deciding, Includes};
use super::difference::Difference;
use super::verdict::{Verdict, record_counts};
use crate::Outcome;
use crate::entry::{Entry, Timestamp};

/// How many periods and gaps are kept: the newest.
const MOST_SPANS: usize = 160;
const MOST_SAMPLES: usize = 160;

/// Verdicts in a row that say the same.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Period {
    pub status: String,
    pub outcome: Outcome,
    pub start: Timestamp,
    /// When a verdict said something else.
    pub end: Option<Timestamp>,
    pub checks: u64,
    /// The most records by which copies differed.
    pub count_diff: Option<u64>,
}

/// One verdict, out of evenly many.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub at: Timestamp,
    /// The lowest and the highest record count among the sources.
    pub counts: Option<(u64, u64)>,
}

/// All lists are newest first.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub deciding: Deciding,
    /// Each source's record count in the verdict that counts.
    pub counts: BTreeMap<String, Option<u64>>,
    /// How the copies differed in that verdict.
    pub difference: Option<Difference>,
    pub periods: Vec<Period>,
    /// When the last verdict was past its `max_age`, and no new one had come.
    pub gaps: Vec<Range<Timestamp>>,
    /// Before this time, periods and gaps are not all kept.
    pub cut: Option<Timestamp>,
    /// How many verdicts belong to no period that is kept.
    pub dropped: u64,
    pub samples: Vec<Sample>,
    /// One verdict in this many is a sample.
    pub stride: u64,
    pub checks: u64,
    /// The time of the oldest verdict so far.
    pub first: Timestamp,
    /// For verdicts that recorded none.
    max_age: Option<i64>,
    now: Timestamp,
}

impl Period {
    fn new(verdict: &Verdict, start: Timestamp, end: Option<Timestamp>) -> Self {
        Self {
            status: verdict.status.clone(),
            outcome: verdict.outcome,
            start,
            end,
            checks: 1,
            count_diff: verdict.count_diff,
        }
    }

    fn goes_on_with(&self, verdict: &Verdict) -> bool {
        self.outcome == verdict.outcome && self.status == verdict.status
    }
}

impl Track {
    /// A track that has yet to be given `last`.
    pub(super) fn new(last: &Verdict, max_age: Option<i64>, now: Timestamp) -> Self {
        Self {
            deciding: Deciding::new(last.clone()),
            counts: BTreeMap::new(),
            difference: None,
            periods: Vec::new(),
            gaps: Vec::new(),
            cut: None,
            dropped: 0,
            samples: Vec::new(),
            stride: 1,
            checks: 0,
            first: now,
            max_age,
            now,
        }
    }

    /// Takes the verdict before those that it has.
    pub(super) fn add(&mut self, verdict: &Verdict, entry: &Entry, includes: Includes) {
        self.deciding.meet(verdict, self.now, includes);
        if self.deciding.verdict().seq == verdict.seq {
            self.counts = record_counts(entry);
            self.difference = Difference::read(entry);
        }
        // Clocks step back, and a timeline cannot.
        let at = verdict.at.min(self.first);
        let next = (self.checks > 0).then_some(self.first);
        if self.periods.len() + self.gaps.len() >= MOST_SPANS {
            self.cut.get_or_insert(self.first);
        }
        if let Some(next) = next.filter(|_| self.cut.is_none()) {
            self.gaps.extend(self.gap(verdict, at, next));
        }
        self.extend_periods(verdict, at, next);
        self.sample(at, entry);
        self.first = at;
        self.checks += 1;
    }

    fn gap(&self, verdict: &Verdict, at: Timestamp, next: Timestamp) -> Option<Range<Timestamp>> {
        let trusted = verdict.max_age.or(self.max_age)?;
        let stale = Timestamp::from_unix_millis(at.unix_millis().checked_add(trusted)?)?;
        (stale < next).then_some(stale..next)
    }

    /// The oldest period grows even past the cut, so that its start is right.
    fn extend_periods(&mut self, verdict: &Verdict, at: Timestamp, next: Option<Timestamp>) {
        match self.periods.last_mut() {
            Some(period) if self.dropped == 0 && period.goes_on_with(verdict) => {
                period.start = at;
                period.checks += 1;
                period.count_diff = period.count_diff.max(verdict.count_diff);
            }
            _ if self.cut.is_some() => self.dropped += 1,
            _ => self.periods.push(Period::new(verdict, at, next)),
        }
    }

    fn sample(&mut self, at: Timestamp, entry: &Entry) {
        if !self.checks.is_multiple_of(self.stride) {
            return;
        }
        let counts = record_counts(entry);
        let counts = counts.values().flatten().copied();
        let counts = counts.clone().min().zip(counts.max());
        self.samples.push(Sample { at, counts });
        if self.samples.len() > MOST_SAMPLES {
            self.samples = self.samples.iter().copied().step_by(2).collect();
            self.stride *= 2;
        }
    }

    /// Puts a verdict that overrules the ledger's last at the end of the timeline.
    pub(super) fn finish(&mut self) {
        let Some(verdict) = self.deciding.overruling() else {
            return;
        };
        let start = verdict.at.min(self.now);
        if let Some(newest) = self.periods.first_mut() {
            newest.end = Some(start);
        }
        self.periods.insert(0, Period::new(verdict, start, None));
    }

    /// Since when every verdict has said what the last one does.
    pub(crate) fn since(&self) -> Timestamp {
        self.periods.first().map_or(self.first, |it| it.start)
    }
}
