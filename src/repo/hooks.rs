//! Where git looks for hooks.

use std::path::{Path, PathBuf};

use super::Repo;
use super::git::{checked, run};
use crate::Result;
use crate::platform::fs::path_from_bytes;

impl Repo {
    /// The folder of the hooks that run when this repository receives a push.
    pub(crate) fn receiving_hooks(&self) -> Result<PathBuf> {
        self.hooks_from(self.common_dir())
    }

    /// The folder of the hooks that run when this repository pushes.
    pub(crate) fn sending_hooks(&self) -> Result<PathBuf> {
        self.hooks_from(self.work_tree().unwrap_or(self.common_dir()))
    }

    /// A relative `core.hooksPath` starts where the hook is run, which differs
    /// between hooks. So `git rev-parse --git-path` cannot answer for all.
    fn hooks_from(&self, start: &Path) -> Result<PathBuf> {
        let args = ["config", "-z", "--type=path", "--get", "core.hooksPath"];
        let output = run(self.git_command().args(args))?;
        if output.status.code() == Some(1) {
            return Ok(self.common_dir().join("hooks"));
        }
        let value = checked(&args, output)?;
        Ok(match value.strip_suffix(b"\0").unwrap_or(&value) {
            // git appends a slash and the hook's name.
            b"" => PathBuf::from("/"),
            path => start.join(path_from_bytes(path)),
        })
    }
}
