//! What the other files of a package mean for its tests.

use tree_sitter::Node;

use super::super::project::{folders, join, parent};
use super::super::tree::{leaves, parts};
use super::super::{Obstacle, SourceFile, Tokens};
use super::{Function, canonical, functions, newer};

/// The entry points of the package that may end a run, or hide its result.
pub(super) fn obstacles(file: &SourceFile<'_>) -> Vec<Obstacle> {
    let of_file = |path: String| file.project.obstacles_from(&path, entry_points);
    test_files(file).flat_map(of_file).collect()
}

fn test_files(file: &SourceFile<'_>) -> impl Iterator<Item = String> {
    let paths = file.project.files_in(parent(file.path)).into_iter();
    paths.filter(|path| path.ends_with("_test.go"))
}

fn entry_points(file: &SourceFile<'_>) -> Vec<Obstacle> {
    if !file.text.contains("TestMain") && !file.text.contains("init(") {
        return Vec::new();
    }
    let source = &format!("{}\n", file.text);
    // A file that does not parse stops the whole package, loudly.
    let Ok((tree, _)) = newer::parse(source) else {
        return Vec::new();
    };
    let mut found = functions(tree.root_node(), source).unwrap_or_default();
    found.retain(|it| match it.name {
        "init" if it.receiver.is_none() => ends_or_narrows(&leaves(it.node, source)),
        "TestMain" if it.takes("M") => !surely_reports(it),
        _ => false,
    });
    let obstacle = |it: &Function<'_>| {
        let mut tokens = Tokens::default();
        canonical::write(it.node, source, &mut tokens);
        let text = format!(
            "{} in {} can skip it, or hide its result",
            it.name, file.path
        );
        Obstacle::code(&tokens, &text)
    };
    found.iter().map(obstacle).collect()
}

/// Whether these words end the program with success, or set one of `go test`'s filters.
fn ends_or_narrows(words: &[&str]) -> bool {
    let filters = [
        "test.run",
        "test.skip",
        "test.list",
        "test.count",
        "test.short",
    ];
    words.windows(4).any(|it| it == ["Exit", "(", "0", ")"])
        || words
            .iter()
            .any(|word| filters.iter().any(|it| word.contains(it)))
}

/// Whether a `TestMain` always gets to run the tests, unless it fails, and never claims success.
fn surely_reports(main: &Function<'_>) -> bool {
    let (Some(name), Some(body)) = (main.parameter_name(), main.node.child_by_field_name("body"))
    else {
        return false;
    };
    let statements: Vec<Node<'_>> = parts(body).into_iter().flat_map(parts).collect();
    let words = |node: &Node<'_>| leaves(*node, main.source);
    let Some(run) = statements.iter().position(|it| words(it).contains(&name)) else {
        return false;
    };
    let is_conditional = statements[run].child_by_field_name("initializer").is_none()
        && matches!(
            statements[run].kind(),
            "if_statement" | "for_statement" | "expression_switch_statement" | "go_statement"
        );
    let is_discarded = words(&statements[run]).starts_with(&["_", "=", name])
        && !words(&statements[run]).contains(&"Run");
    !is_conditional
        && !is_discarded
        && !statements[..run].iter().any(|it| returns(*it))
        && !ends_or_narrows(&words(&body))
}

fn returns(node: Node<'_>) -> bool {
    node.kind() == "return_statement"
        || node.kind() != "func_literal" && parts(node).into_iter().any(returns)
}

/// Whether anything in the package names a suite, beside its own declaration and its methods.
pub(super) fn uses_suite(file: &SourceFile<'_>, suite: &str) -> bool {
    let uses = |text: &str| {
        let lines = text.lines().filter(|line| line.contains(suite));
        let mut code = lines.map(|line| line.split("//").next().unwrap_or_default());
        code.any(|line| {
            let ways = [
                format!("{suite}{{"),
                format!("new({suite})"),
                format!("{suite}["),
            ];
            let is_embedded = line.trim().trim_start_matches('*') == suite;
            let is_declared =
                line.trim_start().starts_with("var ") && line.trim_end().ends_with(suite);
            !line.starts_with("func (") && ways.iter().any(|way| line.contains(way))
                || is_embedded
                || is_declared
        })
    };
    uses(file.text)
        || test_files(file).any(|path| file.project.text(&path).is_some_and(|it| uses(&it)))
}

/// `go test ./...` does not enter another module.
pub(super) fn stays_in_sight(former: &str, file: &SourceFile<'_>) -> bool {
    let has_module = |folder: &&str| file.project.text(&join(folder, "go.mod")).is_some();
    let (before, now) = (
        folders(former).find(has_module),
        folders(file.path).find(has_module),
    );
    before.is_none() || before == now || file.above("go.work").next().is_some()
}
