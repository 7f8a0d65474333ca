//! Files named on the command line, where `-` is standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Seek};
use std::path::Path;

use anyhow::Context as _;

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
    let mut spool = || {
        let mut copy = tempfile::tempfile()?;
        io::copy(&mut input, &mut copy)?;
        copy.rewind().map(|()| copy)
    };
    Ok(Box::new(
        spool().with_context(|| format!("cannot read {}", name(path)))?,
    ))
}

/// Names the file in an error that is about its content.
pub fn blame(path: &Path) -> impl Fn(git_meta_ledger::Error) -> git_meta_ledger::Error {
    move |error| match error.kind() {
        git_meta_ledger::ErrorKind::Input => error.at(name(path)),
        _ => error,
    }
}
