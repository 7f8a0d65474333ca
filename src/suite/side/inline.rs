//! Rust's tests inside code files.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::paths::{below, folders, join, name_of, parent};
use super::versions::Versions;
use super::{Difference, Edit};
use crate::syntax::rust_inline::{Parts, splice};

/// Whether the file is, or is inside, a module that only tests compile.
pub(super) fn is_test_module(versions: &Versions<'_>, path: &str) -> bool {
    let read = |it: &str| {
        if versions.was(path) {
            versions.old(it)
        } else {
            versions.now(it)
        }
    };
    let declares = |file: &str, for_tests: bool| {
        let text =
            read(file).filter(|it| it.contains("mod ") && (!for_tests || it.contains("test")));
        let modules = text.and_then(|it| Some(Parts::of(&it)?.modules(file, for_tests)));
        modules.into_iter().flatten().any(|it| holds(&it, path))
    };
    let mut parents = Vec::new();
    for folder in folders(path) {
        parents.extend(["mod.rs", "lib.rs", "main.rs"].map(|it| join(folder, it)));
        parents.push(format!("{folder}.rs"));
    }
    // `#[path]` mostly names a file such as `parser_tests.rs`, beside `parser.rs`.
    if name_of(path).contains("test") {
        let beside = versions
            .under(parent(path))
            .filter(|it| parent(it) == parent(path));
        let own = name_of(path)
            .split(['_', '.', '-'])
            .find(|it| !it.contains("test"));
        let is_twin =
            |it: &&str| it.ends_with(".rs") && own.is_some_and(|own| name_of(it).starts_with(own));
        parents.extend(beside.filter(is_twin).map(str::to_owned));
    }
    let is_for_tests = |file: &String| declares(file, true) && !declares(file, false);
    // A module of tests that the code now uses has become code.
    let is_code_now = |file: &String| {
        let text = versions
            .changed
            .contains(file.as_str())
            .then(|| versions.now(file))
            .flatten();
        let modules = text.and_then(|it| Some(Parts::of(&it)?.modules(file, false)));
        modules.into_iter().flatten().any(|it| holds(&it, path))
    };
    parents
        .iter()
        .any(|it| it != path && is_for_tests(it) && !is_code_now(it))
}

fn holds(module: &str, path: &str) -> bool {
    path.strip_suffix(".rs") == Some(module) || !module.is_empty() && below(module, path).is_some()
}

/// Adds the edits for `paths`, which are changed code files. Returns the files that differ,
/// each with whether only its own tests can tell.
pub(super) fn put_back<'p>(
    versions: &Versions<'_>,
    paths: &[&'p str],
    difference: &mut Difference,
) -> Vec<(&'p str, bool)> {
    let texts = |read: &dyn Fn(&str) -> Option<String>| {
        Vec::from_iter(paths.iter().filter_map(|it| Some((*it, read(it)?))))
    };
    let (old, now) = (texts(&|it| versions.old(it)), texts(&|it| versions.now(it)));
    // A file that cannot be taken apart is no part of the build, or fails today's run.
    let [old, now] = [&old, &now].map(|texts| {
        BTreeMap::from_iter(
            texts
                .iter()
                .filter_map(|(path, text)| Some((*path, Parts::of(text)?))),
        )
    });
    let known: HashSet<_> = old.values().flat_map(Parts::conditions).collect();
    let mut definers = HashMap::<_, Vec<_>>::new();
    for (path, parts) in &now {
        let former = old.get(path).map(Parts::code_names).unwrap_or_default();
        for name in parts.code_names().difference(&former) {
            definers.entry(*name).or_default().push(*path);
        }
    }
    let mut guests = BTreeMap::<_, Vec<_>>::new();
    let mut differing = Vec::new();
    for (path, parts) in old.iter().filter(|it| !it.1.test_items().is_empty()) {
        let Some(home) = home(path, parts, &now, &definers) else {
            differing.push((*path, false));
            continue;
        };
        let list = guests.entry(home).or_default();
        list.insert(if home == *path { 0 } else { list.len() }, parts);
        if home != *path {
            differing.push((*path, false));
            difference.moved.push(((*path).to_owned(), home.to_owned()));
            for (from, to) in parts
                .modules(path, true)
                .iter()
                .zip(parts.modules(home, true))
            {
                move_module(versions, from, &to, difference);
            }
        }
    }
    for (path, parts) in &now {
        let earlier = guests.remove(path).unwrap_or_default();
        let items = Vec::from_iter(earlier.iter().flat_map(|it| it.test_items()));
        let asks_anew = parts.conditions().any(|it| !known.contains(it));
        if items == parts.test_items() && !asks_anew {
            continue;
        }
        let is_private = |it: &&str| {
            !["pub", "impl ", "macro_", "static ", "ctor"]
                .iter()
                .any(|word| it.contains(word))
        };
        let stands_alone = !asks_anew
            && earlier.iter().chain([&parts]).all(|it| it.has_only_tests())
            && items.iter().chain(&parts.test_items()).all(is_private);
        differing.push((*path, stands_alone));
        let text = splice(parts, &earlier, &known);
        difference
            .edits
            .insert((*path).to_owned(), Edit::Write(text));
    }
    differing
}

/// The file in which earlier tests go: their own, unless the code under them has left it.
fn home<'p>(
    path: &'p str,
    parts: &Parts<'_>,
    now: &BTreeMap<&'p str, Parts<'_>>,
    definers: &HashMap<&str, Vec<&'p str>>,
) -> Option<&'p str> {
    let (own, tests) = (now.get(path), parts.test_names());
    let shared = |other: &Parts<'_>| other.test_names().intersection(&tests).count();
    if own.is_some_and(|it| tests.is_empty() || shared(it) > 0) {
        return Some(path);
    }
    let mut votes = BTreeMap::<&str, usize>::new();
    let kept = own.map(Parts::code_names).unwrap_or_default();
    for name in parts.code_names().difference(&kept) {
        for definer in definers.get(name).into_iter().flatten() {
            *votes.entry(definer).or_default() += 1;
        }
    }
    let ranked = votes
        .into_iter()
        .map(|(it, votes)| (shared(&now[it]), votes, it));
    let is_successor = |it: &(usize, usize, &str)| {
        it.0 > 0 || own.is_none() && it.1 * 2 > parts.code_names().len()
    };
    let best = ranked.filter(is_successor).max();
    best.map(|it| it.2).or(own.map(|_| path))
}

/// Lets a module of tests that has its own files follow the file that declares it.
fn move_module(versions: &Versions<'_>, from: &str, to: &str, difference: &mut Difference) {
    let file = format!("{from}.rs");
    for old in versions
        .under(from)
        .chain([file.as_str()])
        .filter(|_| from != to)
    {
        if let Some(stored) = versions.stored.get(old) {
            let new = format!("{to}{}", &old[from.len()..]);
            difference
                .edits
                .insert(new.clone(), Edit::Restore(stored.clone()));
            difference.moved.push((old.to_owned(), new));
        }
    }
}
