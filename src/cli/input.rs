//! Files named on the command line, where `-` is standard input.

use std::fs::File;
use std::io::{self, BufRead, BufReader, IsTerminal, Seek, Write};
use std::path::Path;

use anyhow::Context as _;
use git_meta_ledger::entry::Payload;

/// The most that is copied from a pipe, which may never end.
const MAX_PIPED_BYTES: usize = 1 << 30;

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// How messages name the input.
pub fn name(path: &Path) -> String {
    if is_stdin(path) {
        "standard input".to_owned()
    } else {
        path.display().to_string()
    }
}

pub fn open(path: &Path) -> anyhow::Result<Box<dyn io::Read>> {
    if is_stdin(path) {
        if io::stdin().is_terminal() {
            super::meter::stop();
        }
        return Ok(Box::new(io::stdin()));
    }
    // A folder opens, and fails only later, where its name is not known.
    anyhow::ensure!(
        !path.is_dir(),
        "{} is a folder: give a file",
        path.display()
    );
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Box::new(file))
}

/// For input that is read while other writers wait. A pipe is drained first, as
/// what feeds it may be slow, or may itself want to write.
pub fn open_whole(path: &Path) -> anyhow::Result<Box<dyn io::Read>> {
    let mut input = open(path)?;
    if !is_stdin(path) && path.is_file() {
        return Ok(input);
    }
    let mut copy = tempfile::tempfile().with_context(|| {
        format!(
            "cannot make a temporary file in {}",
            std::env::temp_dir().display()
        )
    })?;
    let copied = copy_lines(&mut input, &mut copy).and_then(|()| copy.rewind());
    copied.with_context(|| format!("cannot copy {} to a temporary file", name(path)))?;
    Ok(Box::new(copy))
}

/// Stops at a line that no reader would take, or at too many, before they fill the disk.
fn copy_lines(input: impl io::Read, copy: &mut File) -> io::Result<()> {
    let (mut input, mut line) = (BufReader::with_capacity(1 << 16, input), 0);
    let mut total = 0;
    while let chunk @ [_, ..] = input.fill_buf()? {
        let length = chunk.len();
        total += length;
        if total > MAX_PIPED_BYTES {
            return Err(io::Error::other(format!(
                "it is past the limit of {} GiB for a pipe; if it does end, split it or give it as a file",
                MAX_PIPED_BYTES >> 30
            )));
        }
        line = memchr::memrchr2(b'\n', b'\r', chunk).map_or(line + length, |end| length - end);
        // UTF-16 takes up to twice the bytes, and may start with a mark.
        if line > 2 * Payload::MAX_INPUT_BYTES + 2 {
            let limit = Payload::MAX_INPUT_BYTES;
            let why = format!("a line is longer than the limit of {limit} bytes");
            return Err(io::Error::other(why));
        }
        copy.write_all(chunk)?;
        input.consume(length);
    }
    Ok(())
}

/// Names the file in an error that is about its content.
pub fn blame(path: &Path) -> impl Fn(git_meta_ledger::Error) -> git_meta_ledger::Error {
    move |error| match error.kind() {
        git_meta_ledger::ErrorKind::Input => error.at(name(path)),
        _ => error,
    }
}
