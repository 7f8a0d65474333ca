//! The values of strings and numbers, whatever their spelling.

use std::mem::take;

use tree_sitter::Node;

use super::super::Tokens;
use super::super::tree::{children, text_of};
use super::{parts, unwrapped};

/// Starts a character that is known only by its name or number. UTF-8 never holds it.
const UNDECODED: u8 = 0xff;

/// Gives the tokens of the code in an f-string's replacement field.
type CodeTokens = fn(&[Node<'_>], &str) -> Tokens;

pub(super) fn number(text: &str) -> String {
    let text = text.to_ascii_lowercase().replace('_', "");
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ => (text.as_str(), 10),
    };
    if let Ok(value) = u128::from_str_radix(digits, radix) {
        return value.to_string();
    }
    let real = text.trim_end_matches('j');
    match real.parse::<f64>() {
        Ok(value) if real != text => format!("{:016x}j", value.to_bits()),
        Ok(value) if text.contains(['.', 'e']) => format!("{:016x}.", value.to_bits()),
        _ => text,
    }
}

/// A string, or several side by side, as the one string that they make.
pub(super) fn string(node: Node<'_>, source: &str, code: CodeTokens) -> Tokens {
    Value::of(node, source, code).finish()
}

/// A statement that is only a string. Formatters move its white space about.
pub(super) fn docstring(statement: Node<'_>, source: &str, code: CodeTokens) -> Option<Tokens> {
    let [only] = children(statement)[..] else {
        return None;
    };
    let only = unwrapped(only);
    if !matches!(only.kind(), "string" | "concatenated_string") {
        return None;
    }
    let mut value = Value::of(only, source, code);
    let text = String::from_utf8_lossy(&value.pending);
    value.pending = text.split_whitespace().collect::<String>().into_bytes();
    Some(value.finish())
}

struct Value {
    code: CodeTokens,
    done: Tokens,
    /// The text since the last replacement field.
    pending: Vec<u8>,
    /// The prefix of the piece being read, in lower case.
    prefix: String,
}

impl Value {
    fn of(node: Node<'_>, source: &str, code: CodeTokens) -> Self {
        let mut value = Self {
            code,
            done: Tokens::default(),
            pending: Vec::new(),
            prefix: String::new(),
        };
        match node.kind() {
            "string" => value.piece(node, source),
            _ => parts(node)
                .into_iter()
                .for_each(|piece| value.piece(piece, source)),
        }
        value
    }

    fn finish(mut self) -> Tokens {
        self.done.string(&self.pending);
        for kind in ["b", "t"] {
            if self.prefix.contains(kind) {
                self.done.word(kind);
            }
        }
        self.done
    }

    fn piece(&mut self, node: Node<'_>, source: &str) {
        let text = text_of(node, source);
        let (prefix, quoted) = text.split_at(text.find(['"', '\'']).unwrap_or(0));
        let triple = quoted.starts_with("\"\"\"") || quoted.starts_with("'''");
        let quotes = if triple { 3 } else { 1 };
        self.prefix = prefix.to_ascii_lowercase();
        let start = node.start_byte() + prefix.len() + quotes;
        self.contents(node, start, node.end_byte().saturating_sub(quotes), source);
    }

    /// The text and the replacement fields of `node`, between two offsets.
    fn contents(&mut self, node: Node<'_>, mut start: usize, end: usize, source: &str) {
        for field in parts(node) {
            if matches!(field.kind(), "interpolation" | "format_expression") {
                self.text(source.get(start..field.start_byte()).unwrap_or_default());
                self.field(field, source);
                start = field.end_byte();
            }
        }
        self.text(source.get(start..end).unwrap_or_default());
    }

    fn field(&mut self, field: Node<'_>, source: &str) {
        self.done.string(take(&mut self.pending));
        for part in children(field) {
            if part.kind() == "format_specifier" {
                self.done.word(":");
                self.contents(part, part.start_byte() + 1, field.end_byte() - 1, source);
                self.done.string(take(&mut self.pending));
            } else {
                self.done.extend(&(self.code)(&[part], source));
            }
        }
    }

    fn text(&mut self, mut rest: &str) {
        let (raw, formatted) = (self.prefix.contains('r'), self.prefix.contains(['f', 't']));
        while let Some(next) = rest.chars().next() {
            rest = &rest[next.len_utf8()..];
            match next {
                '\\' if !raw => rest = self.escape(rest),
                '{' | '}' if formatted => {
                    rest = rest.strip_prefix(next).unwrap_or(rest);
                    self.push(next.into());
                }
                _ => self.push(next.into()),
            }
        }
    }

    /// Reads what follows a backslash, and returns the rest.
    fn escape<'t>(&mut self, text: &'t str) -> &'t str {
        let unicode = !self.prefix.contains('b');
        if let Some(rest) = text.strip_prefix('\n') {
            return rest;
        }
        if unicode && let Some((name, rest)) = named(text) {
            self.pending.push(UNDECODED);
            self.pending
                .extend(format!("{{{}}}", name.to_ascii_uppercase()).bytes());
            return rest;
        }
        let (code, rest) = escaped(text, unicode).unwrap_or(('\\'.into(), text));
        self.push(code);
        rest
    }

    fn push(&mut self, code: u32) {
        match char::from_u32(code) {
            Some(letter) => self.pending.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
            None => {
                self.pending.push(UNDECODED);
                self.pending.extend(code.to_be_bytes());
            }
        }
    }
}

/// `N{name}`.
fn named(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix("N{")?;
    let (name, rest) = text.split_at(text.find(['}', '\\'])?);
    Some((name, rest.strip_prefix('}')?))
}

fn escaped(text: &str, unicode: bool) -> Option<(u32, &str)> {
    let (first, rest) = text.split_at_checked(1)?;
    let (text, length, radix) = match first {
        "x" => (rest, 2, 16),
        "u" if unicode => (rest, 4, 16),
        "U" if unicode => (rest, 8, 16),
        _ => {
            if let Some(index) = "abfnrtv\\'\"".find(first) {
                return Some((b"\x07\x08\x0c\n\r\t\x0b\\'\""[index].into(), rest));
            }
            let octal = text.chars().take(3).take_while(|digit| digit.is_digit(8));
            (text, octal.count(), 8)
        }
    };
    let (digits, rest) = text.split_at_checked(length)?;
    Some((u32::from_str_radix(digits, radix).ok()?, rest))
}
