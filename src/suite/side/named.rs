//! The files that a suite's command and its runner's settings tell the runner to load.

use std::collections::BTreeSet;

use super::paths::{join, name_of, parent};
use super::role::{self, Language, Role, SCRIPT_EXTENSIONS};
use super::sections;
use super::versions::Versions;
use crate::suite::config::Suite;
use crate::text::among;

/// What is followed by files that run with the tests. Other settings name code as well.
const KEYS: &str = "setupFiles setupFilesAfterEnv globalSetup globalTeardown testEnvironment \
    environment runner testRunner reporter reporters snapshotSerializers snapshotResolver resolver \
    transform preset testSequencer testResultsProcessor require file import from extends \
    pytest_plugins -p -r -c --require --import --file --config --loader --test-global-setup -exec";

/// Those of the reference. A file that only today's settings name is not loaded in a replay.
pub(super) fn files(suite: &Suite, versions: &Versions<'_>) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let mut add = |folder: &str, word: &str, as_module: bool| {
        let paths = candidates(folder, word, as_module).into_iter();
        let is_own = |it: &String| role::of(suite, it) != Role::Section;
        let paths = Vec::from_iter(paths.filter(|it| versions.was(it)).filter(is_own));
        found.extend(paths.clone());
        paths
    };
    let values = suite.env.iter().map(|it| &it.1);
    let command = Vec::from_iter(suite.run.iter().chain(values).map(String::as_str)).join(" ");
    let is_script = |word: &&String| word.contains(['/', '.']) && !word.starts_with('-');
    for word in suite.run.iter().take(2).filter(is_script) {
        add(&suite.dir, word, false);
    }
    for word in after_keys(&command) {
        add(&suite.dir, word, true);
    }
    for word in argument_files(&command) {
        add(&suite.dir, word, false);
    }
    let may_be_settings = |path: &&String| {
        let name = name_of(path);
        [
            "config",
            "conftest",
            "test.",
            "rc",
            ".toml",
            ".ini",
            ".cfg",
            "package.json",
        ]
        .iter()
        .any(|it| name.contains(it))
    };
    let is_read = |path: &&String| matches!(role::of(suite, path), Role::Settings | Role::Section);
    let all = versions.stored.keys().filter(may_be_settings);
    let mut pending = Vec::from_iter(all.filter(is_read).cloned());
    let mut seen = BTreeSet::from_iter(pending.clone());
    while let Some(path) = &pending.pop() {
        let mut text = versions.old(path).unwrap_or_default();
        if role::of(suite, path) == Role::Section {
            text = sections::text(suite, path, &text);
        }
        // What `conftest.py` and a set-up file import is mostly the code.
        let lines = text.lines().filter(|it| {
            let is_import =
                it.starts_with("from ") || it.contains("import ") || it.contains("require(");
            !is_import || holds_settings(path)
        });
        let lines = Vec::from_iter(lines).join("\n");
        for word in argument_files(&lines) {
            add(parent(path), word, false);
        }
        for word in after_keys(&lines) {
            let loaded = add(parent(path), word, true).into_iter();
            pending.extend(loaded.filter(|it| holds_settings(it) && seen.insert(it.clone())));
            if Language::of(suite) == Language::Python {
                add(&suite.dir, word, true);
                add(&join(&suite.dir, "src"), word, true);
            }
        }
    }
    found
}

/// A script such as `jest.config.js`, or the `jest.base.js` that it takes settings from.
fn holds_settings(path: &str) -> bool {
    Language::of_file(path) == Some(Language::Script)
        && (name_of(path).split(['.', '-', '_'])).any(|it| among("config base preset shared", it))
}

/// Files of further arguments, as in `pytest @args.txt`.
fn argument_files(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|it: char| it.is_whitespace() || "\"',=".contains(it));
    words.filter_map(|it| it.strip_prefix('@'))
}

/// The word after each key, or the words of the list after it.
fn after_keys(text: &str) -> Vec<&str> {
    let is_gap = |it: char| !it.is_alphanumeric() && !"_-./<>@".contains(it);
    let (mut found, mut depth, mut is_wanted) = (Vec::new(), 0_usize, false);
    for piece in text.split_inclusive(is_gap) {
        let word = piece.trim_end_matches(is_gap);
        if among(KEYS, word.trim_start_matches("...")) {
            is_wanted = true;
        } else if is_wanted
            && !among(" - path.resolve path.join __dirname require.resolve", word)
            && !word.is_empty()
        {
            found.push(word);
            is_wanted = depth > 0;
        }
        match piece.chars().last() {
            Some('[' | '{' | '(') if is_wanted => depth += 1,
            Some(']' | '}' | ')') if depth > 0 => (depth, is_wanted) = (depth - 1, depth > 1),
            _ => {}
        }
    }
    found
}

fn candidates(folder: &str, word: &str, as_module: bool) -> Vec<String> {
    let path = join(folder, word.trim_start_matches("<rootDir>"));
    let mut paths = vec![path.clone()];
    if as_module {
        paths.push(join(folder, &word.replace('.', "/")) + ".py");
        paths.extend(
            SCRIPT_EXTENSIONS
                .split(' ')
                .map(|it| format!("{path}.{it}")),
        );
    }
    paths
}
