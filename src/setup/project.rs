//! The files of the project that is set up.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::Path;

use crate::repo::Repo;
use crate::text::read_file;
use crate::{Error, Result};

const MAX_FILE_BYTES: usize = 1 << 20;

/// Folders whose tests are not the project's own.
const FOREIGN: &str = "node_modules vendor third_party third-party site-packages venv fixtures \
    __fixtures__ testdata test_data example examples template templates target";

pub(super) struct Project<'r> {
    pub root: &'r Path,
    paths: BTreeSet<String>,
    /// The files that were wanted, and could not be read.
    pub unread: RefCell<BTreeSet<String>>,
}

impl<'r> Project<'r> {
    pub(super) fn of(repo: &'r Repo) -> Result<Self> {
        let root = (repo.work_tree()).ok_or_else(|| {
            Error::input("a bare repository has no project to set up")
                .with_hint("run this in a clone")
        })?;
        let paths = repo
            .work_tree_files(root)?
            .paths()
            .map(str::to_owned)
            .collect();
        Ok(Self {
            root,
            paths,
            unread: RefCell::default(),
        })
    }

    /// Whether the file is there, and git does not ignore it.
    pub(super) fn has(&self, path: &str) -> bool {
        self.paths.contains(path)
    }

    pub(super) fn has_in(&self, folder: &str, name: &str) -> bool {
        self.has(&join(folder, name))
    }

    /// The paths that are the project's own work.
    pub(super) fn own(&self) -> impl Iterator<Item = &str> {
        let is_foreign =
            |it: &str| it.starts_with('.') || FOREIGN.split_whitespace().any(|name| name == it);
        (self.paths.iter().map(String::as_str))
            .filter(move |it| !parent(it).split('/').any(is_foreign))
    }

    /// A file's text, or none if it is not there or cannot be read.
    pub(super) fn text(&self, folder: &str, name: &str) -> String {
        let path = Some(self.root.join(folder).join(name)).filter(|it| it.is_file());
        let text = path.map_or(Ok(String::new()), |it| read_file(&it, MAX_FILE_BYTES));
        text.unwrap_or_else(|_| {
            self.unread.borrow_mut().insert(join(folder, name));
            String::new()
        })
    }

    /// `folder` and those above it that have one of `names`, nearest first.
    pub(super) fn above<'a>(&self, folder: &'a str, names: &[&str]) -> Vec<&'a str> {
        let all = std::iter::successors(Some(folder), |it| (!it.is_empty()).then(|| parent(it)));
        all.filter(|it| names.iter().any(|name| self.has_in(it, name)))
            .collect()
    }
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |it| it.0)
}

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() {
        name.to_owned()
    } else {
        format!("{folder}/{name}")
    }
}

/// `path` from `folder`, if it is inside.
pub(super) fn inside<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    Path::new(path).strip_prefix(folder).ok()?.to_str()
}
