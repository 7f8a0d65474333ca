//! The text that Rust's test programs print. Their JSON is not stable.
//!
//! A test can print anything, so the lines count only if the summary agrees with them.

use std::collections::{HashMap, HashSet};

use super::results::{MAX_ROWS, Verdict, note};

pub(super) type Line = (String, Verdict, String);

/// The output of one program, which may hold several runs.
#[derive(Default)]
pub(super) struct Output {
    pub tests: Vec<Line>,
    pub has_begun: bool,
    open: Option<Run>,
}

#[derive(Default)]
struct Run {
    expected: usize,
    tests: Vec<Line>,
    names: HashSet<String>,
    /// The last list of failures.
    listed: HashSet<String>,
    messages: HashMap<String, String>,
    section: Option<String>,
}

impl Output {
    pub(super) fn is_complete(&self) -> bool {
        self.open.is_none()
    }

    /// Says whether the line is a test's result.
    pub(super) fn read(&mut self, line: &str) -> bool {
        let Some(run) = &mut self.open else {
            let count = line
                .rsplit_once("running ")
                .and_then(|it| it.1.split_once(" test"));
            if let Some(Ok(expected)) = count
                .filter(|it| matches!(it.1, "" | "s"))
                .map(|it| it.0.parse())
            {
                self.open = Some(Run {
                    expected,
                    ..Run::default()
                });
                self.has_begun = true;
            }
            return false;
        };
        if let Some(tests) = line
            .split_once("test result: ")
            .and_then(|it| run.finish(it.1))
        {
            self.tests.extend(tests);
            self.open = None;
            false
        } else if run.tests.len() < run.expected.min(MAX_ROWS) {
            run.result(line).is_some()
        } else {
            run.afterword(line);
            false
        }
    }
}

impl Run {
    fn result(&mut self, line: &str) -> Option<()> {
        let (before, after) = line.split_once(" ... ")?;
        let name = before
            .strip_prefix("test ")
            .or_else(|| Some(before.rsplit_once("test ")?.1))?;
        let name = [" - should panic", " - compile fail", " - compile"]
            .iter()
            .find_map(|it| name.strip_suffix(it))
            .unwrap_or(name)
            .trim_end();
        let (verdict, reason) = match after.strip_prefix("ignored") {
            Some(reason) if reason.is_empty() || reason.starts_with(", ") => {
                (Verdict::Skipped, reason.trim_start_matches(", "))
            }
            _ if after == "FAILED" => (Verdict::Failed, ""),
            _ => (Verdict::Passed, ""),
        };
        // One line of a macro can hold several tests of the documentation.
        (self.names.insert(name.to_owned()) || name.contains("(line ")).then(|| {
            self.tests
                .push((name.to_owned(), verdict, reason.to_owned()))
        })
    }

    fn afterword(&mut self, line: &str) {
        let heading = line
            .strip_prefix("---- ")
            .and_then(|it| it.strip_suffix(" stdout ----"));
        if let Some(name) = heading.filter(|it| self.names.contains(*it)) {
            self.section = Some(name.to_owned());
        } else if line == "failures:" {
            (self.listed, self.section) = Default::default();
        } else if let Some(name) = &self.section {
            let message = self.messages.entry(name.clone()).or_default();
            // What it printed before it failed matters less.
            if line.starts_with("thread '") && line.contains(" panicked at ") {
                message.clear();
            }
            note(message, line);
        } else if let Some(name) = line
            .strip_prefix("    ")
            .filter(|it| self.names.contains(*it))
        {
            self.listed.insert(name.to_owned());
        }
    }

    /// `summary` is `ok. 2 passed; 0 failed; 1 ignored; …`.
    fn finish(&mut self, summary: &str) -> Option<Vec<Line>> {
        let count = |word: &str| {
            summary
                .split_once(word)?
                .0
                .rsplit(' ')
                .next()?
                .parse::<usize>()
                .ok()
        };
        let counts = [
            count(" passed")?.checked_add(count(" measured")?)?,
            count(" failed")?,
            count(" ignored")?,
        ];
        let has_failures = counts[1] > 0;
        let verdict = |(name, verdict, _): &Line| {
            if has_failures && self.listed.contains(name) {
                Verdict::Failed
            } else {
                *verdict
            }
        };
        let seen = [Verdict::Passed, Verdict::Failed, Verdict::Skipped]
            .map(|wanted| self.tests.iter().filter(|it| verdict(it) == wanted).count());
        if seen != counts || self.tests.len() != self.expected {
            return None;
        }
        let mut tests = std::mem::take(&mut self.tests);
        for test in &mut tests {
            test.1 = verdict(test);
            if test.1 == Verdict::Failed {
                test.2 = self.messages.remove(&test.0).unwrap_or_default();
            }
        }
        Some(tests)
    }
}
