//! The label that keeps one place's verdicts apart from another's.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::text::excerpt;
use crate::{Error, Result};

const VARIABLE: &str = "GIT_META_ENV";

/// Where a check ran, such as `production`.
///
/// It has no capitals, so that one place cannot become two by a slip of case.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Environment(String);

impl Environment {
    /// The one that `GIT_META_ENV` names. An empty variable names none.
    pub fn from_variable() -> Result<Option<Self>> {
        let given = std::env::var_os(VARIABLE).filter(|label| !label.is_empty());
        let parsed = given.map(|label| label.to_string_lossy().parse());
        parsed.transpose().map_err(|it: Error| it.at(VARIABLE))
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Environment {
    type Err = Error;

    fn from_str(label: &str) -> Result<Self> {
        let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let allowed = |c: char| plain(c) || "._-/".contains(c);
        if label.len() <= 64 && label.starts_with(plain) && label.chars().all(allowed) {
            return Ok(Self(label.to_owned()));
        }
        let problem = format!("'{}' cannot name an environment", excerpt(label, 80));
        Err(Error::input(problem)
            .with_hint("use up to 64 of a-z, 0-9 and . _ - /, with a letter or digit first"))
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
