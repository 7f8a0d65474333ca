//! Makes a folder the same as the work tree, and writes only what differs.
//!
//! Files are copied, never linked, so a test that writes to one cannot reach the work tree.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, DirEntry, File, Metadata};
use std::path::{Component, Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};
use std::{io, thread};

use super::ignored::{self, Way};
use crate::platform::fs::symlink;
use crate::platform::place::number;
use crate::platform::scratch::{create_like, remove, stamp};
use crate::{Cancel, Error, ErrorKind, Result};

/// A file can change again within this time, and keep its times.
const SETTLED_AFTER: Duration = Duration::from_secs(2);

const MOST_THREADS: usize = 8;

pub(super) struct Mirror {
    pub from: PathBuf,
    pub to: PathBuf,
    /// By their paths from the root.
    pub ignored: HashMap<PathBuf, Way>,
    /// A build that is kept between runs must see each file that is written as new.
    pub keeps_times: bool,
    pub cancel: Cancel,
}

/// A number for each file that was copied, made of its path and of both files' times.
pub(super) type Stamps = HashSet<u64>;

/// What one thread has found.
#[derive(Default)]
struct Found {
    folders: Vec<(PathBuf, Way)>,
    stamps: Vec<u64>,
}

impl Mirror {
    /// `known` is what the last call returned.
    pub(super) fn update(&self, known: &Stamps) -> Result<Stamps> {
        let threads = thread::available_parallelism().map_or(1, |it| it.get().min(MOST_THREADS));
        let (mut level, mut stamps) = (vec![(PathBuf::new(), Way::Copy)], Stamps::new());
        while !level.is_empty() {
            let count = threads.min(level.len());
            let waiting = Mutex::new(std::mem::take(&mut level));
            let next = || waiting.lock().ok()?.pop();
            let work = || -> Result<Found> {
                let mut found = Found::default();
                while let Some((folder, way)) = next() {
                    self.folder(&folder, way, known, &mut found)?;
                }
                Ok(found)
            };
            let results = thread::scope(|scope| {
                let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
                let others = Vec::from_iter((1..count).filter_map(spawn));
                let mut results = vec![work()];
                let joined = others.into_iter().map(|it| it.join());
                results
                    .extend(joined.map(|it| it.unwrap_or_else(|it| std::panic::resume_unwind(it))));
                results
            });
            for found in results {
                let found = found?;
                level.extend(found.folders);
                stamps.extend(found.stamps);
            }
        }
        Ok(stamps)
    }

    fn folder(&self, folder: &Path, way: Way, known: &Stamps, found: &mut Found) -> Result<()> {
        let (from, to) = (self.from.join(folder), self.to.join(folder));
        let failed = |cause| Error::file("copy", &from, cause);
        let mut present = entries(&to).map_err(failed)?;
        let wanted = match entries(&from) {
            Err(cause) if is_out_of_reach(&cause) => HashMap::new(),
            wanted => wanted.map_err(failed)?,
        };
        for (name, entry) in wanted.iter().filter(|it| it.0 != ".git") {
            if self.cancel.is_cancelled() {
                return Err(Error::new(ErrorKind::Unverified, "interrupted"));
            }
            let path = folder.join(name);
            let way = match way {
                Way::Packages => ignored::way_of_package(&name.to_string_lossy()),
                _ if name == "__pycache__" => Way::Leave,
                _ => self.ignored.get(&path).copied().unwrap_or(Way::Copy),
            };
            if way == Way::Leave {
                continue;
            }
            match self.entry(&path, entry, present.remove(name), way, known, found) {
                Err(cause) if is_out_of_reach(&cause) && File::open(entry.path()).is_err() => {}
                result => result.map_err(|cause| Error::file("copy", &entry.path(), cause))?,
            }
        }
        present
            .values()
            .try_for_each(|it| remove(&it.path()))
            .map_err(failed)
    }

    fn entry(
        &self,
        path: &Path,
        entry: &DirEntry,
        present: Option<DirEntry>,
        way: Way,
        known: &Stamps,
        found: &mut Found,
    ) -> io::Result<()> {
        let (kind, to) = (entry.file_type()?, || self.to.join(path));
        let clear = || present.as_ref().map_or(Ok(()), |it| remove(&it.path()));
        if kind.is_symlink() || way == Way::Link {
            let target = match kind.is_symlink() {
                true => self.target(path, fs::read_link(entry.path())?),
                false => entry.path(),
            };
            if present.is_none() || fs::read_link(to()).ok().as_ref() != Some(&target) {
                clear()?;
                symlink(&target, &to())?;
            }
        } else if kind.is_dir() {
            if !present
                .as_ref()
                .is_some_and(|it| it.file_type().is_ok_and(|it| it.is_dir()))
            {
                clear()?;
                fs::create_dir(to())?;
            }
            found.folders.push((path.to_owned(), way));
        } else if kind.is_file() {
            let about = entry.metadata()?;
            let both = |copy: &Metadata| number((path.as_os_str(), stamp(&about), stamp(copy)));
            let copy = present.as_ref().and_then(|it| it.metadata().ok());
            if let Some(same) = copy.map(|it| both(&it)).filter(|it| known.contains(it)) {
                found.stamps.push(same);
                return Ok(());
            }
            clear()?;
            let copy = self.copy(&entry.path(), &about, &to())?;
            let is_settled = about.modified()? < SystemTime::now() - SETTLED_AFTER;
            found.stamps.extend(is_settled.then(|| both(&copy)));
        } else {
            clear()?;
        }
        Ok(())
    }

    fn copy(&self, from: &Path, about: &Metadata, to: &Path) -> io::Result<Metadata> {
        let mut source = File::open(from)?;
        let mut copy = create_like(to, about)?;
        io::copy(&mut source, &mut copy)?;
        if self.keeps_times {
            copy.set_modified(about.modified()?)?;
        }
        copy.metadata()
    }

    /// A link into the work tree leads into the copy, and any other to where it led.
    fn target(&self, link: &Path, target: PathBuf) -> PathBuf {
        let ups = target
            .components()
            .take_while(|it| *it == Component::ParentDir)
            .count();
        if target.is_relative() && ups < link.components().count() {
            return target;
        }
        let mut full = self.from.join(link);
        for _ in 0..=ups {
            full.pop();
        }
        full.extend(target.components().skip(ups));
        match full.strip_prefix(&self.from) {
            Ok(inside) => self.to.join(inside),
            Err(_) => full,
        }
    }
}

/// Whether the file has just been removed, or is one that tests could not read either.
fn is_out_of_reach(cause: &io::Error) -> bool {
    matches!(
        cause.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
    )
}

fn entries(folder: &Path) -> io::Result<HashMap<OsString, DirEntry>> {
    folder
        .read_dir()?
        .map(|entry| entry.map(|it| (it.file_name(), it)))
        .collect()
}
