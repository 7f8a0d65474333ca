//! Code in `conftest.py` and `__init__.py` that can keep the tests below it from running,
//! or change their results.

use tree_sitter::Node;

use super::super::project::{folders, join};
use super::super::tree::{leaves, text_of};
use super::super::{Obstacle, SourceFile};
use super::{canonical, marker, parts};

/// Hooks that take the collecting or the running out of the runner's hands.
const REPLACING: &[&str] = &[
    "load_tests",
    "pytest_cmdline_main",
    "pytest_collect_directory",
    "pytest_collection",
    "pytest_ignore_collect",
    "pytest_pycollect_makeitem",
    "pytest_pycollect_makemodule",
    "pytest_pyfunc_call",
    "pytest_runtest_protocol",
    "pytest_runtestloop",
];

/// Words by which any other hook skips a test, drops one, or sets a result.
const SKIPPING: &[&str] = &[
    "SkipTest",
    "_exit",
    "collectonly",
    "deselect",
    "exit",
    "force_result",
    "importorskip",
    "keyword",
    "markexpr",
    "pytest_deselected",
    "skip",
    "skipif",
    "xfail",
];

/// What a hook must not assign to, or take from.
const RESULTS: &[&str] = &[
    "items",
    "outcome",
    "exitstatus",
    "testsfailed",
    "excinfo",
    "obj",
    "_obj",
    "runtest",
];

/// Those of all the files that a runner loads before this one.
pub(super) fn above(file: &SourceFile<'_>) -> Vec<Obstacle> {
    let names = ["conftest.py", "__init__.py"];
    let paths = folders(file.path).flat_map(|folder| names.map(|name| join(folder, name)));
    paths
        .flat_map(|path| file.project.obstacles_from(&path, in_file))
        .collect()
}

fn in_file(file: &SourceFile<'_>) -> Vec<Obstacle> {
    let is_conftest = file.name() == "conftest.py";
    if !is_conftest
        && !["load_tests", "skip", "Skip"]
            .iter()
            .any(|it| file.text.contains(it))
    {
        return Vec::new();
    }
    let Ok(parsed) = super::parse(file.text) else {
        return vec![Obstacle::fact(
            "unreadable",
            &format!("{} does not parse", file.path),
        )];
    };
    let mut found = Vec::new();
    search(
        parsed.tree.root_node(),
        &parsed.text,
        is_conftest,
        &mut found,
    );
    let obstacle = |(node, what): (Node<'_>, &str)| {
        let text = format!("{what} in {} can skip it, or change its result", file.path);
        Obstacle::code(&canonical::tokens(&[node], &parsed.text), &text)
    };
    found.into_iter().map(obstacle).collect()
}

fn search<'t>(
    block: Node<'t>,
    source: &'t str,
    is_conftest: bool,
    found: &mut Vec<(Node<'t>, &'t str)>,
) {
    for statement in parts(block) {
        let definition = statement
            .child_by_field_name("definition")
            .unwrap_or(statement);
        let name = definition
            .child_by_field_name("name")
            .map(|it| text_of(it, source));
        match (definition.kind(), name) {
            ("function_definition", Some(name)) => {
                let mut decorators = parts(statement);
                decorators.retain(|it| it.kind() == "decorator");
                let is_in_the_way = REPLACING.contains(&name)
                    || name.starts_with("pytest_") && alters_a_run(definition, source)
                    || is_conftest
                        && marker::sets_up(name, &decorators, source)
                        && marker::skips(definition, source);
                found.extend(is_in_the_way.then_some((statement, name)));
            }
            ("expression_statement" | "raise_statement", _) => {
                let words = leaves(statement, source);
                let ignores = words.iter().any(|it| it.starts_with("collect_ignore"));
                // A package's own code may exit for reasons that have nothing to do with tests.
                let skips =
                    marker::skips(statement, source) && (is_conftest || !words.contains(&"exit"));
                let what = if ignores { "collect_ignore" } else { "a skip" };
                found.extend((ignores || skips).then_some((statement, what)));
            }
            _ if statement.kind().ends_with("_statement")
                || statement.kind().ends_with("_clause")
                || matches!(definition.kind(), "block" | "class_definition") =>
            {
                search(definition, source, is_conftest, found);
            }
            _ => {}
        }
    }
}

fn alters_a_run(hook: Node<'_>, source: &str) -> bool {
    let words = leaves(hook.child_by_field_name("body").unwrap_or(hook), source);
    let changes = |at: usize| match &words[at + 1..] {
        ["=", ..] => at > 0 && words[at - 1] == ".",
        ["[", ":", "]", "=", ..] | [".", "clear" | "pop" | "remove", ..] => true,
        _ => at > 0 && words[at - 1] == "del",
    };
    let mut places = words.iter().enumerate();
    places.any(|(at, word)| SKIPPING.contains(word) || RESULTS.contains(word) && changes(at))
}
