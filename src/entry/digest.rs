use std::fmt;
use std::ops::Deref;

use faster_hex::CheckCase;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest as _, Sha256};

/// A SHA-256 value, written as 64 lowercase hex digits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(pub(crate) [u8; 32]);

impl Digest {
    pub(crate) const ZERO: Self = Self([0; 32]);
    pub(crate) const HEX_DIGITS: usize = 64;

    /// The hash of `parts`, joined with nothing between them.
    pub(crate) fn of(parts: &[impl AsRef<[u8]>]) -> Self {
        let mut hasher = Sha256::new();
        for part in parts {
            hasher.update(part);
        }
        Self(hasher.finalize().into())
    }

    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        let bytes = faster_hex::hex_decode_array_with_case(text.as_bytes(), CheckCase::Lower);
        bytes.ok().map(Self)
    }

    pub(crate) fn hex(&self) -> Hex {
        let mut digits = [0; 64];
        // It fails only for a buffer that is too short.
        let _ = faster_hex::hex_encode(&self.0, &mut digits);
        Hex(digits)
    }

    /// Enough digits to tell entries apart in a message.
    pub fn short(&self) -> String {
        self.hex()[..12].to_owned()
    }
}

/// A digest's text, without an allocation.
pub(crate) struct Hex([u8; 64]);

impl Deref for Hex {
    type Target = str;

    fn deref(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default()
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.hex())
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_hex(&String::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("a digest is not 64 lowercase hex digits"))
    }
}
