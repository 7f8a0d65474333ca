use serde::Serialize;
use serde_json::Value;
use sha2::{Digest as _, Sha256};

use crate::entry::Digest;
use crate::text::excerpt;

/// How many names or ids a report lists in one place.
pub(crate) const MAX_LISTED: usize = 100;
const MAX_CHARS: usize = 100;

/// What a source holds, in a few values. Each kind gives those that it can.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Fingerprint {
    /// How many records there are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record_count: Option<u64>,
    /// A hash of every record's id, in any order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id_set_hash: Option<String>,
    /// A hash of every record's id and content, in any order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content_hash: Option<String>,
    /// The id that the source calls its latest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_id: Option<String>,
    /// A hash of the categories and their counts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub categories_hash: Option<String>,
    /// The greatest time of update. Never compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub latest_timestamp: Option<String>,
    /// The payload's first 100 top-level keys, sorted. Never compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_payload_keys: Option<Vec<String>>,
    /// Of `latest_id` before any secret in it was hidden, which can make two ids look alike.
    #[serde(skip)]
    pub(crate) latest_id_digest: Option<Digest>,
    /// Of the rows, under a key that lasts for this run. Enough crafted rows can give two
    /// tables one `content_hash`, but nobody can aim at this.
    #[serde(skip)]
    pub(crate) keyed_sum: u64,
}

impl Fingerprint {
    /// Whether two full sources have the same rows.
    pub(crate) fn has_rows_of(&self, other: &Self) -> bool {
        self.content_hash == other.content_hash && self.keyed_sum == other.keyed_sum
    }

    /// The fields on which copies must agree, by name.
    pub(crate) fn comparable(&self) -> [(&'static str, Option<Value>); 5] {
        let text = |field: &Option<String>| field.as_deref().map(Value::from);
        [
            ("record_count", self.record_count.map(Value::from)),
            ("id_set_hash", text(&self.id_set_hash)),
            ("content_hash", text(&self.content_hash)),
            ("latest_id", text(&self.latest_id)),
            ("categories_hash", text(&self.categories_hash)),
        ]
    }
}

/// Shortens text that a source controls. Different texts stay different.
pub(crate) fn bounded(text: &str) -> String {
    if text.chars().nth(MAX_CHARS).is_none() {
        return text.to_owned();
    }
    let digest = faster_hex::hex_string(&Sha256::digest(text)[..16]);
    format!("{}{digest}", excerpt(text, MAX_CHARS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_collision_of_the_recorded_hashes_is_no_agreement() {
        let with = |keyed_sum| Fingerprint {
            content_hash: Some("crafted".into()),
            keyed_sum,
            ..Fingerprint::default()
        };
        assert!(with(1).has_rows_of(&with(1)));
        assert!(!with(1).has_rows_of(&with(2)));
    }
}
