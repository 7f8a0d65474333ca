//! The project's files that setting up writes. None is ever half written.

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::platform::fs::write_with_folders;
use crate::platform::path::real;
use crate::text::read_regular_file;
use crate::{Error, Result};

const MAX_BYTES: usize = 1 << 20;

/// What happens to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Edit {
    /// It is new.
    Created,
    /// It keeps what it held, and gains something.
    Extended,
    /// It stays as it is.
    Kept,
}

/// A file, as it should be.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct File {
    /// From the repository's root.
    pub path: &'static str,
    /// What that takes.
    pub edit: Edit,
    /// Its whole text afterwards.
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    place: PathBuf,
}

impl File {
    /// `edit` is given the file's present text, if it has one.
    pub(super) fn new(
        root: &Path,
        path: &'static str,
        edit: impl FnOnce(Option<&str>) -> Result<String>,
    ) -> Result<Self> {
        let place = root.join(path);
        let nearest = place.ancestors().find(|it| it.symlink_metadata().is_ok());
        let is_inside = match (nearest.map(real), real(root)) {
            (Some(Ok(nearest)), Ok(root)) => {
                nearest.starts_with(&root) && !nearest.starts_with(root.join(".git"))
            }
            _ => false,
        };
        if !is_inside {
            return Err(
                Error::input(format!("{path} is behind a link that leaves the project"))
                    .with_hint("replace the link, or edit its target yourself"),
            );
        }
        let old = place.exists().then(|| read_regular_file(&place, MAX_BYTES));
        let old = old.transpose().map_err(|it| it.at(path))?;
        let text = edit(old.as_deref()).map_err(|it| it.at(path))?;
        let edit = match old {
            None => Edit::Created,
            Some(old) if old == text => Edit::Kept,
            Some(_) => Edit::Extended,
        };
        Ok(Self {
            path,
            edit,
            text,
            place,
        })
    }

    pub(super) fn write(&self) -> Result<()> {
        write_with_folders(&self.place, self.text.as_bytes())
            .map_err(|it| Error::file("write", &self.place, it))
    }
}
