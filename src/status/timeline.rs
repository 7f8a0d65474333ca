//! One pass over a verified ledger, newest entry first.

use std::collections::{BTreeMap, HashMap};
use std::ops::ControlFlow;

use super::audits::Audited;
use super::deciding::Deciding;
use super::receipts::Receipts;
use super::relevance::Relevance;
use super::track::Track;
use super::verdict::{Subject, Verdict, text};
use super::withdrawn::Withdrawn;
use crate::chain::Checkpoint;
use crate::check::registry::Registry;
use crate::entry::act::{Act, VERDICT, WITNESSED};
use crate::entry::{CommitId, Digest, Entry, Seq, Timestamp};
use crate::guard::NO_COMMAND;
use crate::ledger::{ChainReport, History, Ledger, Notable};
use crate::suite::Receipt;
use crate::text::excerpt;
use crate::witness::recorded;
use crate::{Outcome, Result, audit};

/// Pairs of an object and an environment.
pub(super) const MOST_TRACKS: usize = 5000;
const MOST_RECENT: usize = 200;
const MOST_WITNESSED: usize = 8;
const MOST_EVENTS: usize = 200;
const MAX_REASON_CHARS: usize = 500;
const MAX_PAYLOAD_CHARS: usize = 600;

/// An object's name, and an environment's label.
type Key = (String, Option<String>);

#[derive(Default)]
pub(crate) struct Timeline {
    pub tracks: BTreeMap<Key, Track>,
    pub object_asides: BTreeMap<Key, Aside>,
    pub run_asides: BTreeMap<String, Aside>,
    /// Whether there were more tracks than are kept.
    pub overflows: bool,
    pub guards: BTreeMap<String, GuardHistory>,
    /// The last run of each bound guard that has been run.
    pub runs: BTreeMap<String, Deciding>,
    pub(super) receipts: Receipts,
    /// The audits of whole trees, newest first.
    pub audits: Vec<Audited>,
    pub recent: Vec<Recent>,
    /// The checkpoints that entries record as witnessed, newest first and unchecked.
    pub witnessed: Vec<Checkpoint>,
    /// Reasons, by the claim that they withdraw.
    pub retractions: HashMap<Digest, String>,
}

/// The verdicts on a subject that do not count, and came after the last that does.
#[derive(Clone, Default)]
pub(crate) struct Aside {
    /// How many looked at other code or other files.
    pub elsewhere: u64,
    /// The last finding that was retracted, and why it was.
    pub retracted: Option<(Verdict, String)>,
    /// Whether a run found that the spec has no command.
    pub lacks_command: bool,
}

/// Why a verdict does not count.
enum Excluded<'a> {
    Elsewhere,
    Retracted(&'a str),
    NoCommand,
}

impl Aside {
    fn add(&mut self, verdict: Verdict, why: Excluded) {
        match why {
            Excluded::Elsewhere => self.elsewhere += 1,
            Excluded::Retracted(reason) if verdict.outcome == Outcome::Finding => {
                self.retracted.get_or_insert((verdict, reason.to_owned()));
            }
            Excluded::Retracted(_) => {}
            Excluded::NoCommand => self.lacks_command = true,
        }
    }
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
    pub notable: Option<&'a Notable>,
}

