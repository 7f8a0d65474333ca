use std::fmt::Display;
use std::time::Duration;

/// Why another program gave no answer, told once for all and once for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    /// May go into a shared ledger, so only our own words and numbers: nothing
    /// that the program wrote, and no path, program name or argument.
    pub(crate) cause: String,
    /// For the local terminal only. May have several lines.
    pub(crate) detail: Option<String>,
    /// Whether a deadline passed, so that asking again would only wait again.
    pub(crate) is_timeout: bool,
}

impl Failure {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            detail: None,
            is_timeout: false,
        }
    }

    /// Fails if `json`, from another program, is too large to parse.
    pub(crate) fn if_too_heavy(json: &[u8]) -> Result<(), Self> {
        crate::entry::json::check_weight(json).map_err(|error| Self::new(error.to_string()))
    }

    pub(crate) fn timed_out(limit: Duration) -> Self {
        Self {
            is_timeout: true,
            ..Self::new(format!("timed out after {} s", limit.as_secs_f64()))
        }
    }

    /// Adds a line to the detail.
    pub(crate) fn with_detail(mut self, line: impl Display) -> Self {
        let line = line.to_string();
        let line = crate::text::excerpt(&line, 2000);
        self.detail = Some(match self.detail {
            Some(earlier) => format!("{earlier}\n{line}"),
            None => line.into_owned(),
        });
        self
    }
}
