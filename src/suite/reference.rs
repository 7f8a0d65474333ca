//! The receipts that later runs may lean on.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;

use super::receipt::{Receipt, platform};
use crate::chain::State;
use crate::entry::act::{Role, VERDICT};
use crate::entry::{CommitId, Seq};
use crate::ledger::{Ledger, Query, Reader, Record};
use crate::{Error, ErrorKind, Hint, Outcome, Result};

/// How many commits are searched for a receipt.
const MOST_COMMITS: usize = 10_000;

/// A suite, an environment and a platform.
type Key = (String, Option<String>, String);

pub(super) struct Anchor {
    pub commit: CommitId,
    pub seq: Seq,
    pub receipt: Receipt,
    /// How many commits are newer.
    age: usize,
}

/// For each suite and environment, the passing receipt of HEAD's newest ancestor that has one.
#[derive(Default)]
pub(super) struct Anchors {
    found: HashMap<Key, Anchor>,
    /// The same for the commits that are not on main's line, and lack its last receipt.
    aside: HashMap<Key, Anchor>,
    /// Main's line of first parents, from where HEAD meets it.
    line: HashSet<CommitId>,
    ages: HashMap<CommitId, usize>,
    /// For each suite and tree, whether its last run without a chosen reference passed.
    trees: HashMap<(String, String), bool>,
    /// Whether a receipt names a commit that is not among those ancestors.
    has_others: bool,
    /// The newest ancestor that uncommitted work passed against.
    pub held_against: Option<CommitId>,
}

impl Anchors {
    /// `fork` is where `head` left main, if it did.
    pub(super) fn read(
        ledger: &Ledger,
        state: &State,
        head: Option<CommitId>,
        fork: Option<CommitId>,
    ) -> Result<Self> {
        let Some(head) = head else {
            return Ok(Self::default());
        };
        let mut ancestors = ledger.repo.ancestors(head, MOST_COMMITS)?;
        let main = fork.unwrap_or(head);
        let in_order = ledger.repo.first_parents(main, MOST_COMMITS)?;
        let line = HashSet::from_iter(in_order.iter().copied());
        // Git lists by date, which can put a commit before its child.
        let places = ancestors.iter_mut().filter(|it| line.contains(*it));
        places.zip(in_order).for_each(|(place, it)| *place = it);
        let mut anchors = Self {
            ages: ancestors.into_iter().zip(0..).collect(),
            line,
            ..Self::default()
        };
        let (reader, mut query) = (Reader::of(ledger), Query::default());
        let mut retracted = Vec::new();
        reader.log(query.kind(VERDICT.parse()?), |record| {
            let receipt = Receipt::of(&record.entry).filter(|it| !it.run.has_base);
            if let Some(it) = receipt.as_ref().filter(|_| record.retraction.is_none()) {
                let key = (it.suite.clone(), it.tree.clone());
                (anchors.trees.entry(key)).or_insert(it.outcome() == Outcome::Holds);
            }
            let is_of_work = |it: &&Receipt| {
                it.commit.is_none()
                    && it.outcome() == Outcome::Holds
                    && record.retraction.is_none()
                    && is_trusted(state, &record)
            };
            if let Some(it) = receipt.as_ref().filter(is_of_work) {
                let both = it.reference.into_iter().chain(anchors.held_against);
                anchors.held_against = anchors.nearest(both);
            }
            let receipt = receipt.filter(|it| it.run.is_reference);
            if let Some(receipt) = receipt.filter(|_| is_trusted(state, &record)) {
                match &record.retraction {
                    Some(retraction) => {
                        retracted.push((retraction.seq, record.entry.seq(), receipt))
                    }
                    None => anchors.offer(record.entry.seq(), receipt),
                }
            }
            ControlFlow::Continue(())
        })?;
        // To withdraw a receipt moves the reference too, so not every writer may.
        for (retraction, seq, receipt) in retracted {
            if !is_trusted(state, &reader.find(&retraction.to_string())?) {
                anchors.offer(seq, receipt);
            }
        }
        anchors.take_in_branches(ledger)?;
        Ok(anchors)
    }

