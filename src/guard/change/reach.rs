//! Which tests the changed files can bear on, so that no other is read.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::side::{Side, Version};
use crate::Result;
use crate::guard::survey::test_language;
use crate::syntax::checks::{Dialect, Renames, is_test_side};

/// Settings of a JavaScript runner that put one module in place of another.
const REDIRECTING: &[&str] = &[
    "moduleNameMapper",
    "automock",
    "alias",
    "testRunner",
    "testResultsProcessor",
];

/// Files of rows, which a test may take its cases from.
const TABLES: &[&str] = &[
    ".csv", ".json", ".jsonl", ".toml", ".tsv", ".txt", ".yaml", ".yml",
];

/// How many files of one name are searched for one that has moved.
const MOST_NAMESAKES: usize = 20;

pub(super) struct Reach {
    changed: BTreeSet<String>,
    by_name: HashMap<String, Vec<String>>,
    causes: HashMap<Dialect, Causes>,
    covered: HashMap<String, bool>,
}

/// What changed outside the tests themselves.
#[derive(Default)]
struct Causes {
    /// A file that holds one of these may use what changed.
    words: BTreeSet<String>,
    /// The starts of the paths that it bears on in any case.
    folders: BTreeSet<String>,
    /// New files, by the name of the module that each could stand in for.
    shadows: Vec<(String, String)>,
    /// Files of data that lost a row.
    tables: Vec<String>,
    /// The runner's settings, with the new word in them.
    settings: Vec<(String, &'static str)>,
}

/// A path's folder with its last `/`, and its name.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |at| at + 1))
}

/// The name that others import a file by.
fn module_name(path: &str) -> &str {
    let (folder, name) = split(path);
    match name.split('.').next().unwrap_or_default() {
        stem if matches!(stem, "__init__" | "index" | "mod") || name.ends_with(".go") => {
            split(folder.trim_end_matches('/')).1
        }
        stem => stem,
    }
}

fn is_set_up(path: &str) -> bool {
    let name = split(path).1.to_lowercase();
    Dialect::of(path) == Some(Dialect::JavaScript)
        && name.contains("setup")
        && is_test_side(path)
        && !name.contains(".test.")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_')
}

impl Reach {
    pub(super) fn new(changed: &[String]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for path in changed {
            by_name
                .entry(split(path).1.to_owned())
                .or_default()
                .push(path.clone());
        }
        Self {
            by_name,
            changed: changed.iter().cloned().collect(),
            causes: HashMap::new(),
            covered: HashMap::new(),
        }
    }

    pub(super) fn set_up(&self) -> Vec<String> {
        self.changed
            .iter()
            .filter(|it| is_set_up(it))
            .cloned()
            .collect()
    }

    pub(super) fn test_files(&self, dialect: Dialect) -> impl Iterator<Item = &String> {
        (self.changed.iter())
            .filter(move |it| Dialect::of(it) == Some(dialect) && test_language(it).is_some())
    }

    /// Whether the tests at `path` have to be compared.
    pub(super) fn covers(
        &mut self,
        path: &str,
        dialect: Dialect,
        before: &mut Side<'_, '_>,
        after: &mut Side<'_, '_>,
    ) -> Result<bool> {
        if let Some(known) = self.covered.get(path) {
            return Ok(*known);
        }
        if !self.causes.contains_key(&dialect) {
            let causes = self.causes_in(dialect, before, after)?;
            self.causes.insert(dialect, causes);
        }
        let causes = &self.causes[&dialect];
        let is_covered = self.changed.contains(path)
            || causes.folders.iter().any(|it| path.starts_with(it))
            || causes.are_named_in(path, before)?;
        self.covered.insert(path.to_owned(), is_covered);
        Ok(is_covered)
    }

    fn causes_in(
        &self,
        dialect: Dialect,
        before: &mut Side<'_, '_>,
        after: &mut Side<'_, '_>,
    ) -> Result<Causes> {
        let mut causes = Causes::default();
        for path in &self.changed {
            let (folder, name) = split(path);
            let is_setting = ["jest.config", "vitest.config", "package.json"]
                .iter()
                .any(|it| name.starts_with(it));
            if is_setting && dialect == Dialect::JavaScript {
                let (old, new) = (
                    before.text(path)?.unwrap_or_default(),
                    after.text(path)?.unwrap_or_default(),
                );
                let is_new = |it: &&&str| {
                    new.contains(**it)
                        && !old.contains(**it)
                        && (name != "package.json" || **it != "alias")
                };
                if let Some(word) = REDIRECTING.iter().find(is_new) {
                    causes.settings.push((path.clone(), word));
                    causes.folders.insert(folder.to_owned());
                }
            } else if !is_test_side(path) {
            } else if Dialect::of(path) == Some(dialect) {
                let (old, new) = (before.support(path)?, after.support(path)?);
                if old != new || new == Some(None) {
                    causes.add(path);
                }
                if old.is_none() && (dialect == Dialect::Python || path.contains("__mocks__/")) {
                    causes
                        .shadows
                        .push((module_name(path).to_owned(), path.clone()));
                }
            } else if TABLES.iter().any(|it| name.ends_with(it))
                && self.new_place(path, before, after)?.is_none()
            {
                let (old, new) = (
                    before.text(path)?.unwrap_or_default(),
                    after.text(path)?.unwrap_or_default(),
                );
                if words(&new).filter(|it| !it.is_empty()).count()
                    < words(&old).filter(|it| !it.is_empty()).count()
                {
                    causes.words.insert(name.to_owned());
                    causes.tables.push(path.clone());
                }
            }
        }
        // A helper that uses a changed one has changed too.
        let is_helper = |it: &&str| Dialect::of(it) == Some(dialect) && is_test_side(it);
        let mut others = match causes.words.is_empty() {
            true => Vec::new(),
            false => Vec::from_iter(before.snapshot.paths().filter(is_helper)),
        };
        loop {
            let (count, mut rest) = (causes.words.len(), Vec::new());
            for path in others {
                if causes.are_named_in(path, before)? {
                    causes.add(path)
                } else {
                    rest.push(path)
                }
            }
            if causes.words.len() == count {
                return Ok(causes);
            }
            others = rest;
        }
    }

