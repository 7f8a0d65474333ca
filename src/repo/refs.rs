//! Reads refs, and moves them by compare-and-swap.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::Path;

use super::durable::write_error;
use super::git::{checked, run};
use super::{CommitId, Lock, RefValue, Repo, Slot};
use crate::platform::fs::sync_folder;
use crate::{Error, ErrorKind, Hint, Result};

impl Repo {
    /// gix opens a reftable repository, and then sees no refs in it.
    pub(super) fn has_ref_files(&self) -> bool {
        let is_moved = self.from_environment && std::env::var_os("GIT_REFERENCE_BACKEND").is_some();
        !is_moved && (self.config("extensions.refStorage")).is_none_or(|format| format == "files")
    }

    /// The commit that a ref with this exact name points at.
    pub(crate) fn read_ref(&self, name: &str) -> Result<Option<CommitId>> {
        if !self.has_ref_files() {
            let listing = self.git(&["for-each-ref", "--format=%(refname) %(objectname)", name])?;
            let id = listing
                .lines()
                .find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
            return Ok(id.and_then(|id| CommitId::from_hex(id.as_bytes())));
        }
        // `git pack-refs` writes the packed copy first, so this order misses nothing.
        let path = self.common_dir().join(name);
        match fs::read(&path) {
            Ok(content) => self.parse_ref(name, &path, content.trim_ascii()).map(Some),
            Err(error)
                if error.kind() == io::ErrorKind::NotFound
                    || !path.is_file() && !is_denied(&error) =>
            {
                self.read_packed_ref(name)
            }
            Err(cause) => Err(Error::file("read", &path, cause)),
        }
    }

