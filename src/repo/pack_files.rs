//! The files that exist only while a pack is written. Git removes none of them,
//! so the next writer removes those of one that was killed.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use tempfile::NamedTempFile;

use super::{Lock, Repo};

/// `git gc --prune=now` removes files named `tmp_*`, even while they grow.
const UNFINISHED: &str = "git-meta-";
const KEEP_TEXT: &[u8] = b"git meta is writing\n";

/// A `.keep` file, which makes `git gc` leave a pack alone. Dropping it removes it.
pub(super) struct Keep(PathBuf);

impl Keep {
    pub(super) fn new(repo: &Repo, path: PathBuf) -> io::Result<Self> {
        // Only its text marks the file as ours, so it must appear with that text in it.
        let mut file = repo.unfinished_pack_file()?;
        file.write_all(KEEP_TEXT)?;
        file.persist(&path)?;
        Ok(Self(path))
    }
}

impl Drop for Keep {
    fn drop(&mut self) {
        // What cannot be removed now is found again by the next writer.
        if matches!(self.0.with_extension("idx").try_exists(), Ok(false)) {
            let _ = fs::remove_file(self.0.with_extension("pack"));
        }
        let _ = fs::remove_file(&self.0);
    }
}

impl Repo {
    pub(super) fn pack_folder(&self) -> PathBuf {
        self.object_dirs[0].join("pack")
    }

    pub(super) fn unfinished_pack_file(&self) -> io::Result<NamedTempFile> {
        self.temporary_file(&self.pack_folder(), UNFINISHED)
    }

    pub(super) fn clear_abandoned_pack_files(&self, _: &Lock) {
        for path in self.object_files("pack") {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(UNFINISHED) {
                let _ = fs::remove_file(&path);
            } else if name.ends_with(".keep") && fs::read(&path).is_ok_and(|it| it == KEEP_TEXT) {
                drop(Keep(path));
            }
        }
    }
}
