//! The kinds of change that parsing tells apart.

use serde::Serialize;

/// What a change does to a test's checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// It only adds assertions or cases, or changes a docstring or a type annotation.
    Extended,
    /// It is the same body, under another name.
    Renamed,
    /// It is any other change that keeps the checks, here or in another test.
    Reworked,
    /// A check is lost, looser or out of reach, or it cannot be told that none is.
    Weakened,
}

impl ChangeKind {
    /// Its name, as in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Extended => "extended",
            Self::Renamed => "renamed",
            Self::Reworked => "reworked",
            Self::Weakened => "weakened",
        }
    }
}
