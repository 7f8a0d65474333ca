//! A copy of a public test suite, with every test in it bound.

use std::collections::BTreeSet;
use std::path::Path;

use crate::sandbox::{Dir, Run};

pub struct BoundSuite {
    pub dir: Dir,
    pub names: BTreeSet<String>,
}

impl BoundSuite {
    pub fn copy(from: &Path, folders: &[&str]) -> Self {
        let dir = Dir::ledger();
        for folder in folders {
            Run::of(dir.command("cp").arg("-R").arg(from.join(folder)).arg(".")).ok();
        }
        dir.commit_all("Add the suite");
        dir.meta(&["guard", "bind", "."]).ok();
        let list = dir.meta(&["guard", "list", "--json"]).json();
        let guards = list["guards"].as_array().unwrap().iter();
        let names = guards
            .map(|guard| guard["name"].as_str().unwrap().to_owned())
            .collect();
        Self { dir, names }
    }

    /// Asserts that no test has drifted, and returns how many files differ from the commit.
    #[track_caller]
    pub fn changed_without_drift(&self) -> usize {
        let report = self.dir.meta(&["verify", "--json"]).json();
        let guards = report["bindings"]["guards"].as_array().unwrap().iter();
        let changed = guards.filter(|guard| guard["status"] != "intact");
        let changed: Vec<_> = changed.map(|guard| &guard["name"]).collect();
        assert!(changed.is_empty(), "{changed:?}");
        assert_eq!(report["bindings"]["intact"], self.names.len());
        self.dir.git(&["diff", "--name-only"]).lines().count()
    }

    /// Replaces the first `old` in the file of `guard`, and asserts what that makes it.
    #[track_caller]
    pub fn catches(&self, guard: &str, old: &str, new: &str, status: &str) {
        let (file, _) = guard.split_once("::").unwrap();
        let original = self.dir.read(file);
        assert!(original.contains(old), "no {old:?} in {file}");
        self.dir.write(file, original.replacen(old, new, 1));
        assert_eq!(self.status(guard), status, "{old:?} -> {new:?}");
        self.dir.write(file, original);
    }

    /// The status of a guard that must fail `verify`.
    #[track_caller]
    pub fn status(&self, name: &str) -> String {
        let report = self.dir.meta(&["verify", "--json"]).exits(1).json();
        let mut guards = report["bindings"]["guards"].as_array().unwrap().iter();
        let guard = guards.find(|guard| guard["name"] == name).unwrap();
        guard["status"].as_str().unwrap().to_owned()
    }

    /// Leaves only `files` bound, so that each `verify` has little to read.
    pub fn narrowed_to(&self, files: &[&str]) -> Self {
        let dir = Dir::ledger();
        for file in files {
            dir.write(
                file,
                self.dir.git(&["show", &format!("HEAD:{file}")]) + "\n",
            );
        }
        dir.commit_all("Add part of the suite");
        dir.meta(&["guard", "bind", "."]).ok();
        let mut names = self.names.clone();
        names.retain(|name| {
            files
                .iter()
                .any(|file| name.starts_with(&format!("{file}::")))
        });
        Self { dir, names }
    }
}
