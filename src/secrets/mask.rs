//! Replaces secrets in text, however they are spelled or cut.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::process::Failure;

/// From this many bytes, a value is not in a text by chance.
pub(crate) const LONG: usize = 8;
/// Below this many letters, a value may be an ordinary name.
const LONGEST_WORD: usize = 16;
/// The least of a secret that is recognised beside a cut.
const FRAGMENT: usize = 4;
/// What stands where a text was shortened.
const CUT: &str = "…";

/// The kinds of text, from the one in which most is hidden.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Text {
    /// What a store said about a failure.
    Detail,
    /// Ids and names, which checks compare.
    Answer,
    /// Our own sentences. A password that is an ordinary word stays in them, since
    /// hiding that word in a known sentence would give it away.
    Cause,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Secret {
    value: String,
    label: String,
    /// The last kind of text in which it is hidden.
    reach: Text,
}

impl Secret {
    /// `None` for a value that is left alone.
    pub(crate) fn new(value: &str, label: &str, credential: bool) -> Option<Self> {
        let is_word = value.len() < LONGEST_WORD
            && value
                .bytes()
                .all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        let reach = match value.len() {
            LONG.. if !is_word => Text::Cause,
            FRAGMENT.. if credential => Text::Answer,
            1.. if credential => Text::Detail,
            LONG.. => Text::Detail,
            _ => return None,
        };
        let (value, label) = (value.to_owned(), label.to_owned());
        Some(Self {
            value,
            label,
            reach,
        })
    }

    /// Where the secret ends, if it or a cut part of it starts at `at`.
    fn end(&self, text: &str, at: usize) -> Option<usize> {
        let (before, rest) = text.split_at(at);
        let value = self.value.as_bytes();
        let (matched, length) = spelled(value, rest.as_bytes());
        let after = rest.get(length..).unwrap_or_default();
        let found = if matched == value.len() {
            let in_word = |c: char| c.is_ascii_alphanumeric();
            value.len() >= LONG || !(before.ends_with(in_word) || after.starts_with(in_word))
        } else {
            // The cut may fall inside an escape.
            let mut ends = (0..3).filter_map(|skipped| after.get(skipped..));
            matched >= FRAGMENT && ends.any(|end| end.starts_with(CUT))
        };
        if found {
            return Some(at + length).filter(|end| text.is_char_boundary(*end));
        }
        let starts = before.ends_with(CUT).then(|| self.value.char_indices())?;
        let mut tails = starts.map(|(start, _)| &self.value[start..]);
        let tail = tails.find(|tail| tail.len() >= FRAGMENT && rest.starts_with(tail))?;
        Some(at + tail.len())
    }
}

/// How many bytes of `value` start `text`, and how much of `text` they take,
/// each as itself or escaped as in a URL or in JSON.
fn spelled(value: &[u8], text: &[u8]) -> (usize, usize) {
    let plain = value.iter().zip(text).take_while(|(a, b)| a == b).count();
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let (mut matched, mut length) = (0, 0);
    for &byte in value {
        let code = (Some(u32::from(byte >> 4)), Some(u32::from(byte & 15)));
        length += match text[length..] {
            [b'%', high, low, ..] if (digit(high), digit(low)) == code => 3,
            [b'\\', b'u', b'0', b'0', high, low, ..] if (digit(high), digit(low)) == code => 6,
            [b'\\', escaped, ..] if escaped == byte && byte.is_ascii_punctuation() => 2,
            [b'+', ..] if byte == b' ' => 1,
            [first, ..] if first == byte => 1,
            _ => break,
        };
        matched += 1;
    }
    (matched, length).max((plain, plain))
}

#[derive(Default)]
pub(crate) struct Mask(Vec<Secret>);

impl Mask {
    pub(crate) fn new(secrets: BTreeSet<Secret>) -> Self {
        let mut secrets = Vec::from_iter(secrets);
        // One secret may start another.
        secrets.sort_by_key(|secret| Reverse(secret.value.len()));
        Self(secrets)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What stands for the secret that is `text` as a whole, however short, or is that number.
    pub(crate) fn label_of(&self, text: &str) -> Option<&str> {
        let number = text.parse::<f64>().ok();
        let is_it =
            |it: &&Secret| it.value == text || number.is_some() && it.value.parse().ok() == number;
        Some(&self.0.iter().find(is_it)?.label)
    }

    pub(crate) fn hide_in_failure(&self, mut failure: Failure) -> Failure {
        self.hide(&mut failure.cause, Text::Cause);
        if let Some(detail) = &mut failure.detail {
            self.hide(detail, Text::Detail);
        }
        failure
    }

    pub(crate) fn hide(&self, text: &mut String, kind: Text) {
        let (mut shown, mut hidden_to) = (String::new(), 0);
        for (at, character) in text.char_indices() {
            let secrets = self.0.iter().filter(|secret| kind <= secret.reach);
            let mut ends = secrets.filter_map(|secret| Some((secret.end(text, at)?, secret)));
            // Secrets may overlap, so one is also looked for inside another.
            if let Some((end, secret)) = ends.find(|(end, _)| *end > hidden_to) {
                shown.push_str(&secret.label);
                hidden_to = end;
            } else if at >= hidden_to {
                shown.push(character);
            }
        }
        *text = shown;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(value: &str, credential: bool, text: &str, kind: Text) -> String {
        let mut text = text.to_owned();
        Mask::new(Secret::new(value, "$V", credential).into_iter().collect()).hide(&mut text, kind);
        text
    }

    #[test]
    fn every_spelling_is_hidden() {
        for spelling in [r#"a/b "é&1"#, "a%2fb+%22%C3%A9%261", r#"a\/b \"é\u00261"#] {
            let text = format!("<{spelling}>");
            assert_eq!(hidden(r#"a/b "é&1"#, false, &text, Text::Cause), "<$V>");
        }
        assert_eq!(hidden(r"a%25\\b12", false, r"a%25\\b12", Text::Cause), "$V");
    }

    #[test]
    fn a_secret_is_hidden_on_either_side_of_any_cut() {
        let value = "0123-abcd-4567";
        for cut in FRAGMENT..=value.len() - FRAGMENT {
            let text = format!("x{}… …{}x", &value[..cut], &value[cut..]);
            assert_eq!(hidden(value, false, &text, Text::Answer), "x$V… …$Vx");
        }
    }

    #[test]
    fn a_whole_secret_is_known_however_short_and_as_a_number() {
        let secrets = ["731", "48213.50"].map(|it| Secret::new(it, "$V", true).unwrap());
        let mask = Mask::new(secrets.into());
        let found = ["731", "48213.5", "73"].map(|text| mask.label_of(text));
        assert_eq!(found, [Some("$V"), Some("$V"), None]);
    }

    #[test]
    fn short_values_and_words_spoil_nothing() {
        assert_eq!(
            hidden("5432", false, "port 5432", Text::Detail),
            "port 5432"
        );
        assert_eq!(
            hidden("test", true, "latest test", Text::Answer),
            "latest $V"
        );
        assert_eq!(
            hidden("categories", false, "categories", Text::Answer),
            "categories"
        );
        assert_eq!(
            hidden("categories", false, "categories", Text::Detail),
            "$V"
        );
        assert_eq!(
            hidden("password", true, "bad password", Text::Cause),
            "bad password"
        );
    }
}
