use std::borrow::Cow;

use super::Entry;
use super::json::Scanner;

const SUMMARY_CODE_POINTS: usize = 100;

/// Where in a payload the members of its summary lie.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct SummaryParts([std::ops::Range<usize>; 4]);

impl SummaryParts {
    /// Passes over one payload.
    pub(super) fn scan(scanner: &mut Scanner<'_>) -> Option<Self> {
        let (mut parts, mut end) = (Self::default(), 0);
        if !scanner.at_object() {
            return scanner.value().map(|_| parts);
        }
        scanner.members(|key, value| {
            // Canonical JSON has no spaces: `{` or `,`, two quotes and a colon.
            end += key.len() + 4 + value.len();
            if let Some(index) = ["object", "name", "status", "summary"]
                .iter()
                .position(|name| *name == key)
            {
                parts.0[index] = end - value.len()..end;
            }
        })?;
        Some(parts)
    }
}

impl Entry {
    /// The first line of the entry's commit message: `<kind> <seq>`, then
    /// `: <summary>` if the payload gives one.
    pub fn subject(&self) -> String {
        let mut subject = String::with_capacity(128);
        subject.extend([self.kind(), " ", self.link_texts().1, ": "]);
        let start = subject.len();
        let parts = self
            .summary
            .0
            .clone()
            .map(|part| self.payload_json().get(part));
        let mut room = SUMMARY_CODE_POINTS;
        for part in parts.into_iter().flatten().filter_map(string) {
            if part.len() < room && is_tidy_ascii(&part) {
                subject.extend([&part, " "]);
                room -= part.len() + 1;
                continue;
            }
            for word in part.split(is_space).filter(|word| !word.is_empty()) {
                for c in word.chars().chain([' ']).take(room) {
                    subject.push(c);
                    room -= 1;
                }
            }
        }
        match subject[start..].trim_end_matches(' ').len() {
            0 => subject.truncate(start - ": ".len()),
            length => subject.truncate(start + length),
        }
        subject
    }

    /// The JSON of these top-level members of the payload, where it has them.
    pub(crate) fn members<const N: usize>(&self, names: [&str; N]) -> [Option<&str>; N] {
        let mut found = [None; N];
        Scanner::new(self.payload_json()).members(|key, value| {
            if let Some(index) = names.iter().position(|name| *name == key) {
                found[index] = Some(value);
            }
        });
        found
    }
}

/// The text of a canonical JSON value, if it is a string.
fn string(json: &str) -> Option<Cow<'_, str>> {
    let inner = json.strip_prefix('"')?.strip_suffix('"')?;
    if inner.contains('\\') {
        serde_json::from_str(json).ok().map(Cow::Owned)
    } else {
        Some(Cow::Borrowed(inner))
    }
}

fn is_space(c: char) -> bool {
    matches!(c, '\0'..=' ' | '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Most summaries are words with single spaces, and need no rewriting.
fn is_tidy_ascii(text: &str) -> bool {
    let mut previous = b' ';
    let mut tidy = true;
    for byte in text.bytes() {
        tidy &= (b' '..=b'~').contains(&byte) & ((byte, previous) != (b' ', b' '));
        previous = byte;
    }
    tidy && previous != b' '
}
