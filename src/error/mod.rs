mod hint;

use std::fmt::{self, Display};
use std::path::Path;

pub use hint::{GitFetch, Hint};

/// The result of anything in this library that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation did not happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument or a file cannot be used as it is.
    Input,
    /// Reading, writing or running something failed.
    Io,
    /// There is no git repository here.
    NoRepository,
    /// The repository has no ledger.
    NoLedger,
    /// The data was written by a later release.
    Upgrade,
    /// Something needed for an answer is out of reach, as in a shallow clone.
    Unverified,
    /// The operation was refused because of a finding, such as tampering.
    Refused,
}

/// A failure: what went wrong and where, with a hint at what to do next.
///
/// Both texts may quote untrusted input. Pass them through
/// [`text::printable`](crate::text::printable) before they reach a terminal.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hints: Vec<Hint>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            hints: Vec::new(),
        }
    }

    /// An argument or a file that cannot be used as it is.
    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    /// `action` completes "cannot …".
    pub(crate) fn io(action: impl Display, cause: impl Display) -> Self {
        Self::new(ErrorKind::Io, format!("cannot {action}: {cause}"))
    }

    pub(crate) fn file(verb: &str, path: &Path, cause: impl Display) -> Self {
        Self::io(format_args!("{verb} {}", path.display()), cause)
    }

    /// Replaces the hints with this one.
    pub(crate) fn with_hint(self, hint: impl Into<Hint>) -> Self {
        self.with_hints(vec![hint.into()])
    }

    /// Replaces the hints.
    pub fn with_hints(self, hints: Vec<Hint>) -> Self {
        Self { hints, ..self }
    }

    /// Puts the place where it happened in front of the message.
    pub fn at(mut self, place: impl Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }

    /// For text that no file holds, where a line's number would mislead.
    pub(crate) fn without_line(mut self) -> Self {
        self.message = self.message.trim_start_matches("line 1: ").to_owned();
        self
    }

    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What to do about it.
    pub fn hints(&self) -> &[Hint] {
        &self.hints
    }

    /// The exit code that the command line gives this failure.
    pub fn exit_code(&self) -> u8 {
        match self.kind {
            ErrorKind::Refused => 1,
            ErrorKind::Input | ErrorKind::Io | ErrorKind::NoRepository | ErrorKind::Upgrade => 2,
            ErrorKind::NoLedger | ErrorKind::Unverified => 3,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
