//! The count of inline literals over time.

use serde::Serialize;

use crate::audit::{Class, Verdict};
use crate::entry::{Entry, Seq, Timestamp};
use crate::text::{excerpt, grouped};

const MOST_STEPS: usize = 6;

#[derive(Serialize)]
pub(crate) struct Audited {
    pub seq: Seq,
    pub timestamp: Timestamp,
    pub inline: u64,
    pub summary: String,
}

impl Audited {
    pub(super) fn of(entry: &Entry, verdict: &Verdict) -> Self {
        Self {
            seq: entry.seq(),
            timestamp: entry.timestamp(),
            inline: verdict
                .counts
                .get(&Class::Inline)
                .map_or(0, |it| *it as u64),
            summary: excerpt(&verdict.summary, 200).into_owned(),
        }
    }
}

/// The audits that changed the count. Both lists are newest first.
pub(crate) fn steps(audits: &[Audited]) -> impl Iterator<Item = &Audited> {
    audits
        .chunk_by(|a, b| a.inline == b.inline)
        .filter_map(<[_]>::last)
}

pub(super) fn trend(audits: &[Audited]) -> Option<String> {
    let last = audits.first()?;
    let mut counts = Vec::from_iter(steps(audits).take(MOST_STEPS).map(|it| grouped(it.inline)));
    counts.reverse();
    let trend = (counts.len() > 1).then(|| format!("; over time {}", counts.join(" → ")));
    Some(format!(
        "{} at seq {}{}",
        last.summary,
        last.seq,
        trend.unwrap_or_default()
    ))
}