    fn parse_ref(&self, name: &str, path: &Path, content: &[u8]) -> Result<CommitId> {
        if content.starts_with(b"ref:") {
            return Err(Error::input(format!("{name} is a symbolic ref"))
                .with_hint("name the ref that it points at instead"));
        }
        let id = CommitId::from_hex(content);
        id.filter(|id| id.0.kind() == self.gix.object_hash() && !id.0.is_null())
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::Unverified,
                    format!("the ref {name} is damaged: it holds no commit id"),
                )
                .with_hint(Hint::DamagedRef(path.to_string_lossy().into_owned()))
            })
    }

    fn read_packed_ref(&self, name: &str) -> Result<Option<CommitId>> {
        let failed = |cause| Error::file("read", &self.gix.refs.packed_refs_path(), cause);
        // gix's own copy is refreshed by modification time, which can be too coarse.
        let Some(packed) = self.gix.refs.open_packed_buffer().map_err(failed)? else {
            return Ok(None);
        };
        let found = packed.try_find(name).map_err(failed)?;
        let found = found.filter(|found| found.name.as_bstr() == name);
        Ok(found.map(|found| CommitId(found.target())))
    }

    /// Whether the HEAD of any work tree is this ref.
    pub(crate) fn is_checked_out(&self, name: &str) -> bool {
        if !self.has_ref_files() {
            let listing = self
                .git(&["worktree", "list", "--porcelain"])
                .unwrap_or_default();
            return listing
                .lines()
                .any(|line| line.strip_prefix("branch ") == Some(name));
        }
        let linked = fs::read_dir(self.common_dir().join("worktrees"))
            .into_iter()
            .flatten()
            .flatten();
        let main = (!self.gix.is_bare()).then(|| self.common_dir().to_owned());
        let mut heads = linked
            .map(|folder| folder.path())
            .chain(main)
            .flat_map(|folder| fs::read_to_string(folder.join("HEAD")));
        heads.any(|head| head.trim().strip_prefix("ref: ") == Some(name))
    }

    /// The names of the refs under `prefix`, which ends in a slash.
    pub(crate) fn ref_names(&self, prefix: &str) -> Result<Vec<String>> {
        if !self.has_ref_files() {
            let listing = self.git(&["for-each-ref", "--format=%(refname)", prefix])?;
            return Ok(listing.lines().map(str::to_owned).collect());
        }
        let failed = |cause| Error::io(format_args!("list {prefix}"), cause);
        let platform = self.gix.references().map_err(failed)?;
        let refs = platform.prefixed(prefix).map_err(failed)?;
        Ok(refs
            .flatten()
            .map(|found| found.name().as_bstr().to_string())
            .collect())
    }

    /// The ref that `name` leads to, if it is symbolic.
    pub(crate) fn link_of(&self, name: &str) -> Result<Option<String>> {
        let args = ["symbolic-ref", "--quiet", name];
        let output = run(self.git_command().args(args))?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        let target = checked(&args, output)?;
        Ok(Some(
            String::from_utf8_lossy(target.trim_ascii()).into_owned(),
        ))
    }

    /// Each symbolic ref, and the ref that it leads to in the end.
    pub(crate) fn symbolic_refs(&self) -> Result<HashMap<String, String>> {
        let listing = self.git(&["for-each-ref", "--format=%(refname) %(symref)"])?;
        let pairs = listing.lines().filter_map(|line| line.split_once(' '));
        Ok(pairs
            .filter(|(_, target)| !target.is_empty())
            .map(|(name, target)| (name.to_owned(), target.to_owned()))
            .collect())
    }

    /// Moves a ref, durably, if it is still at `old`. Returns whether it was.
    pub(crate) fn swap_ref(
        &self,
        lock: &Lock,
        name: &str,
        old: Option<CommitId>,
        new: CommitId,
    ) -> Result<bool> {
        let swapped = self.swap_mark(lock, name, old, new)?;
        if swapped {
            self.sync_ref(name)?;
        }
        Ok(swapped)
    }

    /// Makes the last move of a ref durable.
    pub(crate) fn sync_ref(&self, name: &str) -> Result<()> {
        let path = self.common_dir().join(name);
        let Some(folder) = path.parent().filter(|_| self.has_ref_files()) else {
            return Ok(());
        };
        match sync_folder(folder) {
            // `git pack-refs` has already moved the ref on.
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
            result => result.map_err(|cause| write_error(folder, cause)),
        }
    }

    /// As [`swap_ref`](Self::swap_ref), but a crash may bring the old value back.
    pub(crate) fn swap_mark(
        &self,
        lock: &Lock,
        name: &str,
        old: Option<CommitId>,
        new: CommitId,
    ) -> Result<bool> {
        self.swap_staged(name, old, self.stage_ref(lock, Slot::Other, new)?)
    }

    /// As [`swap_mark`](Self::swap_mark), for a value that was staged earlier.
    pub(crate) fn swap_staged(
        &self,
        name: &str,
        old: Option<CommitId>,
        mut new: RefValue,
    ) -> Result<bool> {
        if !self.has_ref_files() {
            let expected = old.map(|old| old.to_string()).unwrap_or_default();
            let update = [
                "-c",
                "core.fsync=all",
                "update-ref",
                "--no-deref",
                name,
                &new.commit.to_string(),
                &expected,
            ];
            let Err(failure) = self.git(&update) else {
                return Ok(true);
            };
            return match self.read_ref(name)? {
                now if now == old => Err(failure),
                // git can fail after its update, as when it is interrupted.
                now => Ok(now == Some(new.commit)),
            };
        }
        let path = self.common_dir().join(name);
        let ref_lock = self.lock_ref(name, &mut new)?;
        if self.read_ref(name)? != old {
            return Ok(false);
        }
        ref_lock
            .commit(&path)
            .map_err(|cause| write_error(&path, cause))?;
        Ok(true)
    }

    /// Points a ref at `new`, wherever it is now.
    pub(crate) fn set_mark(&self, lock: &Lock, name: &str, new: CommitId) -> Result<()> {
        loop {
            let old = self.read_ref(name)?;
            if old == Some(new) || self.swap_mark(lock, name, old, new)? {
                return Ok(());
            }
        }
    }

    pub(crate) fn delete_ref(&self, _: &Lock, name: &str) -> Result<()> {
        if self.read_ref(name)?.is_some() {
            self.git(&["update-ref", "--no-deref", "-d", name])?;
        }
        Ok(())
    }
}

fn is_denied(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::PermissionDenied
}
