//! JSX text as it renders. Formatters refill it, and trade spaces for `{" "}`.

use tree_sitter::Node;

use super::{bare, literal, parts};

pub(super) enum Piece<'t> {
    Text(String),
    Code(Node<'t>),
}

/// An element's tags and what is between them.
pub(super) fn pieces<'t>(element: Node<'t>, source: &str) -> Vec<Piece<'t>> {
    let (mut pieces, mut text, mut from) = (Vec::new(), String::new(), element.start_byte());
    for part in parts(element) {
        if matches!(part.kind(), "jsx_text" | "html_character_reference") {
            continue;
        }
        text += &rendered(source.get(from..part.start_byte()).unwrap_or_default());
        from = part.end_byte();
        if let Some(constant) = constant(part, source) {
            text += &constant;
            continue;
        }
        if !text.is_empty() {
            let mut single_spaced: Vec<char> = text.drain(..).collect();
            single_spaced.dedup_by(|a, b| (*a, *b) == (' ', ' '));
            pieces.push(Piece::Text(single_spaced.into_iter().collect()));
        }
        pieces.push(Piece::Code(part));
    }
    pieces
}

/// An attribute's string has entities where other strings have escapes.
pub(super) fn attribute(string: Node<'_>, source: &str) -> String {
    literal::unquoted(string, source)
        .replace("&quot;", "\"")
        .replace("&apos;", "'")
}

/// The text of `{" "}`, and of braces around nothing but a comment.
fn constant(part: Node<'_>, source: &str) -> Option<String> {
    match (part.kind(), &parts(part)[..]) {
        ("jsx_expression", []) => Some(String::new()),
        ("jsx_expression", [value]) => {
            super::string_value(bare(*value), source).filter(|text| text.bytes().all(|b| b == b' '))
        }
        _ => None,
    }
}

/// Space next to a line break is dropped, and one space joins the lines.
fn rendered(raw: &str) -> String {
    let raw = raw.replace('\t', " ");
    let last = raw.matches('\n').count();
    let lines = raw.split('\n').enumerate().map(|(index, mut line)| {
        if index > 0 {
            line = line.trim_start_matches(' ');
        }
        if index < last {
            line = line.trim_end_matches(' ');
        }
        line
    });
    let lines: Vec<&str> = lines.filter(|line| !line.is_empty()).collect();
    lines.join(" ")
}
