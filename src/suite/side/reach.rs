//! Which tests a changed file can affect. In doubt that is all of them, which only costs time.

use std::collections::HashSet;

use super::paths::{join, name_of, parent, stem};
use super::role::{self, Language, Role};
use super::signs::has_tests;
use super::whole::Judge;
use super::words::module_name;
use crate::suite::config::Runner;
use crate::text::among;

/// What a test can do to files that others read.
const WRITES: &[&str] = &[
    "write",
    "Write",
    "copy",
    "Copy",
    "rename",
    "Rename",
    "unlink",
    "symlink",
    "Create(",
    "create(",
    "\"w",
    "'w",
    "dump(",
    "exec",
    "spawn",
    "system(",
    "subprocess",
];

/// What a test can do to the others in its process.
const PATCHES: &[&str] = &[
    "setattr",
    "sys.",
    "builtins",
    "environ",
    "__dict__",
    "globals(",
    "vars(",
    ".start()",
    "eval(",
    "__enter__",
    "pytest_",
    "load_tests",
    "scope=",
    "reload(",
    "register",
    "global",
    "prototype",
    "Object.",
    "Reflect.",
    "process.",
    "require.cache",
    "stub(",
    "replace(",
    ".use(",
    ".only",
    "set_var",
    "exit(",
];

/// The reference's test files that must run again because of `path`, or `None` for all.
pub(super) fn of(judge: &Judge<'_>, path: &str) -> Option<Vec<String>> {
    let (suite, versions) = (judge.suite, judge.versions);
    if name_of(parent(path)) == "__snapshots__" {
        let test = join(parent(parent(path)), stem(path));
        if role::of(suite, &test) == Role::Test {
            return Some(Vec::from_iter(versions.was(&test).then_some(test)));
        }
    }
    let [old, now] = [versions.old(path), versions.now(path)].map(Option::unwrap_or_default);
    let is_read_by_folder = matches!(suite.runner, Runner::Jest | Runner::Mocha | Runner::Node)
        && among("test __tests__", name_of(parent(path)))
        && Language::of_file(path) == Some(Language::Script)
        && has_tests(if old.is_empty() { &now } else { &old });
    if role::of(suite, path) != Role::Test && !is_read_by_folder {
        return None;
    }
    if suite.runner == Runner::Go {
        // Its package shares one process and one namespace, and no other can import it.
        let is_sibling = |it: &&str| parent(it) == parent(path) && it.ends_with("_test.go");
        let package = versions.under(parent(path)).filter(is_sibling);
        return Some(package.map(str::to_owned).collect());
    }
    let is_alone = !leaks(suite.runner, &old, &now) && !judge.by_tests().imports(module_name(path));
    is_alone.then(|| Vec::from_iter(versions.was(path).then(|| path.to_owned())))
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    words.filter(|it| !it.is_empty())
}

/// Whether a line that is new in a test file could make a test in another file pass.
pub(super) fn leaks(runner: Runner, old: &str, now: &str) -> bool {
    let before: HashSet<_> = old.lines().collect();
    let shares_process = !matches!(runner, Runner::Jest | Runner::Vitest | Runner::Node);
    let has = |line: &str, signs: &[&str]| signs.iter().any(|it| line.contains(it));
    now.lines().filter(|it| !before.contains(it)).any(|line| {
        let is_undone = line.trim_start().starts_with("monkeypatch.");
        has(line, WRITES)
            || shares_process && !is_undone && (has(line, PATCHES) || changes_state(runner, line))
    })
}

fn changes_state(runner: Runner, line: &str) -> bool {
    let assigned = line.split_once('=').filter(|(left, right)| {
        !right.starts_with(['=', '>'])
            && !left.ends_with(['!', '<', '>', ':'])
            && !left.contains('(')
    });
    let target = assigned.map_or("", |it| it.0.trim());
    let first = names(line).next().unwrap_or_default();
    let is_member = target.contains(['.', '[']) && !among("self this const let var assert", first);
    let is_outermost = line.starts_with(|it: char| it.is_alphabetic() || it == '_');
    match runner {
        Runner::Cargo => false,
        // A statement that runs when the file is loaded.
        _ => {
            let declares =
                "import from def async class const let var function describe it test suite";
            is_member
                || is_outermost
                    && !among(declares, first)
                    && (target.is_empty() || line.contains('('))
        }
    }
}
