//! Jest, through its own JSON: a reporter of ours would replace the project's.

use serde::Deserialize;

use super::events::{self, Case, Cases};
use super::session::{Session, conclude, no_report, pass, take_option, unfinished, unreadable};
use super::{Results, Verdict, titles};
use crate::process::{Failure, Listener};
use crate::progress::Progress;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report {
    #[serde(default)]
    was_interrupted: bool,
    test_results: Vec<File>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    status: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Test>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Test {
    ancestor_titles: Vec<String>,
    title: String,
    status: String,
    #[serde(default)]
    failing: bool,
    failure_messages: Option<Vec<String>>,
    location: Option<Location>,
}

#[derive(Deserialize)]
struct Location {
    line: Option<usize>,
}

/// Counts the marks that `--verbose` prints.
struct Marks<'a>(&'a Progress);

impl Listener for Marks<'_> {
    fn line(&mut self, line: &str) -> bool {
        if line
            .trim_start()
            .starts_with(['✓', '√', '✕', '×', '○', '✎'])
        {
            self.0.advance(1);
        }
        true
    }
}

pub(super) fn run(session: &Session) -> Result<Results, Failure> {
    let (mut launch, path) = (session.launch(), session.file("jest.json"));
    let theirs = take_option(&mut launch.args, "--outputFile");
    let narrows = session.job.only.is_some() && !has_filter(session);
    let output = format!("--outputFile={}", path.display());
    pass(
        &mut launch,
        &[
            "--json",
            &output,
            "--testLocationInResults",
            "--verbose",
            "--ci",
        ],
    );
    pass(
        &mut launch,
        &[
            "--updateSnapshot=false",
            "--bail=0",
            "--watch=false",
            "--watchAll=false",
        ],
    );
    if narrows {
        events::write_only(session)?;
        session.write("events.cjs", include_str!("plugins/events.cjs"))?;
        let filter = session.write("jest_only.cjs", include_str!("plugins/jest_only.cjs"))?;
        pass(
            &mut launch,
            &[&format!("--filter={filter}"), "--passWithNoTests"],
        );
    }
    let finished = session.run(&launch, &mut Marks(session.job.progress))?;
    let read = || {
        if !path.exists() {
            return Err(no_report(&finished));
        }
        if let Some(theirs) = theirs {
            let failed = |error| {
                Failure::new("the suite's --outputFile could not be written").with_detail(error)
            };
            std::fs::copy(&path, session.dir.join(theirs)).map_err(failed)?;
        }
        let report: Report = serde_json::from_reader(events::open(&path)?).map_err(unreadable)?;
        if report.was_interrupted {
            return Err(unfinished(&finished));
        }
        Ok(titles::results(session, report.cases()))
    };
    conclude(&finished, read(), &[])
}

/// Whether the project may have a filter or shards, which a filter of ours would upset.
fn has_filter(session: &Session) -> bool {
    let suite = session.job.suite;
    let usual =
        ["js", "cjs", "mjs", "ts", "cts", "mts", "json"].map(|it| format!("jest.config.{it}"));
    let named = suite
        .run
        .iter()
        .filter_map(|it| it.rsplit('=').next())
        .filter(|it| it.contains(".js") || it.contains(".config."));
    let files = usual
        .iter()
        .map(String::as_str)
        .chain(named)
        .chain(["package.json"]);
    let texts = files.filter_map(|it| session.source(&session.relative(it)?));
    let signs = ["--filter", "--shard", "filter:", "filter\":", "filter':"];
    texts
        .chain([suite.run.join(" ")])
        .any(|text| signs.iter().any(|it| text.contains(it)))
}

impl Report {
    pub(super) fn cases(self) -> Cases {
        let mut cases = Vec::new();
        for file in self.test_results {
            if file.status == "failed"
                && file
                    .assertion_results
                    .iter()
                    .all(|it| it.status != "failed")
            {
                let (path, message) = (file.name.clone(), file.message);
                cases.push((
                    Verdict::Failed,
                    Case {
                        path,
                        message,
                        ..Case::default()
                    },
                ));
            }
            for mut test in file.assertion_results {
                let (verdict, message) = match &*test.status {
                    "failed" => (
                        Verdict::Failed,
                        test.failure_messages.unwrap_or_default().join("\n"),
                    ),
                    "passed" if test.failing => (Verdict::Skipped, "expected to fail".to_owned()),
                    "passed" => (Verdict::Passed, String::new()),
                    _ => (Verdict::Skipped, String::new()),
                };
                test.ancestor_titles.push(test.title);
                let (path, titles) = (file.name.clone(), test.ancestor_titles);
                let line = test.location.and_then(|it| it.line);
                cases.push((
                    verdict,
                    Case {
                        path,
                        titles,
                        line,
                        message,
                        ..Case::default()
                    },
                ));
            }
        }
        cases
    }
}
