//! A marker: code outside a test that decides whether it runs.

use std::collections::HashSet;
use std::rc::Rc;

use tree_sitter::Node;

use super::canonical::Writer;
use super::field;
use crate::syntax::Tokens;
use crate::syntax::tree::{children, text_of};

/// A marker's text is repeated above each of its tests, so a long one is cut.
const SHOWN_CHARACTERS: usize = 1000;

#[derive(Clone)]
pub(super) struct Marker {
    pub digest: [u8; 32],
    pub text: Rc<str>,
}

impl Marker {
    fn new(tokens: &Tokens, text: &str) -> Self {
        let words = text.split_whitespace().flat_map(|w| w.chars().chain([' ']));
        let line: String = words.take(SHOWN_CHARACTERS).collect();
        Self {
            digest: tokens.digest().0,
            text: line.trim_end().into(),
        }
    }

    pub(super) fn word(word: &str, text: &str) -> Self {
        let mut tokens = Tokens::default();
        tokens.word(word);
        Self::new(&tokens, text)
    }

    pub(super) fn code(nodes: &[Node<'_>], source: &str) -> Self {
        let mut writer = Writer::new(source);
        nodes.iter().for_each(|node| writer.code(*node));
        let texts: Vec<&str> = nodes.iter().map(|node| text_of(*node, source)).collect();
        Self::new(&writer.tokens, &texts.join(" "))
    }
}

/// The part of `node` that governs `child`: the condition of an `if`, the head of
/// a loop, the `rows.forEach` before a callback. Other tests and other branches
/// are left out.
pub(super) fn step(
    node: Node<'_>,
    child: Node<'_>,
    source: &str,
    holders: &HashSet<Node<'_>>,
) -> Option<Marker> {
    if matches!(
        node.kind(),
        "program"
            | "statement_block"
            | "expression_statement"
            | "parenthesized_expression"
            | "await_expression"
            | "sequence_expression"
            | "array"
            | "object"
            | "class_body"
            | "switch_body"
    ) {
        return None;
    }
    let (mut writer, mut text) = (Writer::new(source), String::new());
    let is_case = matches!(node.kind(), "switch_case" | "switch_default");
    for sibling in children(node) {
        let is_branch = matches!(
            sibling.kind(),
            "else_clause" | "finally_clause" | "catch_clause"
        ) || field(node, "consequence") == Some(sibling)
            || is_case && sibling.is_named() && field(node, "value") != Some(sibling);
        if sibling == child {
            writer.word("...");
            text += " … ";
        } else if !is_branch && !holders.contains(&sibling) && !matches!(sibling.kind(), "," | ";")
        {
            writer.child(node, sibling);
            text += &format!(" {}", text_of(sibling, source));
        }
    }
    Some(Marker::new(&writer.tokens, &text))
}
