//! `cargo test`: its JSON says what was built, and each test program's text what happened.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::libtest::Output;
use super::results::{Reach, Results, Verdict, note};
use super::session::{Session, conclude, no_report, take_option, unfinished};
use crate::process::{Failure, Finished, Launch, Listener};
use crate::progress::Progress;
use crate::syntax::Crate;

const SELECTIONS: &[&str] = &[
    "--lib",
    "--bin",
    "--bins",
    "--test",
    "--tests",
    "--example",
    "--examples",
    "--bench",
    "--benches",
    "--doc",
    "--all-targets",
];

pub(super) fn run(session: &Session) -> Result<Results, Failure> {
    let command = Command::new(session);
    let (mut finished, mut report) = command.test(&command.narrowed().unwrap_or_default())?;
    let mut unbuilt = std::mem::take(&mut report.unbuilt);
    let is_broken = !unbuilt.is_empty() && report.is_built == Some(false);
    // Cargo runs nothing unless everything builds.
    if is_broken && let Some(selection) = command.buildable(&mut unbuilt)? {
        (finished, report) = command.test(&selection)?;
    }
    let results = match () {
        () if report.is_built != Some(true) && !is_broken => Err(no_report(&finished)),
        () if report.programs.iter().any(|it| !it.output.is_complete()) => {
            Err(unfinished(&finished))
        }
        () => Ok(report.results(session)),
    };
    let results = results.map(|mut results| {
        for (target, message) in unbuilt.iter().filter(|_| is_broken) {
            let root = session.name_of(&target.src_path);
            let row = results.push(&root, &root, Verdict::Failed, message);
            for file in Crate::new(&root, &|path| session.source(path)).files() {
                results.cover(row, &file, Reach::All);
            }
            // It may have kept any other target from being built.
            if !target.is("test") || !report.programs.iter().any(|it| it.output.has_begun) {
                results.cover(row, &session.job.suite.dir, Reach::Rest);
            }
        }
        results
    });
    conclude(&finished, results, &[])
}

/// The suite's command, cut where Cargo's arguments end.
struct Command<'a> {
    session: &'a Session<'a>,
    launch: Launch,
    rest: Vec<String>,
    /// Where `test` stands.
    verb: Option<usize>,
}

impl<'a> Command<'a> {
    fn new(session: &'a Session<'a>) -> Self {
        let mut launch = session.launch();
        let args = &mut launch.args;
        args.retain(|it| !matches!(&**it, "-q" | "--quiet" | "--no-fail-fast" | "--fail-fast"));
        take_option(args, "--message-format");
        let verb = args.iter().position(|it| it == "test" || it == "t");
        let end = (verb.unwrap_or(0)..args.len()).find(|&at| args[at] == "--");
        let mut rest = args.split_off(end.unwrap_or(args.len()));
        take_option(&mut rest, "--format");
        let settings = [
            ("CARGO_TERM_QUIET", "false"),
            ("CARGO_TERM_PROGRESS_WHEN", "never"),
            ("INSTA_UPDATE", "no"),
        ];
        launch
            .env
            .extend(settings.map(|(name, value)| (name.into(), value.into())));
        Self {
            session,
            launch,
            rest,
            verb,
        }
    }

    fn test(&self, selection: &[String]) -> Result<(Finished, Report<'a>), Failure> {
        let mut launch = self.launch.clone();
        launch
            .args
            .extend(["--no-fail-fast".into(), "--message-format=json".into()]);
        launch
            .args
            .extend(selection.iter().chain(&self.rest).cloned());
        let mut report = Report::new(self.session.job.progress);
        Ok((self.session.run(&launch, &mut report)?, report))
    }

    fn has_any(&self, options: &[&str]) -> bool {
        self.launch
            .args
            .iter()
            .any(|it| it.split('=').next().is_some_and(|it| options.contains(&it)))
    }

