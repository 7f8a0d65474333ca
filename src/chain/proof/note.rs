//! A C2SP signed note: a text, a blank line, and a line for each signature.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine as _};

use crate::entry::Digest;

const MOST_SIGNATURES: usize = 100;

/// What a signature and a verifier key both call the key.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct KeyName {
    pub name: String,
    pub id: [u8; 4],
}

impl KeyName {
    /// `tagged` is a public key after the byte for its type.
    pub(super) fn of(name: &str, tagged: &[u8]) -> Self {
        let [a, b, c, d, ..] = Digest::of(&[name.as_bytes(), b"\n", tagged]).0;
        Self {
            name: name.to_owned(),
            id: [a, b, c, d],
        }
    }
}

/// The three parts of `NAME+HASH+KEY`, with the key decoded. Private keys have them too.
pub(super) fn key_parts(text: &str) -> Option<(&str, &str, Vec<u8>)> {
    let (name, rest) = text.split_once('+').filter(|it| is_key_name(it.0))?;
    let (id, encoded) = rest.split_once('+')?;
    Some((name, id, BASE64_STANDARD.decode(encoded).ok()?))
}

fn is_key_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c.is_control() || c == '+')
}

/// A signature that has not been checked.
#[derive(Clone, Debug)]
pub(crate) struct SignatureLine {
    pub(super) key: KeyName,
    pub(super) bytes: Vec<u8>,
}

impl SignatureLine {
    /// Reads one or more whole lines.
    pub(crate) fn parse_all(text: &str) -> Option<Vec<Self>> {
        let lines = text.strip_suffix('\n')?.split('\n');
        let all = lines.take(MOST_SIGNATURES + 1).map(Self::parse);
        (all.collect::<Option<Vec<_>>>()).filter(|all| all.len() <= MOST_SIGNATURES)
    }

    fn parse(line: &str) -> Option<Self> {
        let (name, encoded) = line.strip_prefix("— ")?.split_once(' ')?;
        let decoded = BASE64_STANDARD.decode(encoded).ok()?;
        let (&id, bytes) = decoded.split_first_chunk()?;
        (is_key_name(name) && !bytes.is_empty()).then(|| Self {
            key: KeyName {
                name: name.to_owned(),
                id,
            },
            bytes: bytes.to_owned(),
        })
    }
}

impl fmt::Display for SignatureLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let encoded = BASE64_STANDARD.encode([&self.key.id[..], &self.bytes].concat());
        write!(f, "— {} {encoded}", self.key.name)
    }
}

/// A note's text and its signatures.
pub(super) fn split(note: &str) -> Option<(&str, Vec<SignatureLine>)> {
    let (text, rest) = note.split_at(note.rfind("\n\n")? + 1);
    let is_plain = !text.contains(|c| c < ' ' && c != '\n');
    Some((
        text,
        SignatureLine::parse_all(&rest[1..]).filter(|_| is_plain)?,
    ))
}
