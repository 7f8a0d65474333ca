//! What a witness says to `add-checkpoint`. Only a signature in it can be checked.

use crate::chain::proof::{SignatureLine, decimal};
use crate::text::excerpt;

pub(crate) enum Reply {
    Signed(Vec<SignatureLine>),
    /// It has seen this many entries, and not as many as the request says.
    Conflict(u64),
    /// The checkpoint does not extend the one that it has.
    Inconsistent,
    UnknownLog,
    UnknownKey,
    Failed(String),
}

impl Reply {
    pub(super) const MAX_BYTES: usize = 1 << 16;
    pub(crate) const QUOTED_CHARS: usize = 120;

    pub(crate) fn read(status: u16, body: &[u8]) -> Self {
        if body.len() > Self::MAX_BYTES {
            let limit = Self::MAX_BYTES;
            return Self::Failed(format!("its reply is past the limit of {limit} bytes"));
        }
        let text = String::from_utf8_lossy(body);
        let text = text.trim();
        let reply = match status {
            200 => SignatureLine::parse_all(&format!("{text}\n")).map(Self::Signed),
            403 => Some(Self::UnknownKey),
            404 => Some(Self::UnknownLog),
            409 => decimal(text).map(Self::Conflict),
            422 => Some(Self::Inconsistent),
            _ => None,
        };
        let first_line = excerpt(text.lines().next().unwrap_or_default(), Self::QUOTED_CHARS);
        reply.unwrap_or_else(|| Self::Failed(format!("answered {status} \"{first_line}\"")))
    }
}
