//! A copy of the work tree, in which the reference's tests run on today's code.

mod cargo;
mod environment;
mod ignored;
mod mirror;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{fs, io};

use mirror::{Mirror, Stamps};

use super::config::{Runner, Suite};
use super::side::{Difference, Edit};
use crate::platform::path::real;
use crate::platform::place::{Place, number};
use crate::platform::scratch::remove;
use crate::repo::Repo;
use crate::{Cancel, Error, Result};

/// A copy of this many files is kept, so that the next run writes only what has changed.
const KEPT_FROM_FILES: usize = 5000;

/// Dropping it removes the copy, unless that is large or has cargo's build in it.
pub(crate) struct Scratch {
    repo: Repo,
    suite: Suite,
    mirror: Mirror,
    stamps: Stamps,
    /// Whether a runner may have been in the copy since it was brought up to date.
    is_used: bool,
    place: Place,
}

impl Scratch {
    /// Today's work tree.
    pub(crate) fn of(repo: &Repo, suite: &Suite, cancel: &Cancel) -> Result<Self> {
        let from = real(repo.needed_work_tree()?).map_err(failed)?;
        let is_cargo = suite.runner == Runner::Cargo;
        let builds = is_cargo || suite.runner == Runner::Junit;
        let place = Place::for_copy(&from, is_cargo).map_err(failed)?;
        // Some tests, and some tools, go by the name of the project's folder.
        let to = place
            .path()
            .join("copy")
            .join(from.file_name().unwrap_or("root".as_ref()));
        fs::create_dir_all(&to).map_err(failed)?;
        let way = |path: PathBuf| {
            let path = PathBuf::from_iter(&path);
            let way = ignored::way(&from.join(&path), builds, &suite.run);
            (path, way)
        };
        let ignored = repo.ignored_paths()?.into_iter().map(way).collect();
        let stamps = fs::read(place.path().join("stamps")).unwrap_or_default();
        let mut scratch = Self {
            repo: repo.handle(),
            suite: suite.clone(),
            mirror: Mirror {
                from,
                to,
                ignored,
                keeps_times: !is_cargo,
                cancel: cancel.clone(),
            },
            stamps: stamps
                .as_chunks()
                .0
                .iter()
                .map(|it| u64::from_le_bytes(*it))
                .collect(),
            is_used: false,
            place,
        };
        scratch.update()?;
        let from = &scratch.mirror.from;
        environment::link_neighbours(suite, from, scratch.root());
        if is_cargo || scratch.stamps.len() >= KEPT_FROM_FILES {
            scratch.place.keep(from).map_err(failed)?;
        }
        if is_cargo {
            cargo::seed(from, suite, &scratch.target());
        }
        Ok(scratch)
    }

    /// The reference's test side in place of today's. Files that were added to it are gone.
    pub(crate) fn put_back(&mut self, difference: &Difference) -> Result<()> {
        if std::mem::replace(&mut self.is_used, true) {
            self.update()?;
        }
        let mut stored = Vec::new();
        for (path, edit) in &difference.edits {
            let failed = |cause| Error::io(format_args!("put back {path}"), cause);
            let full = self
                .clear(path, !matches!(edit, Edit::Remove))
                .map_err(failed)?;
            match edit {
                // Python takes an empty folder for a package.
                Edit::Remove => {
                    let above = full.ancestors().skip(1).take_while(|it| *it != self.root());
                    let _ = above
                        .filter(|it| real(it).is_ok_and(|real| real == *it))
                        .try_for_each(fs::remove_dir);
                }
                Edit::Restore(it) => stored.push((path.as_str(), it)),
                Edit::Write(text) => fs::write(full, text).map_err(failed)?,
            }
        }
        if !stored.is_empty() {
            self.repo
                .export(&stored, self.root(), &self.place.path().join("index"))?;
        }
        self.prepare_python(&difference.python_roots, &difference.new_plugins)
    }

    /// Today's work tree again, without whatever a run has written.
    pub(crate) fn restore(&mut self, _: &Difference) -> Result<()> {
        self.is_used = true;
        self.update()
    }

    /// The copy of the repository's root.
    pub(crate) fn root(&self) -> &Path {
        &self.mirror.to
    }

    /// Variables for a runner in the copy, to be set on top of the suite's.
    pub(crate) fn env(&self) -> Vec<(String, String)> {
        let python = self.place.path().join("python");
        environment::variables(
            &self.suite,
            &self.mirror.from,
            self.root(),
            &python,
            &self.target(),
        )
    }

    fn target(&self) -> PathBuf {
        self.place
            .path()
            .join(format!("target-{:x}", number(&self.suite.dir)))
    }

    fn update(&mut self) -> Result<()> {
        self.stamps = self.mirror.update(&self.stamps)?;
        let stamps = Vec::from_iter(self.stamps.iter().flat_map(|it| it.to_le_bytes()));
        fs::write(self.place.path().join("stamps"), stamps).map_err(failed)?;
        self.repo.lend_to(&self.root().join(".git"))?;
        self.prepare_python(&[], &[])
    }

    fn prepare_python(&self, roots: &[String], plugins: &[String]) -> Result<()> {
        let trees = [&self.mirror.from, self.root()];
        environment::write_python(&self.place.path().join("python"), trees, roots, plugins)
            .map_err(failed)
    }

    /// Removes what is at `path`, and never follows a link, which may lead out of the copy.
    /// With `makes_room`, the folders above it are real ones afterwards.
    fn clear(&self, path: &str, makes_room: bool) -> io::Result<PathBuf> {
        let full = self.root().join(path);
        let above = Vec::from_iter(full.ancestors().skip(1).take_while(|it| *it != self.root()));
        for folder in above.into_iter().rev() {
            if folder.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                continue;
            }
            if !makes_room {
                return Ok(full);
            }
            remove(folder)?;
            fs::create_dir(folder)?;
        }
        remove(&full).map(|()| full)
    }
}

fn failed(cause: io::Error) -> Error {
    Error::io("make a scratch copy", cause)
        .with_hint("set TMPDIR to a folder outside the work tree that has room for a copy of it")
}
