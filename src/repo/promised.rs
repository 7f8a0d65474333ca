//! Gets back a commit that a partial clone lacks.
//!
//! No filter leaves out commits. But `git gc` in 2.47 drops those that were made
//! here and pushed, once a fetched commit descends from them.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use super::{CommitId, Repo};

/// Runs git to fetch a missing commit. After one failure it is not tried again.
#[derive(Clone)]
pub(super) struct Promisor(Arc<Mutex<Option<Command>>>);

impl Repo {
    pub(super) fn promisor(&self) -> Option<Promisor> {
        let promises = |remote: &String| {
            (self.config_flag(&format!("remote.{remote}.promisor"))).unwrap_or(false)
        };
        let is_partial =
            self.config("extensions.partialClone").is_some() || self.remotes().iter().any(promises);
        // What a shallow clone lacks was left out on purpose.
        (is_partial && self.shallow_commits().is_empty()).then(|| {
            let mut command = self.git_command();
            command.args(["cat-file", "--batch-check=%(objecttype)"]);
            command.stdin(Stdio::piped()).stdout(Stdio::piped());
            command.stderr(Stdio::null());
            Promisor(Arc::new(Mutex::new(Some(command))))
        })
    }
}

impl Promisor {
    /// If this fails, the reader finds the commit missing, and says so.
    pub(super) fn fetch(&self, id: CommitId) {
        let Ok(mut command) = self.0.lock() else {
            return;
        };
        let ask = |command: &mut Command| {
            let mut child = command.spawn().ok()?;
            let asked = (child.stdin.take()).map(|mut stdin| writeln!(stdin, "{id}"));
            let answer = child.wait_with_output().ok()?;
            (asked?.is_ok() && answer.stdout == b"commit\n").then_some(())
        };
        if command.as_mut().and_then(ask).is_none() {
            *command = None;
        }
    }
}
