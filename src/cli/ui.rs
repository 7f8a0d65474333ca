//! Everything that the user sees passes through here, so that no text from a
//! payload, a file or a server can steer the terminal or a CI runner.

use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;

use git_meta_ledger::text::{grouped, printable};
use git_meta_ledger::{Error, Hint, Outcome};
use serde::Serialize;

use super::{interrupt, meter, writes};

/// Results go to stdout; notes and errors to stderr.
///
/// A failed write does not stop the command. It is kept for [`Ui::finish`], so
/// that a closed pipe cannot turn a finding into a pass.
pub struct Ui {
    stdout: BufWriter<Stdout>,
    failure: Option<io::Error>,
    has_results: bool,
    /// Takes the lines in place of stdout, during [`Ui::capture`].
    captured: Option<Vec<String>>,
    /// Whether `--all` was given.
    pub lists_all: bool,
    /// Ends the line that counts what a list left out.
    pub how_to_see_all: &'static str,
    /// Starts each line on stderr.
    pub prefix: &'static str,
    /// The hints that were given.
    pub hinted: Vec<String>,
}

impl Ui {
    pub fn new() -> Self {
        Self {
            stdout: BufWriter::with_capacity(1 << 16, io::stdout()),
            failure: None,
            has_results: false,
            captured: None,
            lists_all: false,
            how_to_see_all: "; --all lists them",
            prefix: "",
            hinted: Vec::new(),
        }
    }

    /// One line of the result. Line breaks inside it are escaped.
    pub fn line(&mut self, text: impl Display) {
        let text = text.to_string();
        match &mut self.captured {
            Some(lines) => lines.push(text),
            None => self.verbatim(&shown(&text)),
        }
    }

    /// The lines that `print` would show, not yet escaped.
    pub fn capture(&mut self, print: impl FnOnce(&mut Self)) -> Vec<String> {
        let outer = self.captured.replace(Vec::new());
        print(self);
        std::mem::replace(&mut self.captured, outer).unwrap_or_default()
    }

    /// One JSON value on one line.
    pub fn json(&mut self, value: &impl Serialize) {
        match serde_json::to_string(value) {
            Ok(json) => self.line(json),
            Err(error) => self.failure = Some(error.into()),
        }
    }

    /// One line whose exact bytes matter.
    pub fn verbatim(&mut self, line: &str) {
        if !std::mem::replace(&mut self.has_results, true) {
            meter::make_way_for_results();
        }
        if self.failure.is_none() {
            self.failure = writeln!(self.stdout, "{line}").err();
        }
    }

    /// Long output can stop once nobody receives it.
    pub fn wants_more(&self) -> ControlFlow<()> {
        match self.failure {
            Some(_) => ControlFlow::Break(()),
            None => ControlFlow::Continue(()),
        }
    }

    pub fn flush(&mut self) {
        if self.failure.is_none() {
            self.failure = self.stdout.flush().err();
        }
    }

    pub fn note(&mut self, text: impl Display) {
        self.aside("note", text);
    }

    pub fn warning(&mut self, text: impl Display) {
        self.aside("warning", text);
    }

    /// The first few of `texts`, and a count of the rest.
    pub fn asides(&mut self, label: &str, texts: impl IntoIterator<Item = impl Display>) {
        let most = if self.lists_all { usize::MAX } else { 8 };
        let mut texts = texts.into_iter();
        texts
            .by_ref()
            .take(most)
            .for_each(|it| self.aside(label, it));
        if let more @ 1.. = texts.count() {
            let more = grouped(more as u64);
            self.aside(label, format!("… and {more} more{}", self.how_to_see_all));
        }
    }

    /// An error, and its hint.
    pub fn error(&mut self, error: &anyhow::Error) {
        self.aside("error", format_args!("{error:#}"));
        self.hints(error.downcast_ref().map_or(&[], Error::hints));
    }

    /// Help, or a usage error, which may quote an argument.
    pub fn usage(error: &clap::Error) -> ExitCode {
        if !error.use_stderr() {
            error.exit();
        }
        for line in error.to_string().lines() {
            drop(writeln!(io::stderr(), "{}", printable(line)));
        }
        ExitCode::from(2)
    }

    /// What to do next. Each line of `text` is labelled.
    pub fn hint(&mut self, text: &str) {
        for line in text.lines() {
            self.aside("hint", line);
            self.hinted.push(line.to_owned());
        }
    }

    pub fn hints(&mut self, hints: &[Hint]) {
        hints
            .iter()
            .for_each(|hint| self.hint(&crate::words::words(hint)));
    }

    pub fn aside(&mut self, label: &str, text: impl Display) {
        self.flush();
        // With stderr gone, there is nowhere left to report that.
        meter::hidden(|| {
            drop(writeln!(
                io::stderr(),
                "{}{label}: {}",
                self.prefix,
                shown(&text.to_string())
            ))
        });
    }

    /// Reports how the command ended, and gives its exit code.
    pub fn finish(mut self, result: anyhow::Result<Outcome>) -> ExitCode {
        meter::stop();
        self.flush();
        let has_written = result.is_ok() && writes::has_begun();
        let mut code = match result {
            Ok(outcome) => outcome.exit_code(),
            Err(error) => {
                self.error(&error);
                error.downcast_ref().map_or(2, Error::exit_code)
            }
        };
        let lost = self.failure.take();
        if let Some(cause) = lost.filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
            // A script that saw a write fail would repeat it.
            let is_harmless = has_written && writes::is_the_point();
            let label = if is_harmless { "warning" } else { "error" };
            self.aside(label, format_args!("cannot write the output: {cause}"));
            if has_written {
                let log = crate::words::meta("log");
                self.note(format_args!(
                    "the ledger was written all the same; `{log}` shows it"
                ));
            }
            if code == 0 && !is_harmless {
                code = 2;
            }
        }
        interrupt::exit_if_delayed();
        ExitCode::from(code)
    }
}

/// Safe for a terminal. A tab is harmless as spaces, and easier to read than its escape.
fn shown(text: &str) -> String {
    printable(&text.replace('\t', "    ")).into_owned()
}