    /// Selects the wanted files, if each is plainly a target of the package in this folder.
    fn narrowed(&self) -> Option<Vec<String>> {
        let session = self.session;
        let manifest = session.source(&session.relative("Cargo.toml")?)?;
        let is_plain = manifest.contains("[package]")
            && !["[[test]]", "autotests", "default-members"]
                .iter()
                .any(|it| manifest.contains(it));
        let picks_packages = self.launch.args.iter().any(|it| it.starts_with("-p"))
            || self.has_any(&["--package", "--exclude", "--manifest-path"]);
        if !is_plain || picks_packages || self.has_any(SELECTIONS) {
            return None;
        }
        let target = |file: &String| {
            let file = session.root.join(file);
            let name = file.file_stem()?.to_str()?;
            let is_target =
                file.parent()? == session.dir.join("tests") && file.extension()? == "rs";
            is_target.then(|| format!("--test={name}"))
        };
        session.job.only?.iter().map(target).collect()
    }

    /// Selects the targets that do build, and adds all that do not to `unbuilt`.
    fn buildable(
        &self,
        unbuilt: &mut BTreeMap<Target, String>,
    ) -> Result<Option<Vec<String>>, Failure> {
        let Some(verb) = self.verb else {
            return Ok(None);
        };
        let mut launch = self.launch.clone();
        launch.args[verb] = "build".into();
        launch
            .args
            .extend(["--keep-going".into(), "--message-format=json".into()]);
        if !self.has_any(&["--profile", "--release", "-r"]) {
            launch.args.push("--profile=test".into());
        }
        if self.has_any(SELECTIONS) {
            // A selection of the suite's own cannot be narrowed by adding to it.
            return Ok(None);
        }
        launch
            .args
            .extend(self.narrowed().unwrap_or_else(|| vec!["--tests".into()]));
        let mut report = Report::new(self.session.job.progress);
        self.session.run(&launch, &mut report)?;
        unbuilt.extend(report.unbuilt);
        let broken = BTreeSet::from_iter(unbuilt.keys().map(Target::selection));
        let built = BTreeSet::from_iter(report.artifacts.values().map(|it| it.0.selection()));
        // One option may select a target in each package of a workspace.
        let selection = Vec::from_iter(built.difference(&broken).cloned());
        if built.intersection(&broken).next().is_some() || selection.is_empty() {
            let unlucky = report
                .artifacts
                .into_values()
                .filter(|it| broken.contains(&it.0.selection()));
            for (target, _) in unlucky {
                unbuilt
                    .entry(target)
                    .or_insert_with(|| "it did not run, as another target does not build".into());
            }
        }
        Ok(Some(selection).filter(|it| !it.is_empty()))
    }
}

#[derive(Clone, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Target {
    src_path: String,
    kind: Vec<String>,
    name: String,
}

impl Target {
    fn is(&self, kind: &str) -> bool {
        self.kind.iter().any(|it| it == kind)
    }

    fn selection(&self) -> String {
        let kind = ["test", "bin", "example", "bench"]
            .into_iter()
            .find(|it| self.is(it));
        kind.map_or("--lib".into(), |kind| format!("--{kind}={}", self.name))
    }
}

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Event {
    CompilerArtifact {
        target: Target,
        profile: Profile,
        executable: Option<PathBuf>,
    },
    CompilerMessage {
        target: Target,
        message: Diagnostic,
    },
    BuildFinished {
        success: bool,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Profile {
    test: bool,
}

#[derive(Deserialize)]
struct Diagnostic {
    level: String,
    rendered: Option<String>,
}

#[derive(Default)]
struct Program {
    /// With its executable. The documentation's tests have neither.
    target: Option<(Target, PathBuf)>,
    output: Output,
    has_failed: bool,
    last_words: String,
}

pub(super) struct Report<'a> {
    is_built: Option<bool>,
    /// By the name of the executable.
    artifacts: BTreeMap<String, (Target, PathBuf)>,
    unbuilt: BTreeMap<Target, String>,
    programs: Vec<Program>,
    progress: &'a Progress,
}

impl Listener for Report<'_> {
    fn line(&mut self, line: &str) -> bool {
        if self.is_built.is_none() {
            return serde_json::from_str(line).map(|it| self.take(it)).is_err();
        }
        let started = line.split_once("     Running ").and_then(|(_, rest)| {
            rest.split(['/', '\\', ')', ' ', '`', '\''])
                .find_map(|it| self.artifacts.remove(it))
        });
        let is_idle = self
            .programs
            .last()
            .is_none_or(|it| it.output.is_complete());
        if started.is_some() || is_idle && line.starts_with("   Doc-tests ") {
            self.programs.push(Program {
                target: started,
                ..Program::default()
            });
        } else if let Some(program) = self.programs.last_mut() {
            program.has_failed |=
                is_idle && line.starts_with("error: ") && line.contains("test failed, to rerun");
            note(&mut program.last_words, line);
            self.progress.advance(program.output.read(line).into());
        }
        true
    }
}

