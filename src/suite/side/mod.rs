//! A suite's test side: its tests and all that only serves them. All else is the code.

mod inline;
mod moves;
mod named;
mod paths;
mod reach;
mod role;
mod sections;
mod shadows;
mod signs;
mod versions;
mod whole;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use moves::Moves;
use paths::{below, name_of};
use role::{Language, Role};
use versions::Versions;
use whole::Judge;

use super::config::{Runner, Suite};
use crate::Result;
use crate::entry::CommitId;
use crate::repo::{Repo, Stored};
use crate::text::among;

/// How today's test side differs from the reference's.
#[derive(Clone, Debug, Default)]
pub(crate) struct Difference {
    /// The files whose test side was changed, added or removed. Without any, there is no replay.
    pub paths: Vec<String>,
    /// The reference's test files that must run again, or `None` for all.
    pub only: Option<Vec<String>>,
    /// Files of the reference whose tests followed the code, each with where they run in a replay.
    pub moved: Vec<(String, String)>,
    /// What turns today's files into those of a replay.
    pub(super) edits: BTreeMap<String, Edit>,
    /// Folders to which Python modules have moved. The reference's settings do not know them.
    pub(super) python_roots: Vec<String>,
    /// Plugins that installing the project has added to pytest.
    pub(super) new_plugins: Vec<String>,
}

#[derive(Clone, Debug)]
pub(super) enum Edit {
    Remove,
    Restore(Stored),
    Write(String),
}

/// Whether the path alone suggests that the file is on the test side, or holds a part of it.
pub(crate) fn may_hold(suite: &Suite, path: &str) -> bool {
    role::of(suite, path) != Role::Code || is_rust_source(suite, path)
}

fn is_rust_source(suite: &Suite, path: &str) -> bool {
    suite.runner == Runner::Cargo && path.ends_with(".rs") && below(&suite.dir, path).is_some()
}

/// `changed` is what [`Repo::changed_paths`] gives for the reference and the work tree.
pub(crate) fn difference(
    repo: &Repo,
    suite: &Suite,
    reference: CommitId,
    changed: &[String],
) -> Result<Difference> {
    let mut difference = Difference {
        only: Some(Vec::new()),
        ..Difference::default()
    };
    if !changed.is_empty() {
        let versions = Versions::new(repo, reference, changed)?;
        difference.fill(&Judge::new(suite, &versions));
        versions.finish()?;
    }
    Ok(difference)
}

/// What turns the work tree into the reference, its code included.
pub(crate) fn everything(
    repo: &Repo,
    reference: CommitId,
    changed: &[String],
) -> Result<Difference> {
    let versions = Versions::new(repo, reference, changed)?;
    let edit = |path: &String| {
        let stored = versions.stored.get(path.as_str()).cloned();
        (path.clone(), stored.map_or(Edit::Remove, Edit::Restore))
    };
    Ok(Difference {
        edits: changed.iter().map(edit).collect(),
        ..Difference::default()
    })
}

impl Difference {
    /// Also puts back the reference's files that `other` has.
    pub(super) fn also_restore(&mut self, other: Self) {
        let edits = other.edits.into_iter();
        for (path, edit) in edits.filter(|it| matches!(it.1, Edit::Restore(_))) {
            self.edits.entry(path).or_insert(edit);
            self.only = None;
        }
    }

    fn fill(&mut self, judge: &Judge<'_>) {
        let (suite, versions) = (judge.suite, judge.versions);
        let changed = versions.changed.iter().copied();
        let (whole, rest): (BTreeSet<_>, BTreeSet<_>) = changed
            .filter(|it| versions.was(it) || versions.is(it))
            .partition(|it| judge.is_test_side(it));
        let moves = Moves::find(versions, |it| {
            rest.contains(it) && Language::of_file(it).is_some()
        });
        for path in &whole {
            self.add(
                path,
                self.only.as_ref().and_then(|_| reach::of(judge, path)),
            );
            let Some(stored) = versions.stored.get(*path) else {
                self.edits.entry((*path).to_owned()).or_insert(Edit::Remove);
                continue;
            };
            let place = moves.new_place(versions, path);
            self.moved
                .extend(place.clone().map(|it| ((*path).to_owned(), it)));
            let place = place.unwrap_or_else(|| (*path).to_owned());
            self.edits.insert(place, Edit::Restore(stored.clone()));
        }
        for path in rest
            .iter()
            .filter(|it| role::of(suite, it) == Role::Section)
        {
            self.add_section(judge, &moves, path);
        }
        let sources = Vec::from_iter(rest.iter().copied().filter(|it| is_rust_source(suite, it)));
        for (path, stands_alone) in inline::put_back(versions, &sources, self) {
            let [old, now] =
                [versions.old(path), versions.now(path)].map(Option::unwrap_or_default);
            let stands_alone = stands_alone && !reach::leaks(suite.runner, &old, &now);
            let own = old.contains("test").then(|| path.to_owned());
            self.add(path, stands_alone.then(|| Vec::from_iter(own)));
        }
        if Language::of(suite) == Language::Python && !self.paths.is_empty() {
            self.python_roots = judge.shadows.new_roots();
        }
        if !self.moved.is_empty() {
            self.only = None;
        }
        for list in self.only.iter_mut().chain([&mut self.paths]) {
            list.sort();
            list.dedup();
        }
        self.moved.sort();
        self.moved.dedup();
    }

    fn add(&mut self, path: &str, reached: Option<Vec<String>>) {
        self.paths.push(path.to_owned());
        match (&mut self.only, reached) {
            (Some(only), Some(reached)) => only.extend(reached),
            _ => self.only = None,
        }
    }

    fn add_section(&mut self, judge: &Judge<'_>, moves: &Moves, path: &str) {
        let versions = judge.versions;
        // Without the rest, such a file would break the build.
        let needs_rest = among(
            "Cargo.toml package.json go.mod go.work pom.xml",
            name_of(path),
        );
        if !versions.is(path) && (needs_rest || moves.new_place(versions, path).is_some()) {
            return;
        }
        let former = moves.old_place(versions, path);
        let old = versions.old(former.as_deref().unwrap_or(path));
        let [old, now] = [old, versions.now(path)].map(Option::unwrap_or_default);
        let is_for_code = |name: &str| judge.by_code().imports(name);
        if let Some(text) = sections::put_back(judge.suite, path, &old, &now, &is_for_code) {
            self.edits.insert(path.to_owned(), Edit::Write(text));
            self.add(path, None);
        }
        if name_of(path) == "pyproject.toml" && !old.is_empty() {
            let known = sections::pytest_plugins(&old);
            for plugin in sections::pytest_plugins(&now)
                .into_iter()
                .filter(|it| !known.contains(it))
            {
                self.new_plugins.push(plugin);
                self.add(path, None);
            }
        }
    }
}
