//! Talks to remotes by running git, so users' credentials and proxies just work.

use super::git::{checked, run};
use super::{CommitId, Repo};
use crate::Result;

/// One less than git's "unshallow", which would also deepen every other branch.
pub(crate) const WHOLE_DEPTH: &str = "--depth=2147483646";

/// How a remote answered a push.
pub(crate) enum Upload {
    Accepted,
    /// With git's reason, and then the server's own words.
    Rejected(String, Vec<String>),
}

impl Repo {
    /// Fetches the ref `name` into `landing`, and no other ref. `None` if the
    /// remote lacks it.
    pub(crate) fn download(
        &self,
        remote: &str,
        name: &str,
        landing: &str,
        deepen: bool,
    ) -> Result<Option<CommitId>> {
        // Only our fetches write this ref, one at a time, so a lock on it was left by a killed one.
        let _ = std::fs::remove_file(self.common_dir().join(format!("{landing}.lock")));
        let refspec = format!("+{name}:{landing}");
        let address = self.address(remote, false);
        let mut command = self.git_command();
        command.args(self.durable_fetch_options());
        command.args([
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-write-fetch-head",
            "--no-auto-gc",
        ]);
        command
            .args(["--no-recurse-submodules", "--refmap="])
            .args(deepen.then_some(WHOLE_DEPTH));
        let output = run(command.args(["--", &address, &refspec]))?;
        if !output.status.success() {
            let listing = run(self.git_command().args(["ls-remote", "--", &address, name]))?;
            let is_listed = String::from_utf8_lossy(&listing.stdout)
                .lines()
                .any(|line| line.split('\t').nth(1) == Some(name));
            match (listing.status.success(), is_listed) {
                (true, false) => return Ok(None),
                // Someone may have created the ref on the remote since the fetch.
                (true, true) => checked(&["fetch", remote], run(&mut command)?)?,
                (false, _) => checked(&["fetch", remote], output)?,
            };
        }
        self.read_ref(landing)
    }

    /// Pushes `commit` to the ref `name`, never by force.
    pub(crate) fn upload(&self, remote: &str, commit: CommitId, name: &str) -> Result<Upload> {
        let mut command = self.git_command();
        // A mirror would push every ref, by force.
        command.args(["-c", &format!("remote.{remote}.mirror=false")]);
        command.args([
            "push",
            "--porcelain",
            "--no-follow-tags",
            "--recurse-submodules=no",
        ]);
        let output = run(command.args([
            "--",
            &self.address(remote, true),
            &format!("{commit}:{name}"),
        ]))?;
        let (stdout, stderr) = (
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr),
        );
        let rejection = stdout
            .lines()
            .find(|line| line.starts_with('!'))
            .and_then(|line| line.split('\t').nth(2));
        // git dies with 128 when it cannot talk to the remote, and a `pre-push` hook gives 1.
        let reason = match (rejection, output.status.code()) {
            (Some(reason), _) => reason,
            (None, Some(1)) => "[rejected] (before anything was sent)",
            _ => return checked(&["push", remote], output).map(|_| Upload::Accepted),
        };
        let words = stderr
            .lines()
            .map(str::trim_end)
            .filter(|line| !line.starts_with("error: failed to push"));
        Ok(Upload::Rejected(
            reason.to_owned(),
            words.map(str::to_owned).collect(),
        ))
    }
}