impl<'a> Report<'a> {
    pub(super) fn new(progress: &'a Progress) -> Self {
        Self {
            is_built: None,
            artifacts: BTreeMap::new(),
            unbuilt: BTreeMap::new(),
            programs: Vec::new(),
            progress,
        }
    }

    fn take(&mut self, message: Event) {
        match message {
            Event::CompilerArtifact {
                target,
                profile,
                executable: Some(path),
            } if profile.test => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                self.artifacts
                    .insert(name.into_owned(), (target, path.clone()));
            }
            Event::CompilerMessage { target, message } if message.level == "error" => {
                let said = self.unbuilt.entry(target).or_default();
                message
                    .rendered
                    .unwrap_or_default()
                    .lines()
                    .for_each(|line| note(said, line));
            }
            Event::BuildFinished { success } => self.is_built = Some(success),
            _ => {}
        }
    }

    pub(super) fn results(&self, session: &Session) -> Results {
        let mut results = Results::default();
        for program in &self.programs {
            let root = program
                .target
                .as_ref()
                .map(|it| session.name_of(&it.0.src_path));
            let has_failed_test = program
                .output
                .tests
                .iter()
                .any(|it| it.1 == Verdict::Failed);
            let name = root.as_deref().unwrap_or("doc");
            if program.has_failed && !has_failed_test {
                results.add_whole(name, Reach::All, Verdict::Failed, &program.last_words);
            }
            match root.as_ref().zip(program.target.as_ref()) {
                Some((root, (_, executable))) => {
                    add_tests(session, root, executable, &program.output, &mut results)
                }
                None => {
                    for (name, verdict, message) in &program.output.tests {
                        let test = crate::text::without_paths(
                            name.split("(line ")
                                .next()
                                .unwrap_or(name)
                                .trim_end_matches([' ', '-']),
                        );
                        results.push(
                            &format!("doc::{test}"),
                            &format!("doc::{name}"),
                            *verdict,
                            message,
                        );
                    }
                }
            }
        }
        results
    }
}

fn add_tests(
    session: &Session,
    root: &str,
    executable: &Path,
    output: &Output,
    results: &mut Results,
) {
    // Of the files that a module has under different `cfg`s, the compiler lists the one it read.
    let listed =
        crate::text::read_file(&executable.with_extension("d"), 16 << 20).unwrap_or_default();
    let listed = BTreeSet::from_iter(
        listed
            .lines()
            .filter_map(|it| it.strip_suffix(':')?.rsplit(['/', '\\', ' ']).next()),
    );
    let source = |path: &str| {
        let was_read = listed.is_empty()
            || path
                .rsplit(['/', ' '])
                .next()
                .is_some_and(|it| listed.contains(it));
        was_read.then(|| session.source(path))?
    };
    let mut modules = Crate::new(root, &source);
    for (name, verdict, message) in &output.tests {
        let (file, declared, copies) = modules.locate(name);
        let row = results.push(
            &format!("{file}::{declared}"),
            &format!("{root}::{name}"),
            *verdict,
            message,
        );
        results.assign(row, &file, &declared);
        for copy in 2..=copies {
            results.assign(row, &file, &format!("{declared}#{copy}"));
        }
    }
}
