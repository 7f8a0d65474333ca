//! Finds a project's own ways to run its tests.

use std::collections::{BTreeSet, HashSet};

use super::found::Found;
use super::project::{Project, inside, parent};
use super::{javascript, python};
use crate::syntax::Language;

/// The suites, and the test files that none of them runs.
pub(super) fn suites(project: &Project<'_>) -> (Vec<Found>, Vec<String>) {
    let tests_of = |extension: &str| {
        let is_one = |path: &&str| {
            Language::of(path)
                .is_some_and(|it| it.extensions.contains(&extension) && (it.is_test_path)(path))
        };
        Vec::from_iter(project.own().filter(is_one))
    };
    let (scripts, mut missed) = javascript::suites(project, &tests_of("js"));
    let mut found = python::suites(project, &tests_of("py"));
    found.extend(scripts);
    let mut modules = BTreeSet::new();
    for test in tests_of("go") {
        match project.above(parent(test), &["go.mod"]).first() {
            Some(&module) => _ = modules.insert(module),
            None => missed.push(test.to_owned()),
        }
    }
    found.extend(
        modules
            .into_iter()
            .map(|dir| Found::new("go", dir, "go test ./...")),
    );
    found.extend(cargo(project));
    found.extend(jvm(project));
    name(&mut found);
    (found, missed)
}

/// The outermost folders that have one of `manifests`, and a file that `is_test` chooses.
fn builds<'p>(
    project: &'p Project<'_>,
    manifests: &[&str],
    is_test: impl Fn(&str) -> bool,
) -> BTreeSet<&'p str> {
    let mut found = BTreeSet::new();
    for path in project.own() {
        if !found.iter().any(|it: &&str| inside(it, path).is_some()) && is_test(path) {
            found.extend(project.above(parent(path), manifests).pop());
        }
    }
    found
}

fn cargo(project: &Project<'_>) -> Vec<Found> {
    let is_test = |path: &str| path.ends_with(".rs") && project.text("", path).contains("test]");
    let suite = |dir| match project.text(dir, "Cargo.toml").contains("[workspace") {
        true => Found::new("cargo", dir, "cargo test --workspace"),
        false => Found::new("cargo", dir, "cargo test"),
    };
    builds(project, &["Cargo.toml"], is_test)
        .into_iter()
        .map(suite)
        .collect()
}

fn jvm(project: &Project<'_>) -> Vec<Found> {
    let manifests = [
        "pom.xml",
        "build.gradle",
        "build.gradle.kts",
        "settings.gradle",
        "settings.gradle.kts",
    ];
    let suite = |dir| {
        let (wrapper, program, arguments, reports) = match project.has_in(dir, "pom.xml") {
            true => ("mvnw", "mvn", "-q test", "**/target/surefire-reports/*.xml"),
            false => (
                "gradlew",
                "gradle",
                "cleanTest test",
                "**/build/test-results/test/*.xml",
            ),
        };
        let run = match project.has_in(dir, wrapper) {
            true => format!("./{wrapper} {arguments}"),
            false => format!("{program} {arguments}"),
        };
        Found {
            patterns: vec![("reports", reports), ("test_files", "**/src/test/**")],
            ..Found::new("junit", dir, &run)
        }
    };
    builds(project, &manifests, |it| it.contains("src/test/"))
        .into_iter()
        .map(suite)
        .collect()
}

/// After the runner at the root, and after the folder elsewhere.
fn name(suites: &mut [Found]) {
    let mut taken = HashSet::new();
    for suite in suites {
        let words = suite
            .dir
            .split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        let folder = Vec::from_iter(words.filter(|it| !it.is_empty())).join("-");
        let stem = match &folder[folder.len().saturating_sub(80)..] {
            "" => suite.runner,
            folder => folder.trim_start_matches('-'),
        };
        let numbered = (2..).map(|count| format!("{stem}-{count}"));
        let mut names = [stem.to_owned(), format!("{stem}-{}", suite.runner)]
            .into_iter()
            .chain(numbered);
        suite.name = names
            .find(|it| taken.insert(it.clone()))
            .unwrap_or_default();
    }
}
