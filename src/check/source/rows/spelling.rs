//! Whether two copies spell their text alike, where that counts.
//!
//! All the copies of an object are hashed in one [`Form`](super::Form), which may take
//! the text `1.50` for the number 1.5. That is too lenient for a pair in which one
//! store says that the column is text. So each reading also sums, by column, the
//! text behind its guesses. [`disputed`] then holds each pair to the sums that its
//! own two stores call for, with no second reading.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use foldhash::SharedSeed;
use foldhash::quality::SeedableRandomState;

use super::{As, Columns, Guess, Types};

impl Guess {
    /// The rule under which this spelling would not count.
    pub(crate) fn excused_by(self) -> Option<As> {
        match self {
            Self::Number | Self::Respelled | Self::Boolean | Self::NotFinite => Some(As::Number),
            Self::Time => Some(As::Timestamp),
            Self::Json | Self::JsonScalar => Some(As::Json),
            Self::Null | Self::Bytes => None,
        }
    }
}

/// A set of guesses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Guesses(u16);

impl Guesses {
    pub(super) fn has(self, guess: Guess) -> bool {
        self.0 & 1 << guess as u8 != 0
    }

    pub(super) fn add(&mut self, guess: Guess) {
        self.0 |= 1 << guess as u8;
    }

    pub(crate) fn first(self) -> Option<Guess> {
        Guess::ALL.into_iter().find(|guess| self.has(*guess))
    }
}

/// What one column of one copy held.
#[derive(Clone, Default)]
pub(super) struct Seen {
    /// The values that were of that type in the store, with no guess.
    pub(super) native: Guesses,
    /// Whether some text spells no value of another type, nor a missing one.
    pub(super) words: bool,
    /// Whether some text is `0` or `1`, for which a boolean could be taken.
    has_bit: bool,
    guessed: Guesses,
    sums: [u128; Guess::ALL.len()],
}

/// What a reading saw in the id, and then in each content column.
pub(crate) struct Spellings {
    types: Types,
    pub(super) columns: Vec<Seen>,
    /// The guesses of the row that is being read: column, guess, and the text's hash.
    pending: Vec<(usize, Guess, u64)>,
}

/// The sums are never stored, so a key that lasts for one run keeps them from being forged.
#[inline]
pub(super) fn keyed_hash(bytes: &[u8]) -> u64 {
    fn random() -> u64 {
        RandomState::new().hash_one(0)
    }
    static SEED: LazyLock<SharedSeed> = LazyLock::new(|| SharedSeed::from_u64(random()));
    static KEY: LazyLock<SeedableRandomState> =
        LazyLock::new(|| SeedableRandomState::with_seed(random(), &SEED));
    KEY.hash_one(bytes) | 1
}

