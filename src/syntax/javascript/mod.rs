//! JavaScript and TypeScript tests, as Jest, Vitest, Mocha and node:test see them.
//!
//! These runners have no declarations: a test is a call. [`call`] knows those
//! calls, [`find`] collects and names them, [`surroundings`] finds the code around
//! a test that decides whether it runs, and [`canonical`] writes the tokens.

mod call;
mod canonical;
mod derived;
mod find;
mod grouping;
mod infix;
mod interruptions;
mod jsx;
pub(crate) mod literal;
mod marker;
mod obstacles;
mod outline;
mod runner;
mod surroundings;
#[cfg(test)]
mod tests;
mod typescript;

use tree_sitter::Node;
use tree_sitter_typescript::{LANGUAGE_TSX, LANGUAGE_TYPESCRIPT};

use self::runner::Runner;
use super::mend::{Grammar, Parsed};
use super::tree::parts;
use super::{Language, SourceFile, SyntaxError, Test, tree};

pub(super) const LANGUAGE: Language = Language {
    schemes: ["javascript-1", "javascript-2"],
    extensions: &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"],
    is_test_path: runner::is_test_path,
    promises_tests: runner::promises_tests,
    stays_in_sight: runner::stays_in_sight,
    tests,
};

fn tests(file: &SourceFile<'_>) -> Result<Vec<Test>, SyntaxError> {
    let parsed = parse(file)?;
    let waits_for_groups = matches!(Runner::of(file), Some(Runner::Vitest | Runner::Node));
    let finder = find::Finder::new(parsed.tree.root_node(), &parsed.text);
    Ok(parsed.restore(finder.tests(waits_for_groups)?))
}

/// The value of a string literal, or of a template without substitutions.
/// Half a surrogate pair is not text, so a string that holds one has no value.
pub(crate) fn string_value(node: Node<'_>, source: &str) -> Option<String> {
    String::from_utf16(&literal::string(node, source)?).ok()
}

pub(super) fn parse<'s>(file: &SourceFile<'s>) -> Result<Parsed<'s>, SyntaxError> {
    let extension = file.path.rsplit('.').next().unwrap_or_default();
    let grammar = Grammar {
        parse: &|text| match extension {
            "ts" | "mts" | "cts" => typescript::parse(LANGUAGE_TYPESCRIPT.into(), text),
            "tsx" => typescript::parse(LANGUAGE_TSX.into(), text),
            _ => tree::parse(tree_sitter_javascript::LANGUAGE, text),
        },
        outline: &|text| outline::of(extension, text),
        lead_in: |_| String::new(),
        terminator: ";",
        may_skip: |word| {
            call::is_runner_name(word) || matches!(word, "only" | "skip" | "exit" | "pending")
        },
    };
    Parsed::of(file.text, &grammar)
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
