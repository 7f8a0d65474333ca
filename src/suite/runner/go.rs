//! `go test -json`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Deserialize;

use super::go_sources::{Modules, Package};
use super::results::{MAX_ROWS, Reach, Results, Verdict, note};
use super::session::{Session, conclude, no_report, unfinished};
use crate::process::{Failure, Listener};
use crate::progress::Progress;

pub(super) fn run(session: &Session) -> Result<Results, Failure> {
    let mut launch = session.launch();
    let args = &mut launch.args;
    args.retain(|it| {
        !matches!(
            it.trim_start_matches('-'),
            "failfast" | "failfast=true" | "test.failfast"
        )
    });
    let mut ours = vec!["-json".to_owned(), "-failfast=false".to_owned()];
    // Any count keeps Go from answering out of its cache.
    if !args
        .iter()
        .any(|it| it.trim_start_matches('-').split('=').next() == Some("count"))
    {
        ours.push("-count=1".into());
    }
    let end = args
        .iter()
        .position(|it| it == "-args" || it == "--args")
        .unwrap_or(args.len());
    args.splice(end..end, ours);
    let is_narrowed = narrow(session, args).is_some();
    let mut report = Report::new(session.job.progress);
    let finished = session.run(&launch, &mut report)?;
    if report.packages.is_empty() && is_narrowed && finished.said("no packages to test") {
        return Ok(Results::default());
    }
    let results = match () {
        () if report.packages.is_empty() => Err(no_report(&finished)),
        () if !report.is_complete() => Err(unfinished(&finished)),
        () => Ok(report.results(session)),
    };
    conclude(&finished, results, &[])
}

/// Puts the folders of the wanted files in the place of `./...`.
fn narrow(session: &Session, args: &mut Vec<String>) -> Option<()> {
    let at = args.iter().position(|it| it == "./...")?;
    let is_value = at > 0 && args[at - 1].ends_with("-coverpkg");
    if is_value || args.iter().any(|it| it.starts_with("-C")) {
        return None;
    }
    let mut patterns = BTreeSet::new();
    for file in session.job.only? {
        let file = session.root.join(file);
        let folder = file.parent()?.strip_prefix(&session.dir).ok()?;
        let parts: Vec<_> = folder.iter().map(|it| it.to_str()).collect::<Option<_>>()?;
        let is_hidden =
            |it: &&str| it.starts_with(['.', '_']) || matches!(*it, "testdata" | "vendor");
        let mut above = folder.ancestors().take(parts.len());
        if parts.is_empty()
            || parts.iter().any(is_hidden)
            || above.any(|it| session.dir.join(it).join("go.mod").exists())
        {
            return None;
        }
        // Named outright, a package for another system would be an error.
        patterns.insert(format!("./{}/...", parts.join("/")));
    }
    (1..=200)
        .contains(&patterns.len())
        .then(|| drop(args.splice(at..=at, patterns)))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event {
    action: String,
    package: String,
    test: String,
    output: String,
    import_path: String,
    failed_build: String,
}

#[derive(Default)]
struct Run {
    verdict: Option<Verdict>,
    output: String,
    /// What each test that has not ended has printed.
    open: BTreeMap<String, String>,
    ended: Vec<(String, Verdict, String)>,
    has_panicked: bool,
}

pub(super) struct Report<'a> {
    packages: BTreeMap<String, Run>,
    /// The compiler's words, by what it was building.
    builds: HashMap<String, String>,
    /// Before Go 1.24, they are plain text.
    plain: String,
    rows: usize,
    progress: &'a Progress,
}

impl Listener for Report<'_> {
    fn line(&mut self, line: &str) -> bool {
        if let Ok(event @ Event { .. }) = serde_json::from_str(line)
            && !event.action.is_empty()
        {
            self.take(event);
            return false;
        }
        let unbuilt = line
            .strip_prefix("FAIL\t")
            .filter(|it| it.ends_with(" failed]"));
        match unbuilt.and_then(|it| it.split(' ').next()) {
            Some(package) => {
                let run = self.packages.entry(package.to_owned()).or_default();
                (run.verdict, run.output) = (Some(Verdict::Failed), self.plain.clone());
            }
            None => note(&mut self.plain, line),
        }
        true
    }
}

