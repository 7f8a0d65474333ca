//! The fuzz target for the pack reader.

use std::sync::Arc;

use gix::ObjectId;
use gix::hash::Kind as HashKind;
use gix::objs::{Find, Kind};
use gix::odb::pack::data::entry::Header;

use super::id::object_id;
use super::objects::MAX_OBJECT_BYTES;
use super::packed::{PackReader, Packs};
use crate::fuzzing::scratch;

const HASH: HashKind = HashKind::Sha1;

/// Whatever the shortcut reads, gix reads too, and the same.
///
/// An input is a list of objects: a type, a base, a length and that many bytes.
/// Compression and the index are added here, as a fuzzer would never guess them.
pub fn pack(mut data: &[u8]) {
    let (mut pack, mut offsets) = (vec![0; 12], Vec::new());
    while let [kind, base, length, rest @ ..] = data {
        let body;
        (body, data) = rest.split_at(rest.len().min((*length).into()));
        let offset = pack.len() as u64;
        let earlier = offsets.get(usize::from(*base)).unwrap_or(&12);
        let base_distance = offset - earlier;
        let base_id = id((*base).into());
        match kind {
            b'c' => add(Header::Commit, body, &mut pack),
            b'b' => add(Header::Blob, body, &mut pack),
            b'o' => add(Header::OfsDelta { base_distance }, body, &mut pack),
            b'r' => add(Header::RefDelta { base_id }, body, &mut pack),
            _ => pack.extend(body),
        }
        offsets.push(offset);
    }
    let count = (offsets.len() as u32).to_be_bytes();
    pack[..12].copy_from_slice([*b"PACK", 2u32.to_be_bytes(), count].as_flattened());
    pack.extend([0; 20]);
    scratch("objects/pack/a.pack", pack);
    let index = scratch("objects/pack/a.idx", index(&offsets));
    compare(index.ancestors().nth(2).unwrap(), offsets.len());
}

fn id(number: usize) -> ObjectId {
    object_id(HASH, Kind::Blob, &number.to_be_bytes())
}

fn add(header: Header, body: &[u8], pack: &mut Vec<u8>) {
    header.write_to(body.len() as u64, pack).unwrap();
    let length = body.len() as u8;
    pack.extend([0x78, 0x01, 1, length, 0, !length, 0xff]);
    pack.extend(body);
    pack.extend(libdeflater::adler32(body).to_be_bytes());
}

fn index(offsets: &[u64]) -> Vec<u8> {
    let mut sorted: Vec<_> = (0..).map(id).zip(offsets).collect();
    sorted.sort();
    let mut out = b"\xfftOc\0\0\0\x02".to_vec();
    for byte in 0..=u8::MAX {
        let count = sorted.partition_point(|(id, _)| id.first_byte() <= byte);
        out.extend((count as u32).to_be_bytes());
    }
    out.extend(sorted.iter().flat_map(|(id, _)| id.as_slice()));
    out.extend(sorted.iter().flat_map(|_| [0; 4]));
    out.extend(sorted.iter().flat_map(|it| (*it.1 as u32).to_be_bytes()));
    out.extend([0; 40]);
    out
}

fn compare(folder: &std::path::Path, count: usize) {
    let mut reader = PackReader::new(Arc::new(Packs::open(&[folder.to_owned()], HASH)));
    let options = gix::odb::store::init::Options {
        alloc_limit_bytes: Some(MAX_OBJECT_BYTES),
        ..Default::default()
    };
    let database = gix::odb::at_opts(folder, HASH, None, options).unwrap();
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for id in (0..count).map(id) {
        let found = database.try_find(&id, &mut theirs);
        if reader.commit(&id, &mut ours).is_some() {
            let found = found.unwrap().unwrap();
            assert_eq!((found.kind, found.data), (Kind::Commit, &ours[..]));
        }
    }
}
