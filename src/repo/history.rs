//! Questions about the history of the user's code.

use super::git::{checked, run};
use super::{CommitId, Repo};
use crate::Result;

impl Repo {
    /// The commit that git takes `rev` for.
    pub(crate) fn resolve(&self, rev: &str) -> Result<Option<CommitId>> {
        let name = |rev: &str| {
            self.commit_from(&["rev-parse", "--verify", "--quiet", "--end-of-options", rev])
        };
        // In two steps, as a suffix would change what `:/text` searches for.
        name(rev)?.map_or(Ok(None), |object| name(&format!("{object}^{{commit}}")))
    }

    pub(crate) fn merge_base(&self, a: CommitId, b: CommitId) -> Result<Option<CommitId>> {
        self.commit_from(&["merge-base", &a.to_string(), &b.to_string()])
    }

    /// The newest commits up to `tip` that changed `path`.
    pub(crate) fn changes_to(
        &self,
        tip: CommitId,
        path: &str,
        most: usize,
    ) -> Result<Vec<CommitId>> {
        let (most, path) = (
            format!("--max-count={most}"),
            format!(":(top,literal){path}"),
        );
        let listing = self.git(&["rev-list", &most, &tip.to_string(), "--", &path])?;
        Ok(listing
            .lines()
            .filter_map(|line| CommitId::from_hex(line.as_bytes()))
            .collect())
    }

    fn commit_from(&self, args: &[&str]) -> Result<Option<CommitId>> {
        let output = run(self.git_command().args(args))?;
        // This exit code means that there is none. Any other failure is an error.
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(CommitId::from_hex(checked(args, output)?.trim_ascii()))
    }
}
