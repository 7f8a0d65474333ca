//! `--format`: a command lists its results as cases, which a CI service is
//! given in its own notation.

mod case;
mod github;
mod junit;
mod sarif;
mod summary;

use anyhow::ensure;
use git_meta_ledger::Outcome;
use serde::Serialize;

pub use self::case::{Case, Standing};
use super::{Context, Ui};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// Lines for people
    Text,
    /// One JSON report a line
    Json,
    /// One JUnit XML document
    Junit,
    /// The text, then annotations and a job summary for GitHub Actions
    Github,
    /// One SARIF 2.1.0 log
    Sarif,
}

#[derive(clap::Args)]
pub struct FormatArg {
    /// How to print the results [default: text]
    #[arg(long)]
    format: Option<Format>,
    /// The same as --format json
    #[arg(long)]
    json: bool,
}

impl FormatArg {
    /// Runs `command`, then prints its cases. An error that ends it is a case
    /// too, so that a CI service never sees an empty or a passing report of it.
    pub fn report(
        &self,
        suite: &'static str,
        context: &mut Context,
        command: impl FnOnce(&mut Context, &mut Results) -> anyhow::Result<Outcome>,
    ) -> anyhow::Result<Outcome> {
        let mut results = Results {
            format: self.chosen()?,
            suite,
            cases: Vec::new(),
        };
        let result = command(context, &mut results);
        if let Err(error) = &result {
            results.add(Case::of_error(suite, error));
        }
        match results.format {
            Format::Text | Format::Json => {}
            Format::Junit => junit::print(suite, &results.cases, &mut context.ui)?,
            Format::Github => {
                github::print(&results.cases, &mut context.ui);
                summary::append(suite, &results.cases, &mut context.ui);
            }
            Format::Sarif => context.ui.json(&sarif::log(suite, &results.cases)),
        }
        result
    }

    fn chosen(&self) -> anyhow::Result<Format> {
        if !self.json {
            return Ok(self.format.unwrap_or(Format::Text));
        }
        ensure!(
            matches!(self.format, None | Some(Format::Json)),
            "--json cannot be used with another --format: give one of them"
        );
        Ok(Format::Json)
    }
}

/// What a command has found so far.
pub struct Results {
    format: Format,
    suite: &'static str,
    cases: Vec<Case>,
}

impl Results {
    /// Prints lines for people, if the format has any.
    pub fn text(&self, ui: &mut Ui, print: impl FnOnce(&mut Ui)) {
        if matches!(self.format, Format::Text | Format::Github) {
            print(ui);
        }
    }

    /// Prints `report` now, if the format is JSON.
    pub fn json(&self, ui: &mut Ui, report: &impl Serialize) {
        if self.format == Format::Json {
            ui.json(report);
        }
    }

    pub fn has_cases(&self) -> bool {
        !matches!(self.format, Format::Text | Format::Json)
    }

    pub fn add(&mut self, case: Case) {
        if self.has_cases() {
            self.cases.push(case);
        }
    }

    /// Warns that the command had nothing to work on.
    pub fn found_nothing(&mut self, why: &str, standing: Standing, ui: &mut Ui) {
        ui.warning(why);
        self.add(Case::of_command(self.suite, standing, vec![why.to_owned()]));
    }

    /// A finding keeps its exit code when its verdict could not be recorded.
    pub fn conclude(
        &mut self,
        outcome: Outcome,
        recorded: anyhow::Result<()>,
        ui: &mut Ui,
    ) -> anyhow::Result<Outcome> {
        match recorded {
            Err(error) if outcome == Outcome::Finding => {
                ui.error(&error);
                self.add(Case::of_error(self.suite, &error));
                Ok(outcome)
            }
            recorded => recorded.map(|()| outcome),
        }
    }
}
