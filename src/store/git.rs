//! Runs git, for what gix cannot do.

use std::path::Path;
use std::process::{Command, Output, Stdio};

use super::Store;
use crate::{Error, Result};

impl Store {
    /// git, aimed at this repository and blind to replace refs.
    pub(super) fn git_command(&self) -> Command {
        let mut command = Command::new("git");
        if !self.from_environment {
            for name in crate::process::REPOSITORY_VARIABLES {
                command.env_remove(name);
            }
        }
        command
            .arg("--no-replace-objects")
            .arg("--git-dir")
            .arg(self.repo.git_dir());
        if let Some(work_tree) = self.work_tree() {
            command.arg("--work-tree").arg(work_tree);
        }
        command.stdin(Stdio::null());
        command
    }

    /// The output of a git command that must succeed.
    pub(super) fn git(&self, args: &[&str]) -> Result<String> {
        let stdout = checked(args, run(self.git_command().args(args))?)?;
        Ok(String::from_utf8_lossy(&stdout).into_owned())
    }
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
    let stderr = String::from_utf8_lossy(&output.stderr);
    let said = stderr.split_whitespace().collect::<Vec<_>>().join(" ");
    Err(Error::io(
        format_args!("run `git {}`", args.join(" ")),
        said,
    ))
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
    let line = Store::discover(folder)?.git(&args)?;
    let (commit, date) = line.trim().split_once(' ').unwrap_or_default();
    Ok((commit.to_owned(), date.to_owned()))
}