    /// What weakens `test` from a file that it does not load itself.
    pub(super) fn weakening(&self, test: &Version, dialect: Dialect) -> Option<String> {
        let (causes, profile) = (self.causes.get(&dialect)?, &test.profile);
        let shadow = causes
            .shadows
            .iter()
            .find(|it| profile.modules.contains(&it.0) && it.1.contains("mock"));
        let table = causes
            .tables
            .iter()
            .find(|it| profile.names_file(split(it).1));
        let setting = causes
            .settings
            .iter()
            .find(|it| test.guard.path.starts_with(split(&it.0).0));
        (shadow.map(|(name, path)| {
            format!("the new file {path} can stand in for the module `{name}`")
        }))
        .or(table.map(|path| format!("{path}, which it reads, has lost data")))
        .or(setting
            .map(|(path, word)| format!("`{word}` is new in {path}, and can change its result")))
    }

    pub(super) fn renames(&self, before: &Side<'_, '_>, after: &Side<'_, '_>) -> Result<Renames> {
        let mut all = [HashSet::new(), HashSet::new()];
        for path in self
            .changed
            .iter()
            .filter(|it| Dialect::of(it).is_some() && !is_test_side(it))
        {
            for (text, all) in [before.text(path)?, after.text(path)?].iter().zip(&mut all) {
                let code = text
                    .iter()
                    .filter_map(|it| it.split("#[cfg(test)]\nmod tests {").next());
                all.extend(code.flat_map(words).map(str::to_owned));
            }
        }
        let [former, mut fresh] = all;
        fresh.retain(|it| !former.contains(it));
        let mut moves = HashSet::new();
        for path in &self.changed {
            let places = self.new_place(path, before, after)?.into_iter();
            let parts = places.flat_map(|it| path.split('/').zip(it.split('/')));
            moves.extend(
                parts
                    .filter(|(was, is)| was != is)
                    .map(|(was, is)| (was.to_owned(), is.to_owned())),
            );
        }
        Ok(Renames {
            former,
            fresh,
            moves,
        })
    }

    /// Where a file of test data has gone with its content, under its name or with another ending.
    fn new_place(
        &self,
        path: &str,
        before: &Side<'_, '_>,
        after: &Side<'_, '_>,
    ) -> Result<Option<&String>> {
        let (folder, name) = split(path);
        if Dialect::of(path).is_none() && is_test_side(path) && after.text(path)?.is_none() {
            let text = before.text(path)?;
            let stem = format!("{folder}{}.", name.split('.').next().unwrap_or_default());
            let alike = (self.changed.range(stem.clone()..)).take_while(|it| it.starts_with(&stem));
            for other in self.by_name[name].iter().chain(alike).take(MOST_NAMESAKES) {
                if text.is_some() && after.text(other)? == text {
                    return Ok(Some(other));
                }
            }
        }
        Ok(None)
    }
}

impl Causes {
    fn add(&mut self, path: &str) {
        let (folder, name) = split(path);
        if is_set_up(path) {
            self.folders.insert(String::new());
        } else if name.ends_with("_test.go") || matches!(name, "conftest.py" | "__init__.py") {
            self.folders.insert(folder.to_owned());
        }
        if !name.ends_with("_test.go") {
            let stem = name.rsplit_once('.').map_or(name, |it| it.0);
            self.words.insert(
                if stem.contains('.') {
                    stem
                } else {
                    module_name(path)
                }
                .to_owned(),
            );
        }
    }

    fn are_named_in(&self, path: &str, side: &Side<'_, '_>) -> Result<bool> {
        if self.words.is_empty() {
            return Ok(false);
        }
        let text = side.text(path)?.unwrap_or_default();
        Ok(self.words.iter().any(|it| text.contains(it)))
    }
}
