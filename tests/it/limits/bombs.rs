//! Small packs whose last commit would take a gigabyte, or never end. git would
//! have to expand one to index it, so the packs are written here, with made-up ids.

use super::fault;
use crate::sandbox::Dir;

const COMMIT: u8 = 1;
const REF_DELTA: u8 = 7;
const GIB: usize = 1 << 30;
const BASE: [u8; 20] = [0x11; 20];
const BOMB: [u8; 20] = [0x22; 20];

/// Seven bits a byte, lowest first.
fn varint(mut number: usize) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    [bytes, vec![number as u8]].concat()
}

fn object(kind: u8, size: usize, rest: &[u8]) -> Vec<u8> {
    let first = 0x80 | kind << 4 | size as u8 & 15;
    [&[first], &varint(size >> 4)[..], rest].concat()
}

fn zlib(data: &[u8]) -> Vec<u8> {
    let mut out = vec![0; data.len() + 64];
    let length = libdeflater::Compressor::default().zlib_compress(data, &mut out);
    out[..length.unwrap()].to_vec()
}

/// A zlib stream of over a gigabyte of zeros, and their number. It is one zero,
/// then the 13 bits of deflate's fixed code for "repeat it 258 times".
fn zeros() -> (Vec<u8>, usize) {
    let bytes = |bits: &str| -> Vec<u8> {
        let byte = |bits: &[u8]| bits.iter().rfold(0, |byte, bit| byte << 1 | bit & 1);
        bits.as_bytes().chunks(8).map(byte).collect()
    };
    let (repeat, rounds) = ("1100010100000", GIB / 2048);
    let size = 1 + 258 + rounds * 8 * 258;
    let start = bytes(&format!("11000110000{repeat}"));
    let middle = bytes(&repeat.repeat(8)).repeat(rounds);
    let adler = (((size % 65_521) as u32) << 16 | 1).to_be_bytes();
    (
        [&[0x78, 1], &start[..], &middle, &[0], &adler].concat(),
        size,
    )
}

fn delta(base: [u8; 20], size: usize) -> Vec<u8> {
    // Each 0x80 copies 64 KiB.
    let orders = [varint(1 << 16), varint(size), vec![0x80; size >> 16]].concat();
    object(
        REF_DELTA,
        orders.len(),
        &[&base, &zlib(&orders)[..]].concat(),
    )
}

fn plant(repo: &Dir, bomb: &[u8]) {
    let base = object(COMMIT, 1 << 16, &zlib(&[0; 1 << 16]));
    let pack = [b"PACK\0\0\0\x02\0\0\0\x02", &base[..], bomb, &[0; 20]].concat();
    let up_to = |byte| u32::from(byte >= BASE[0]) + u32::from(byte >= BOMB[0]);
    let mut index = b"\xfftOc\0\0\0\x02".to_vec();
    index.extend((0..=255).map(up_to).flat_map(u32::to_be_bytes));
    index.extend([BASE, BOMB].as_flattened());
    index.extend(
        [0, 0, 12, 12 + base.len() as u32]
            .map(u32::to_be_bytes)
            .concat(),
    );
    index.extend([0; 40]);
    repo.write(".git/objects/pack/pack-bomb.pack", pack);
    repo.write(".git/objects/pack/pack-bomb.idx", index);
}

#[test]
fn a_bomb_is_refused_by_the_hook_and_named_by_verify() {
    let (stream, size) = zeros();
    let too_large = "larger than the limit of 16 MiB";
    let bombs = [
        ("zlib bomb", object(COMMIT, size, &stream), too_large),
        (
            "zlib bomb that claims to be small",
            object(COMMIT, 300, &stream),
            "cannot be decoded",
        ),
        (
            "delta just past the limit",
            delta(BASE, 257 << 16),
            too_large,
        ),
        ("delta bomb", delta(BASE, GIB), too_large),
        ("delta of itself", delta(BOMB, 1 << 16), "cannot be decoded"),
    ];
    let id = faster_hex::hex_string(&BOMB);
    let mut faults = Vec::new();
    for (name, bomb, text) in bombs {
        let repo = Dir::ledger();
        plant(&repo, &bomb);
        let size = bomb.len() as u64;
        let push = format!("{} {id} refs/heads/meta-ledger", repo.tip());
        let hook = format!("echo {push} | meta hooks pre-receive");
        faults.extend(fault(
            &repo,
            &format!("{name}, hook"),
            size,
            &hook,
            (1, text),
        ));
        repo.write(".git/refs/heads/meta-ledger", format!("{id}\n"));
        faults.extend(fault(
            &repo,
            &format!("{name}, verify"),
            size,
            "meta verify",
            (1, text),
        ));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "slow"]
fn rows_that_share_one_long_parquet_value_are_not_all_decoded_at_once() {
    use arrow_array::{ArrayRef, DictionaryArray, Int32Array, RecordBatch, StringArray};
    use std::sync::Arc;

    let long = Arc::new(StringArray::from(vec!["a".repeat(200_000)]));
    let shared: ArrayRef = Arc::new(DictionaryArray::new(Int32Array::from(vec![0; 3000]), long));
    let ids: ArrayRef = Arc::new(Int32Array::from_iter_values(0..3000));
    let batch = RecordBatch::try_from_iter([("id", ids), ("v", shared)]).unwrap();
    let mut writer =
        parquet::arrow::ArrowWriter::try_new(Vec::new(), batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    let repo = Dir::empty();
    repo.write("f.parquet", writer.into_inner().unwrap());
    let script = "source_of parquet 'path: f.parquet' && meta sources --registry r.yaml";
    super::shell(&repo, 0, &format!("{} && {script}", super::CAP))
        .ok()
        .says("3,000 records");
}
