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
        found.extend(paths.filter(|it| versions.was(it)).filter(is_own));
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
    for path in versions.stored.keys().filter(may_be_settings) {
        let text = match role::of(suite, path) {
            Role::Settings => versions.old(path),
            Role::Section => (versions.old(path)).map(|it| sections::text(suite, path, &it)),
            _ => None,
        };
        let text = text.unwrap_or_default();
        // What `conftest.py` and a set-up file import is mostly the code.
        let lines = text.lines().filter(|it| {
            let is_import =
                it.starts_with("from ") || it.contains("import ") || it.contains("require(");
            !is_import || name_of(path).contains(".config.")
        });
        let lines = Vec::from_iter(lines).join("\n");
        for word in argument_files(&lines) {
            add(parent(path), word, false);
        }
        for word in after_keys(&lines) {
            add(parent(path), word, true);
            if Language::of(suite) == Language::Python {
                add(&suite.dir, word, true);
                add(&join(&suite.dir, "src"), word, true);
            }
        }
    }
    found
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
        if among(KEYS, word) {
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
