//! The files at the reference, and today.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::paths::below;
use crate::entry::CommitId;
use crate::repo::{Files, Repo, Stored};
use crate::syntax::MAX_FILE_BYTES;
use crate::{Error, Result};

pub(super) struct Versions<'r> {
    root: &'r Path,
    reference: Files<'r>,
    pub stored: BTreeMap<String, Stored>,
    pub changed: BTreeSet<&'r str>,
    /// The first file that could not be read. No answer may rest on having missed it.
    failure: RefCell<Option<Error>>,
}

impl<'r> Versions<'r> {
    pub(super) fn new(repo: &'r Repo, reference: CommitId, changed: &'r [String]) -> Result<Self> {
        Ok(Self {
            root: repo.needed_work_tree()?,
            reference: repo.unlisted_files(reference),
            stored: repo.stored_in(reference)?,
            changed: changed.iter().map(String::as_str).collect(),
            failure: RefCell::default(),
        })
    }

    pub(super) fn finish(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    pub(super) fn was(&self, path: &str) -> bool {
        self.stored.contains_key(path)
    }

    pub(super) fn is(&self, path: &str) -> bool {
        if !self.changed.contains(path) {
            return self.was(path);
        }
        let full = self.root.join(path);
        (full.symlink_metadata()).is_ok_and(|it| !it.is_dir() || full.join(".git").exists())
    }

    pub(super) fn added(&self) -> impl Iterator<Item = &'r str> {
        (self.changed.iter().copied()).filter(|it| !self.was(it) && self.is(it))
    }

    pub(super) fn removed(&self) -> impl Iterator<Item = &'r str> {
        (self.changed.iter().copied()).filter(|it| self.was(it) && !self.is(it))
    }

    /// The reference's files under `folder`, at any depth.
    pub(super) fn under<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let start = if folder.is_empty() {
            String::new()
        } else {
            format!("{folder}/")
        };
        let paths = self.stored.range(start..).map(|it| it.0.as_str());
        paths.take_while(move |it| below(folder, it).is_some())
    }

    /// The reference's text, with LF for every CRLF.
    pub(super) fn old(&self, path: &str) -> Option<String> {
        self.stored.get(path).filter(|it| it.is_file())?;
        if !self.changed.contains(path)
            && let Ok(Some(bytes)) = self.on_disk(path)
        {
            return self.text(path, Ok(Some(bytes)));
        }
        self.text(path, self.reference.read(path, MAX_FILE_BYTES + 1))
    }

    /// Today's text, in the same form.
    pub(super) fn now(&self, path: &str) -> Option<String> {
        match self.changed.contains(path) {
            true => self.text(path, self.on_disk(path)),
            false => self.old(path),
        }
    }

    fn on_disk(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let (full, mut bytes) = (self.root.join(path), Vec::new());
        if !full.is_file() {
            return Ok(None);
        }
        let limit = MAX_FILE_BYTES as u64 + 1;
        (File::open(full).and_then(|file| file.take(limit).read_to_end(&mut bytes)))
            .map_err(|cause| Error::io(format_args!("read {path}"), cause))?;
        Ok(Some(bytes))
    }

    fn text(&self, path: &str, read: Result<Option<Vec<u8>>>) -> Option<String> {
        let fail = |error| {
            self.failure.borrow_mut().get_or_insert(error);
        };
        let bytes = read.map_err(fail).ok()??;
        if bytes.len() > MAX_FILE_BYTES {
            // Elsewhere, a file of this size is generated code. Here it could hide tests.
            if path.ends_with(".rs") && self.changed.contains(path) {
                let limit = MAX_FILE_BYTES >> 20;
                fail(Error::input(format!(
                    "{path} passes the limit of {limit} MiB"
                )));
            }
            return None;
        }
        let text = String::from_utf8_lossy(&bytes);
        Some(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
    }
}
