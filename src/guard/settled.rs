//! Lets the server's hook judge a push by the files that it changes.
//!
//! Once every guard holds at a commit, it is *settled*, and we keep what its guards were read
//! from. If a push leaves each test in those files as it was, the new commit is settled too.
//! At any doubt the answer is no, and all guards are compared.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::snapshot::{Guard, MANY_TESTS, Question, Questions, Snapshot, this_build};
use super::survey::Sighting;
use super::{Status, spec};
use crate::chain::Bindings;
use crate::entry::{CommitId, Digest};
use crate::ledger::{Ledger, Shelf};

const FOLDER: &str = "settled";

/// Past this, comparing all guards from the cache is quicker than parsing these twice.
const MOST_FILES: usize = 50;

#[derive(Serialize, Deserialize)]
pub(crate) struct Settled {
    build: Digest,
    /// The ledger's tip, which verified.
    ledger: CommitId,
    bindings: Digest,
    /// The files of the tests that are in their place, by what their parse asked.
    files: Vec<(Questions, BTreeSet<String>)>,
    /// What the other guards depend on: those that have moved, or were approved to go.
    delicate: Questions,
}

impl Settled {
    /// Notes that `commit` is settled, if it is.
    pub(super) fn record(
        (snapshot, commit): (&Snapshot<'_>, CommitId),
        (ledger, bindings): (CommitId, &Bindings),
        sightings: &[Sighting<'_>],
    ) -> Option<()> {
        let holds = |it: &Sighting<'_>| matches!(it.status(), Status::Intact | Status::Approved);
        (sightings.len() >= MANY_TESTS && sightings.iter().all(holds)).then_some(())?;
        let (needs, mut delicate) = (snapshot.needs.borrow(), snapshot.other_needs.take());
        let mut files = BTreeSet::new();
        for test in sightings.iter().filter(|it| it.binding.scheme.is_some()) {
            // Without a list in its binding, history decides which obstacles are new.
            let is_plain = |it: &Guard| test.binding.obstacles.is_some() || it.obstacles.is_empty();
            if test
                .guard()
                .is_some_and(|it| it.name == test.name && is_plain(it))
            {
                files.insert(test.path());
                continue;
            }
            for path in [test.path(), &test.binding.path] {
                delicate.insert(Question::Text(path.to_owned()));
                delicate.extend(needs.get(path).into_iter().flatten().cloned());
            }
        }
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for path in files {
            groups
                .entry(needs.get(path)?)
                .or_default()
                .insert(path.to_owned());
        }
        let settled = Self {
            build: this_build()?,
            ledger,
            bindings: bindings.packed().digest,
            files: Vec::from_iter(
                groups
                    .into_iter()
                    .map(|(asked, files)| (asked.clone(), files)),
            ),
            delicate,
        };
        settled.save(snapshot.ledger, commit)
    }

    fn save(&self, ledger: &Ledger, commit: CommitId) -> Option<()> {
        Shelf(ledger).write_among(FOLDER, commit, serde_json::to_vec(self).ok()?);
        Some(())
    }

    /// Whether no guard fails at `new`, going by what is known of it or of `old`. `changed` is
    /// how the two differ. Without the `bindings` at the ledger's `tip`, that must not have moved.
    pub(crate) fn holds(
        ledger: &Ledger,
        (tip, bindings): (CommitId, Option<&Bindings>),
        [old, new]: [CommitId; 2],
        changed: impl FnOnce() -> Option<Vec<String>>,
    ) -> bool {
        let load = |commit| {
            let json = Shelf::outside_ci(ledger)?.read(&format!("{FOLDER}/{commit}"))?;
            let mut settled: Self = serde_json::from_slice(&json).ok()?;
            let is_current = std::mem::replace(&mut settled.ledger, tip) == tip
                || bindings.is_some_and(|it| it.packed().digest == settled.bindings);
            (is_current && Some(settled.build) == this_build()).then_some(settled)
        };
        let carried = || match load(old) {
            Some(settled) => settled
                .carried(ledger, [old, new], &changed()?)?
                .save(ledger, new),
            None => load(new).and_then(|_| changed()).map(drop),
        };
        carried().is_some()
    }

    /// A delicate guard is also judged by the commits that changed its files.
    fn keeps_its_history(&self, ledger: &Ledger, [old, new]: [CommitId; 2]) -> Option<bool> {
        let paths = Vec::from_iter(self.delicate.iter().filter_map(|it| match it {
            Question::Text(path) => Some(&**path).filter(|it| !it.is_empty()),
            Question::FilesIn(_) => None,
        }));
        Some(paths.is_empty() || ledger.repo.only_adds_elsewhere(old, new, &paths).ok()?)
    }

    fn carried(
        mut self,
        ledger: &Ledger,
        commits: [CommitId; 2],
        changed: &[String],
    ) -> Option<Self> {
        let touched = Questions::from_iter(changed.iter().flat_map(|path| {
            let folder = path.rsplit_once('/').map_or("", |it| it.0);
            [
                Question::Text(path.clone()),
                Question::FilesIn(folder.to_owned()),
            ]
        }));
        let mut affected = Vec::new();
        for (asked, files) in &mut self.files {
            match asked.is_disjoint(&touched) {
                true => affected.extend(changed.iter().filter_map(|path| files.take(path))),
                false => affected.extend(std::mem::take(files)),
            }
        }
        let is_simple = affected.len() <= MOST_FILES
            && self.delicate.is_disjoint(&touched)
            && !changed.iter().any(|path| spec::is_spec_path(path))
            && self.keeps_its_history(ledger, commits)?;
        if !is_simple || affected.is_empty() {
            return is_simple.then_some(self);
        }
        let [before, after] = commits.map(|commit| Snapshot::of_commit(ledger, commit).ok());
        let (before, after) = (before?, after?);
        for path in affected {
            let (old, new) = (before.guards_in(&path).ok()?, after.guards_in(&path).ok()?);
            let (old, new) = ((*old).as_ref().ok()?, (*new).as_ref().ok()?);
            let new = BTreeMap::from_iter(new.iter().map(|it| (&it.name, it)));
            let is_kept = |old: &Guard| new.get(&old.name).is_some_and(|it| it.is_same_test(old));
            old.iter().all(|it| is_kept(it)).then_some(())?;
            let asked = after.needs.borrow_mut().remove(&path)?;
            match self.files.iter_mut().find(|group| group.0 == asked) {
                Some((_, files)) => drop(files.insert(path)),
                None => self.files.push((asked, [path].into())),
            }
        }
        self.files.retain(|(_, files)| !files.is_empty());
        Some(self)
    }
}
