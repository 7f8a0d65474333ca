//! Reads raw commits: no replace refs, no grafts, and every object re-hashed.

use std::io::Read;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;

use gix::ObjectId;
use gix::objs::{Exists, Find, Kind};

use super::packed::{PackReader, Packs, index_files};
use super::promised::Promisor;
use super::{CommitId, Repo, id};
use crate::platform::fs::{PATH_LIST_SEPARATOR, path_from_bytes};
use crate::{Error, Result};

/// The largest object that is read. An entry's commit is little over 1 MiB;
/// the rest is room to walk past a stray commit.
pub(super) const MAX_OBJECT_BYTES: usize = 16 << 20;

/// The largest commit whose parent is still looked up, so that it can be left out.
/// It is what the common hosts let a push bring.
const MAX_STRAY_BYTES: u64 = 100 << 20;

/// Why a commit cannot be had.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Unread {
    Missing,
    Damaged(String),
}

/// A reader of commits.
pub(crate) struct Objects {
    databases: Vec<gix::odb::Handle>,
    buffer: Vec<u8>,
    folders: Vec<PathBuf>,
    hash: gix::hash::Kind,
    reads: u64,
    promisor: Option<Promisor>,
    /// The fast pack reader, opened after `READS_BEFORE_SHORTCUT` reads.
    packs: Option<(Arc<Packs>, PackReader)>,
}

const READS_BEFORE_SHORTCUT: u64 = 64;

/// How often one read follows a `git gc` that is replacing the packs.
const MOST_REOPENINGS: usize = 10;

impl Repo {
    /// Unmaps the packs, so that the next read sees their files as they are now.
    pub(crate) fn forget_objects(&self) {
        self.databases.set(None);
    }

    /// The `tree` and first `parent` lines of a commit that is too large to be read whole.
    pub(crate) fn start_of_large(&self, id: CommitId) -> Option<Vec<u8>> {
        let id = id.to_string();
        let size = self.git(&["cat-file", "-s", &id]).ok()?;
        let allowed = MAX_OBJECT_BYTES as u64..=MAX_STRAY_BYTES;
        size.trim().parse().ok().filter(|it| allowed.contains(it))?;
        let mut command = self.git_command();
        command.args(["cat-file", "commit", &id]);
        let mut git = (command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn()).ok()?;
        let mut start = vec![0; "tree \nparent \n".len() + 2 * id.len()];
        let read = git.stdout.take()?.read_exact(&mut start);
        git.wait().and(read).ok().map(|()| start)
    }

    pub(crate) fn objects(&self) -> Result<Objects> {
        let open = || open_databases(&self.object_dirs, self.gix.object_hash());
        // Clones share their mapped indexes, and look for new packs when they miss.
        let opened = self.databases.take();
        let databases = opened.map_or_else(open, Ok)?;
        self.databases.set(Some(databases.clone()));
        Ok(Objects {
            databases,
            buffer: Vec::new(),
            folders: self.object_dirs.clone(),
            hash: self.gix.object_hash(),
            reads: 0,
            promisor: self.promisor(),
            packs: None,
        })
    }
}

fn open_databases(folders: &[PathBuf], hash: gix::hash::Kind) -> Result<Vec<gix::odb::Handle>> {
    let open = |folder: &PathBuf| {
        let options = gix::odb::store::init::Options {
            alloc_limit_bytes: Some(MAX_OBJECT_BYTES),
            // Each fetch of a long push may add a pack.
            slots: gix::odb::store::init::Slots::AsNeededByDiskState {
                multiplier: 1.1,
                minimum: 160,
            },
            ..Default::default()
        };
        gix::odb::at_opts(folder, hash, None, options)
            .map_err(|cause| Error::file("open", folder, cause))
    };
    folders.iter().map(open).collect()
}

impl Objects {
    /// A reader of the same objects, for another thread.
    pub(crate) fn another(&self) -> Self {
        Self {
            databases: self.databases.clone(),
            buffer: Vec::new(),
            folders: self.folders.clone(),
            packs: self
                .packs
                .as_ref()
                .map(|(packs, _)| (packs.clone(), PackReader::new(packs.clone()))),
            promisor: self.promisor.clone(),
            ..*self
        }
    }

    /// The object folders, with their alternates.
    pub(super) fn all_folders(&self) -> Vec<PathBuf> {
        let alternates =
            (self.databases.iter()).flat_map(|database| database.store_ref().alternate_db_paths());
        (self.folders.iter().cloned())
            .chain(alternates.flatten())
            .collect()
    }

    fn open_packs(&mut self) -> &Packs {
        let packs = self.packs.take().unwrap_or_else(|| {
            let packs = Arc::new(Packs::open(&self.all_folders(), self.hash));
            (packs.clone(), PackReader::new(packs))
        });
        &self.packs.insert(packs).0
    }

