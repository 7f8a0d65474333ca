//! Bytes into text. A file is UTF-8, or what its byte order mark or the user says.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::{Error, Result};

/// Reads a whole file of at most `limit` bytes. Errors name the file.
pub(crate) fn read_file(path: &Path, limit: usize) -> Result<String> {
    let file = File::open(path).map_err(|cause| Error::file("read", path, cause))?;
    read_text(file, limit).map_err(|error| error.at(path.display()))
}

/// The same for a project's settings, where a pipe or a device would only make us wait.
pub(crate) fn read_regular_file(path: &Path, limit: usize) -> Result<String> {
    match path.is_file() {
        true => read_file(path, limit),
        false => Err(Error::input("not a regular file").at(path.display())),
    }
}

/// Reads all of `input`, which may hold at most `limit` bytes.
pub(crate) fn read_text(input: impl Read, limit: usize) -> Result<String> {
    let mut bytes = Vec::new();
    (input.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::io("read it", cause))?;
    let (text, encoding, broken) = UTF_8.decode(uncut(&bytes, limit)?);
    if broken || starts_with_nul(text.as_bytes()) {
        let before = text.split(['\0', char::REPLACEMENT_CHARACTER]).next();
        let line = before.unwrap_or_default().matches('\n').count() + 1;
        return Err(not_valid(line as u64, encoding));
    }
    Ok(text.into_owned())
}

/// Refuses the start of a longer file, which might pass for a whole one.
pub(crate) fn uncut(bytes: &[u8], limit: usize) -> Result<&[u8]> {
    if bytes.len() > limit {
        return Err(too_long("the text", limit));
    }
    Ok(bytes)
}

/// A stream as UTF-8, without its byte order mark. With no `encoding`, UTF-8 passes
/// unchecked. Elsewhere, bytes that make no sense become U+FFFD.
pub(crate) fn to_utf8<R: Read>(
    input: R,
    encoding: Option<&'static Encoding>,
) -> impl Read + use<R> {
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(encoding.is_none())
        .bom_override(true)
        .strip_bom(true)
        .build(input)
}

/// A NUL beside the first character is valid UTF-8, but a sign of another encoding.
pub(crate) fn starts_with_nul(text: &[u8]) -> bool {
    matches!(text, [0, 1..=255, ..] | [1..=255, 0, ..])
}

pub(super) fn not_valid(line: u64, encoding: &'static Encoding) -> Error {
    Error::input(format!("line {line} is not valid {}", encoding.name()))
        .with_hint("save the file as UTF-8")
}

pub(super) fn too_long(what: &str, limit: usize) -> Error {
    Error::input(format!("{what} is longer than the limit of {limit} bytes"))
        .with_hint("make it smaller, or split it")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_encodings_are_refused_not_guessed() {
        for (bytes, message) in [
            (
                &b"\xff\xfe\x00\xd8a\x00"[..],
                "line 1 is not valid UTF-16LE",
            ),
            (b"a\ncaf\xe9", "line 2 is not valid UTF-8"),
            (b"a\0\n\0", "line 1 is not valid UTF-8"),
        ] {
            assert_eq!(read_text(bytes, 99).unwrap_err().to_string(), message);
        }
    }
}
