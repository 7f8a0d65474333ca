//! The tests of one snapshot, each with what it checks.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use crate::Result;
use crate::guard::snapshot::{Guard, Snapshot};
use crate::syntax::checks::{Check, Dialect, Fate, Library, Matcher, Profile, Wanted};

/// Words in a marker around a test that say that it may not run.
const STOPPING: &[&str] = &[
    "focused",
    "cfg(",
    "cfg_attr(",
    "__test__",
    "only if",
    "does not read",
];

pub(super) type Tests = Rc<BTreeMap<String, Rc<Version>>>;

pub(super) struct Side<'a, 'l> {
    pub snapshot: &'a Snapshot<'l>,
    set_up: Vec<String>,
    library: Library,
    files: HashMap<String, Tests>,
}

impl<'a, 'l> Side<'a, 'l> {
    pub(super) fn new(snapshot: &'a Snapshot<'l>, set_up: Vec<String>) -> Self {
        Self {
            snapshot,
            set_up,
            library: Library::default(),
            files: HashMap::new(),
        }
    }

    /// A file that cannot be read has no tests.
    pub(super) fn file(&mut self, path: &str) -> Result<Tests> {
        if let Some(tests) = self.files.get(path) {
            return Ok(tests.clone());
        }
        let parsed = self.snapshot.guards_in(path)?;
        let guards = Vec::from_iter(parsed.iter().flatten().filter(|it| it.spec().is_none()));
        let texts = Vec::from_iter(guards.iter().map(|it| it.text()));
        let wanted = guards.iter().zip(&texts).map(|(guard, text)| Wanted {
            name: &guard.name[path.len() + 2..],
            line: guard.line,
            text,
        });
        let wanted = Vec::from_iter(wanted);
        let profiles = match wanted.is_empty() {
            true => None,
            false => self.snapshot.ask(path, |file| {
                self.library.profiles(file, &self.set_up, &wanted)
            })?,
        };
        let versions = guards.iter().zip(profiles.unwrap_or_default());
        let versions = versions
            .map(|(guard, profile)| (guard.name.clone(), Rc::new(Version::new(guard, profile))));
        let tests = Rc::new(BTreeMap::from_iter(versions));
        self.files.insert(path.to_owned(), tests.clone());
        Ok(tests)
    }

    pub(super) fn text(&self, path: &str) -> Result<Option<String>> {
        self.snapshot.ask(path, |file| file.text.to_owned())
    }

    /// Stands for all of a file but its tests.
    pub(super) fn support(&mut self, path: &str) -> Result<Option<Option<u64>>> {
        self.snapshot.ask(path, |file| self.library.support(file))
    }
}

/// A test as one snapshot has it.
pub(super) struct Version {
    pub guard: Rc<Guard>,
    pub profile: Profile,
    /// The places of its checks, by their keys.
    places: HashMap<u64, Vec<usize>>,
}

impl Version {
    fn new(guard: &Rc<Guard>, profile: Profile) -> Self {
        let mut places = HashMap::<_, Vec<_>>::new();
        for (at, check) in profile.checks.iter().enumerate() {
            places.entry(check.key()).or_default().push(at);
        }
        Self {
            guard: guard.clone(),
            profile,
            places,
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = u64> {
        self.places.keys().copied()
    }

    /// Its name, without its file and its groups.
    pub(super) fn title(&self) -> &str {
        self.guard.name.rsplit("::").next().unwrap_or_default()
    }

    pub(super) fn has_body_of(&self, old: &Self) -> bool {
        self.guard.digest == old.guard.digest
            || self.profile.body().is_some() && self.profile.body() == old.profile.body()
    }

    /// The best that any of its checks makes of `old`.
    pub(super) fn fate(&self, old: &Check, matcher: &Matcher<'_>) -> Fate {
        let fate = self.fate_of_whole(old, matcher);
        let parts = if fate == Fate::Gone && !matcher.is_spent() {
            old.parts()
        } else {
            Vec::new()
        };
        let is_kept = |all: &Vec<Check>| {
            all.iter()
                .any(|it| self.fate_of_whole(it, matcher) == Fate::Kept)
        };
        if !parts.is_empty() && parts.iter().all(is_kept) {
            Fate::Kept
        } else {
            fate
        }
    }

    fn fate_of_whole(&self, old: &Check, matcher: &Matcher<'_>) -> Fate {
        let (checks, mut best) = (&self.profile.checks, Fate::Gone);
        let alike = self
            .places
            .get(&old.key())
            .into_iter()
            .flatten()
            .map(|at| &checks[*at]);
        for check in alike.chain(checks.iter().take_while(|_| !matcher.is_spent())) {
            best = best.max(matcher.fate(old, check, &self.profile));
            if best == Fate::Kept {
                break;
            }
        }
        best
    }

    /// What stands in its way, or in place of its subject, and did not for `old`.
    pub(super) fn new_hindrance(&self, old: &Self) -> Option<String> {
        let is_new = |id: &str| old.guard.obstacles.iter().all(|it| *it.id != *id);
        if let Some(obstacle) = self.guard.obstacles.iter().find(|it| is_new(&it.id)) {
            return Some(format!("it may no longer run: {}", obstacle.text));
        }
        if self.guard.digest != old.guard.digest {
            let (text, former) = (self.guard.text(), old.guard.text());
            let dialect = Dialect::of(&self.guard.path);
            let is_marker = |line: &&str| {
                !line.trim_start().starts_with(['@', 'd', 'f']) || line.contains("_test__")
            };
            let stops = |line: &&str| {
                dialect == Some(Dialect::Go)
                    || STOPPING
                        .iter()
                        .any(|it| line.replace("cfg(test)", "").contains(it))
            };
            let starts = ["def ", "async def ", "fn ", "async fn ", "pub fn ", "func "];
            let is_above = |line: &&str| match dialect {
                Some(Dialect::JavaScript) => line.starts_with("// "),
                _ => !starts.iter().any(|it| line.trim_start().starts_with(it)),
            };
            let mut markers = text
                .lines()
                .take_while(is_above)
                .filter(is_marker)
                .filter(stops);
            if let Some(marker) = markers.find(|it| !former.contains(it.trim())) {
                return Some(format!(
                    "it may no longer run: {}",
                    marker.trim_start_matches(['/', ' '])
                ));
            }
        }
        let mock = self.profile.new_mock(&old.profile)?;
        Some(format!("`{mock}` is new, and can change its result"))
    }
}
