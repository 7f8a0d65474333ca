//! Where pytest and unittest look for tests.

use crate::syntax::SourceFile;
use crate::syntax::project::{join, name_of, parent};

/// Folders that pytest does not enter, beside hidden ones and eggs.
const UNVISITED: &[&str] = &[
    "_darcs",
    "build",
    "CVS",
    "dist",
    "node_modules",
    "venv",
    "{arch}",
];

const SETTINGS: &[&str] = &[
    "pytest.ini",
    "pytest.toml",
    "pyproject.toml",
    "tox.ini",
    "setup.cfg",
];

pub(super) fn is_test_path(path: &str) -> bool {
    let unvisited =
        |name: &str| name.starts_with('.') || name.ends_with(".egg") || UNVISITED.contains(&name);
    let name = name_of(path);
    (pytest_reads(name) || is_for_unittest(name)) && !parent(path).split('/').any(unvisited)
}

pub(super) fn pytest_reads(name: &str) -> bool {
    name.ends_with("_test.py") || (name.starts_with("test_") && name.ends_with(".py"))
}

/// Whether unittest's pattern matches the name.
pub(super) fn is_for_unittest(name: &str) -> bool {
    name.starts_with("test") && name.ends_with(".py")
}

pub(super) fn promises_tests(file: &SourceFile<'_>) -> bool {
    pytest_reads(file.name()) || file.name() == "tests.py"
}

pub(super) fn stays_in_sight(former: &str, file: &SourceFile<'_>) -> bool {
    let settings = SETTINGS.iter().flat_map(|name| file.above(name));
    let settings: Vec<_> = settings
        .filter(|(_, text)| text.contains("pytest"))
        .collect();
    let leaves_testpaths = |(folder, text): &(&str, std::rc::Rc<str>)| {
        let roots = testpaths(text);
        let is_inside = |path: &str| {
            (roots.iter())
                .any(|root| format!("{path}/").starts_with(&format!("{}/", join(folder, root))))
        };
        is_inside(former) && !is_inside(file.path)
    };
    let uses_pytest = !settings.is_empty()
        || file.above("conftest.py").next().is_some()
        || !file.text.contains("unittest");
    if uses_pytest && pytest_reads(name_of(former)) {
        return pytest_reads(file.name()) && !settings.iter().any(leaves_testpaths);
    }
    // unittest imports a file by its name, and enters only packages.
    let stem = file.name().trim_end_matches(".py");
    let is_module = stem.chars().all(|it| it.is_alphanumeric() || it == '_');
    let folder = parent(file.path);
    let is_deeper = folder.starts_with(&format!("{}/", parent(former)));
    is_module
        && (uses_pytest || !is_deeper || file.project.text(&join(folder, "__init__.py")).is_some())
}

/// The value of `testpaths`, in TOML or in an INI file. It goes on over indented lines.
fn testpaths(settings: &str) -> Vec<&str> {
    let mut lines = settings
        .lines()
        .skip_while(|it| !it.starts_with("testpaths"));
    let first = lines
        .next()
        .and_then(|it| it.split_once('='))
        .map(|(_, value)| value);
    let lines = first
        .into_iter()
        .chain(lines.take_while(|it| it.starts_with([' ', '\t'])));
    let words = lines.flat_map(|it| it.split([' ', '\t', ',', '"', '\'', '[', ']']));
    words.filter(|it| !it.is_empty()).collect()
}
