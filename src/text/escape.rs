use std::borrow::Cow;

use serde_json::Value;

/// Makes text safe as one line in a terminal or a CI log. Control characters,
/// line breaks, direction controls and invisible spaces become `\uXXXX`, as does the last
/// character of what starts a GitHub Actions command: a leading `::`, or `##[`.
///
/// That is also their JSON spelling, so compact JSON stays the same JSON.
pub fn printable(text: &str) -> Cow<'_, str> {
    let mut before = Before::Start;
    let (mut safe, mut copied) = (String::new(), 0);
    for (at, c) in text.char_indices() {
        before = before.and(c);
        if before == Before::Command || steers_display(c) {
            safe.push_str(&text[copied..at]);
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
            (before, copied) = (Before::Text, at + c.len_utf8());
        }
    }
    if copied == 0 {
        return Cow::Borrowed(text);
    }
    Cow::Owned(safe + &text[copied..])
}

/// How much of the start of a workflow command a line has shown so far.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Before {
    Start,
    Colon,
    Hash,
    Hashes,
    Command,
    Text,
}

impl Before {
    fn and(self, c: char) -> Self {
        match (self, c) {
            // The runner trims Unicode spaces, and searches by the rules of a
            // culture, which can pass over invisible characters.
            (_, '\u{80}'..) | (Self::Start, ' ') => self,
            (Self::Start, ':') => Self::Colon,
            (Self::Colon, ':') | (Self::Hashes, '[') => Self::Command,
            (Self::Hash | Self::Hashes, '#') => Self::Hashes,
            (_, '#') => Self::Hash,
            _ => Self::Text,
        }
    }
}

fn steers_display(c: char) -> bool {
    // The joiners, U+200C and U+200D, stay: Persian and emoji are spelled with them.
    c.is_control()
        || matches!(
            c,
            '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}'
        )
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}')
}

/// The start of `text`, for quoting input of any size in a message.
pub fn excerpt(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// A program's output without the sequences that colour it.
pub(crate) fn without_colours(text: &str) -> Cow<'_, str> {
    let Some((plain, rest)) = text.split_once('\x1b') else {
        return Cow::Borrowed(text);
    };
    let mut plain = plain.to_owned();
    for piece in rest.split('\x1b') {
        let end = piece
            .strip_prefix(['[', '('])
            .and_then(|it| it.split_once(|c| matches!(c, '@'..='~')));
        plain.push_str(end.map_or(piece, |(_, after)| after));
    }
    Cow::Owned(plain)
}

/// Replaces each absolute path, for text that leaves this machine.
pub(crate) fn without_paths(text: &str) -> String {
    let path_start = |word: &str| {
        (0..word.len()).find(|&at| match word.as_bytes().split_at(at) {
            ([.., b':'], [b'/', b'/', host, ..]) if *host != b'/' => false,
            ([.., b'<'], [b'/', rest @ ..]) if closes_tag(rest) => false,
            ([] | [.., b'(' | b'[' | b'<' | b'>' | b'"' | b'\'' | b'`' | b'=' | b':' | b','], rest) => matches!(
                rest,
                [b'/', b'!'..=u8::MAX, ..] | [b'\\', b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]
            ),
            _ => false,
        })
    };
    let hide = |word: &str| match path_start(word) {
        Some(at) => format!("{}<path>{}", &word[..at], &word[word.trim_end().len()..]),
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace)
        .map(hide)
        .collect()
}

/// Whether `rest`, which follows `</`, is a tag's name and its `>`.
fn closes_tag(rest: &[u8]) -> bool {
    rest.iter().find(|byte| !byte.is_ascii_alphanumeric()) == Some(&b'>')
}

/// Applies [`without_paths`] to every string and key in `value`.
pub(crate) fn hide_paths(value: &mut Value) {
    match value {
        Value::String(text) => *text = without_paths(text),
        Value::Array(items) => items.iter_mut().for_each(hide_paths),
        Value::Object(members) => {
            for (key, mut member) in std::mem::take(members) {
                hide_paths(&mut member);
                members.insert(without_paths(&key), member);
            }
        }
        _ => {}
    }
}

/// Quotes `word` for a POSIX shell, for commands that users will paste.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:@+=,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        Cow::Borrowed(word)
    } else {
        Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_start_of_a_command_is_escaped() {
        for (text, shown) in [
            ("::error::x", r":\u003aerror::x"),
            (" \u{a0}:\u{200d}:x", " \u{a0}:\u{200d}\\u003ax"),
            ("a ###[error]##[x", r"a ###\u005berror]##\u005bx"),
            ("\t::x\u{1b}[0m", r"\u0009::x\u001b[0m"),
            (
                "a\u{200f}\u{61c}\u{200b}\u{2060}",
                r"a\u200f\u061c\u200b\u2060",
            ),
            ("a.py::test #[test] ## [é]", "a.py::test #[test] ## [é]"),
        ] {
            assert_eq!(printable(text), shown);
        }
    }

    #[test]
    fn a_closing_tag_is_no_path() {
        for (text, shared) in [
            ("<b>bold</b> </h1>", "<b>bold</b> </h1>"),
            ("see </srv/data> now", "see <<path> now"),
            ("<i>/srv/data</i>", "<i><path>"),
            ("</b>/srv/data", "</b><path>"),
        ] {
            assert_eq!(without_paths(text), shared);
        }
    }

    #[test]
    fn any_text_is_inert_and_any_json_keeps_its_value() {
        let mut random = fastrand::Rng::with_seed(8);
        let alphabet = [':', '#', '[', ' ', '\\', '"', '\n', '\u{85}', '\u{3000}'];
        for _ in 0..20_000 {
            let text: String = (0..6).filter_map(|_| random.choice(alphabet)).collect();
            let safe = printable(&text);
            assert!(!safe.trim_start().starts_with("::") && !safe.contains("##["));
            assert_eq!(printable(&safe), safe);
            let value = serde_json::json!({&text: [[&text]]});
            let read: Value = serde_json::from_str(&printable(&value.to_string())).unwrap();
            assert_eq!(read, value);
        }
    }
}
