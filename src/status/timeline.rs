//! One pass over a verified ledger, newest entry first.

use std::collections::{BTreeMap, HashMap};

use super::track::Track;
use super::verdict::{Deciding, Subject, Verdict};
use crate::Result;
use crate::check::registry::Registry;
use crate::entry::act::{Act, VERDICT};
use crate::entry::{CommitId, Digest, Entry, Seq, Timestamp};
use crate::ledger::{ChainReport, History, Ledger};
use crate::text::excerpt;

/// Pairs of an object and an environment.
pub(super) const MOST_TRACKS: usize = 5000;
const MOST_RECENT: usize = 200;
const MOST_EVENTS: usize = 200;
const MAX_REASON_CHARS: usize = 500;
const MAX_PAYLOAD_CHARS: usize = 600;

/// An object's name, and an environment's label.
type Key = (String, Option<String>);

#[derive(Default)]
pub(crate) struct Timeline {
    pub tracks: BTreeMap<Key, Track>,
    /// Whether there were more tracks than are kept.
    pub overflows: bool,
    pub guards: BTreeMap<String, GuardHistory>,
    /// The last run of each bound guard that has been run.
    pub runs: BTreeMap<String, Deciding>,
    pub recent: Vec<Recent>,
    /// Reasons, by the claim that they withdraw.
    pub retractions: HashMap<Digest, String>,
}

/// What was decided about a guard, newest first.
#[derive(Default)]
pub(crate) struct GuardHistory {
    pub events: Vec<Event>,
    /// How many older events are not kept.
    pub dropped: usize,
}

pub(crate) struct Event {
    pub seq: Seq,
    pub at: Timestamp,
    pub decision: Decision,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Decision {
    Bound,
    Rebound,
    ChangeApproved,
    RemovalApproved,
    Retired,
}

/// One of the newest entries, cut short.
pub(crate) struct Recent {
    pub seq: Seq,
    pub at: Timestamp,
    pub kind: String,
    pub claim: Digest,
    pub summary: String,
    /// What its summary does not tell of a verdict.
    pub label: Option<String>,
    pub payload: String,
}

/// What the pass needs besides the entries.
pub(super) struct Fold<'a> {
    pub chain: &'a ChainReport,
    pub registry: Option<&'a Registry>,
    /// The only environment to keep.
    pub env: Option<&'a str>,
    pub now: Timestamp,
}

impl Fold<'_> {
    pub(super) fn read(&self, ledger: &Ledger, tip: CommitId) -> Result<Timeline> {
        let mut timeline = Timeline::default();
        History::of(ledger).backward(tip, &self.chain.left_out, |entry| {
            if timeline.recent.len() < MOST_RECENT {
                timeline.add_recent(entry);
            }
            if entry.kind() == VERDICT {
                self.add_verdict(&mut timeline, entry);
            } else if entry.kind() != "retraction" {
                timeline.add_decision(entry);
            }
        })?;
        timeline.tracks.values_mut().for_each(Track::finish);
        Ok(timeline)
    }

    fn add_verdict(&self, timeline: &mut Timeline, entry: &Entry) {
        match Verdict::read(entry) {
            Some((Subject::Object { name, env }, verdict))
                if self.env.is_none() || self.env == env.as_deref() =>
            {
                self.add_check(timeline, (name, env), &verdict, entry);
            }
            Some((Subject::Guard(name), verdict)) if self.is_bound(&name) => {
                (timeline.runs.entry(name))
                    .and_modify(|deciding| deciding.meet(&verdict, self.now))
                    .or_insert_with(|| Deciding::new(verdict));
            }
            _ => {}
        }
    }

    fn add_check(&self, timeline: &mut Timeline, key: Key, verdict: &Verdict, entry: &Entry) {
        if timeline.tracks.len() >= MOST_TRACKS && !timeline.tracks.contains_key(&key) {
            timeline.overflows = true;
            return;
        }
        let track = timeline.tracks.entry(key).or_insert_with_key(|(name, _)| {
            let object = self.registry.and_then(|registry| registry.find(name));
            let max_age = object.and_then(|object| Some(object.max_age.as_ref()?.millis));
            Track::new(verdict, max_age, self.now)
        });
        track.add(verdict, entry);
    }

    fn is_bound(&self, guard: &str) -> bool {
        let state = self.chain.state.as_ref();
        state.is_some_and(|state| state.bindings.contains_key(guard))
    }
}

impl Timeline {
    fn add_recent(&mut self, entry: &Entry) {
        if let Ok(Some(Act::Retraction { claim, reason })) = Act::of(entry) {
            self.retractions.insert(claim, short(&reason));
        }
        let subject = entry.subject();
        let summary = subject.split_once(": ").map_or("", |(_, summary)| summary);
        self.recent.push(Recent {
            seq: entry.seq(),
            at: entry.timestamp(),
            kind: entry.kind().to_owned(),
            claim: entry.claim_id(),
            summary: summary.to_owned(),
            label: (entry.kind() == VERDICT).then(|| label(entry)).flatten(),
            payload: excerpt(&format!("{:#}", entry.payload()), MAX_PAYLOAD_CHARS).into(),
        });
    }

    fn add_decision(&mut self, entry: &Entry) {
        let (name, decision, reason) = match Act::of(entry) {
            Ok(Some(
                Act::RefactorGuardBound { name, reason, .. } | Act::TestBound { name, reason, .. },
            )) => (name, Decision::Bound, reason),
            Ok(Some(Act::GuardApproved {
                name,
                digest,
                reason,
            })) => match digest {
                Some(_) => (name, Decision::ChangeApproved, Some(reason)),
                None => (name, Decision::RemovalApproved, Some(reason)),
            },
            Ok(Some(Act::GuardRetired { name, reason })) => (name, Decision::Retired, Some(reason)),
            _ => return,
        };
        self.guards.entry(name).or_default().add(Event {
            seq: entry.seq(),
            at: entry.timestamp(),
            decision,
            reason: reason.as_deref().map(short),
        });
    }
}

impl GuardHistory {
    fn add(&mut self, older: Event) {
        // Only what lies before a binding shows that it was not the first.
        let newer = self.events.last_mut();
        if let Some(newer) = newer.filter(|it| it.decision == Decision::Bound) {
            newer.decision = Decision::Rebound;
        }
        if self.events.len() < MOST_EVENTS {
            self.events.push(older);
        } else {
            self.dropped += 1;
        }
    }
}

fn label(verdict: &Entry) -> Option<String> {
    match Verdict::read(verdict) {
        Some((Subject::Object { env, .. }, _)) => env,
        Some((Subject::Guard(_), _)) => Some("guard run".to_owned()),
        None => Some("not measured".to_owned()),
    }
}

fn short(reason: &str) -> String {
    excerpt(reason, MAX_REASON_CHARS).into_owned()
}