impl Spellings {
    pub(super) fn new(types: Types, columns: usize) -> Self {
        Self {
            types,
            columns: vec![Seen::default(); columns],
            pending: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn note(&mut self, column: usize, guess: Guess, text: &[u8]) {
        self.columns[column].has_bit |= matches!(text, b"0" | b"1");
        // Without types, these two have no other spelling to be told apart from.
        if self.types != Types::None || !matches!(guess, Guess::Null | Guess::Number) {
            self.pending.push((column, guess, keyed_hash(text)));
        }
    }

    /// Ties the guesses to their row, so that two rows cannot swap spellings.
    #[inline]
    pub(super) fn end_row(&mut self, row: &[u8]) {
        if self.pending.is_empty() {
            return;
        }
        let row = u128::from(keyed_hash(row));
        for (column, guess, text) in self.pending.drain(..) {
            let seen = &mut self.columns[column];
            seen.guessed.add(guess);
            let sum = &mut seen.sums[guess as usize];
            *sum = sum.wrapping_add(row * u128::from(text));
        }
    }

    /// Adds what another thread saw of the same table.
    pub(super) fn merge(&mut self, other: Self) {
        for (ours, theirs) in self.columns.iter_mut().zip(other.columns) {
            ours.native.0 |= theirs.native.0;
            ours.guessed.0 |= theirs.guessed.0;
            ours.words |= theirs.words;
            ours.has_bit |= theirs.has_bit;
            for (sum, more) in ours.sums.iter_mut().zip(theirs.sums) {
                *sum = sum.wrapping_add(more);
            }
        }
    }

    /// Whether some text was taken for a value of another type.
    pub(crate) fn has_guesses(&self) -> bool {
        let guessed = |seen: &Seen| seen.guessed != Guesses::default();
        self.columns.iter().any(guessed)
    }
}

/// One column of one copy.
struct Column<'a> {
    types: Types,
    seen: &'a Seen,
    is_declared_text: bool,
    rule: Option<As>,
}

impl Column<'_> {
    /// Whether this store says that what was taken for `guess` is text, as against `other`.
    fn insists(&self, guess: Guess, other: &Self) -> bool {
        let untyped = other.types == Types::None;
        // Against CSV, the text `7` only has to rule out `7.0`.
        let has_some = self.seen.guessed.has(guess)
            || untyped && guess == Guess::Respelled && self.seen.guessed.has(Guess::Number)
            || untyped && guess == Guess::Boolean && self.seen.has_bit;
        let native = other.seen.native;
        match (self.types, guess) {
            (Types::None, _) if self.rule == Some(As::Text) => has_some,
            // Two files have only the column's other values to go by.
            (Types::None, _) => untyped && self.seen.words,
            _ if !has_some => false,
            _ if self.types == other.types => true,
            (_, Guess::Null | Guess::Number) => !untyped,
            (_, Guess::JsonScalar) => false,
            _ if self.rule == Some(As::Text) => true,
            // A store that lacks a type must keep its values as text.
            (Types::Sqlite, Guess::Time | Guess::Json) => {
                self.is_declared_text && !native.has(guess)
            }
            (Types::Json, Guess::Time) => false,
            (Types::Json, Guess::Bytes) => !native.has(guess),
            (Types::Json, Guess::NotFinite) => {
                !native.has(Guess::Number) && !native.has(Guess::Time)
            }
            _ => true,
        }
    }
}

/// For the id and then each content column of two copies whose columns pair up: the
/// guesses whose spelling counts and is not the same. Empty, if there is none.
pub(crate) fn disputed(a: (&Columns, &Spellings), b: (&Columns, &Spellings)) -> Vec<Guesses> {
    let in_column = |(a, b): (Column, Column)| {
        let mut disputed = Guesses::default();
        for guess in Guess::ALL {
            let is_excused = |it: &Column| it.rule.is_some() && it.rule == guess.excused_by();
            if a.seen.sums[guess as usize] != b.seen.sums[guess as usize]
                && (a.insists(guess, &b) || b.insists(guess, &a))
                && !(is_excused(&a) || is_excused(&b))
            {
                disputed.add(guess);
            }
        }
        disputed
    };
    let mut found: Vec<_> = each_column(a).zip(each_column(b)).map(in_column).collect();
    if found.iter().all(|it| it.first().is_none()) {
        found.clear();
    }
    found
}

/// For each column of the key: the guesses that would take two of its labels for one.
pub(super) fn of_labels(columns: &Columns, spellings: &Spellings) -> Vec<Guesses> {
    let in_column = |column: Column| {
        let mut strict = Guesses::default();
        let is_text = column.seen.words || column.rule == Some(As::Text);
        for guess in [Guess::Number, Guess::Respelled, Guess::Boolean] {
            if is_text && column.rule != Some(As::Number) && column.seen.guessed.has(guess) {
                strict.add(guess);
            }
        }
        strict
    };
    let key = each_column((columns, spellings)).take(columns.key.len());
    key.map(in_column).collect()
}

fn each_column<'a>(
    (columns, spellings): (&'a Columns, &'a Spellings),
) -> impl Iterator<Item = Column<'a>> {
    let all = columns.hashed().zip(&spellings.columns);
    all.map(|(name, seen)| Column {
        types: spellings.types,
        seen,
        is_declared_text: columns.declared_text.contains(name),
        rule: columns.rule_of(name).and_then(|it| it.as_type),
    })
}
