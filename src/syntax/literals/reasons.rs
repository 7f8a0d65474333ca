//! The comments that give a number's reason.

use std::collections::HashSet;

use tree_sitter::Node;

use crate::syntax::tree::{line_of, text_of};

pub(super) struct Reasons<'t> {
    text: &'t str,
    /// The lines that have one beside their code.
    beside: HashSet<usize>,
    /// The lines that come just after a block of comments that has one.
    below: HashSet<usize>,
}

impl<'t> Reasons<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        Self {
            text,
            beside: HashSet::new(),
            below: HashSet::new(),
        }
    }

    /// Takes the comments in their order.
    pub(super) fn note(&mut self, comment: Node<'_>) {
        let (words, line) = (text_of(comment, self.text).trim_end(), line_of(comment));
        let rest = words.trim_start_matches(|it: char| it.is_whitespace() || "#/*!".contains(it));
        let reason = rest
            .split_at_checked("why:".len())
            .filter(|it| it.0.eq_ignore_ascii_case("why:"));
        let is_reason =
            reason.is_some_and(|it| it.1.chars().filter(|it| it.is_alphabetic()).count() > 1);
        let before = self.text[..comment.start_byte()].trim_end_matches([' ', '\t']);
        let is_alone = before.is_empty() || before.ends_with('\n');
        if is_reason {
            self.beside.insert(line);
        }
        if is_alone && (is_reason || self.below.contains(&line)) {
            self.below.insert(line + words.lines().count());
        }
    }

    /// A formatter may break a statement up, so its first and last line count too.
    pub(super) fn cover(&self, line: usize, [first, last]: [usize; 2]) -> bool {
        [line, first, last]
            .iter()
            .any(|it| self.beside.contains(it))
            || [line, first].iter().any(|it| self.below.contains(it))
    }
}