    /// A branch that left main before its last receipt lacks tests that ran there.
    fn take_in_branches(&mut self, ledger: &Ledger) -> Result<()> {
        let mut taken = Vec::new();
        for (key, anchor) in std::mem::take(&mut self.aside) {
            let last = self.newest(Some(&key.0));
            let base = last.map(|it| ledger.repo.merge_base(it, anchor.commit));
            match base.transpose()?.flatten() {
                base if base == last => taken.push((key, anchor)),
                base if base != Some(anchor.commit) => _ = self.aside.insert(key, anchor),
                _ => {}
            }
        }
        self.found.extend(taken);
        Ok(())
    }

    /// The merged commits that passed `suite`, and may have tests that its reference lacks.
    pub(super) fn merged(&self, suite: &str) -> BTreeSet<CommitId> {
        let own = self.aside.values().filter(|it| it.receipt.suite == suite);
        own.map(|it| it.commit).collect()
    }

    fn offer(&mut self, seq: Seq, receipt: Receipt) {
        let Some((&commit, &age)) = receipt.commit.and_then(|it| self.ages.get_key_value(&it))
        else {
            self.has_others = true;
            return;
        };
        let key = (
            receipt.suite.clone(),
            receipt.env.clone(),
            receipt.run.platform.clone(),
        );
        let found = match self.line.contains(&commit) {
            true => &mut self.found,
            false => &mut self.aside,
        };
        if found.get(&key).is_none_or(|it| age < it.age) {
            found.insert(
                key,
                Anchor {
                    commit,
                    seq,
                    receipt,
                    age,
                },
            );
        }
    }

    /// Fails where a shallow clone hides the commit that the tests should be held against.
    pub(super) fn ensure_in_reach(&self, ledger: &Ledger) -> Result<()> {
        let is_cut = || (ledger.repo.shallow_commits().iter()).any(|it| self.ages.contains_key(it));
        if self.found.is_empty() && self.has_others && is_cut() {
            let message = "this shallow clone lacks the last commit whose tests passed";
            return Err(Error::new(ErrorKind::Unverified, message).with_hint(Hint::Unshallow));
        }
        Ok(())
    }

    /// The newest commit that passed `suite`, or any suite.
    pub(super) fn newest(&self, suite: Option<&str>) -> Option<CommitId> {
        let all = self.found.values();
        let own = all.filter(|it| suite.is_none_or(|name| it.receipt.suite == name));
        own.min_by_key(|it| it.age).map(|it| it.commit)
    }

    /// What ran when `suite` last passed in this environment, on such a machine.
    pub(super) fn last_here(&self, suite: &str, env: Option<&str>) -> Option<&Anchor> {
        let key = (suite.to_owned(), env.map(str::to_owned), platform());
        self.found.get(&key).filter(|it| it.receipt.run.lists_all)
    }

    /// Whether any environment's receipt says that `test` did not run on such a machine.
    pub(super) fn was_idle(&self, suite: &str, test: &str) -> bool {
        let mut receipts = self.found.values().map(|it| &it.receipt);
        receipts.any(|it| {
            it.suite == suite && it.not_run.contains(test) && it.run.platform == platform()
        })
    }

    pub(super) fn has_passed(&self, suite: &str, tree: &str) -> bool {
        self.trees.get(&(suite.to_owned(), tree.to_owned())) == Some(&true)
    }

    /// The newest of `commits` that is an ancestor of HEAD.
    pub(super) fn nearest(&self, commits: impl Iterator<Item = CommitId>) -> Option<CommitId> {
        commits
            .filter(|it| self.ages.contains_key(it))
            .min_by_key(|it| self.ages[it])
    }

    pub(super) fn oldest(&self, commits: impl Iterator<Item = CommitId>) -> Option<CommitId> {
        commits.max_by_key(|it| self.ages.get(it).unwrap_or(&usize::MAX))
    }
}

/// With signers, only an admin's word counts, or that of the CI that one has named.
fn is_trusted(state: &State, record: &Record) -> bool {
    let seq = record.entry.seq();
    let mut valid = (state.signers.iter())
        .filter(|it| it.added_at <= seq && it.revoked_at.is_none_or(|end| seq <= end));
    state
        .signers
        .first()
        .is_none_or(|first| seq < first.added_at)
        || valid.any(|it| {
            record.signer.as_ref() == Some(&it.name) && (it.role == Role::Admin || it.is_ci)
        })
}
