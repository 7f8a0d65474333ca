//! The only part that touches a repository, through gix or by running git.
//!
//! gix finds the repository and reads configuration and objects. Objects and
//! refs are written here, because gix does not make them durable.

mod changed;
mod checkout;
mod durable;
mod export;
mod files;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod git;
mod history;
mod hooks;
mod id;
mod lock;
mod maintenance;
mod mapped;
mod objects;
mod open;
mod pack;
mod pack_files;
mod packed;
mod promised;
mod pruning;
mod ref_lock;
mod ref_name;
mod refs;
mod remotes;
mod signing;
mod soundness;
mod transport;
mod write;

use std::fs;
use std::path::{Path, PathBuf};

pub(crate) use checkout::{Changes, Checkout, Filters};
pub(crate) use export::Stored;
pub(crate) use files::{Files, read_regular};
pub(crate) use git::head_of;
pub(crate) use history::shadows_of;
pub(crate) use id::IdHashing;
pub(crate) use lock::Lock;
pub(crate) use objects::{Objects, Unread};
pub(crate) use open::{work_tree_from, work_tree_of};
pub(crate) use ref_lock::{RefValue, Slot};
pub(crate) use ref_name::{full_ref_name, is_valid_ref_name};
pub(crate) use remotes::{Peer, remote_of};
pub(crate) use signing::{ConfiguredKey, SigningKey};
pub(crate) use transport::{Upload, WHOLE_DEPTH};
pub(crate) use write::ObjectWriter;

use crate::Result;
use crate::entry::CommitId;
use crate::entry::commit::{Dialect, Identity, People};

/// An open repository.
pub(crate) struct Repo {
    gix: gix::Repository,
    /// Where objects are written first, then where else they are read.
    object_dirs: Vec<PathBuf>,
    databases: std::cell::Cell<Option<Vec<gix::odb::Handle>>>,
    /// Whether it was found as git would find it, with `GIT_DIR` and the like.
    from_environment: bool,
    /// Where the paths that a user types start.
    opened_in: PathBuf,
}

impl Repo {
    /// The git directory that all worktrees share.
    pub(crate) fn common_dir(&self) -> &Path {
        self.gix.common_dir()
    }

    /// The folder for this tool's own files.
    pub(crate) fn private_dir(&self) -> PathBuf {
        self.common_dir().join("git-meta")
    }

    pub(crate) fn work_tree(&self) -> Option<&Path> {
        self.gix.workdir()
    }

    pub(crate) fn config(&self, key: &str) -> Option<String> {
        let value = self.gix.config_snapshot().string(key)?;
        Some(value.to_string())
    }

    /// As [`config`](Self::config), without what holds for this command only.
    pub(crate) fn stored_config(&self, key: &str) -> Option<String> {
        let is_stored = |about: &gix::config::file::Metadata| about.path.is_some();
        let config = self.gix.config_snapshot();
        Some(config.plumbing().string_filter(key, is_stored)?.to_string())
    }

    /// Every value of a key that may be given several times.
    pub(crate) fn config_values(&self, key: &str) -> Vec<String> {
        let values = self.gix.config_snapshot().plumbing().strings(key);
        values
            .into_iter()
            .flatten()
            .map(|value| value.to_string())
            .collect()
    }

    pub(crate) fn dialect(&self) -> &'static Dialect {
        id::dialect(self.gix.object_hash())
    }

    /// The author and committer of git's configuration, else the fallback.
    pub(crate) fn people(&self) -> People {
        // Asking gix would also find the local time, by listing every time zone.
        let identity = |role: &str| {
            let part = |part: &str| {
                (self.config(&format!("{role}.{part}")))
                    .or_else(|| self.config(&format!("user.{part}")))
                    .or_else(|| self.config(&format!("gitoxide.user.{part}Fallback")))
                    .or_else(|| self.config(&format!("gitoxide.{role}.{part}Fallback")))
            };
            Identity::new(&part("name")?, &part("email")?)
        };
        People {
            author: identity("author").unwrap_or_else(Identity::fallback),
            committer: identity("committer").unwrap_or_else(Identity::fallback),
        }
    }

    /// The commits whose parents a shallow fetch left behind.
    pub(crate) fn shallow_commits(&self) -> Vec<CommitId> {
        self.first_words("shallow")
    }

    /// The commits that `git log` shows differently from how they are stored,
    /// each with the mechanism's name.
    pub(crate) fn disguised_commits(&self) -> Result<Vec<(CommitId, &'static str)>> {
        let replaced = self.ref_names("refs/replace/")?;
        let replaced = (replaced.iter())
            .filter_map(|name| self.replaced_by(name))
            .map(|commit| (commit, "a replace ref"));
        let grafted = self.first_words("info/grafts").into_iter();
        Ok(replaced
            .chain(grafted.map(|commit| (commit, "a graft")))
            .collect())
    }

    /// The object that the ref `name` replaces. Git ignores whatever follows the id.
    pub(crate) fn replaced_by(&self, name: &str) -> Option<CommitId> {
        let last = name.strip_prefix("refs/replace/")?.rsplit('/').next()?;
        CommitId::from_hex(last.as_bytes().get(..self.gix.object_hash().len_in_hex())?)
    }

    fn first_words(&self, file: &str) -> Vec<CommitId> {
        let text = fs::read_to_string(self.common_dir().join(file)).unwrap_or_default();
        let words = text
            .lines()
            .filter_map(|line| line.split_whitespace().next());
        words
            .filter_map(|word| CommitId::from_hex(word.as_bytes()))
            .collect()
    }
}
