//! What a path alone says about a file.

use gix::glob::wildmatch;

use super::paths::{below, extension, join, name_of, parent, stem};
use crate::suite::config::{Runner, Suite};
use crate::text::among;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Language {
    Python,
    Script,
    Go,
    Rust,
    Other,
}

pub(super) const SCRIPT_EXTENSIONS: &str = "mjs js cjs mts ts cts jsx tsx";

impl Language {
    pub(super) fn of(suite: &Suite) -> Self {
        match suite.runner {
            Runner::Pytest | Runner::Unittest => Self::Python,
            Runner::Vitest | Runner::Jest | Runner::Mocha | Runner::Node => Self::Script,
            Runner::Go => Self::Go,
            Runner::Cargo => Self::Rust,
            Runner::Junit => Self::Other,
        }
    }

    /// `None` for a file that is not source code.
    pub(super) fn of_file(path: &str) -> Option<Self> {
        let others = "java kt scala groovy c h cc cpp hpp cs rb php swift sh vue svelte pyx";
        Some(match extension(path) {
            "py" => Self::Python,
            "go" => Self::Go,
            "rs" => Self::Rust,
            it if among(SCRIPT_EXTENSIONS, it) => Self::Script,
            it if among(others, it) => Self::Other,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role<'a> {
    /// The runner reads tests from it.
    Test,
    /// It only serves tests.
    Support,
    /// The runner reads it, or starts it, without being asked.
    Settings,
    /// A part of it configures the runner.
    Section,
    /// It only serves tests, unless the code uses this word: its name, or its folder's.
    Likely(&'a str),
    Code,
}

/// Folders whose name has no other meaning.
const TEST_FOLDERS: &str = "tests __tests__ __test__ __mocks__ __snapshots__ __fixtures__ \
    __file_snapshots__ __image_snapshots__ testdata test_data test-data";

/// Names that a product may have too. Case, `_` and `-` are left out.
const LIKELY_NAMES: &str = "test spec specs e2e fixture fixtures golden goldens snapshot snapshots \
    expected baseline baselines cassettes mock mocks fakes stubs testutil testutils testhelper \
    testhelpers testsupport testlib testkit testsetup setuptests testfixtures testcases testsuite \
    unittests integrationtests testingutils testinghelpers proptestregressions";

const EXPECTED_EXTENSIONS: &str = "snap snapshot golden ambr expected approved verified";

/// Formats in which tests keep their cases and answers.
pub(super) const DATA_EXTENSIONS: &str =
    "json jsonl ndjson geojson log txt csv tsv yaml yml xml out dat bin png stdout stderr";

pub(super) fn of<'a>(suite: &Suite, path: &'a str) -> Role<'a> {
    let (language, name) = (Language::of(suite), name_of(path));
    let is_listed = suite.test_files.iter().any(|pattern| {
        let pattern = join(&suite.dir, pattern);
        let mode = wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        below(&pattern, path).is_some() || wildmatch(pattern.as_str().into(), path.into(), mode)
    });
    let inside = below(&suite.dir, path);
    let is_above = || {
        below(
            parent(path)
                .trim_end_matches(".cargo")
                .trim_end_matches('/'),
            &suite.dir,
        )
    };
    let is_in_reach = inside.is_some() || is_above().is_some();
    if is_in_reach && is_settings(suite, path) {
        return Role::Settings;
    }
    let Some(inside) = inside.or(is_listed.then_some(path)) else {
        let is_section = is_in_reach && has_section(suite, path);
        return if is_section {
            Role::Section
        } else {
            Role::Code
        };
    };
    // A suite may be run in its own test folder.
    let own = name_of(&suite.dir);
    let folders = || parent(inside).split('/');
    let is_in_source = folders().any(|it| it == "src" || it == "lib");
    let is_module = language == Language::Rust && is_in_source && name.ends_with(".rs");
    let is_in_test_folder = among(TEST_FOLDERS, own)
        || folders().any(|it| among(TEST_FOLDERS, it))
        || folders().next() == Some("test")
        || language == Language::Other && folders().any(|it| it == "test");
    if is_test(suite, inside) {
        return Role::Test;
    }
    if is_listed || is_in_test_folder && !is_module {
        return Role::Support;
    }
    if has_section(suite, path) {
        return Role::Section;
    }
    let is_source = Language::of_file(path).is_some();
    if !is_source
        && name
            .split('.')
            .skip(1)
            .any(|it| among(EXPECTED_EXTENSIONS, it))
    {
        return Role::Support;
    }
    let is_foreign = is_source && Language::of_file(path) != Some(language);
    let plain = |word: &str| word.replace(['_', '-', '.'], "").to_ascii_lowercase();
    let is_likely = |word: &&str| among(LIKELY_NAMES, &plain(word));
    // A Rust module says for itself whether it is for tests, and a Go file is not imported.
    let own = (language != Language::Go || !is_source).then(|| stem(path));
    match folders().chain(own).find(is_likely) {
        Some(word) if !is_module && !is_foreign => Role::Likely(word),
        _ => Role::Code,
    }
}

fn is_test(suite: &Suite, inside: &str) -> bool {
    let (name, stem) = (name_of(inside), stem(inside));
    let folders = || parent(inside).split('/');
    if Language::of_file(inside) != Some(Language::of(suite))
        || folders().any(|it| among("testdata fixtures __fixtures__ node_modules", it))
    {
        return false;
    }
    let is_dotted = [".test", ".spec", ".test-d"]
        .iter()
        .any(|it| stem.ends_with(it));
    match suite.runner {
        Runner::Pytest | Runner::Unittest => {
            name.starts_with("test_") || stem.ends_with("_test") || stem == "tests"
        }
        Runner::Vitest | Runner::Jest | Runner::Mocha => is_dotted,
        Runner::Node => is_dotted || stem.ends_with("_test") || stem.ends_with("-test"),
        Runner::Go => stem.ends_with("_test"),
        Runner::Cargo => name_of(parent(inside)) == "tests" && !folders().any(|it| it == "src"),
        Runner::Junit => false,
    }
}

fn is_settings(suite: &Suite, path: &str) -> bool {
    let name = name_of(path);
    let starts = |prefixes: &str| prefixes.split(' ').any(|it| name.starts_with(it));
    let is_run_by = |program: &str| suite.run.iter().take(3).any(|it| stem(it) == program);
    let by_runner = match suite.runner {
        Runner::Pytest => among(
            "conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml",
            name,
        ),
        Runner::Vitest => starts("vitest."),
        Runner::Jest => starts("jest.config. jest.setup. jest-setup. jest-preset."),
        Runner::Mocha => starts(".mocharc mocha.opts"),
        Runner::Node => name == "node.config.json",
        Runner::Cargo => among("nextest.toml insta.yaml", name),
        Runner::Junit => among(
            "junit-platform.properties maven.config phpunit.xml .rspec",
            name,
        ),
        Runner::Unittest | Runner::Go => false,
    };
    let starts_with_python = Language::of(suite) == Language::Python
        && path
            .split('/')
            .any(|it| among("sitecustomize usercustomize", stem(it)));
    let is_npm = ["npm", "npx", "pnpm", "yarn"].into_iter().any(is_run_by);
    by_runner
        || starts_with_python
        || starts(".env.test")
        || name == ".npmrc" && is_npm
        || name == "tox.ini" && is_run_by("tox")
        || name == "noxfile.py" && is_run_by("nox")
        || among("Makefile GNUmakefile makefile", name) && is_run_by("make")
        || name.eq_ignore_ascii_case("justfile") && is_run_by("just")
}

fn has_section(suite: &Suite, path: &str) -> bool {
    let name = name_of(path);
    match Language::of(suite) {
        Language::Python => {
            suite.runner == Runner::Pytest && among("pyproject.toml setup.cfg tox.ini", name)
        }
        Language::Script => {
            among(
                "package.json .babelrc .babelrc.json babel.config.json",
                name,
            ) || suite.runner == Runner::Vitest && name.starts_with("vite.config.")
        }
        Language::Go => name == "go.mod" || name == "go.work",
        Language::Rust => {
            name == "Cargo.toml" || name_of(parent(path)) == ".cargo" && stem(path) == "config"
        }
        Language::Other => name == "pom.xml",
    }
}
