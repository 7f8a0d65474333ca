//! The stretch of time that every timeline on a page shares.

use std::ops::Range;

use crate::entry::Timestamp;

const MINUTE: i64 = 60_000;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

/// As many labels as a phone has room for.
const MOST_TICKS: i64 = 6;
const STEPS: [i64; 15] = [
    2 * MINUTE,
    5 * MINUTE,
    15 * MINUTE,
    30 * MINUTE,
    HOUR,
    3 * HOUR,
    6 * HOUR,
    12 * HOUR,
    DAY,
    2 * DAY,
    4 * DAY,
    7 * DAY,
    14 * DAY,
    28 * DAY,
    70 * DAY,
];

pub(super) struct Axis {
    start: i64,
    end: i64,
}

impl Axis {
    /// From the oldest verdict to now, but at most a year before the newest.
    pub(super) fn new(oldest: Timestamp, newest: Timestamp, now: Timestamp) -> Self {
        let end = now.unix_millis();
        let start = oldest
            .unix_millis()
            .max(newest.unix_millis().min(end) - 365 * DAY);
        let start = start.min(end - 10 * MINUTE);
        Self { start, end }
    }

    pub(super) fn starts_after(&self, time: Timestamp) -> bool {
        self.start > time.unix_millis()
    }

    /// Where `time` lies, in percent of the width.
    pub(super) fn place(&self, time: Timestamp) -> f64 {
        self.percent(time.unix_millis())
    }

    /// The same for a stretch, unless it ends before the axis starts.
    pub(super) fn stretch(&self, times: Range<Timestamp>) -> Option<Range<f64>> {
        (!self.starts_after(times.end)).then(|| self.place(times.start)..self.place(times.end))
    }

    fn percent(&self, millis: i64) -> f64 {
        (100.0 * (millis - self.start) as f64 / (self.end - self.start) as f64).clamp(0.0, 100.0)
    }

    /// Round times with their labels, clear of both ends.
    pub(super) fn ticks(&self) -> Vec<(f64, String)> {
        let least = (self.end - self.start) / MOST_TICKS;
        let step = STEPS.into_iter().find(|step| *step >= least);
        let (step, format) = match step {
            Some(step) => (step, "%-d %b"),
            None => (least / DAY * DAY, "%b %Y"),
        };
        let tick = |millis: i64| {
            let format = if millis % DAY == 0 { format } else { "%H:%M" };
            let time = jiff::Timestamp::from_millisecond(millis).ok()?;
            Some((self.percent(millis), time.strftime(format).to_string()))
        };
        let ticks = (self.start / step..=self.end / step).filter_map(|n| tick(n * step));
        ticks.filter(|(x, _)| (6.0..86.0).contains(x)).collect()
    }
}
