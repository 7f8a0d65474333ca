//! What a run said of each test, and which declared test each row belongs to.

use std::collections::HashMap;

use serde::Serialize;

use crate::text::{excerpt, without_colours};

/// Beyond these, a run is refused and messages are dropped, so that memory is bounded.
pub(super) const MAX_ROWS: usize = 2_000_000;
const MAX_MESSAGE_BYTES: usize = 64 << 20;

const NAME_CHARS: usize = 1000;
const MESSAGE_LINES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Passed,
    Failed,
    /// Also a test that is expected to fail.
    Skipped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Row {
    /// `PATH::name`, or `class::name` where the file is not known; only a path for a whole
    /// file or folder. It holds no parameter's value and no subtest, so it may be recorded.
    pub test: String,
    /// With those. Never recorded.
    pub name: String,
    pub verdict: Verdict,
    /// Why it failed or was skipped. Never recorded.
    pub message: String,
}

/// The tests of a file or folder that a row speaks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    All,
    /// Those that have no row of their own.
    Rest,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Results {
    pub rows: Vec<Row>,
    /// By the file, then by the name that the test is declared with.
    declared: HashMap<String, HashMap<String, Vec<usize>>>,
    /// By the file or folder.
    wholes: HashMap<String, Vec<(usize, Reach)>>,
    message_bytes: usize,
    pub(super) is_cut: bool,
}

impl Results {
    /// All rows of the test that `syntax` finds under this name in the tree that was run.
    pub(crate) fn rows_of(&self, path: &str, name: &str, _line: usize) -> Vec<&Row> {
        let own = self.declared.get(path).and_then(|tests| tests.get(name));
        let mut found = own.cloned().unwrap_or_default();
        let above = path.rmatch_indices('/').map(|(at, _)| &path[..at]);
        for place in [path].into_iter().chain(above).chain([""]) {
            let wholes = self.wholes.get(place).into_iter().flatten();
            let is_unheard = found.is_empty();
            found.extend(
                wholes
                    .filter(|it| it.1 == Reach::All || is_unheard)
                    .map(|it| it.0),
            );
        }
        found
            .into_iter()
            .filter_map(|it| self.rows.get(it))
            .collect()
    }

    pub(super) fn has_failure(&self) -> bool {
        self.rows.iter().any(|row| row.verdict == Verdict::Failed)
    }

    /// A row that no declared test owns yet. `name` is the runner's own for it.
    pub(super) fn push(
        &mut self,
        test: &str,
        name: &str,
        verdict: Verdict,
        message: &str,
    ) -> usize {
        if self.rows.len() == MAX_ROWS {
            self.is_cut = true;
            return MAX_ROWS;
        }
        let has_room = self.message_bytes < MAX_MESSAGE_BYTES;
        let message = if has_room {
            brief(message)
        } else {
            String::new()
        };
        self.message_bytes += message.len();
        self.rows.push(Row {
            test: excerpt(test, NAME_CHARS).replace(char::is_control, " "),
            name: excerpt(name, NAME_CHARS).into_owned(),
            verdict,
            message,
        });
        self.rows.len() - 1
    }

    /// A row of the test `declared` in `path`, which the runner calls `name`.
    pub(super) fn add(
        &mut self,
        path: &str,
        declared: &str,
        name: &str,
        verdict: Verdict,
        message: &str,
    ) -> usize {
        let row = self.push(
            &format!("{path}::{declared}"),
            &format!("{path}::{name}"),
            verdict,
            message,
        );
        self.assign(row, path, declared);
        row
    }

    pub(super) fn assign(&mut self, row: usize, path: &str, declared: &str) {
        if !self.is_cut {
            let tests = self.declared.entry(path.to_owned()).or_default();
            tests.entry(declared.to_owned()).or_default().push(row);
        }
    }

    /// A row for a file or folder as a whole.
    pub(super) fn add_whole(&mut self, path: &str, reach: Reach, verdict: Verdict, message: &str) {
        let name = if path.is_empty() { "." } else { path };
        let row = self.push(name, name, verdict, message);
        self.cover(row, path, reach);
    }

    pub(super) fn cover(&mut self, row: usize, path: &str, reach: Reach) {
        if !self.is_cut {
            self.wholes
                .entry(path.to_owned())
                .or_default()
                .push((row, reach));
        }
    }
}

/// The first few lines that say something.
fn brief(message: &str) -> String {
    let message = without_colours(message);
    let is_noise = |line: &str| {
        let line = line.trim();
        line.is_empty()
            || line.starts_with("note: run with `RUST_BACKTRACE")
            || line.starts_with("at ")
                && (line.contains("node_modules")
                    || line.contains("node:")
                    || line.contains("<anonymous>)"))
    };
    let lines = message.lines().filter(|line| !is_noise(line));
    Vec::from_iter(
        lines
            .take(MESSAGE_LINES)
            .map(|line| excerpt(line.trim_end(), 300)),
    )
    .join("\n")
}

/// Adds a line to a message that is being collected, unless it has enough.
pub(super) fn note(message: &mut String, line: &str) {
    if message.len() < 2000 {
        message.extend([&excerpt(line.trim_end(), 300), "\n"]);
    }
}
