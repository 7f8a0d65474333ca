//! JavaScript and TypeScript tests, as Jest, Vitest, Mocha and node:test see them.
//!
//! These runners have no declarations: a test is a call. [`call`] knows those
//! calls, [`find`] collects and names them, [`surroundings`] finds the code around
//! a test that decides whether it runs, and [`canonical`] writes the tokens.

mod call;
mod canonical;
mod find;
mod grouping;
mod infix;
mod interruptions;
mod jsx;
pub(crate) mod literal;
mod marker;
mod surroundings;
#[cfg(test)]
mod tests;
mod typescript;

use tree_sitter::{Node, Tree};
use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use super::tree::parts;
use super::{Language, SourceFile, SyntaxError, tree};

pub(super) const LANGUAGE: Language = Language {
    scheme: "javascript-1",
    extensions: &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"],
    is_test_path,
    tests: |file| Ok(find::tests(parse(file)?.root_node(), file.text)),
};

/// The value of a string literal, or of a template without substitutions.
/// Half a surrogate pair is not text, so a string that holds one has no value.
pub(crate) fn string_value(node: Node<'_>, source: &str) -> Option<String> {
    String::from_utf16(&literal::string(node, source)?).ok()
}

fn parse(file: &SourceFile<'_>) -> Result<Tree, SyntaxError> {
    match file.path.rsplit('.').next() {
        Some("ts" | "mts" | "cts") => typescript::parse(LANGUAGE_TYPESCRIPT.into(), file.text),
        Some("tsx") => typescript::parse(LANGUAGE_TSX.into(), file.text),
        _ => tree::parse(tree_sitter_javascript::LANGUAGE, file.text),
    }
}

fn is_test_path(path: &str) -> bool {
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let is_under = |name: &str| folders.split('/').any(|folder| folder == name);
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let is_named_so = matches!(stem.rsplit('.').next(), Some("test" | "spec"))
        || stem.starts_with("test-")
        || stem.ends_with("-test")
        || stem.ends_with("_test");
    (is_named_so || is_under("test") || is_under("__tests__"))
        && !is_under("node_modules")
        && !stem.ends_with(".d")
}

fn field<'t>(node: Node<'t>, name: &str) -> Option<Node<'t>> {
    node.child_by_field_name(name)
}

/// `node` without the parentheses around it.
fn bare(mut node: Node<'_>) -> Node<'_> {
    while matches!(
        node.kind(),
        "parenthesized_expression" | "parenthesized_type"
    ) && let [inner] = parts(node)[..]
    {
        node = inner;
    }
    node
}

fn is_function(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "arrow_function"
            | "function_expression"
            | "function_declaration"
            | "generator_function"
            | "generator_function_declaration"
            | "method_definition"
    )
}

/// Visits nodes in source order, each with the nodes that lead down to it, itself
/// last. `visit` says whether to go inside.
fn walk<'t>(top: Node<'t>, mut visit: impl FnMut(Node<'t>, &[Node<'t>]) -> bool) {
    let (mut pending, mut path) = (vec![(top, 0)], Vec::new());
    while let Some((node, depth)) = pending.pop() {
        path.truncate(depth);
        path.push(node);
        if visit(node, &path) {
            pending.extend(parts(node).into_iter().rev().map(|part| (part, depth + 1)));
        }
    }
}
