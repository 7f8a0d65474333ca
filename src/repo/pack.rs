//! Writes a version 2 pack, and its index.
//!
//! Objects are stored, not compressed. That makes writing and verifying several
//! times faster, and takes 1.7 times the disk of a compressed pack, or 3.3 times
//! that of a ledger after `git repack -adF`, which also finds deltas.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, Write};

use gix::ObjectId;
use gix::odb::pack::data::entry::Header;
use tempfile::NamedTempFile;

use super::Repo;
use super::durable::{Syncing, publish};
use super::id::Hasher;
use super::pack_files::Keep;
use crate::platform::fs::{sync_file, sync_folder};

const BUFFER_BYTES: usize = 1 << 18;
const HEADER_BYTES: usize = 12;

pub(super) struct PackWriter {
    file: BufWriter<NamedTempFile>,
    length: u64,
    placed: Vec<Placed>,
    scratch: Vec<u8>,
}

struct Placed {
    id: ObjectId,
    crc: u32,
    offset: u64,
}

impl PackWriter {
    pub(super) fn new(repo: &Repo) -> io::Result<Self> {
        let file = repo.unfinished_pack_file()?;
        let mut file = BufWriter::with_capacity(BUFFER_BYTES, file);
        file.write_all(&[0; HEADER_BYTES])?;
        Ok(Self {
            file,
            length: HEADER_BYTES as u64,
            placed: Vec::new(),
            scratch: Vec::new(),
        })
    }

    pub(super) fn add(&mut self, id: ObjectId, header: Header, content: &[u8]) -> io::Result<()> {
        self.scratch.clear();
        header.write_to(content.len() as u64, &mut self.scratch)?;
        zlib_stored(content, &mut self.scratch);
        self.file.write_all(&self.scratch)?;
        let (crc, offset) = (libdeflater::crc32(&self.scratch), self.length);
        self.placed.push(Placed { id, crc, offset });
        self.length += self.scratch.len() as u64;
        Ok(())
    }

    /// Makes the pack durable and visible. `git gc` leaves it alone while the
    /// returned `.keep` file lives.
    pub(super) fn finish(mut self, repo: &Repo) -> io::Result<Keep> {
        let hash = repo.gix.object_hash();
        let mut pack = self
            .file
            .into_inner()
            .map_err(|failure| failure.into_error())?;
        let count = u32::try_from(self.placed.len()).map_err(io::Error::other)?;
        pack.rewind()?;
        pack.write_all(&[*b"PACK", 2u32.to_be_bytes(), count.to_be_bytes()].concat())?;
        // The checksum starts with the count, so it could not be taken earlier.
        let body = pack.as_file().try_clone()?;
        let body = Syncing::start(move || sync_file(&body))?;
        let checksum = append_checksum(pack.as_file_mut(), hash)?;

        let folder = repo.pack_folder();
        let mut index = repo.unfinished_pack_file()?;
        self.placed.sort_unstable_by_key(|placed| placed.id);
        write_index(&self.placed, checksum, index.as_file())?;
        append_checksum(index.as_file_mut(), hash)?;

        let path = |extension: &str| folder.join(format!("pack-{checksum}.{extension}"));
        let keep = Keep::new(repo, path("keep"))?;
        body.wait()?;
        publish(pack, &path("pack"))?;
        publish(index, &path("idx"))?;
        sync_folder(&folder)?;
        Ok(keep)
    }
}

fn zlib_stored(data: &[u8], out: &mut Vec<u8>) {
    out.extend([0x78, 0x01]);
    // A stream needs a last block, even for no data.
    let only_block = data.is_empty().then_some(data);
    let mut blocks = data.chunks(u16::MAX.into()).chain(only_block).peekable();
    while let Some(block) = blocks.next() {
        let length = block.len() as u16;
        out.push(blocks.peek().is_none().into());
        out.extend(length.to_le_bytes());
        out.extend((!length).to_le_bytes());
        out.extend_from_slice(block);
    }
    out.extend(libdeflater::adler32(data).to_be_bytes());
}

fn append_checksum(file: &mut File, hash: gix::hash::Kind) -> io::Result<ObjectId> {
    file.rewind()?;
    let checksum = checksum_of(&*file, hash)?;
    file.write_all(checksum.as_slice())?;
    Ok(checksum)
}

fn checksum_of(content: impl Read, hash: gix::hash::Kind) -> io::Result<ObjectId> {
    let mut hasher = Hasher::new(hash);
    let mut reader = BufReader::with_capacity(BUFFER_BYTES, content);
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.finish())
}

fn write_index(sorted: &[Placed], pack_checksum: ObjectId, file: &File) -> io::Result<()> {
    const LARGE: u32 = 1 << 31;
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
    out.write_all(b"\xfftOc\0\0\0\x02")?;
    for byte in 0..=u8::MAX {
        let count = sorted.partition_point(|placed| placed.id.first_byte() <= byte);
        out.write_all(&(count as u32).to_be_bytes())?;
    }
    for placed in sorted {
        out.write_all(placed.id.as_slice())?;
    }
    for placed in sorted {
        out.write_all(&placed.crc.to_be_bytes())?;
    }
    let mut large_offsets = Vec::new();
    for placed in sorted {
        let slot = if placed.offset < LARGE.into() {
            placed.offset as u32
        } else {
            large_offsets.push(placed.offset.to_be_bytes());
            LARGE | (large_offsets.len() as u32 - 1)
        };
        out.write_all(&slot.to_be_bytes())?;
    }
    out.write_all(large_offsets.as_flattened())?;
    out.write_all(pack_checksum.as_slice())?;
    out.flush()
}
