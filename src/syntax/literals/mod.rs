//! The numbers that are written out in a file's code, each with its class.

mod class;
mod idioms;
mod place;
mod reasons;

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use tree_sitter::Node;

use self::place::Place;
use self::reasons::Reasons;
use super::checks::{Dialect, marks_tests};
use super::tree::{self, MAX_DEPTH, error_at, line_of, text_of};
use super::{SourceFile, SyntaxError};

/// What accounts for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Class {
    /// Nothing does.
    Inline,
    /// A comment gives a reason.
    Explained,
    /// It has a name.
    Named,
    /// It is a default that a caller or a setting overrides.
    Configurable,
    /// It is in a table, or is a width.
    Data,
    /// It is nobody's choice.
    Trivial,
}

#[derive(Clone, Debug)]
pub(crate) struct Literal {
    pub class: Class,
    pub line: usize,
    pub spelling: String,
    /// Its value, and what is done with it. No move, renaming or formatter changes this.
    pub identity: String,
}

const NUMBERS: [&str; 6] = [
    "integer",
    "float",
    "number",
    "int_literal",
    "float_literal",
    "integer_literal",
];

/// Those outside Rust's test items, in order. A file of another language has none.
pub(crate) fn literals(file: &SourceFile<'_>) -> Result<Vec<Literal>, SyntaxError> {
    let Some(dialect) = Dialect::of(file.path) else {
        return Ok(Vec::new());
    };
    // Checking that Python is valid would take a quarter of the time.
    let quick = (dialect == Dialect::Python && !file.text.contains('\r'))
        .then(|| tree::unchecked(tree_sitter_python::LANGUAGE, file.text));
    let (tree, text) = match quick {
        Some(Ok(tree)) if !tree.root_node().has_error() => (tree, file.text.to_owned()),
        Some(Err(refusal)) => return Err(refusal.into()),
        _ => dialect.parse_code(file)?,
    };
    let language = tree.language();
    let ids =
        |kinds: &[&str]| Vec::from_iter(kinds.iter().map(|it| language.id_for_node_kind(it, true)));
    let (numbers, attributes) = (
        ids(&NUMBERS),
        ids(&["attribute_item", "inner_attribute_item"]),
    );
    let (mut cursor, mut above) = (tree.walk(), Vec::<Node<'_>>::new());
    let (mut found, mut reasons, mut memory) = (Vec::new(), Reasons::new(&text), HashMap::new());
    // Up to where the code is for tests, and whether the next item is.
    let (mut tests_end, mut is_marked) = (0, false);
    'walk: loop {
        let node = cursor.node();
        let mut enters = false;
        if node.start_byte() < tests_end {
        } else if node.is_extra() && !node.is_error() {
            reasons.note(node);
        } else if attributes.contains(&node.kind_id()) && marks_tests(text_of(node, &text)) {
            match above.last().filter(|_| node.kind().starts_with("inner")) {
                Some(whole) => tests_end = whole.end_byte(),
                None => is_marked = true,
            }
        } else if is_marked {
            is_marked = attributes.contains(&node.kind_id());
        } else if numbers.contains(&node.kind_id()) {
            let place = Place::new(node, &above, &text);
            let class = class::of(&place, &mut memory);
            let lines = (class == Class::Inline).then(|| place.statement_lines());
            let literal = Literal {
                class,
                line: line_of(node),
                spelling: text_of(node, &text).to_owned(),
                identity: lines
                    .map_or_else(String::new, |_| format!("{} {}", place.value, place.role())),
            };
            found.push((literal, lines));
        } else {
            // Most code has no digit.
            enters = text_of(node, &text)
                .bytes()
                .any(|it| it.is_ascii_digit() || matches!(it, b'#' | b'/'));
        }
        if above.len() > MAX_DEPTH {
            return Err(error_at(
                node,
                &format!("code is nested deeper than the limit of {MAX_DEPTH}"),
            ));
        }
        if enters && cursor.goto_first_child() {
            above.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                break 'walk;
            }
            above.pop();
        }
    }
    let explained = |(mut literal, lines): (Literal, Option<[usize; 2]>)| {
        if lines.is_some_and(|it| reasons.cover(literal.line, it)) {
            literal.class = Class::Explained;
        }
        literal
    };
    Ok(found.into_iter().map(explained).collect())
}

#[cfg(test)]
mod tests;
