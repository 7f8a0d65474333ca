//! Where a data file comes from: a path, a pattern for several, or a command's output.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file::DataFile;
use super::partition::{self, Keys};
use super::program::Program;
use super::{Probe, Template, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure, output_file};
use crate::yaml::Fields;

const MAX_FILES: usize = 100_000;

pub(super) struct Input {
    from: From,
    timeout: Duration,
}

enum From {
    Path(Template),
    Command(Program),
}

/// The files of one reading, which can be gone through more than once.
pub(super) struct Files {
    paths: Vec<(PathBuf, Keys)>,
    output: Option<std::fs::File>,
    deadline: Deadline,
}

impl Input {
    pub(super) fn of_path(config: &mut Fields) -> Result<Self> {
        Ok(Self {
            from: From::Path(Template::require(config, "path")?),
            timeout: read_timeout(config, 600)?,
        })
    }

    pub(super) fn of_command(config: &mut Fields) -> Result<Self> {
        Ok(Self {
            from: From::Command(Program::read(config, 600)?),
            timeout: read_timeout(config, 600)?,
        })
    }

    /// Equal for two inputs that are the very same.
    pub(super) fn place(&self, probe: &Probe) -> Option<String> {
        match &self.from {
            From::Path(path) => place_of(&matching(path, probe.base).ok()?),
            From::Command(program) => {
                let it = program.launch(probe).ok()?;
                Some(format!("{:?}", (it.program, it.args, it.cwd, it.env)))
            }
        }
    }

    pub(super) fn open(&self, probe: &Probe) -> Result<Files, Failure> {
        let deadline = Deadline::new(self.timeout, probe.cancel);
        let (paths, output) = match &self.from {
            From::Path(path) => {
                let (whole, files) = (path.path(probe.base)?, matching(path, probe.base)?);
                (partition::with_keys(partition::top(&whole), files), None)
            }
            From::Command(program) => (
                Vec::new(),
                Some(output_file(&program.launch(probe)?, probe.cancel)?),
            ),
        };
        Ok(Files {
            paths,
            output,
            deadline,
        })
    }
}

impl Files {
    pub(super) fn each(
        &self,
        mut work: impl FnMut(&DataFile, &Keys) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        if let Some(output) = &self.output {
            let file = output.try_clone().map_err(super::file::unreadable)?;
            return DataFile::read_open(file, &self.deadline, |it| work(it, &Keys::new()));
        }
        self.paths
            .iter()
            .try_for_each(|(path, keys)| DataFile::read(path, &self.deadline, |it| work(it, keys)))
    }
}

pub(super) fn place_of(paths: &[PathBuf]) -> Option<String> {
    let real = paths.iter().map(|it| it.canonicalize().ok());
    Some(format!("{:?}", real.collect::<Option<Vec<_>>>()?))
}

/// The file at `path`, or else those that it matches as a pattern, in order.
pub(super) fn matching(path: &Template, base: &Path) -> Result<Vec<PathBuf>, Failure> {
    let (written, whole) = (path.expand()?, path.path(base)?);
    if !written.contains(['*', '?', '[']) || whole.exists() {
        return Ok(vec![whole]);
    }
    let pattern = Path::new(&glob::Pattern::escape(&base.to_string_lossy())).join(written);
    files(&pattern.to_string_lossy(), |_| true)
}

/// The files that `pattern` matches and `is_wanted` keeps. A hidden one must be named.
pub(super) fn files(
    pattern: &str,
    is_wanted: impl Fn(&Path) -> bool,
) -> Result<Vec<PathBuf>, Failure> {
    let options = glob::MatchOptions {
        require_literal_leading_dot: true,
        ..glob::MatchOptions::new()
    };
    let all = glob::glob_with(pattern, options)
        .map_err(|it| Failure::new("'path' is not a valid pattern").with_detail(it))?;
    let kept = all.filter(|it| it.as_ref().map_or(true, |it| !it.is_dir() && is_wanted(it)));
    let found = kept.take(MAX_FILES + 1).collect::<Result<Vec<_>, _>>();
    let found = found.map_err(|it| Failure::new("a folder cannot be read").with_detail(it))?;
    match found.len() {
        0 => Err(Failure::new("no file matches 'path'").with_detail(pattern)),
        1..=MAX_FILES => Ok(found),
        _ => Err(Failure::new(format!(
            "more files match 'path' than the limit of {MAX_FILES}"
        ))),
    }
}
