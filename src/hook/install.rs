//! Putting hooks in place, and taking them away.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::script::{Found, Settings, is_unmodified};
use super::{Hook, kept, place};
use crate::ledger::Ledger;
use crate::platform::fs::{is_executable, make_executable, sync_file, sync_folder};
use crate::repo::Repo;
use crate::{Error, Hint, Result};

/// Whether a hooks folder that other repositories may use can be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedFolder {
    /// Fail, and change nothing.
    Refuse,
    /// Change it, for all who use it.
    Allow,
}

/// What [`install`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Installed {
    /// The script.
    pub path: PathBuf,
    /// False if it was already as it should be.
    pub changed: bool,
    /// The earlier hook, which runs after ours.
    pub kept: Option<PathBuf>,
    /// A copy of our script as someone had edited it.
    pub edited_copy: Option<PathBuf>,
}

/// A hook that [`uninstall`] removed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Removed {
    /// Which hook.
    pub hook: Hook,
    /// Where it was.
    pub path: PathBuf,
    /// Whether an earlier hook is back in its place.
    pub restored: bool,
    /// A copy of our script as someone had edited it.
    pub edited_copy: Option<PathBuf>,
}

/// Installs `hook` for `ledger`. `program` is the full path of `git-meta`.
pub fn install(
    ledger: &Ledger,
    hook: Hook,
    program: &Path,
    shared: SharedFolder,
) -> Result<Installed> {
    let repo = &ledger.repo;
    let script = Settings::new(program, ledger)?.script(hook);
    let path = place::in_force(repo, hook)?;
    let is_current = matches!(Found::at(&path)?, Found::Ours(text) if text == script);
    let changed = !(is_current && is_executable(&path));
    let mut edited_copy = None;
    if changed {
        check_shared(repo, &path, shared)?;
        let _lock = repo.lock()?;
        match Found::at(&path)? {
            Found::Nothing => {}
            Found::Foreign => kept::set_aside(&path)?,
            Found::Ours(text) => {
                check_same_ledger(ledger, &path, &text)?;
                edited_copy = save_edits(&path, &text, hook)?;
            }
        }
        write_script(repo, &path, &script).map_err(|cause| {
            Error::file("write", &path, cause)
                .with_hint("check the permissions there, and core.hooksPath")
        })?;
    }
    Ok(Installed {
        kept: kept::exists(&path).then(|| kept::path(&path)),
        path,
        changed,
        edited_copy,
    })
}

/// Removes our scripts for `hooks`, and restores what they replaced.
pub fn uninstall(ledger: &Ledger, hooks: &[Hook], shared: SharedFolder) -> Result<Vec<Removed>> {
    let repo = &ledger.repo;
    let _lock = repo.lock()?;
    let mut ours = Vec::new();
    for &hook in hooks {
        for path in place::all(repo, hook)? {
            if let Found::Ours(text) = Found::at(&path)? {
                check_shared(repo, &path, shared)?;
                ours.push((hook, path, text));
            }
        }
    }
    ours.into_iter()
        .map(|(hook, path, text)| remove(hook, path, &text))
        .collect()
}

fn remove(hook: Hook, path: PathBuf, text: &str) -> Result<Removed> {
    let edited_copy = save_edits(&path, text, hook)?;
    let restored = kept::exists(&path);
    if restored {
        kept::restore(&path)?;
    } else {
        fs::remove_file(&path).map_err(|cause| Error::file("remove", &path, cause))?;
    }
    Ok(Removed {
        hook,
        path,
        restored,
        edited_copy,
    })
}

fn check_shared(repo: &Repo, path: &Path, shared: SharedFolder) -> Result<()> {
    if shared == SharedFolder::Allow || !place::is_shared(repo, path) {
        return Ok(());
    }
    let message = format!(
        "git looks for the hook at {}, which other repositories may share (core.hooksPath, or a link)",
        path.display()
    );
    Err(Error::input(message).with_hint(Hint::SharedHooks))
}

/// Replacing the hook must not silently leave another ledger unprotected.
fn check_same_ledger(ledger: &Ledger, path: &Path, script: &str) -> Result<()> {
    let Some(settings) = Settings::read(script) else {
        return Ok(());
    };
    match settings.protected_ref(ledger) {
        other if other != ledger.ref_name() => {
            let message = format!(
                "{} protects {other}, not {}",
                path.display(),
                ledger.ref_name()
            );
            Err(Error::input(message).with_hint(Hint::OtherLedgersHook))
        }
        _ => Ok(()),
    }
}

/// The copy is not executable, so a host does not run it from a drop-in folder.
fn save_edits(path: &Path, script: &str, hook: Hook) -> Result<Option<PathBuf>> {
    if is_unmodified(script, hook) {
        return Ok(None);
    }
    let mut copy = path.with_extension("edited");
    while copy.symlink_metadata().is_ok() {
        copy.as_mut_os_string().push("~");
    }
    fs::read(path)
        .and_then(|bytes| fs::write(&copy, bytes))
        .map_err(|cause| Error::file("write", &copy, cause))?;
    Ok(Some(copy))
}

/// Whole or not at all: an empty script would let every push through.
fn write_script(repo: &Repo, path: &Path, script: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    repo.create_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(script.as_bytes())?;
    make_executable(file.path())?;
    sync_file(file.as_file())?;
    file.into_temp_path().persist(path)?;
    sync_folder(folder)
}
