//! Where things stand, going by the ledger alone: nothing is probed or run.
//!
//! The chain is verified first, and only a chain that holds is read.

pub(crate) mod audits;
mod deciding;
pub(crate) mod difference;
mod json;
mod lineage;
mod receipts;
mod relevance;
pub(crate) mod rule;
pub(crate) mod timeline;
pub(crate) mod track;
pub(crate) mod verdict;
mod withdrawn;
pub(crate) mod words;

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::chain::{Violation, ViolationKind};
use crate::check::Environment;
use crate::check::registry::{MaxAge, Object, Registry};
use crate::entry::CommitId;
use crate::entry::Timestamp;
use crate::guard::GuardReport;
use crate::guard::verify::{self, Verification};
use crate::ledger::{self, Depth, Heads, History, Ledger, Notable};
use crate::witness::{self, Last};
use crate::{Outcome, Result};
use rule::{Definition, Doubt, Standing};
use timeline::{Aside, Fold, Timeline};
use track::Track;
use verdict::Verdict;
pub use words::coverage_words;

/// The ledger's health, the guards and each object's last verdict.
/// It serialises as `status --json` prints it.
pub struct Overview {
    pub(crate) now: Timestamp,
    pub(crate) verification: Verification,
    pub(crate) remote: Option<Remote>,
    pub(crate) witnessed: Last,
    pub(crate) registry: RegistryState,
    env: Option<Environment>,
    /// In the registry's order, and then those that it lacks.
    pub(crate) objects: Vec<Row>,
    pub(crate) runs: Vec<Run>,
    suites: Vec<receipts::SuiteRow>,
    /// Its tracks and runs have moved to the lists above.
    pub(crate) timeline: Timeline,
}

/// How the ledger compares with the remote's, as of the last fetch or push.
#[derive(Serialize)]
#[non_exhaustive]
pub struct Remote {
    /// The remote.
    pub name: String,
    /// How many entries it lacks.
    pub unpushed: u64,
    /// How many of its entries this ledger lacks.
    pub unread: u64,
}

/// How an object or a spec's last run stands.
#[non_exhaustive]
pub struct Item {
    /// The spec, or the object and its environment.
    pub name: String,
    /// `None` for what no longer counts.
    pub outcome: Option<Outcome>,
    /// Its last verdict, and any doubt about that.
    pub detail: String,
    /// Whether its last finding was retracted, which should not go unseen.
    pub is_retracted: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum RegistryState {
    Read,
    Empty,
    Absent,
    Broken,
}

/// An object in one environment.
pub(crate) struct Row {
    pub object: String,
    pub env: Option<String>,
    pub max_age: Option<MaxAge>,
    pub track: Option<Track>,
    pub aside: Aside,
    pub standing: Standing,
}

/// A bound guard's last run.
pub(crate) struct Run {
    pub name: String,
    pub verdict: Verdict,
    pub aside: Aside,
    pub standing: Standing,
}

impl Row {
    pub(crate) fn last(&self) -> Option<&Verdict> {
        Some(self.track.as_ref()?.deciding.verdict())
    }
}

impl Overview {
    /// Verifies `ledger` and reads it. `registry` is what came of looking for one.
    /// With `env`, the verdicts of other environments are passed over.
    pub fn read(
        ledger: &Ledger,
        registry: &Result<Option<Registry>>,
        env: Option<Environment>,
    ) -> Result<Self> {
        let notable = Notable::read(ledger);
        let options = verify::Options {
            depth: notable.as_ref().map_or(Depth::Full, |_| Depth::Quick),
            ..Default::default()
        };
        let mut verification = verify::repository(ledger, &options)?;
        verification.bindings.open_approvals = (verification.chain.state.as_ref())
            .map(|state| crate::guard::open_approvals(ledger, &state.bindings))
            .transpose()?;
        let mut overview = Self {
            now: ledger::now()?,
            verification,
            remote: None,
            witnessed: Last::NoPolicy,
            registry: match registry {
                Ok(Some(registry)) if registry.objects.is_empty() => RegistryState::Empty,
                Ok(Some(_)) => RegistryState::Read,
                Ok(None) => RegistryState::Absent,
                Err(_) => RegistryState::Broken,
            },
            env,
            objects: Vec::new(),
            runs: Vec::new(),
            suites: Vec::new(),
            timeline: Timeline::default(),
        };
        let chain = &overview.verification.chain;
        if let Some(tip) = chain.head_commit.filter(|_| chain.ok) {
            let registry = registry.as_ref().ok().and_then(Option::as_ref);
            let reader = Fold {
                chain,
                registry,
                env: overview.env.as_ref().map(Environment::as_str),
                now: overview.now,
                notable: notable.as_ref(),
            };
            overview.timeline = reader.read(ledger, tip)?;
            overview.remote = remote(ledger, tip, chain.entries)?;
            let recorded = std::mem::take(&mut overview.timeline.witnessed);
            let is_behind = overview.remote.as_ref().is_some_and(|it| it.unread > 0);
            overview.witnessed =
                witness::last(ledger, chain, recorded, (options.depth, is_behind))?;
            if let Last::Contradicted(why) = &overview.witnessed {
                let detail = why.clone();
                let Verification { ok, chain, .. } = &mut overview.verification;
                chain.violations.push(Violation::of_ledger(
                    ViolationKind::HistoryRewritten,
                    detail,
                ));
                (*ok, chain.ok) = (false, false);
                return Ok(overview);
            }
            overview.judge_objects(registry);
            overview.judge_runs();
            overview.suites = std::mem::take(&mut overview.timeline.receipts).rows(&ledger.repo);
        }
        Ok(overview)
    }

