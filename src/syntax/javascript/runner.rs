//! Which runner a file is for, and where each runner looks when it is not configured.

use crate::syntax::SourceFile;
use crate::syntax::project::{name_of, parent};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Runner {
    Jest,
    Vitest,
    Playwright,
    Mocha,
    Node,
}

/// Each runner, the module that tests import from it, and its sign in `package.json`.
const SIGNS: &[(Runner, &str, &str)] = &[
    (Runner::Vitest, "vitest", "\"vitest\""),
    (Runner::Jest, "@jest/globals", "\"jest\""),
    (Runner::Mocha, "mocha", "\"mocha\""),
    (Runner::Node, "node:test", "node --test"),
    (
        Runner::Playwright,
        "@playwright/test",
        "\"@playwright/test\"",
    ),
];

impl Runner {
    /// The runner that the file imports, else one that the nearest `package.json` names.
    pub(super) fn of(file: &SourceFile<'_>) -> Option<Self> {
        let imports = |module| {
            ["\"", "'"]
                .iter()
                .any(|q| file.text.contains(&format!("{q}{module}{q}")))
        };
        let imported = SIGNS.iter().find(|(_, module, _)| imports(module));
        let named = |(_, manifest): (_, std::rc::Rc<str>)| {
            SIGNS.iter().find(|(_, _, sign)| manifest.contains(sign))
        };
        let found = imported.or_else(|| file.above("package.json").find_map(named));
        found.map(|(runner, ..)| *runner)
    }

    fn reads(self, path: &str) -> bool {
        let stem = name_of(path).rsplit_once('.').map_or("", |(stem, _)| stem);
        let is_under = |name: &str| parent(path).split('/').any(|folder| folder == name);
        let ends = |ends: &[&str]| ends.iter().any(|end| stem.ends_with(end));
        match self {
            Self::Vitest | Self::Playwright => ends(&[".test", ".spec"]),
            Self::Jest => {
                ends(&[".test", ".spec"])
                    || matches!(stem, "test" | "spec")
                    || is_under("__tests__")
            }
            Self::Mocha => name_of(parent(path)) == "test",
            Self::Node => {
                ends(&[".test", "-test", "_test"])
                    || stem == "test"
                    || stem.starts_with("test-")
                    || is_under("test")
            }
        }
    }
}

pub(super) fn is_test_path(path: &str) -> bool {
    [Runner::Jest, Runner::Node].iter().any(|it| it.reads(path))
        && !path.split('/').any(|folder| folder == "node_modules")
        && !path
            .rsplit_once('.')
            .is_some_and(|(stem, _)| stem.ends_with(".d"))
}

/// Folders of tests also hold helpers and fixtures, so below the top only the name tells.
pub(super) fn promises_tests(file: &SourceFile<'_>) -> bool {
    let is_on_top = matches!(name_of(parent(file.path)), "test" | "__tests__");
    is_test_path(file.name()) && !file.name().starts_with("test-")
        || is_on_top
            && ["describe(", "test(", " it("]
                .iter()
                .any(|it| file.text.contains(it))
}

pub(super) fn stays_in_sight(former: &str, file: &SourceFile<'_>) -> bool {
    let mut usual = [Runner::Jest, Runner::Mocha, Runner::Node].into_iter();
    let Some(runner) = Runner::of(file).or_else(|| usual.find(|it| it.reads(former))) else {
        return true;
    };
    !runner.reads(former)
        || runner.reads(file.path)
        || runner == Runner::Mocha && mocha_descends(file)
}

/// Whether Mocha is told to read folders below `test`.
fn mocha_descends(file: &SourceFile<'_>) -> bool {
    let settings = [
        "package.json",
        ".mocharc.js",
        ".mocharc.cjs",
        ".mocharc.json",
        ".mocharc.jsonc",
        ".mocharc.yml",
        ".mocharc.yaml",
    ];
    let mut texts = settings.into_iter().flat_map(|name| file.above(name));
    texts.any(|(_, text)| text.contains("recursive") || text.contains("test/**"))
}
