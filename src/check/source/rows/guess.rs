//! What text was taken for, where a store has no type for it.

/// What a cell was taken for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Guess {
    /// Empty text.
    Null,
    /// A number in its shortest spelling: `7`, `1.5`.
    Number,
    /// A number in any other: `7.0`, `1.50`.
    Respelled,
    Boolean,
    /// `NaN` or an infinity.
    NotFinite,
    Time,
    Json,
    Bytes,
    /// A JSON value that is neither an array nor an object, taken for that scalar.
    JsonScalar,
}

impl Guess {
    pub(super) const ALL: [Self; 9] = [
        Self::Null,
        Self::Number,
        Self::Respelled,
        Self::Boolean,
        Self::NotFinite,
        Self::Time,
        Self::Json,
        Self::Bytes,
        Self::JsonScalar,
    ];
}
