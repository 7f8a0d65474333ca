//! What every runner needs: a command, a folder for our files, and a judgement of its end.

use std::env;
use std::path::{Component, Path, PathBuf};

use super::Job;
use super::results::{MAX_ROWS, Results};
use crate::platform::fs::is_executable;
use crate::platform::path::{real, with_slashes};
use crate::platform::place::Place;
use crate::process::{Deadline, Failure, Finished, Launch, Listener, stream};
use crate::syntax::MAX_FILE_BYTES;
use crate::text::read_file;

/// Vitest 3 loads a reporter from outside the project only in a folder of this name.
const OURS: &str = "node_modules";

pub(super) struct Session<'a> {
    pub job: &'a Job<'a>,
    /// Without links, as runners report paths.
    pub root: PathBuf,
    pub dir: PathBuf,
    temporary: Place,
    deadline: Deadline,
}

impl<'a> Session<'a> {
    pub(super) fn new(job: &'a Job<'a>) -> Result<Self, Failure> {
        let missing = |error| {
            Failure::new("the suite's folder does not exist")
                .with_detail(format_args!("{}: {error}", job.suite.dir))
        };
        let root = real(job.root).map_err(missing)?;
        let temporary = Place::new(job.root).map_err(unwritable)?;
        let mut ours = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut ours, 0o700);
        ours.recursive(true)
            .create(temporary.path().join(OURS))
            .map_err(unwritable)?;
        Ok(Self {
            job,
            dir: real(root.join(&job.suite.dir)).map_err(missing)?,
            root,
            temporary,
            deadline: Deadline::new(job.suite.timeout, job.cancel),
        })
    }

    /// The suite's own command, ready for more arguments.
    pub(super) fn launch(&self) -> Launch {
        let suite = self.job.suite;
        let mut run = suite.run.iter().cloned();
        let mut launch = Launch {
            program: run.next().unwrap_or_default(),
            args: run.collect(),
            cwd: self.dir.clone(),
            env: [&suite.env, self.job.env].concat(),
            timeout: suite.timeout,
        };
        // Go takes its folder from here, and would report paths through links.
        launch
            .env
            .push(("PWD".into(), self.dir.display().to_string()));
        if cfg!(unix) && launch.program == "python" {
            let path = variable(&launch, "PATH").unwrap_or_default();
            if !env::split_paths(&path).any(|it| is_executable(&self.dir.join(it).join("python"))) {
                launch.program.push('3');
            }
        }
        launch
    }

    /// Where a file of ours goes, outside the project.
    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.temporary.path().join(OURS).join(name)
    }

    /// Writes a file of ours, and gives its path.
    pub(super) fn write(&self, name: &str, content: &str) -> Result<String, Failure> {
        let path = self.file(name);
        std::fs::write(&path, content).map_err(unwritable)?;
        Ok(path.display().to_string())
    }

    pub(super) fn run(
        &self,
        launch: &Launch,
        listener: &mut dyn Listener,
    ) -> Result<Finished, Failure> {
        stream(launch, &self.deadline, self.temporary.path(), listener)
    }

    /// A path of the runner's as one from the root, if it is inside.
    pub(super) fn relative(&self, path: impl AsRef<Path>) -> Option<String> {
        let path = self.dir.join(path);
        let inside = |path: &Path| {
            let rest = path.strip_prefix(&self.root).ok()?;
            let is_plain = rest
                .components()
                .all(|it| matches!(it, Component::Normal(_)));
            is_plain.then(|| with_slashes(&rest.to_string_lossy()))
        };
        inside(&path).or_else(|| inside(&real(&path).ok()?))
    }

    /// As [`relative`](Self::relative), with only the last part of a path outside.
    pub(super) fn name_of(&self, path: &str) -> String {
        let last = || path.rsplit(['/', '\\']).next().unwrap_or_default();
        self.relative(path)
            .unwrap_or_else(|| format!("<outside>/{}", last()))
    }

    /// The text of a file, by its path from the root.
    pub(super) fn source(&self, path: &str) -> Option<String> {
        let path = Some(self.root.join(path)).filter(|it| it.is_file())?;
        Some(read_file(&path, MAX_FILE_BYTES).ok()?.replace("\r\n", "\n"))
    }
}

fn unwritable(error: std::io::Error) -> Failure {
    Failure::new("a temporary file could not be written").with_detail(error)
}

/// The value that the program would see.
pub(super) fn variable(launch: &Launch, name: &str) -> Option<String> {
    let set = launch.env.iter().rfind(|(key, _)| key == name);
    set.map(|(_, value)| value.clone())
        .or_else(|| env::var(name).ok())
}

/// Puts `value` in front of what a variable holds.
pub(super) fn prepend(launch: &mut Launch, name: &str, value: &str, separator: &str) {
    let rest = variable(launch, name).filter(|it| !it.is_empty());
    let value = rest.map_or(value.to_owned(), |rest| format!("{value}{separator}{rest}"));
    launch.env.push((name.to_owned(), value));
}

/// Adds arguments for the runner, also if that is behind one of npm's scripts.
pub(super) fn pass(launch: &mut Launch, args: &[&str]) {
    let is_npm = Path::new(&launch.program)
        .file_stem()
        .is_some_and(|it| it == "npm");
    if is_npm && !launch.args.iter().any(|it| it == "--") {
        launch.args.push("--".into());
    }
    launch.args.extend(args.iter().map(|&it| it.to_owned()));
}

/// Removes an option that takes a value, and gives its last value.
pub(super) fn take_option(args: &mut Vec<String>, name: &str) -> Option<String> {
    let mut value = None;
    while let Some(at) = args
        .iter()
        .position(|it| it.split('=').next() == Some(name))
    {
        value = match args.remove(at).split_once('=') {
            Some((_, value)) => Some(value.to_owned()),
            None => (at < args.len()).then(|| args.remove(at)),
        };
    }
    value
}

pub(super) fn no_report(finished: &Finished) -> Failure {
    Failure::new(format!("the runner left no report ({})", finished.status))
}

pub(super) fn unfinished(finished: &Finished) -> Failure {
    Failure::new(format!(
        "the runner stopped before its report was complete ({})",
        finished.status
    ))
}

pub(super) fn unreadable(detail: impl std::fmt::Display) -> Failure {
    Failure::new("the runner's report cannot be read").with_detail(detail)
}

/// The results, if they explain how the runner ended. `fine` are exit codes beside 0 that
/// need no failed test.
pub(super) fn conclude(
    finished: &Finished,
    results: Result<Results, Failure>,
    fine: &[i32],
) -> Result<Results, Failure> {
    let judge = |results: Results| {
        let status = finished.status;
        let problem = match status.code() {
            _ if results.is_cut => format!("the run has more than {MAX_ROWS} results"),
            None => format!("the runner crashed ({status})"),
            Some(code) if code == 0 || fine.contains(&code) || results.has_failure() => {
                return Ok(results);
            }
            Some(_) => format!("the runner failed ({status}), though no test did"),
        };
        Err(Failure::new(problem))
    };
    results
        .and_then(judge)
        .map_err(|failure| finished.explain(failure))
}
