//! An audit's entry, and the baseline that earlier ones add up to.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

use super::Class;
use super::novelty::{Census, surplus};
use crate::Result;
use crate::entry::act::{AUDIT, VERDICT};
use crate::entry::{CommitId, Entry, Seq};
use crate::ledger::{Ledger, Query, Reader};

/// How many baselines, and how many commits, are searched for the nearest.
const MOST_BASELINES: usize = 100;
const MOST_COMMITS: usize = 10_000;

/// It holds no number of the code, and no path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub name: String,
    pub status: String,
    pub summary: String,
    /// HEAD, whether or not the work tree differed from it.
    pub commit: Option<CommitId>,
    /// The merge base. With one, only changed files were counted.
    pub base: Option<CommitId>,
    pub counts: BTreeMap<Class, usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(rename = "literalAudit")]
    pub(super) kept: Kept,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Kept {
    /// Whether later audits start from it. If not, the rest is empty.
    pub is_baseline: bool,
    pub inline: Census,
    /// The digests of the cheats and of the unreadable files that are accepted.
    pub accepted: BTreeSet<String>,
    /// The digests, of either sort, for which `--accept` went beyond its own baseline.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub added: BTreeSet<String>,
}

impl Verdict {
    pub(crate) fn of(entry: &Entry) -> Option<Self> {
        let is_audit = entry.kind() == VERDICT && entry.members([AUDIT]) != [None];
        is_audit.then(|| serde_json::from_value(entry.payload()).ok())?
    }
}

#[derive(Default)]
pub(super) struct Baseline {
    pub commit: Option<CommitId>,
    pub inline: Census,
    pub accepted: HashMap<String, Seq>,
}

impl Baseline {
    /// The digests of which `kept` has more.
    pub(super) fn exceeded_by(&self, kept: &Kept) -> BTreeSet<String> {
        let numbers = surplus(kept.inline.clone(), &self.inline).into_keys();
        let others = (kept.accepted.iter()).filter(|it| !self.accepted.contains_key(*it));
        numbers.chain(others.cloned()).collect()
    }

    /// That of HEAD's nearest ancestor, and all later ones: what another branch accepted may have
    /// been squashed. For the same reason, of an earlier one from another branch, what it added.
    pub(super) fn read(ledger: &Ledger) -> Result<Option<Self>> {
        let head = ledger.repo.resolve("HEAD")?;
        let mut all = Vec::new();
        Reader::of(ledger).log(Query::default().kind(VERDICT.parse()?), |record| {
            // To withdraw a plain baseline would let the next audit accept everything.
            let stands = |it: &Verdict| {
                it.kept.is_baseline && (record.retraction.is_none() || it.reason.is_none())
            };
            all.extend(
                Verdict::of(&record.entry)
                    .filter(stands)
                    .map(|it| (record.entry.seq(), it)),
            );
            match all.len() == MOST_BASELINES {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        })?;
        if all.is_empty() {
            return Ok(None);
        }
        let ancestors = head
            .map(|it| ledger.repo.ancestors(it, MOST_COMMITS))
            .transpose()?;
        let ages = HashMap::<_, _>::from_iter(ancestors.into_iter().flatten().zip(0_usize..));
        let age = |at: &usize| {
            all[*at]
                .1
                .commit
                .and_then(|it| ages.get(&it).copied())
                .unwrap_or(usize::MAX)
        };
        let nearest = (0..all.len()).min_by_key(age).unwrap_or(0);
        let mut baseline = Self {
            commit: all[nearest].1.commit,
            ..Self::default()
        };
        for (at, (seq, verdict)) in all.iter().enumerate() {
            let counts = |key: &String| {
                at <= nearest || age(&at) == usize::MAX && verdict.kept.added.contains(key)
            };
            for (key, count) in verdict.kept.inline.iter().filter(|it| counts(it.0)) {
                let known = baseline.inline.entry(key.clone()).or_default();
                *known = (*count).max(*known);
            }
            let accepted = verdict.kept.accepted.iter().filter(|it| counts(it));
            (baseline.accepted).extend(accepted.map(|it| (it.clone(), *seq)));
        }
        Ok(Some(baseline))
    }
}
