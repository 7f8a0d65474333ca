//! Tells the files that only serve tests from the project's code, by their paths.

use crate::syntax::Language;
use crate::syntax::project::{name_of, parent};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dialect {
    Python,
    JavaScript,
    Go,
    Rust,
}

impl Dialect {
    pub(crate) fn of(path: &str) -> Option<Self> {
        Some(match Language::of(path)?.extensions[0] {
            "py" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Rust,
            _ => Self::JavaScript,
        })
    }
}

/// Names of folders and files, in lower case and without `_` and `-`.
const NAMES: &[&str] = &[
    "conftest",
    "setuptests",
    "test",
    "testdata",
    "testhelper",
    "testhelpers",
    "tests",
    "testsetup",
    "testsupport",
    "testutil",
    "testutils",
];
const FOLDERS: &[&str] = &["e2e", "fixtures", "mocks", "snapshots", "spec", "specs"];

pub(crate) fn is_test_side(path: &str) -> bool {
    let plain = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    let stem = name_of(path).rsplit_once('.').map_or("", |(stem, _)| stem);
    let mut folders = parent(path).split('/').map(plain);
    folders.any(|it| NAMES.contains(&&*it) || FOLDERS.contains(&&*it))
        || path.starts_with("testing/")
        || NAMES.contains(&&*plain(stem))
        || ["test_", "test-", "jest.", "vitest."]
            .iter()
            .any(|it| stem.starts_with(it))
        || ["_test", "_tests", "-test", ".test", ".spec"]
            .iter()
            .any(|it| stem.ends_with(it))
}

/// Whether the file is on the test side, or may have a part that is.
pub(crate) fn may_serve_tests(path: &str) -> bool {
    is_test_side(path) || path.ends_with(".rs") || name_of(path) == "package.json"
}
