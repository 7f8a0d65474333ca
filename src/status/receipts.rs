//! Each suite's last receipt, and whether it is for this tree.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::Outcome;
use crate::entry::{CommitId, Entry, Seq, Timestamp};
use crate::repo::Repo;
use crate::suite::{self, Receipt};
use crate::text::excerpt;

const MOST_ROWS: usize = 500;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Last {
    pub seq: Seq,
    pub timestamp: Timestamp,
    pub status: String,
    pub summary: String,
    tree: String,
    pub commit: Option<CommitId>,
    pub is_for_this_tree: bool,
    pub reference: Option<CommitId>,
    #[serde(skip)]
    pub has_base: bool,
    #[serde(skip)]
    outcome: Outcome,
}

/// A suite in one environment.
#[derive(Serialize)]
pub(crate) struct SuiteRow {
    pub suite: String,
    pub env: Option<String>,
    /// A receipt for another tree says nothing of this one.
    pub outcome: Option<Outcome>,
    pub receipt: Option<Last>,
}

/// Takes receipts newest first. One for this tree comes before a newer one for another.
#[derive(Default)]
pub(crate) struct Receipts {
    /// The work tree's suites and its id, read at the first receipt.
    present: Option<(Vec<String>, Option<String>)>,
    last: BTreeMap<(String, Option<String>), Last>,
}

impl Receipts {
    fn present(&mut self, repo: &Repo) -> &(Vec<String>, Option<String>) {
        // `test` says what is wrong with the suites. Here no receipt is for such a tree.
        (self.present).get_or_insert_with(|| suite::present(repo).unwrap_or_default())
    }

    /// To retract a finding is not to have run the tests, so one for this tree stays as a doubt.
    pub(super) fn add(
        &mut self,
        repo: &Repo,
        entry: &Entry,
        mut receipt: Receipt,
        retracted: Option<&str>,
    ) {
        let is_for_this_tree = self.present(repo).1.as_ref() == Some(&receipt.tree);
        match retracted {
            Some(_) if !is_for_this_tree => return,
            Some(reason) => receipt.withdraw(reason),
            None => {}
        }
        let short = |text: &str| excerpt(text, 200).into_owned();
        let key = (short(&receipt.suite), receipt.env.as_deref().map(short));
        let is_wanted = match self.last.get(&key) {
            Some(newer) if newer.is_for_this_tree => {
                // A run that chose another base does not answer a finding.
                let is_evaded = newer.has_base
                    && newer.reference != receipt.reference
                    && receipt.outcome() == Outcome::Finding
                    && newer.outcome != Outcome::Finding;
                is_for_this_tree && (is_evaded || entry.timestamp() > newer.timestamp)
            }
            Some(_) => is_for_this_tree,
            None => self.last.len() < MOST_ROWS || is_for_this_tree,
        };
        if is_wanted {
            let last = Last {
                seq: entry.seq(),
                timestamp: entry.timestamp(),
                outcome: receipt.outcome(),
                status: short(&receipt.status),
                summary: short(&receipt.summary),
                tree: short(&receipt.tree),
                commit: receipt.commit,
                is_for_this_tree,
                reference: receipt.reference,
                has_base: receipt.run.has_base,
            };
            self.last.insert(key, last);
        }
    }

    pub(super) fn rows(mut self, repo: &Repo) -> Vec<SuiteRow> {
        let has_file = repo
            .work_tree()
            .is_some_and(|it| it.join(suite::SUITES_PATH).exists());
        let names = if has_file {
            self.present(repo).0.clone()
        } else {
            Vec::new()
        };
        let row = |((suite, env), last): ((String, _), Option<Last>)| SuiteRow {
            suite,
            env,
            outcome: last
                .as_ref()
                .filter(|it| it.is_for_this_tree)
                .map(|it| it.outcome),
            receipt: last,
        };
        let never_run = names
            .iter()
            .filter(|name| self.last.keys().all(|(suite, _)| suite != *name));
        let never_run = Vec::from_iter(never_run.map(|name| ((name.clone(), None), None)));
        let run = self
            .last
            .into_iter()
            .filter(|((suite, _), _)| names.is_empty() || names.contains(suite));
        run.map(|(key, last)| (key, Some(last)))
            .chain(never_run)
            .map(row)
            .collect()
    }
}
