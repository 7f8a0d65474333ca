//! Why a tool call failed, in words for the agent.

use std::fmt::{self, Display};

use git_meta_ledger::text::excerpt;

/// The longest message or hint. Either may quote a registry or an argument.
const MAX_CHARS: usize = 4000;

pub(super) type Result<T, E = ToolError> = std::result::Result<T, E>;

#[derive(Debug)]
pub(super) struct ToolError {
    message: String,
    hints: Vec<String>,
}

impl ToolError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            hints: Vec::new(),
        }
    }

    pub(super) fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hints.push(hint.into());
        self
    }
}

impl From<git_meta_ledger::Error> for ToolError {
    fn from(error: git_meta_ledger::Error) -> Self {
        Self {
            message: error.to_string(),
            hints: error.hints().iter().map(crate::words::words).collect(),
        }
    }
}

impl Display for ToolError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&excerpt(&self.message, MAX_CHARS))?;
        let mut hints = self.hints.iter();
        hints.try_for_each(|hint| write!(f, "\nhint: {}", excerpt(hint, MAX_CHARS)))
    }
}
