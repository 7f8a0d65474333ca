//! Source text as trees of tokens: the form in which a macro sees its input.

use std::ops::Range;

use super::literal;
use crate::syntax::SyntaxError;

/// Keeps every recursive walk of the trees within the stack.
const MAX_DEPTH: usize = 200;

/// A token takes about a hundred bytes of memory.
const MAX_TOKENS: usize = 3_000_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Token {
    /// A keyword, name, number or lifetime.
    Word(String),
    /// One character, or `::`, `->` or `=>`. Formatters join and split the others.
    Mark(String),
    /// A string or character: its prefix and quote, then its value.
    Literal(String, Vec<u8>),
    /// The opening bracket, and what the pair holds.
    Group(char, Vec<TokenTree>),
}

/// A token and the bytes that it was read from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TokenTree {
    pub token: Token,
    start: usize,
    end: usize,
}

impl From<Token> for TokenTree {
    fn from(token: Token) -> Self {
        let (start, end) = (0, 0);
        Self { token, start, end }
    }
}

impl TokenTree {
    pub(super) fn mark(text: &str) -> Self {
        Token::Mark(text.to_owned()).into()
    }

    /// The text of a word or mark, and otherwise nothing.
    pub(super) fn text(&self) -> &str {
        match &self.token {
            Token::Word(text) | Token::Mark(text) => text,
            _ => "",
        }
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.text() == text
    }

    pub(super) fn inside(&self, bracket: char) -> Option<&[Self]> {
        match &self.token {
            Token::Group(open, trees) if *open == bracket => Some(trees),
            _ => None,
        }
    }

    pub(super) fn is_block(&self) -> bool {
        self.inside('{').is_some()
    }

    pub(super) fn string(&self) -> Option<&str> {
        match &self.token {
            Token::Literal(_, value) => std::str::from_utf8(value).ok(),
            _ => None,
        }
    }
}

pub(super) fn span(trees: &[TokenTree]) -> Range<usize> {
    trees.first().map_or(0, |tree| tree.start)..trees.last().map_or(0, |tree| tree.end)
}

pub(super) fn trees(source: &str) -> Result<Vec<TokenTree>, SyntaxError> {
    let error = |at: usize, problem: &str| SyntaxError {
        line: source[..at].matches('\n').count() + 1,
        problem: problem.to_owned(),
    };
    let (mut open, mut trees, mut end) = (Vec::new(), Vec::new(), shebang(source));
    let mut count = 0;
    while let Some(first) = source[end..].chars().next() {
        let (mut start, rest) = (end, &source[end..]);
        if let Some(length) = blank(rest) {
            end += length;
            continue;
        }
        count += 1;
        if count > MAX_TOKENS {
            let problem = format!("the file passes the limit of {MAX_TOKENS} tokens");
            return Err(error(start, &problem));
        }
        let (token, length) = match first {
            '(' | '[' | '{' if open.len() == MAX_DEPTH => {
                let problem = format!("brackets are nested deeper than the limit of {MAX_DEPTH}");
                return Err(error(start, &problem));
            }
            '(' | '[' | '{' => {
                open.push((first, start, std::mem::take(&mut trees)));
                end += 1;
                continue;
            }
            ')' | ']' | '}' => {
                let pair = open.pop().filter(|(bracket, ..)| {
                    matches!((bracket, first), ('(', ')') | ('[', ']') | ('{', '}'))
                });
                let (bracket, opened, outer) =
                    pair.ok_or_else(|| error(start, "a syntax error"))?;
                start = opened;
                (
                    Token::Group(bracket, std::mem::replace(&mut trees, outer)),
                    1,
                )
            }
            _ => leaf(rest).ok_or_else(|| error(start, "a syntax error"))?,
        };
        end += length;
        trees.push(TokenTree { token, start, end });
    }
    match open.pop() {
        Some((_, start, _)) => Err(error(start, "a syntax error")),
        None => Ok(trees),
    }
}

fn shebang(source: &str) -> usize {
    match source.strip_prefix("#!") {
        Some(rest) if rest.trim_start().starts_with('/') && blank(rest.trim_start()).is_none() => {
            source.find('\n').unwrap_or(source.len())
        }
        _ => 0,
    }
}

/// The length of the white space or comment that `rest` starts with.
fn blank(rest: &str) -> Option<usize> {
    if rest.starts_with("//") {
        return Some(rest.find('\n').unwrap_or(rest.len()));
    }
    if !rest.starts_with("/*") {
        return Some(rest.len() - rest.trim_start().len()).filter(|length| *length > 0);
    }
    let (mut depth, mut at) = (1, 2);
    while depth > 0 {
        (depth, at) = match rest.as_bytes().get(at..at + 2) {
            Some(b"/*") => (depth + 1, at + 2),
            Some(b"*/") => (depth - 1, at + 2),
            Some(_) => (depth, at + 1),
            None => return None,
        };
    }
    Some(at)
}

fn leaf(rest: &str) -> Option<(Token, usize)> {
    if rest.starts_with("/*") {
        return None;
    }
    let length = word_length(rest);
    let (word, after) = rest.split_at(length);
    let is_raw = matches!(word, "r" | "br" | "cr");
    if is_raw && after.trim_start_matches('#').starts_with('"') {
        let (value, taken) = literal::raw(after)?;
        let kind = word.replace('r', "\"");
        return Some((Token::Literal(kind, value), length + taken));
    }
    if matches!(word, "" | "b" | "c") && literal::starts(after) {
        let (value, taken) = literal::quoted(after)?;
        let kind = rest[..=length].to_owned();
        return Some((Token::Literal(kind, value), length + taken));
    }
    let first = rest.chars().next()?;
    if first.is_ascii_digit() {
        let number = word.replace('_', "").to_ascii_lowercase();
        return Some((Token::Word(number), length));
    }
    let length = match (word, first) {
        ("r", _) if after.starts_with('#') => 2 + word_length(&rest[2..]),
        ("", '\'') => 1 + word_length(&rest[1..]),
        ("", _) => {
            let pair = ["::", "->", "=>"].iter().any(|pair| rest.starts_with(pair));
            let length = if pair { 2 } else { first.len_utf8() };
            return Some((Token::Mark(rest[..length].to_owned()), length));
        }
        _ => length,
    };
    Some((Token::Word(rest[..length].to_owned()), length))
}

/// Uses no Unicode table, as those change between releases of Rust.
fn word_length(rest: &str) -> usize {
    let ends =
        |c: char| c.is_whitespace() || (c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_');
    rest.find(ends).unwrap_or(rest.len())
}