impl Fold<'_> {
    pub(super) fn read(&self, ledger: &Ledger, tip: CommitId) -> Result<Timeline> {
        let (mut timeline, history) = (Timeline::default(), History::of(ledger));
        let mut relevance = Relevance::new(ledger, self.registry);
        let (mut withdrawn, mut read) = (Withdrawn::default(), Ok(()));
        let (mut notable, mut is_past_its_tip) = (self.notable, false);
        history.backward(tip, &self.chain.left_out, |entry, commit| {
            if timeline.recent.len() < MOST_RECENT {
                timeline.add_recent(entry);
            }
            match entry.kind() {
                _ if read.is_err() => {}
                VERDICT if let Some(audit) = audit::Verdict::of(entry) => {
                    let stands = withdrawn.reason(entry, None, Outcome::Holds).is_none();
                    if stands && audit.base.is_none() && timeline.audits.len() < MOST_RECENT {
                        timeline.audits.push(Audited::of(entry, &audit));
                    }
                }
                VERDICT => match Receipt::of(entry) {
                    Some(receipt) => {
                        let env = receipt.env.as_deref();
                        let retracted = withdrawn.reason(entry, env, receipt.outcome());
                        // The end of a label leaves nothing to run again.
                        let stands = retracted.is_none()
                            || receipt.outcome() == Outcome::Finding
                                && withdrawn.ending(entry, env).is_none();
                        if stands && (self.env.is_none() || self.env == env) {
                            timeline
                                .receipts
                                .add(&ledger.repo, entry, receipt, retracted);
                        }
                    }
                    None => {
                        read = self.add_verdict(&mut timeline, entry, &mut relevance, &withdrawn)
                    }
                },
                "retraction" => read = withdrawn.add(entry, commit, self.chain, history),
                WITNESSED => timeline.witnessed.extend(
                    (timeline.witnessed.len() < MOST_WITNESSED)
                        .then(|| recorded(entry))
                        .flatten(),
                ),
                _ => timeline.add_decision(entry),
            }
            is_past_its_tip |= notable.is_some_and(|it| it.tip == commit);
            let is_time = is_past_its_tip && timeline.recent.len() == MOST_RECENT;
            match notable.take_if(|_| is_time) {
                Some(Notable { entries, .. }) => {
                    let older = &entries[entries.partition_point(|it| it.0 >= entry.seq())..];
                    ControlFlow::Break(older.iter().map(|it| it.1).collect())
                }
                None => ControlFlow::Continue(()),
            }
        })?;
        read?;
        timeline.tracks.values_mut().for_each(Track::finish);
        for run in timeline.runs.values_mut() {
            run.prefer_newer_code(&|a, b| relevance.includes(a, b));
        }
        Ok(timeline)
    }

    fn add_verdict(
        &self,
        timeline: &mut Timeline,
        entry: &Entry,
        relevance: &mut Relevance,
        withdrawn: &Withdrawn,
    ) -> Result<()> {
        let is_wanted = |(subject, _): &(Subject, Verdict)| match subject {
            Subject::Object { env, .. } => self.env.is_none() || self.env == env.as_deref(),
            Subject::Guard(name) => self.is_bound(name),
        };
        let Some((subject, mut verdict)) = Verdict::read(entry).filter(is_wanted) else {
            return Ok(());
        };
        let is_prose = verdict.status == "not_run"
            && text(entry.members(["reason"])[0]).is_some_and(|it| it == NO_COMMAND);
        let excluded = match relevance.place(entry, &subject, (verdict.outcome, verdict.digest))? {
            None => Some(Excluded::Elsewhere),
            Some(position) => {
                verdict.position = position;
                let env = match &subject {
                    Subject::Object { env, .. } => env.as_deref(),
                    Subject::Guard(_) => None,
                };
                let retracted = withdrawn.reason(entry, env, verdict.outcome);
                (retracted.map(Excluded::Retracted)).or(is_prose.then_some(Excluded::NoCommand))
            }
        };
        if let Some(why) = &excluded {
            let deciding = match &subject {
                Subject::Object { name, env } => {
                    (timeline.tracks.get(&(name.clone(), env.clone()))).map(|it| &it.deciding)
                }
                Subject::Guard(name) => timeline.runs.get(name),
            };
            let is_past = |it: &Deciding| {
                !matches!(why, Excluded::Retracted(_))
                    || it.replaces(&verdict, self.now, &|a, b| relevance.includes(a, b))
            };
            if deciding.is_some_and(is_past) {
                return Ok(());
            }
        }
        match (subject, excluded) {
            (Subject::Object { name, env }, excluded) => {
                self.add_check(timeline, (name, env), (verdict, excluded), entry, relevance);
            }
            (Subject::Guard(name), None) => {
                (timeline.runs.entry(name))
                    .and_modify(|run| {
                        run.meet(&verdict, self.now, &|a, b| relevance.includes(a, b))
                    })
                    .or_insert_with(|| Deciding::new(verdict));
            }
            (Subject::Guard(name), Some(why)) => {
                timeline
                    .run_asides
                    .entry(name)
                    .or_default()
                    .add(verdict, why);
            }
        }
        Ok(())
    }

    fn add_check(
        &self,
        timeline: &mut Timeline,
        key: Key,
        (verdict, excluded): (Verdict, Option<Excluded>),
        entry: &Entry,
        relevance: &Relevance,
    ) {
        let (tracks, asides) = (&timeline.tracks, &mut timeline.object_asides);
        let is_full = match excluded {
            Some(_) => asides.len() >= MOST_TRACKS && !asides.contains_key(&key),
            None => tracks.len() >= MOST_TRACKS && !tracks.contains_key(&key),
        };
        match excluded {
            _ if is_full => timeline.overflows = true,
            Some(why) => asides.entry(key).or_default().add(verdict, why),
            None => {
                let track = timeline.tracks.entry(key).or_insert_with_key(|(name, _)| {
                    let object = self.registry.and_then(|registry| registry.find(name));
                    let max_age = object.and_then(|object| Some(object.max_age.as_ref()?.millis));
                    Track::new(&verdict, max_age, self.now)
                });
                track.add(&verdict, entry, &|a, b| relevance.includes(a, b));
            }
        }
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
                covers: None,
                ..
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
        None if audit::Verdict::of(verdict).is_some() => Some("audit".to_owned()),
        None if verdict.is_measured() => Some("test receipt".to_owned()),
        None => Some("not measured".to_owned()),
    }
}

fn short(reason: &str) -> String {
    excerpt(reason, MAX_REASON_CHARS).into_owned()
}