    /// The ids of some packed objects, of any type.
    pub(crate) fn sample(&mut self, count: usize, least_stride: usize) -> Vec<CommitId> {
        self.open_packs()
            .sample(count, least_stride)
            .into_iter()
            .map(CommitId)
            .collect()
    }

    /// The bytes of a commit, if the fast pack reader can read it.
    pub(crate) fn packed_commit(&mut self, id: CommitId) -> Option<&[u8]> {
        self.packs.as_mut()?.1.commit(&id.0, &mut self.buffer)?;
        (id::object_id(self.hash, Kind::Commit, &self.buffer) == id.0).then_some(&self.buffer)
    }

    /// The bytes of a commit. The outer error is one of the operating system;
    /// the inner one says that the commit is missing or damaged.
    pub(crate) fn commit(&mut self, id: CommitId) -> Result<Result<&[u8], Unread>> {
        self.reads += 1;
        if self.reads == READS_BEFORE_SHORTCUT {
            self.open_packs();
        }
        if self.packed_commit(id).is_some() {
            return Ok(Ok(&self.buffer));
        }
        if let Some(promisor) = &self.promisor
            && !self.databases.iter().any(|database| database.exists(&id.0))
        {
            promisor.fetch(id);
        }
        Ok(self
            .find(id.0, Kind::Commit)?
            .map(|length| &self.buffer[..length]))
    }

    /// Puts an object in the buffer, and gives its length. `git gc` may be replacing
    /// the packs, so a failed read is retried until the list of packs stays the same.
    pub(super) fn find(&mut self, id: ObjectId, kind: Kind) -> Result<Result<usize, Unread>> {
        let mut found = self.find_once(id, kind);
        let mut known = None;
        for _ in 0..MOST_REOPENINGS {
            if matches!(found, Ok(Ok(_))) {
                break;
            }
            let packs = Some(index_files(&self.all_folders()));
            if packs == known {
                break;
            }
            known = packs;
            found = open_databases(&self.folders, self.hash).and_then(|databases| {
                self.databases = databases;
                self.find_once(id, kind)
            });
        }
        found
    }

    fn find_once(&mut self, id: ObjectId, kind: Kind) -> Result<Result<usize, Unread>> {
        let mut unread = Unread::Missing;
        for database in &self.databases {
            match database.try_find(&id, &mut self.buffer) {
                Ok(None) => {}
                Ok(Some(object)) if object.kind != kind => {
                    unread = Unread::Damaged(format!("it is a {}, not a {kind}", object.kind));
                }
                Ok(Some(object)) if id::object_id(id.kind(), kind, object.data) != id => {
                    unread = Unread::Damaged("its content does not match its id".to_owned());
                }
                Ok(Some(object)) => return Ok(Ok(object.data.len())),
                Err(cause) if system_error(&cause).is_some() => {
                    return Err(Error::io(
                        format_args!("read {kind} {id}"),
                        format_args!("{cause:#}"),
                    ));
                }
                Err(cause) if cause.is_resource_exhausted() => {
                    let limit = MAX_OBJECT_BYTES >> 20;
                    unread = Unread::Damaged(format!("it is larger than the limit of {limit} MiB"));
                }
                Err(cause) => unread = Unread::Damaged(format!("it cannot be decoded: {cause}")),
            }
        }
        Ok(Err(unread))
    }
}

/// The operating system's error, such as a missing permission, which is not damage.
pub(super) fn system_error(error: &gix::Error) -> Option<&std::io::Error> {
    (error.iter_errors())
        .filter_map(|cause| cause.downcast_ref::<std::io::Error>())
        .find(|cause| cause.raw_os_error().is_some())
}

/// Inside `pre-receive`, new objects wait in a quarantine that gix does not know.
pub(super) fn apply_environment(folders: &mut Vec<PathBuf>) {
    if let Some(folder) =
        std::env::var_os("GIT_OBJECT_DIRECTORY").filter(|folder| !folder.is_empty())
    {
        *folders = vec![folder.into()];
    }
    if let Some(list) = std::env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES") {
        folders.extend(split_paths(list.as_encoded_bytes()).filter(|folder| folder.is_dir()));
    }
}

/// Splits one of git's path lists, where a path with a separator is C-quoted.
fn split_paths(mut list: &[u8]) -> impl Iterator<Item = PathBuf> {
    std::iter::from_fn(move || {
        let (path, length) = if *list.first()? == b'"' {
            let (path, length) = gix::quote::ansi_c::undo(list.into()).ok()?;
            (path_from_bytes(&path), length)
        } else {
            let length = memchr::memchr(PATH_LIST_SEPARATOR, list).unwrap_or(list.len());
            (path_from_bytes(&list[..length]), length)
        };
        list = list.get(length + 1..).unwrap_or_default();
        Some(path)
    })
}
