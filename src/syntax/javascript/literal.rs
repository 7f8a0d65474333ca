//! The values of strings and numbers, whatever their spelling.

use std::iter::Peekable;
use std::str::Chars;

use tree_sitter::Node;

use super::parts;
use crate::syntax::tree::text_of;

/// The UTF-16 value of a string, or of a template without substitutions.
pub(super) fn string(node: Node<'_>, source: &str) -> Option<Vec<u16>> {
    let is_constant = match node.kind() {
        "string" => true,
        "template_string" | "template_literal_type" => substitutions(node).is_empty(),
        _ => false,
    };
    is_constant.then(|| cook(unquoted(node, source)))
}

pub(super) fn unquoted<'s>(node: Node<'_>, source: &'s str) -> &'s str {
    let text = text_of(node, source);
    text.get(1..text.len().saturating_sub(1)).unwrap_or(text)
}

pub(super) fn substitutions(template: Node<'_>) -> Vec<Node<'_>> {
    let mut found = parts(template);
    found.retain(|part| matches!(part.kind(), "template_substitution" | "template_type"));
    found
}

/// Resolves escapes. A malformed one stays as it was written.
pub(crate) fn cook(raw: &str) -> Vec<u16> {
    let (mut units, mut rest) = (Vec::new(), raw.chars().peekable());
    while let Some(next) = rest.next() {
        let mut code = u32::from(next);
        if next == '\\' {
            if rest
                .next_if(|c| "\n\u{2028}\u{2029}".contains(*c))
                .is_some()
            {
                continue;
            }
            let mut ahead = rest.clone();
            if let Some(escaped) = escape(&mut ahead) {
                (code, rest) = (escaped, ahead);
            }
        }
        match char::from_u32(code) {
            Some(whole) => units.extend_from_slice(whole.encode_utf16(&mut [0; 2])),
            None => units.push(code as u16),
        }
    }
    units
}

fn escape(rest: &mut Peekable<Chars<'_>>) -> Option<u32> {
    Some(match rest.next()? {
        'b' => 8,
        't' => 9,
        'n' => 10,
        'v' => 11,
        'f' => 12,
        'r' => 13,
        'x' => hex(rest, 2)?,
        'u' if rest.next_if_eq(&'{').is_some() => {
            let mut code = hex(rest, 1)?;
            while rest.next_if_eq(&'}').is_none() {
                code = Some(code * 16 + hex(rest, 1)?).filter(|code| *code <= 0x10_FFFF)?;
            }
            code
        }
        'u' => hex(rest, 4)?,
        first @ '0'..='7' => {
            let mut code = first.to_digit(8)?;
            for _ in 0..if first < '4' { 2 } else { 1 } {
                if let Some(digit) = rest.next_if(|c| c.is_digit(8)) {
                    code = code * 8 + digit.to_digit(8)?;
                }
            }
            code
        }
        other => other.into(),
    })
}

fn hex(rest: &mut Peekable<Chars<'_>>, digits: usize) -> Option<u32> {
    (0..digits).try_fold(0, |code, _| Some(code * 16 + rest.next()?.to_digit(16)?))
}

/// A number as JavaScript prints it. One too large to convert keeps its digits.
pub(super) fn number(spelling: &str) -> String {
    let text = spelling.to_ascii_lowercase().replace('_', "");
    let digits = text.strip_suffix('n').unwrap_or(&text);
    let whole = match digits.split_at_checked(2) {
        Some(("0x", rest)) => u128::from_str_radix(rest, 16),
        Some(("0o", rest)) => u128::from_str_radix(rest, 8),
        Some(("0b", rest)) => u128::from_str_radix(rest, 2),
        _ if digits.starts_with('0') => u128::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    let value = match whole {
        Ok(whole) if text.ends_with('n') => return format!("{whole}n"),
        Ok(whole) => Ok(whole as f64),
        Err(_) => text.parse(),
    };
    value.map_or(text, |value| ryu_js::Buffer::new().format(value).to_owned())
}
