//! Writes commits: a few as loose objects, many as one pack.

use std::io::{self, Write};
use std::path::PathBuf;

use gix::ObjectId;
use gix::objs::Kind;
use gix::odb::pack::data::entry::Header;
use libdeflater::{CompressionLvl, Compressor};

use super::durable::{Syncing, publish, write_error};
use super::pack::PackWriter;
use super::pack_files::Keep;
use super::{CommitId, Repo, id};
use crate::Result;
use crate::platform::fs::sync_folder;

/// Each loose object costs two waits for the disk, and a pack three in all.
const MOST_LOOSE: usize = 16;

/// New commits. The repository holds none of them before [`store`](Self::store).
pub(crate) struct ObjectWriter<'s> {
    repo: &'s Repo,
    loose: Vec<(ObjectId, Vec<u8>)>,
    pack: Option<PackWriter>,
}

/// Objects that are on disk, but that no ref protects from `git prune` yet.
pub(crate) struct Stored<'s> {
    repo: &'s Repo,
    loose: Vec<(ObjectId, Kind, Vec<u8>)>,
    keeps: Vec<Keep>,
}

impl<'s> ObjectWriter<'s> {
    pub(crate) fn new(repo: &'s Repo) -> Self {
        Self {
            repo,
            loose: Vec::new(),
            pack: None,
        }
    }

    pub(crate) fn add(&mut self, commit: Vec<u8>) -> Result<CommitId> {
        let id = id::object_id(self.repo.gix.object_hash(), Kind::Commit, &commit);
        self.hold(id, commit)
            .map_err(|cause| write_error(&self.repo.object_dirs[0], cause))?;
        Ok(CommitId(id))
    }

    fn hold(&mut self, id: ObjectId, commit: Vec<u8>) -> io::Result<()> {
        self.loose.push((id, commit));
        if self.pack.is_none() && self.loose.len() > MOST_LOOSE {
            self.pack = Some(PackWriter::new(self.repo)?);
        }
        if let Some(pack) = &mut self.pack {
            for (id, commit) in self.loose.drain(..) {
                pack.add(id, Header::Commit, &commit)?;
            }
        }
        Ok(())
    }

    /// Makes everything durable. A ledger's first commits bring the empty tree.
    pub(crate) fn store(self, with_empty_tree: bool) -> Result<Stored<'s>> {
        let Self { repo, loose, pack } = self;
        let failed = |cause| write_error(&repo.object_dirs[0], cause);
        let tree = (repo.gix.object_hash().empty_tree(), Kind::Tree, Vec::new());
        let commits = (loose.into_iter()).map(|(id, commit)| (id, Kind::Commit, commit));
        let loose: Vec<_> = (with_empty_tree.then_some(tree).into_iter().chain(commits)).collect();
        let written = (loose.iter())
            .try_for_each(|(id, kind, content)| repo.write_loose(*id, *kind, content));
        // A prune removes unfinished files and empty folders too, as often as we try.
        let was_pruned = match written {
            Err(error) if error.kind() == io::ErrorKind::NotFound => true,
            written => written.map(|()| false).map_err(failed)?,
        };
        let keep = pack.map(|pack| pack.finish(repo)).transpose();
        let mut stored = Stored {
            repo,
            loose,
            keeps: Vec::from_iter(keep.map_err(failed)?),
        };
        if was_pruned {
            stored.pack_loose().map_err(failed)?;
        }
        Ok(stored)
    }
}

impl Stored<'_> {
    /// Call this just before a ref reaches the objects, and again after.
    ///
    /// If a prune has taken a loose object, or still may, all of them are written
    /// again as a pack. `git prune` removes no pack, and `git gc` none that was kept,
    /// or not there, when it began.
    pub(crate) fn shelter(&mut self) -> Result<()> {
        let repo = self.repo;
        let is_there = |(id, ..): &(ObjectId, _, _)| repo.loose_path(*id).exists();
        // Look for a prune first: once it has ended, it removes no more objects.
        if self.loose.is_empty() || !repo.may_be_pruning() && self.loose.iter().all(is_there) {
            return Ok(());
        }
        (self.pack_loose()).map_err(|cause| write_error(&repo.object_dirs[0], cause))
    }

    fn pack_loose(&mut self) -> io::Result<()> {
        let mut pack = PackWriter::new(self.repo)?;
        for (id, kind, content) in self.loose.drain(..) {
            let header = match kind {
                Kind::Tree => Header::Tree,
                _ => Header::Commit,
            };
            pack.add(id, header, &content)?;
        }
        self.keeps.push(pack.finish(self.repo)?);
        Ok(())
    }
}

impl Repo {
    fn loose_path(&self, id: ObjectId) -> PathBuf {
        let hex = id.to_string();
        self.object_dirs[0].join(&hex[..2]).join(&hex[2..])
    }

    fn write_loose(&self, id: ObjectId, kind: Kind, content: &[u8]) -> io::Result<()> {
        let object = [
            &gix::objs::encode::loose_header(kind, content.len() as u64),
            content,
        ]
        .concat();
        let mut compressor = Compressor::new(CompressionLvl::fastest());
        let mut compressed = vec![0; compressor.zlib_compress_bound(object.len())];
        let length = compressor
            .zlib_compress(&object, &mut compressed)
            .map_err(io::Error::other)?;

        let path = self.loose_path(id);
        let folder = path.parent().unwrap_or(&path);
        let new_folder = match std::fs::create_dir(folder) {
            Ok(()) => {
                self.share(folder)?;
                let parent = self.object_dirs[0].clone();
                Some(Syncing::start(move || sync_folder(&parent))?)
            }
            // If the folder cannot be made, the next step reports why.
            Err(_) => None,
        };
        let mut file = self.temporary_file(folder, "tmp_obj_")?;
        file.write_all(&compressed[..length])?;
        publish(file, &path)?;
        sync_folder(folder)?;
        new_folder.map_or(Ok(()), Syncing::wait)
    }
}
