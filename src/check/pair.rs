//! Two sources against each other. No third source bears on the result.

use serde_json::{Value, json};

use super::Reached;
use crate::check::source::rows::{self, Guess, Guesses};
use crate::entry::json::digest;

/// How well two sources can be compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Overlap {
    Nothing,
    Count,
    Summary,
    /// Both give their rows, but their columns do not pair up.
    Ids,
    Rows,
}

pub(super) struct Pair<'a> {
    pub(super) a: Reached<'a>,
    pub(super) b: Reached<'a>,
    pub(super) overlap: Overlap,
    /// What is spelled differently in rows whose hashes agree.
    disputed: Vec<Guesses>,
    /// Whether their rows were held against each other, and agree whatever their hashes say.
    is_cleared: bool,
}

impl<'a> Pair<'a> {
    /// Each source with every earlier one.
    pub(super) fn all(reached: &[Reached<'a>]) -> Vec<Self> {
        let with_earlier = |(index, &b)| reached.iter().take(index).map(move |&a| Self::new(a, b));
        reached.iter().enumerate().flat_map(with_earlier).collect()
    }

    fn new(a: Reached<'a>, b: Reached<'a>) -> Self {
        let [ours, theirs] = [a, b].map(|it| it.fingerprint);
        let mut disputed = Vec::new();
        let overlap = match a.rows().zip(b.rows()) {
            Some((a, b)) if !a.0.pairs_with(b.0) => Overlap::Ids,
            Some((a, b)) => {
                if ours.has_rows_of(theirs) {
                    disputed = rows::disputed(a, b);
                }
                Overlap::Rows
            }
            None => {
                let fields = ours.comparable().into_iter().zip(theirs.comparable());
                let shared = fields.filter(|(a, b)| a.1.is_some() && b.1.is_some());
                let overlaps = shared.map(|((name, value), _)| match name {
                    "record_count" => Overlap::Count,
                    _ if value.is_some_and(|it| is_blank(&it))
                        && ours.record_count.and(theirs.record_count).is_some() =>
                    {
                        Overlap::Count
                    }
                    _ => Overlap::Summary,
                });
                overlaps.max().unwrap_or(Overlap::Nothing)
            }
        };
        Self {
            a,
            b,
            overlap,
            disputed,
            is_cleared: false,
        }
    }

    pub(super) fn clear(&mut self) {
        self.is_cleared = true;
        self.disputed.clear();
    }

    /// Whether they disagree in any way.
    pub(super) fn differs(&self) -> bool {
        let fields = self.a.fingerprint.comparable();
        self.overlap == Overlap::Ids
            || !self.disputed.is_empty()
            || fields.iter().any(|it| self.differs_in(it.0))
    }

    /// Whether both give the fingerprint's field `name`, and disagree on it.
    pub(super) fn differs_in(&self, name: &str) -> bool {
        fn differ<T: PartialEq>(ours: &Option<T>, theirs: &Option<T>) -> bool {
            ours.is_some() && theirs.is_some() && ours != theirs
        }
        let [ours, theirs] = [self.a, self.b].map(|it| it.fingerprint);
        match name {
            _ if self.is_cleared => false,
            "record_count" => differ(&ours.record_count, &theirs.record_count),
            "id_set_hash" => differ(&ours.id_set_hash, &theirs.id_set_hash),
            "latest_id" => differ(&ours.latest_id_digest, &theirs.latest_id_digest),
            // Hashes over other columns must differ, which says nothing of the rows.
            "content_hash" => self.overlap == Overlap::Rows && !ours.has_rows_of(theirs),
            // Stores spell a category in their own ways (`t`, `True`, 1), so equal rows outrank it.
            _ => {
                let [place, other] = [self.a, self.b].map(|it| it.columns()?.category_place());
                let vouched = place.is_some() && place == other;
                !(vouched && ours.has_rows_of(theirs))
                    && differ(&ours.categories_hash, &theirs.categories_hash)
            }
        }
    }

    /// The columns, by the first source's names, that differ only in the spelling of text.
    pub(super) fn spelled_apart(&self) -> impl Iterator<Item = (&'a str, Guess)> {
        let names = self.a.columns().into_iter().flat_map(|it| it.hashed());
        let disputed = names.zip(&self.disputed);
        disputed.filter_map(|(name, guesses)| Some((name.as_str(), guesses.first()?)))
    }
}

/// An empty id, or the hash of no categories. To agree on it shows nothing.
fn is_blank(value: &Value) -> bool {
    value == "" || digest(&json!({})).is_ok_and(|none| *value == none)
}
