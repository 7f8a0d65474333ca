//! Parsing, within limits that make a recursive walk of the result safe.

use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::{SyntaxError, meter};

/// How deep a syntax tree may be.
pub(super) const MAX_DEPTH: usize = 500;

/// How deep another parser may have to recurse, in a file with parts that are in error.
const MAX_DOUBTFUL_DEPTH: usize = 2000;

/// Work is the bytes of memory that the parser asks for, and this much for each step.
const WORK_PER_STEP: usize = 10;
const STEPS_PER_REPORT: usize = 100;

/// Each byte of code allows this much work: dense code needs half of it, and ambiguous
/// code far more. What is not used is saved, up to a limit.
const WORK_PER_BYTE: usize = 300;
const MOST_SAVED_WORK: usize = 64 << 20;

/// Steps in the recovery from an error are slow.
const MAX_STEPS_IN_ERROR: usize = 30_000;

/// Why a grammar gave no tree.
pub(crate) enum Refusal {
    /// The text may be broken, or be newer than the grammar.
    Unknown(SyntaxError),
    /// It is past a limit, or so broken that no other parser should be tried.
    Final(SyntaxError),
}

impl From<Refusal> for SyntaxError {
    fn from((Refusal::Unknown(error) | Refusal::Final(error)): Refusal) -> Self {
        error
    }
}

/// Parses `text`, and refuses it if any part of it is in error. The limits count work,
/// not time, so every machine gives the same answer.
pub(crate) fn parse(grammar: impl Into<Language>, text: &str) -> Result<Tree, Refusal> {
    let tree = unchecked(grammar, text)?;
    check(tree.root_node())?;
    Ok(tree)
}

/// The same, but the tree may have parts that the grammar does not know.
pub(super) fn parse_leniently(
    grammar: impl Into<Language>,
    text: &str,
) -> Result<Tree, SyntaxError> {
    let tree = unchecked(grammar, text)?;
    match check(tree.root_node()) {
        Err(Refusal::Final(error)) => Err(error),
        _ => Ok(tree),
    }
}

/// The tree may be in error, and too deep to recurse over.
pub(super) fn unchecked(grammar: impl Into<Language>, text: &str) -> Result<Tree, Refusal> {
    meter::take();
    let mut parser = Parser::new();
    (parser.set_language(&grammar.into()))
        .map_err(|error| Refusal::Final(error_in(text, 0, &error.to_string())))?;
    let (mut saved, mut reached) = (MOST_SAVED_WORK, 0);
    let (mut in_error, mut first_error) = (0, None);
    let mut watch = |state: &ParseState| {
        let gained = state.current_byte_offset().saturating_sub(reached);
        reached += gained;
        saved = MOST_SAVED_WORK.min(saved.saturating_add(gained.saturating_mul(WORK_PER_BYTE)));
        saved = saved.saturating_sub(meter::take() + STEPS_PER_REPORT * WORK_PER_STEP);
        if state.has_error() {
            first_error.get_or_insert(reached);
            in_error += STEPS_PER_REPORT;
        }
        match saved == 0 || in_error > MAX_STEPS_IN_ERROR {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    let options = ParseOptions::new().progress_callback(&mut watch);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    tree.ok_or_else(|| {
        let too_slow =
            format!("parsing it passes the limit of {WORK_PER_BYTE} times its size in memory");
        Refusal::Final(match first_error {
            Some(offset) => error_in(text, offset, "a syntax error, here or above"),
            None => error_in(text, reached, &too_slow),
        })
    })
}

fn check(root: Node<'_>) -> Result<(), Refusal> {
    let mut cursor = root.walk();
    // A missing token that the grammar hides has no node.
    let mut wrong = None;
    // For each node above the cursor, how deep it may be for another parser. Any loose
    // token of an error may open a level.
    let mut depths = Vec::new();
    loop {
        let node = cursor.node();
        let mut depth = depths.last().unwrap_or(&0) + 1;
        if node.is_error() || node.is_missing() {
            wrong.get_or_insert(node);
            let is_loose = |it: &Node<'_>| !it.is_named() && it.child_count() == 0;
            depth += node.children(&mut node.walk()).filter(is_loose).count();
        }
        if depths.len() > MAX_DEPTH || depth > MAX_DOUBTFUL_DEPTH {
            let nested = format!("code is nested deeper than the limit of {MAX_DEPTH}");
            return Err(Refusal::Final(match wrong {
                Some(wrong) => error_at(wrong, "a syntax error"),
                None => error_at(node, &nested),
            }));
        }
        if cursor.goto_first_child() {
            depths.push(depth);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                let wrong = wrong.or(root.has_error().then_some(root));
                let refuse = |node| Err(Refusal::Unknown(error_at(node, "a syntax error")));
                return wrong.map_or(Ok(()), refuse);
            }
            depths.pop();
        }
    }
}

/// Runs a parser that recurses, on a text that was refused as [`Refusal::Unknown`].
pub(super) fn with_deep_stack<T: Send>(
    work: impl FnOnce() -> Result<T, SyntaxError> + Send,
) -> Result<T, SyntaxError> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(MAX_DOUBTFUL_DEPTH * (64 << 10));
        let thread = thread.spawn_scoped(scope, work);
        let thread = thread.map_err(|cause| error_in("", 0, &cause.to_string()))?;
        (thread.join()).unwrap_or_else(|_| Err(error_in("", 0, "the parser failed")))
    })
}

/// An error at a byte of `text`.
pub(super) fn error_in(text: &str, offset: usize, problem: &str) -> SyntaxError {
    SyntaxError {
        line: text.bytes().take(offset).filter(|&it| it == b'\n').count() + 1,
        problem: problem.to_owned(),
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
