//! What a source file's text says about whom it serves.

use super::paths::stem;
use super::role::Language;
use super::words::module_name;
use crate::text::among;

/// Words in a file's name that say that it is for tests.
const TEST_WORDS: &str =
    "testing testhelper testhelpers fixture fixtures mock mocks fake fakes stub stubs";

/// Words that say so if the file asserts.
const HELPER_WORDS: &str = "helper helpers support assert asserts assertions checks matchers";

/// Whether a Python or JavaScript file declares tests.
pub(super) fn has_tests(text: &str) -> bool {
    let calls = [
        "describe(",
        "it(",
        "test(",
        "suite(",
        "describe.each",
        "test.each",
        "it.each",
    ];
    let checks = || text.contains("assert") || text.contains("expect") || text.contains("should");
    let declares = |line: &str| {
        calls.iter().any(|it| line.starts_with(it))
            || line.starts_with("def test_")
            || line.starts_with("async def test_")
            || line.trim_start().starts_with("def test_") && text.contains("class Test")
            || line.trim_start().starts_with("def test") && text.contains("TestCase)")
    };
    text.lines().any(declares) && checks()
}

pub(super) fn uses_runner(path: &str, text: &str) -> bool {
    let scripts = "vitest @jest/globals node:test chai mocha sinon";
    text.lines().any(|line| match Language::of_file(path) {
        Some(Language::Python) => {
            let mut words = line.split([' ', '.']);
            among("import from", words.next().unwrap_or_default())
                && among("pytest unittest", words.next().unwrap_or_default())
        }
        Some(Language::Go) => line.trim().trim_start_matches("import ") == "\"testing\"",
        _ => {
            (line.contains("from ") || line.contains("require("))
                && line
                    .split(['"', '\''])
                    .nth(1)
                    .is_some_and(|it| among(scripts, it))
        }
    })
}

/// Whether a file's name, or the names of its functions, are those of a test's helper.
pub(super) fn is_helper(path: &str, text: &str) -> bool {
    let is_named =
        |list: &str| (module_name(path).split(['.', '_', '-'])).any(|it| among(list, it));
    let signs = ["assert", "expect(", "raise AssertionError"];
    let mut lines = text.lines().map(str::trim_start);
    let asserts = (lines.clone()).any(|line| signs.iter().any(|it| line.starts_with(it)));
    let declares_check = |line: &str| {
        let rest = line
            .trim_start_matches("export ")
            .trim_start_matches("async ");
        let name = ["def ", "function "]
            .iter()
            .find_map(|it| rest.strip_prefix(it));
        name.is_some_and(|it| it.starts_with("assert") || it.starts_with("expect"))
    };
    is_named(TEST_WORDS) || asserts && (is_named(HELPER_WORDS) || lines.any(declares_check))
}

/// The module that a test file is named after.
pub(super) fn subject_of(path: &str) -> &str {
    let name = stem(path).trim_start_matches("test_");
    let endings = ["_test", "-test", ".test", ".spec"];
    endings
        .iter()
        .find_map(|it| name.strip_suffix(it))
        .unwrap_or(name)
}

/// Whether a Go file has functions, and each of them takes a test.
pub(super) fn takes_tests(text: &str) -> bool {
    let mut functions = text.lines().filter(|it| it.starts_with("func ")).peekable();
    functions.peek().is_some() && functions.all(|it| it.contains("testing.T"))
}