    /// The worst of its parts.
    pub fn outcome(&self) -> Outcome {
        let objects = self.objects.iter().map(|row| &row.standing);
        let standings = objects.chain(self.runs.iter().map(|run| &run.standing));
        let unseen = (!self.blind_spots().is_empty()).then_some(Outcome::Unverified);
        let suites = self.suites.iter().filter_map(|it| it.outcome);
        let outcomes = standings
            .filter_map(|it| it.outcome)
            .chain(suites)
            .chain(unseen);
        outcomes.fold(self.verification.outcome(), Outcome::max)
    }

    /// What `verify` found.
    pub fn verification(&self) -> &Verification {
        &self.verification
    }

    /// How the ledger compares with the remote's, if there is one.
    pub fn remote(&self) -> Option<&Remote> {
        self.remote.as_ref()
    }

    /// The count of inline literals, and how it has moved, if there has been an audit.
    pub fn literals(&self) -> Option<String> {
        audits::trend(&self.timeline.audits)
    }

    /// Whether a registry was found, readable or not.
    pub fn has_registry(&self) -> bool {
        self.registry != RegistryState::Absent
    }

    /// Why the rows may not be the whole story.
    pub fn blind_spots(&self) -> Vec<String> {
        let registry = match (self.registry, &self.env) {
            (RegistryState::Broken, _) => Some("the registry cannot be read".to_owned()),
            (RegistryState::Empty, _) => Some("the registry declares no object".to_owned()),
            (_, Some(env))
                if self.objects.is_empty()
                    && self.suites.iter().all(|it| it.outcome.is_none())
                    && self.verification.chain.ok =>
            {
                Some(format!("nothing was checked in '{env}'"))
            }
            _ => None,
        };
        let unread = self.remote.as_ref().filter(|remote| remote.unread > 0);
        let unread = (unread.map(|it| &it.name))
            .or(self.verification.chain.unread_findings.first())
            .map(|name| format!("'{name}' has entries that this ledger lacks"));
        let overflow = self.timeline.overflows.then(|| {
            let most = timeline::MOST_TRACKS;
            format!("only the newest {most} pairs of object and environment were read")
        });
        let policy = match &self.witnessed {
            Last::BadPolicy(error) => Some(error.to_string()),
            _ => None,
        };
        [registry, unread, overflow, policy]
            .into_iter()
            .flatten()
            .collect()
    }

