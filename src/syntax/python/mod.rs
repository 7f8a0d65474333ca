//! Python tests, as pytest and unittest collect them.

mod canonical;
mod collect;
mod literal;
mod marker;
mod namespace;
mod precedence;
#[cfg(test)]
mod tests;
mod validity;

use tree_sitter::Node;

use super::tree::parts;
use super::{Language, SourceFile, SyntaxError, Test, tree};

pub(super) const LANGUAGE: Language = Language {
    scheme: "python-1",
    extensions: &["py"],
    is_test_path,
    tests,
};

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

fn is_test_path(path: &str) -> bool {
    let mut parts = path.rsplit('/');
    let file = parts.next().unwrap_or_default();
    let unvisited =
        |name: &str| name.starts_with('.') || name.ends_with(".egg") || UNVISITED.contains(&name);
    (pytest_reads(file) || unittest_reads(file)) && !parts.any(unvisited)
}

fn pytest_reads(file: &str) -> bool {
    file.ends_with("_test.py") || (file.starts_with("test_") && file.ends_with(".py"))
}

fn unittest_reads(file: &str) -> bool {
    file.starts_with("test") && file.ends_with(".py")
}

fn tests(file: &SourceFile<'_>) -> Result<Vec<Test>, SyntaxError> {
    validity::check_line_ends(file.text)?;
    let tree = tree::parse(tree_sitter_python::LANGUAGE, file.text)?;
    validity::check(tree.root_node(), file.text)?;
    let module = namespace::Module::read(tree.root_node(), file.text)?;
    let name = file.path.rsplit('/').next().unwrap_or_default();
    collect::tests(&module, unittest_reads(name) && !pytest_reads(name))
}

/// What is inside any number of wrapping parentheses.
fn unwrapped(node: Node<'_>) -> Node<'_> {
    if matches!(node.kind(), "parenthesized_expression" | "tuple_pattern")
        && let [_, inner, _] = tree::children(node)[..]
    {
        return unwrapped(inner);
    }
    node
}

/// The names in `a.b.c`. Whatever is not a name is an empty one.
fn dotted<'t>(node: Node<'_>, source: &'t str) -> Vec<&'t str> {
    let node = unwrapped(node);
    match (node.kind(), &parts(node)[..]) {
        ("identifier", _) => vec![tree::text_of(node, source)],
        ("attribute", &[object, name]) => [dotted(object, source), dotted(name, source)].concat(),
        _ => vec![""],
    }
}

/// The `c` of `a.b.c`, of `a.b.c(…)` and of `a.b.c[…]`.
fn last_name<'t>(node: Node<'_>, source: &'t str) -> &'t str {
    let node = unwrapped(node);
    let named = match node.kind() {
        "call" | "subscript" => node.child(0).unwrap_or(node),
        _ => node,
    };
    dotted(named, source).pop().unwrap_or_default()
}
