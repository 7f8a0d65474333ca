//! Writes commits: a few as loose objects, many as one pack.

use std::io::{self, Write};
use std::path::PathBuf;

use gix::ObjectId;
use gix::objs::Kind;
use libdeflater::{CompressionLvl, Compressor};

use super::durable::{Syncing, publish, write_error};
use super::pack::PackWriter;
use super::{CommitId, Store, id};
use crate::Result;
use crate::platform::fs::sync_folder;

/// Each loose object costs two waits for the disk, and a pack three in all.
const MOST_LOOSE: usize = 16;

/// New commits. The repository holds none of them before [`store`](Self::store).
pub(crate) struct ObjectWriter<'s> {
    store: &'s Store,
    loose: Vec<(ObjectId, Vec<u8>)>,
    pack: Option<PackWriter>,
}

/// Objects that are on disk, but that no ref protects from `git gc` yet.
pub(crate) struct Stored<'s> {
    store: &'s Store,
    loose: Vec<(ObjectId, Vec<u8>)>,
    _keep: Option<tempfile::TempPath>,
}

impl<'s> ObjectWriter<'s> {
    pub(crate) fn new(store: &'s Store) -> Self {
        Self {
            store,
            loose: Vec::new(),
            pack: None,
        }
    }

    pub(crate) fn add(&mut self, commit: Vec<u8>) -> Result<CommitId> {
        let id = id::object_id(self.store.repo.object_hash(), Kind::Commit, &commit);
        self.hold(id, commit)
            .map_err(|cause| write_error(&self.store.object_dirs[0], cause))?;
        Ok(CommitId(id))
    }

    fn hold(&mut self, id: ObjectId, commit: Vec<u8>) -> io::Result<()> {
        self.loose.push((id, commit));
        if self.pack.is_none() && self.loose.len() > MOST_LOOSE {
            self.pack = Some(PackWriter::new(self.store)?);
        }
        if let Some(pack) = &mut self.pack {
            for (id, commit) in self.loose.drain(..) {
                pack.add(id, &commit)?;
            }
        }
        Ok(())
    }

    /// Makes everything durable. A ledger's first commits bring the empty tree.
    pub(crate) fn store(self, with_empty_tree: bool) -> Result<Stored<'s>> {
        let Self { store, loose, pack } = self;
        let failed = |cause| write_error(&store.object_dirs[0], cause);
        if with_empty_tree {
            let tree = store.repo.object_hash().empty_tree();
            store.write_loose(tree, Kind::Tree, &[]).map_err(failed)?;
        }
        for (id, commit) in &loose {
            store
                .write_loose(*id, Kind::Commit, commit)
                .map_err(failed)?;
        }
        let keep = pack
            .map(|pack| pack.finish(store))
            .transpose()
            .map_err(failed)?;
        Ok(Stored {
            store,
            loose,
            _keep: keep,
        })
    }
}

impl Stored<'_> {
    /// Call this once a ref reaches the objects. It writes again any that
    /// `git gc --prune=now` took before then.
    pub(crate) fn referenced(self) -> Result<()> {
        for (id, commit) in &self.loose {
            if !self.store.loose_path(*id).exists() {
                (self.store.write_loose(*id, Kind::Commit, commit))
                    .map_err(|cause| write_error(&self.store.object_dirs[0], cause))?;
            }
        }
        Ok(())
    }
}

impl Store {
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
            // It exists, or the next step reports why it cannot.
            Err(_) => None,
        };
        self.inside(folder, || {
            let mut file = self.temporary_file(folder, "tmp_obj_")?;
            file.write_all(&compressed[..length])?;
            publish(file, &path)?;
            sync_folder(folder)
        })?;
        new_folder.map_or(Ok(()), Syncing::wait)
    }
}
