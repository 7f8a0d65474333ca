//! Runs git, for what gix cannot do.

use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::Repo;
use crate::process::REPOSITORY_VARIABLES;
use crate::{Error, Result};

impl Repo {
    /// A git command for this repository that ignores replace refs.
    pub(super) fn git_command(&self) -> Command {
        let mut command = unaimed_git(self.from_environment);
        command
            .arg("--no-replace-objects")
            .arg("--git-dir")
            .arg(self.gix.git_dir());
        if let Some(work_tree) = self.work_tree() {
            command.arg("--work-tree").arg(work_tree);
        }
        command
    }

    /// The output of a git command that must succeed.
    pub(super) fn git(&self, args: &[&str]) -> Result<String> {
        let stdout = checked(args, run(self.git_command().args(args))?)?;
        Ok(String::from_utf8_lossy(&stdout).into_owned())
    }
}

/// Variables that would change what our pathspecs mean.
const PATHSPEC_VARIABLES: [&str; 4] = [
    "GIT_GLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
];

/// A git command that finds the repository itself, with or without `GIT_DIR` and the like.
pub(super) fn unaimed_git(from_environment: bool) -> Command {
    let mut command = Command::new("git");
    let aiming = REPOSITORY_VARIABLES.iter().filter(|_| !from_environment);
    for name in aiming.chain(&PATHSPEC_VARIABLES) {
        command.env_remove(name);
    }
    command.stdin(Stdio::null());
    command
}

pub(super) fn run(command: &mut Command) -> Result<Output> {
    command.output().map_err(cannot_start)
}

pub(super) fn cannot_start(cause: std::io::Error) -> Error {
    Error::io("run git", cause).with_hint("install git, and put it on PATH")
}

pub(super) fn checked(args: &[&str], output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(Error::io(
        format_args!("run `git {}`", args.join(" ")),
        said(&output),
    ))
}

/// git's error message, on one line.
pub(super) fn said(output: &Output) -> String {
    let stderr = String::from_utf8_lossy(&output.stderr);
    stderr.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The HEAD commit of the repository that holds `folder`, and its date in
/// strict ISO 8601.
pub(crate) fn head_of(folder: &Path) -> Result<(String, String)> {
    let args = [
        "log",
        "-1",
        "--no-show-signature",
        "--format=%H %cI",
        "HEAD",
        "--",
    ];
    let line = Repo::holding(folder)?.git(&args)?;
    let (commit, date) = line.trim().split_once(' ').unwrap_or_default();
    Ok((commit.to_owned(), date.to_owned()))
}
