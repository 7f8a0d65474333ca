//! Parsing, within limits that make a recursive walk of the result safe.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::SyntaxError;

/// How deep a syntax tree may be.
const MAX_DEPTH: u32 = 500;

const MAX_MIB: usize = 1;

/// A step may take 300 bytes of memory, and ambiguous code takes several steps a byte.
const MAX_STEPS: usize = 1_000_000;
const STEPS_PER_REPORT: usize = 100;

/// An ambiguity can take quadratic time. Real code needs far less.
const PATIENCE: Duration = Duration::from_secs(20);

/// So can error recovery, which only finds a better line for the message.
const PATIENCE_WITH_ERRORS: Duration = Duration::from_millis(300);

/// Parses `text`, and refuses it if any part of it is in error.
pub(crate) fn parse(grammar: impl Into<Language>, text: &str) -> Result<Tree, SyntaxError> {
    let whole_file = |problem: &str| SyntaxError {
        line: 1,
        problem: problem.to_owned(),
    };
    if text.len() > MAX_MIB << 20 {
        return Err(whole_file(&format!(
            "the code is longer than the limit of {MAX_MIB} MiB"
        )));
    }
    let mut parser = Parser::new();
    parser
        .set_language(&grammar.into())
        .map_err(|error| whole_file(&error.to_string()))?;
    let started = Instant::now();
    let (mut steps, mut first_error) = (0, None);
    let mut watch = |state: &ParseState| {
        steps += STEPS_PER_REPORT;
        if state.has_error() {
            first_error.get_or_insert((state.current_byte_offset(), Instant::now()));
        }
        let is_hopeless = first_error.is_some_and(|(_, met)| met.elapsed() > PATIENCE_WITH_ERRORS);
        if is_hopeless || steps > MAX_STEPS || started.elapsed() > PATIENCE {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut watch);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    let tree = tree.ok_or_else(|| match first_error {
        Some((offset, _)) => SyntaxError {
            line: text
                .bytes()
                .take(offset)
                .filter(|&byte| byte == b'\n')
                .count()
                + 1,
            problem: "a syntax error, here or above".to_owned(),
        },
        None => whole_file(&format!(
            "parsing it passes the limit of {MAX_STEPS} steps or {PATIENCE:?}"
        )),
    })?;
    check(tree.root_node())?;
    Ok(tree)
}

fn check(root: Node<'_>) -> Result<(), SyntaxError> {
    let (mut cursor, mut depth) = (root.walk(), 0);
    loop {
        let node = cursor.node();
        if node.is_error() || node.is_missing() {
            return Err(error_at(node, "a syntax error"));
        }
        if depth > MAX_DEPTH {
            return Err(error_at(
                node,
                &format!("code is nested deeper than the limit of {MAX_DEPTH}"),
            ));
        }
        if cursor.goto_first_child() {
            depth += 1;
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                // A missing token that the grammar hides has no node.
                return if root.has_error() {
                    Err(error_at(root, "a syntax error"))
                } else {
                    Ok(())
                };
            }
            depth -= 1;
        }
    }
}

pub(crate) fn error_at(node: Node<'_>, problem: &str) -> SyntaxError {
    SyntaxError {
        line: line_of(node),
        problem: problem.to_owned(),
    }
}

pub(crate) fn line_of(node: Node<'_>) -> usize {
    node.start_position().row + 1
}

pub(crate) fn text_of<'t>(node: Node<'_>, source: &'t str) -> &'t str {
    source.get(node.byte_range()).unwrap_or_default()
}

/// A node's children, without comments.
pub(crate) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk())
        .filter(|child| !child.is_extra())
        .collect()
}

/// A node's children, without comments, keywords and punctuation.
pub(crate) fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    let mut parts = children(node);
    parts.retain(Node::is_named);
    parts
}

/// The text of each token below a node.
pub(crate) fn leaves<'t>(node: Node<'_>, source: &'t str) -> Vec<&'t str> {
    if node.child_count() == 0 {
        return vec![text_of(node, source)];
    }
    let below = children(node).into_iter();
    below.flat_map(|child| leaves(child, source)).collect()
}
