//! Which files are the project's own code, and the numbers in them.

use std::collections::BTreeMap;

use super::{Class, Inline, digest};
use crate::process::side_by_side;
use crate::repo::Files;
use crate::syntax::checks::{Dialect, is_test_side};
use crate::syntax::literals::literals;
use crate::syntax::{MAX_FILE_BYTES, SourceFile};
use crate::text::{self, among, excerpt};
use crate::{Error, Result};

const VENDORED: &str = "vendor vendored _vendor third_party thirdparty node_modules site-packages .venv venv .tox .yarn";

/// Folders with no part of the product: at the root, and anywhere outside its sources.
const AT_ROOT: &str = "build target out docs doc";
const BESIDE: &str = "dist examples benches benchmarks generated __generated__";

const GENERATED_ENDINGS: [&str; 6] = [
    ".min.js",
    ".d.ts",
    "_pb2.py",
    "_pb2_grpc.py",
    ".pb.go",
    ".gen.go",
];

/// Where a generator says what it is.
const HEAD_LINES: usize = 30;

const FILES_AT_ONCE: usize = 128;
const MAX_CODE_CHARS: usize = 120;

/// Whether the tests may call it.
pub(super) fn is_own(path: &str) -> bool {
    Dialect::of(path).is_some()
        && !is_test_side(path)
        && !path.split('/').any(|it| among(VENDORED, it))
}

pub(super) fn is_audited(path: &str) -> bool {
    let mut folders = path
        .split('/')
        .take_while(|it| !among("src lib internal pkg", it));
    is_own(path)
        && !path.split_once('/').is_some_and(|it| among(AT_ROOT, it.0))
        && !folders.any(|it| among(BESIDE, it))
        && !GENERATED_ENDINGS.iter().any(|it| path.ends_with(it))
}

fn is_generated(text: &str) -> bool {
    let comments = text
        .lines()
        .take(HEAD_LINES)
        .filter(|it| it.trim_start().starts_with(['#', '/', '*']));
    comments.map(str::to_lowercase).any(|it| {
        it.contains("@generated")
            || it.contains("generated") && (it.contains("do not edit") || it.contains("auto"))
    })
}

/// The outer error is a failure of I/O; the inner one is a fault in the file.
pub(super) fn read(files: &Files<'_>, path: &str) -> Result<Option<Result<String>>> {
    let decode =
        |bytes: Vec<u8>| text::read_text(text::uncut(&bytes, MAX_FILE_BYTES)?, MAX_FILE_BYTES);
    Ok((files.read(path, MAX_FILE_BYTES + 1)?).map(|it| Ok(decode(it)?.replace("\r\n", "\n"))))
}

/// What one file has.
#[derive(Default)]
pub(super) struct Numbers {
    pub counts: BTreeMap<Class, usize>,
    pub inline: Vec<Inline>,
}

/// By path. A file that is gone or generated is left out.
pub(super) type Scan = BTreeMap<String, Result<Numbers>>;

pub(super) fn scan<'p>(files: &Files<'_>, paths: impl Iterator<Item = &'p str>) -> Result<Scan> {
    let mut scan = Scan::new();
    for paths in Vec::from_iter(paths.filter(|it| is_audited(it))).chunks(FILES_AT_ONCE) {
        let mut texts = Vec::new();
        for path in paths {
            let text = read(files, path)?.filter(|it| !it.as_deref().is_ok_and(is_generated));
            texts.extend(text.map(|it| (*path, it)));
        }
        scan.extend(side_by_side(&texts, |(path, text)| {
            (
                (*path).to_owned(),
                text.clone().and_then(|it| numbers(path, &it)),
            )
        }));
    }
    Ok(scan)
}

fn numbers(path: &str, text: &str) -> Result<Numbers> {
    let all = literals(&SourceFile::alone(path, text));
    let all = all.map_err(|it| Error::input(format!("line {}: {}", it.line, it.problem)))?;
    let (mut numbers, lines) = (Numbers::default(), Vec::from_iter(text.lines()));
    for literal in all {
        *numbers.counts.entry(literal.class).or_default() += 1;
        if literal.class == Class::Inline {
            let code = lines.get(literal.line - 1).map_or("", |it| it.trim());
            numbers.inline.push(Inline {
                path: path.to_owned(),
                line: literal.line,
                literal: literal.spelling,
                code: excerpt(code, MAX_CODE_CHARS).into_owned(),
                is_new: false,
                key: digest(&[&literal.identity]),
            });
        }
    }
    Ok(numbers)
}
