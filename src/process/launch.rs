use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::Failure;
use crate::platform::launcher;

/// What `git rev-parse --local-env-vars` lists, and what hooks get besides.
/// Inherited, they would aim a child's git commands at our repository.
pub(crate) const REPOSITORY_VARIABLES: &[&str] = &[
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REFERENCE_BACKEND",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// A program to run, with no shell in between.
#[derive(Clone, Debug)]
pub(crate) struct Launch {
    /// A name to find on `PATH`, or a path, which starts at `cwd`.
    pub(crate) program: String,
    pub(crate) args: Vec<String>,
    pub(crate) cwd: PathBuf,
    /// Set on top of our own environment.
    pub(crate) env: Vec<(String, String)>,
    /// For the whole job, from the start of the program to its answer.
    pub(crate) timeout: Duration,
}

impl Launch {
    pub(super) fn command(&self) -> io::Result<Command> {
        // Systems differ on where a relative program path starts.
        let program = Path::new(&self.program);
        let program = if program.components().count() > 1 {
            std::path::absolute(self.cwd.join(program))?
        } else {
            program.to_owned()
        };
        let mut command = Command::new(launcher::resolve(program, &self.cwd, &self.env)?);
        for name in REPOSITORY_VARIABLES {
            command.env_remove(name);
        }
        command
            .args(&self.args)
            .current_dir(&self.cwd)
            .envs(self.env.iter().cloned())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Ok(command)
    }

    pub(super) fn not_started(&self, error: io::Error) -> Failure {
        // The system reports a missing folder just like a missing program.
        if !self.cwd.is_dir() {
            return Failure::new("the working directory does not exist")
                .with_detail(self.cwd.display());
        }
        let cause = match error.kind() {
            io::ErrorKind::NotFound => "the command was not found",
            io::ErrorKind::PermissionDenied => "the command is not executable",
            _ => "the command could not be started",
        };
        Failure::new(cause).with_detail(format_args!("{}: {error}", self.program))
    }
}