impl<'a> Report<'a> {
    pub(super) fn new(progress: &'a Progress) -> Self {
        Self {
            packages: BTreeMap::new(),
            builds: HashMap::new(),
            plain: String::new(),
            rows: 0,
            progress,
        }
    }

    fn take(&mut self, event: Event) {
        if event.action == "build-output" {
            note(
                self.builds.entry(event.import_path).or_default(),
                &event.output,
            );
            return;
        } else if event.package.is_empty() {
            return;
        }
        let run = self.packages.entry(event.package).or_default();
        let verdict = match &*event.action {
            "pass" | "bench" => Verdict::Passed,
            "fail" => Verdict::Failed,
            "skip" => Verdict::Skipped,
            "run" if self.rows <= MAX_ROWS && !event.test.starts_with("Benchmark") => {
                self.rows += 1;
                run.open.entry(event.test).or_default();
                return;
            }
            "output" => {
                run.has_panicked |= event.output.starts_with("panic: ");
                let line = event.output.trim();
                if !["=== ", "--- ", "FAIL", "PASS"]
                    .iter()
                    .any(|it| line.starts_with(it))
                {
                    let message = run.open.get_mut(&event.test).unwrap_or(&mut run.output);
                    // A test's last words say why it failed.
                    if message.len() > 1000 && !run.has_panicked {
                        message.drain(..message.find('\n').map_or(0, |it| it + 1));
                    }
                    note(message, line);
                }
                return;
            }
            _ => return,
        };
        if event.test.is_empty() {
            run.verdict = Some(verdict);
            if let Some(output) = self.builds.get(&event.failed_build) {
                run.output.clone_from(output);
            }
        } else if let Some(output) = run.open.remove(&event.test) {
            self.progress.advance(1);
            let message = if verdict == Verdict::Passed {
                String::new()
            } else {
                output
            };
            run.ended.push((event.test, verdict, message));
        }
    }

    /// A test can end the process with 0, and Go then calls its package fine.
    fn is_complete(&self) -> bool {
        self.packages.values().all(|run| match run.verdict {
            Some(Verdict::Failed) => true,
            verdict => verdict.is_some() && run.open.is_empty(),
        })
    }

    pub(super) fn results(self, session: &Session) -> Results {
        let (mut results, mut modules) = (Results::default(), Modules::new(session));
        for (name, mut run) in self.packages {
            let has_failed = run.verdict == Some(Verdict::Failed);
            if run.ended.is_empty() && !has_failed {
                continue;
            }
            let package = Package::read(session, &name, modules.folder_of(&name));
            let is_cut_short = run.has_panicked || !run.open.is_empty();
            let open = run.open.into_iter().map(|(test, output)| {
                (test, Verdict::Failed, output + "the test ended its process")
            });
            run.ended.extend(open);
            explain_parents(&mut run.ended);
            for (test, verdict, message) in &run.ended {
                package.add(&mut results, test, *verdict, message);
            }
            if has_failed && run.ended.iter().all(|it| it.1 != Verdict::Failed) {
                package.fail(&mut results, Reach::All, &run.output);
            } else if has_failed && is_cut_short {
                package.fail(
                    &mut results,
                    Reach::Rest,
                    "another test stopped the package before its end",
                );
            }
        }
        results
    }
}

/// A test that fails through a subtest says nothing itself.
fn explain_parents(ended: &mut [(String, Verdict, String)]) {
    let mut reasons = HashMap::<String, String>::new();
    for (test, _, message) in ended.iter_mut().filter(|it| it.1 == Verdict::Failed) {
        if message.is_empty() {
            *message = reasons.remove(test).unwrap_or_default();
        }
        for (at, _) in test.match_indices('/').take(20) {
            reasons
                .entry(test[..at].to_owned())
                .or_insert_with(|| message.clone());
        }
    }
}
