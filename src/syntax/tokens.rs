use sha2::{Digest as _, Sha256};

use crate::entry::Digest;

/// The stream that a test's digest is taken of. Each item is tagged, and each
/// text has its length in front, so two different streams never hash alike.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Tokens(Vec<u8>);

impl Tokens {
    /// A keyword, name, number or operator.
    pub(super) fn word(&mut self, text: &str) {
        self.item(b'w', text.as_bytes());
    }

    /// The value of a string, whatever its quotes.
    pub(super) fn string(&mut self, value: impl AsRef<[u8]>) {
        self.item(b's', value.as_ref());
    }

    /// Starts a block, a statement or an operation. These brackets stand for the
    /// indentation, semicolons, parentheses and braces that are left out.
    pub(super) fn open(&mut self) {
        self.0.push(b'(');
    }

    pub(super) fn close(&mut self) {
        self.0.push(b')');
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.0.extend_from_slice(&other.0);
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn digest(&self) -> Digest {
        Digest(Sha256::digest(&self.0).into())
    }

    fn item(&mut self, tag: u8, bytes: &[u8]) {
        self.0.push(tag);
        self.0.extend((bytes.len() as u32).to_be_bytes());
        self.0.extend_from_slice(bytes);
    }
}
