//! The report that our plugins write: a line of JSON for each event.

use std::fs::File;
use std::io::{BufReader, Read};

use serde::Deserialize;

use super::results::{MAX_ROWS, Verdict};
use super::session::{Session, no_report, unfinished, unreadable};
use crate::process::{Failure, Finished, Launch, Listener};
use crate::progress::Progress;

/// The plugins know these names, and look beside themselves.
const EVENTS: &str = "events.jsonl";
const TICKS: &str = "ticks";
const ONLY: &str = "only.json";

pub(super) const MAX_REPORT_MIB: u64 = 512;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Event {
    Start,
    End,
    Passed(Case),
    Failed(Case),
    Skipped(Case),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Case {
    /// A file or folder, as the runner spells it.
    pub path: String,
    /// The groups around the test, then the test. Empty for the path as a whole.
    pub titles: Vec<String>,
    /// Parameters and subtests.
    pub suffix: String,
    pub line: Option<usize>,
    pub message: String,
    /// The files and names of the tests that it inherits.
    pub origins: Vec<(String, String)>,
}

pub(super) type Cases = Vec<(Verdict, Case)>;

/// A plugin adds a byte to a file for each test that it has finished.
struct Ticks<'a> {
    file: Option<File>,
    seen: u64,
    progress: &'a Progress,
}

impl Listener for Ticks<'_> {
    fn tick(&mut self) {
        let size = self.file.as_ref().and_then(|it| it.metadata().ok());
        let size = size.map_or(0, |it| it.len()).max(self.seen);
        self.progress.advance(size - self.seen);
        self.seen = size;
    }
}

/// Tells a plugin which files to run.
pub(super) fn write_only(session: &Session) -> Result<(), Failure> {
    let full = |path: &String| session.root.join(path).display().to_string();
    let only = session
        .job
        .only
        .map(|it| Vec::from_iter(it.iter().map(full)));
    session
        .write(ONLY, &serde_json::json!(only).to_string())
        .map(drop)
}

/// Runs a command that loads a plugin. The inner failure is about its report.
pub(super) fn collect(
    session: &Session,
    launch: &Launch,
) -> Result<(Finished, Result<Cases, Failure>), Failure> {
    write_only(session)?;
    let events = session.write(EVENTS, "")?;
    let mut ticks = Ticks {
        file: File::open(session.write(TICKS, "")?).ok(),
        seen: 0,
        progress: session.job.progress,
    };
    let finished = session.run(launch, &mut ticks)?;
    ticks.tick();
    let cases = open(events.as_ref())
        .and_then(read)
        .and_then(|read| match read {
            (_, 0, _) => Err(no_report(&finished)),
            (_, starts, ends) if starts != ends => Err(unfinished(&finished)),
            (cases, ..) => Ok(cases),
        });
    Ok((finished, cases))
}

/// A report, if it is within the limit.
pub(super) fn open(path: &std::path::Path) -> Result<BufReader<impl Read + use<>>, Failure> {
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > MAX_REPORT_MIB << 20 {
        return Err(Failure::new(format!(
            "the runner's report is larger than {MAX_REPORT_MIB} MiB"
        )));
    }
    Ok(BufReader::new(file.take(MAX_REPORT_MIB << 20)))
}

/// The cases, and how many runs started and ended.
pub(super) fn read(input: impl Read) -> Result<(Cases, usize, usize), Failure> {
    let (mut cases, mut starts, mut ends) = (Vec::new(), 0_usize, 0);
    for event in serde_json::Deserializer::from_reader(input).into_iter() {
        match event.map_err(unreadable)? {
            Event::Start => starts += 1,
            Event::End => ends += 1,
            _ if cases.len() > MAX_ROWS => {}
            Event::Passed(case) => cases.push((Verdict::Passed, case)),
            Event::Failed(case) => cases.push((Verdict::Failed, case)),
            Event::Skipped(case) => cases.push((Verdict::Skipped, case)),
        }
    }
    Ok((cases, starts, ends))
}