    fn judge_objects(&mut self, registry: Option<&Registry>) {
        let objects = registry.map_or(&[][..], |registry| &registry.objects);
        let places: HashMap<_, _> = objects.iter().map(|it| &*it.name).zip(0..).collect();
        let mut asides = std::mem::take(&mut self.timeline.object_asides);
        let tracks = std::mem::take(&mut self.timeline.tracks);
        let mut last_looks = HashMap::new();
        for ((name, _), track) in &tracks {
            let at = track.deciding.verdict().at;
            let last = last_looks.entry(name.clone()).or_insert(at);
            *last = at.max(*last);
        }
        let mut rows = BTreeMap::from_iter(tracks.into_iter().map(|(key, it)| (key, Some(it))));
        for (key, _) in asides.iter().filter(|(_, it)| it.retracted.is_some()) {
            rows.entry(key.clone()).or_default();
        }
        let env = self.env.as_ref().map(Environment::to_string);
        for Object { name, .. } in objects {
            let first = rows.range((name.clone(), None)..).next();
            if first.is_none_or(|((first, _), _)| first != name) {
                rows.insert((name.clone(), env.clone()), None);
            }
        }
        for (key, track) in rows {
            let (aside, (name, env)) = (asides.remove(&key).unwrap_or_default(), key);
            let object = places.get(&*name).map(|&place: &usize| &objects[place]);
            let max_age = object.and_then(|object| object.max_age.clone());
            let definition = match (object, registry) {
                (Some(object), _) => Definition::Declared {
                    digest: &object.digest,
                    max_age: max_age.as_ref().map(|age| age.millis),
                },
                (None, Some(_)) => Definition::Gone,
                (None, None) => Definition::Unknown,
            };
            let deciding = track.as_ref().map(|track| &track.deciding);
            let standing = match (deciding, &aside.retracted) {
                // A label with no verdict left ends, once the object is checked under another.
                (None, Some((finding, _))) => {
                    let has_ended = matches!(definition, Definition::Gone)
                        || last_looks
                            .get(&name)
                            .is_some_and(|&last| last > finding.at || finding.is_after(self.now));
                    Standing::only(
                        (!has_ended).then_some(Outcome::Unverified),
                        Doubt::Retracted,
                    )
                }
                _ => rule::of_object(deciding.map(|it| it.verdict()), definition, self.now)
                    .beside(deciding, &aside),
            };
            self.objects.push(Row {
                object: name,
                env,
                max_age,
                track,
                aside,
                standing,
            });
        }
        self.objects
            .sort_by_key(|row| *places.get(&*row.object).unwrap_or(&usize::MAX));
    }

    fn judge_runs(&mut self) {
        let run = |guard: &GuardReport| {
            let deciding = self.timeline.runs.remove(&guard.name);
            let aside = self
                .timeline
                .run_asides
                .remove(&guard.name)
                .unwrap_or_default();
            let retracted = aside.retracted.as_ref().map(|(finding, _)| finding);
            let verdict = deciding
                .as_ref()
                .map(|it| it.verdict())
                .or(retracted)?
                .clone();
            let approved = guard.live_digest.filter(|_| guard.approval.is_some());
            let versions = [guard.bound_digest, approved.unwrap_or(guard.bound_digest)];
            Some(Run {
                name: guard.name.clone(),
                standing: match &deciding {
                    Some(it) => {
                        rule::of_run(&verdict, &versions, self.now).beside(Some(it), &aside)
                    }
                    None => Standing::only(Some(Outcome::Unverified), Doubt::Retracted),
                },
                verdict,
                aside,
            })
        };
        self.runs = self
            .verification
            .bindings
            .guards
            .iter()
            .filter_map(run)
            .collect();
    }
}

fn remote(ledger: &Ledger, tip: CommitId, entries: u64) -> Result<Option<Remote>> {
    let (name, unpushed, unread) = match Heads::of(ledger).view()?.upstream() {
        Some((name, theirs)) => {
            let fork = History::of(ledger).fork(tip, theirs)?;
            (name.to_owned(), fork.ahead, fork.behind)
        }
        None if ledger.repo.remotes().is_empty() => return Ok(None),
        None => (ledger.usual_remote(), entries, 0),
    };
    Ok(Some(Remote {
        name,
        unpushed,
        unread,
    }))
}
