//! Tells the files that only serve tests from the project's code, by their paths.

use tree_sitter::Tree;

use crate::syntax::project::{name_of, parent};
use crate::syntax::{self, Language, SourceFile, SyntaxError, tree};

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

    /// As [`parse`](Self::parse), for code that is only searched. Rust's grammar lags its language, so what it
    /// does not know is searched as loose tokens.
    pub(in crate::syntax) fn parse_code(
        self,
        file: &SourceFile<'_>,
    ) -> Result<(Tree, String), SyntaxError> {
        match self {
            Self::Rust => Ok((
                tree::parse_leniently(tree_sitter_rust::LANGUAGE, file.text)?,
                file.text.to_owned(),
            )),
            _ => self.parse(file),
        }
    }

    /// The file's tree, and the text that it is of.
    pub(in crate::syntax) fn parse(
        self,
        file: &SourceFile<'_>,
    ) -> Result<(Tree, String), SyntaxError> {
        let parsed = |it: syntax::mend::Parsed<'_>| (it.tree, it.text.into_owned());
        Ok(match self {
            Self::Python => parsed(syntax::python::parse(&file.text.replace('\r', "\n"))?),
            Self::JavaScript => parsed(syntax::javascript::parse(file)?),
            Self::Go => {
                let text = format!("{}\n", file.text);
                (syntax::go::newer::parse(&text)?.0, text)
            }
            Self::Rust => (
                tree::parse(tree_sitter_rust::LANGUAGE, file.text)?,
                file.text.to_owned(),
            ),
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

/// Whether a Rust attribute leaves its item to the tests.
pub(crate) fn marks_tests(attribute: &str) -> bool {
    let plain = attribute.replace(|it: char| it.is_whitespace() || "#![]".contains(it), "");
    let name = plain.split('(').next().unwrap_or_default();
    matches!(
        name.rsplit("::").next(),
        Some("test" | "rstest" | "bench" | "test_case")
    ) || plain == "cfg(test)"
        || plain.starts_with("cfg(all(")
            && plain.split(['(', ',', ')']).any(|it| it == "test")
            && !plain.contains("not(test")
}
