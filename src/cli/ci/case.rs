use git_meta_ledger::guard::ChangeKind;
use git_meta_ledger::{Error, ErrorKind, Outcome};

/// One thing that a command checked, or should have. Its texts are not escaped.
pub struct Case {
    pub(super) class: &'static str,
    pub(super) name: String,
    pub(super) standing: Standing,
    /// The result in a line, then its details.
    pub(super) lines: Vec<String>,
    /// From the root of the repository.
    pub(super) file: Option<String>,
    pub(super) line: Option<usize>,
    /// What became of a test, and the kind of its change.
    pub(super) result: Option<&'static str>,
    pub(super) change: Option<ChangeKind>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Passed,
    Failed,
    NotChecked,
    /// It did not pass, but an option says that it must not fail the command.
    Excused,
    /// It does not apply here, as a test for another platform does not.
    Skipped,
}

impl From<Outcome> for Standing {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Holds => Self::Passed,
            Outcome::Finding => Self::Failed,
            Outcome::Unverified => Self::NotChecked,
        }
    }
}

impl Case {
    pub fn new(class: &'static str, name: &str, standing: Standing, lines: Vec<String>) -> Self {
        Self {
            class,
            name: name.to_owned(),
            standing,
            lines,
            file: None,
            line: None,
            result: None,
            change: None,
        }
    }

    pub fn at(mut self, file: Option<&str>, line: Option<usize>) -> Self {
        self.file = file.map(str::to_owned);
        self.line = file.and(line);
        self
    }

    pub fn changed(mut self, result: Option<&'static str>, change: Option<ChangeKind>) -> Self {
        (self.result, self.change) = (result, change);
        self
    }

    /// For what concerns the command as a whole.
    pub(super) fn of_command(suite: &str, standing: Standing, lines: Vec<String>) -> Self {
        Self::new("command", suite, standing, lines)
    }

    pub(super) fn of_error(suite: &str, error: &anyhow::Error) -> Self {
        let ours = error.downcast_ref::<Error>();
        let standing = match ours.map(Error::kind) {
            Some(ErrorKind::Refused) => Standing::Failed,
            _ => Standing::NotChecked,
        };
        let hints = ours
            .map_or(&[][..], Error::hints)
            .iter()
            .map(crate::words::words);
        let hints = Vec::from_iter(hints).join("\n");
        let mut lines = vec![format!("{error:#}")];
        lines.extend(hints.lines().map(|hint| format!("hint: {hint}")));
        Self::of_command(suite, standing, lines)
    }
}
