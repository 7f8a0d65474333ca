//! Git's own housekeeping after a write, so that loose objects do not pile up.
//!
//! Starting git would cost as much as the write, so the estimate by which
//! `git gc --auto` decides is made here first.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use super::lock::Maintenance;
use super::{Lock, Repo};

/// Git's defaults for `gc.auto` and `gc.autoPackLimit`.
const MOST_LOOSE: i64 = 6700;
const MOST_PACKS: i64 = 50;

impl Repo {
    /// Runs git's maintenance once `lock` is released, if it is due.
    pub(crate) fn maintain_after(&self, lock: &Lock) {
        // A prune drops loose objects that a gc's unfinished pack holds, and then makes that gc fail.
        if !self.is_maintenance_due() || self.has_prune_running() {
            return;
        }
        let config = self.gix.config_snapshot();
        let detached = (config.boolean("maintenance.autoDetach"))
            .or_else(|| config.boolean("gc.autoDetach"))
            .unwrap_or(true);
        let mut command = self.git_command();
        command.args(["maintenance", "run", "--auto", "--quiet"]);
        // Whoever reads our output would otherwise wait for git too.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        lock.maintenance
            .set(Some(Maintenance { command, detached }));
    }

    fn is_maintenance_due(&self) -> bool {
        let config = self.gix.config_snapshot();
        let limit = |key: &str, default| {
            usize::try_from(config.integer(key).unwrap_or(default)).unwrap_or(0)
        };
        let (loose, packs) = (
            limit("gc.auto", MOST_LOOSE),
            limit("gc.autoPackLimit", MOST_PACKS),
        );
        if loose == 0 || config.boolean("maintenance.auto") == Some(false) {
            return false;
        }
        // Ids spread evenly, so one of the 256 folders stands for all.
        let is_object = |path: &PathBuf| {
            path.file_name()
                .is_some_and(|name| name.len() == self.gix.object_hash().len_in_hex() - 2)
        };
        let is_free_pack = |path: &PathBuf| {
            path.extension().is_some_and(|end| end == "pack")
                && !path.with_extension("keep").exists()
        };
        self.object_files("17").filter(is_object).count() > loose.div_ceil(256)
            || packs > 0 && self.object_files("pack").filter(is_free_pack).count() > packs
    }

    pub(super) fn object_files(&self, folder: &str) -> impl Iterator<Item = PathBuf> {
        let files = fs::read_dir(self.object_dirs[0].join(folder));
        files
            .into_iter()
            .flatten()
            .flatten()
            .map(|file| file.path())
    }
}
