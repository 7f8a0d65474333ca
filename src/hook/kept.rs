//! The hook that was there before ours: setting it aside, and putting it back.
//!
//! It stays in its folder under a longer name. Some hooks choose what to do by
//! their own name, and would silently do nothing. Those are run through a folder
//! of links, in which they have their old name and their old neighbours.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::place::resolved;
use crate::platform::fs::symlink;
use crate::{Error, Result};

const SIGNS_OF_USING_THE_NAME: &[&str] = &[
    "basename",
    "0##",
    "$0.",
    "${0}.",
    "$0\".",
    "argv[0]",
    "__file__",
    "PROGRAM_NAME",
];

/// Where the predecessor of the hook at `hook` is kept.
pub(super) fn path(hook: &Path) -> PathBuf {
    hook.with_extension("before-git-meta")
}

pub(super) fn exists(hook: &Path) -> bool {
    path(hook).symlink_metadata().is_ok()
}

/// Keeps the hook at `hook`, which the caller is about to replace.
pub(super) fn set_aside(hook: &Path) -> Result<()> {
    let kept = path(hook);
    if exists(hook) && fs::read(&kept).ok() != fs::read(hook).ok() {
        let message = format!(
            "two other hooks are in the way: {} and {}",
            hook.display(),
            kept.display()
        );
        return Err(Error::input(message)
            .with_hint("remove the one that is no longer wanted, then install again"));
    }
    if uses_its_name(hook) {
        link_neighbours(hook).map_err(|cause| Error::file("make links in", &links(hook), cause))?;
    }
    if exists(hook) {
        return Ok(());
    }
    // With a second name, no push finds the place empty in between.
    fs::hard_link(hook, &kept)
        .or_else(|_| fs::rename(hook, &kept))
        .map_err(|cause| Error::file("set aside", hook, cause))
}

/// Puts the kept hook in the place of ours.
pub(super) fn restore(hook: &Path) -> Result<()> {
    fs::rename(path(hook), hook).map_err(|cause| Error::file("restore", hook, cause))?;
    remove_links(hook).map_err(|cause| Error::file("remove", &links(hook), cause))
}

fn uses_its_name(hook: &Path) -> bool {
    match fs::read_to_string(hook) {
        // A sourced file can look at the name too.
        Ok(text) => {
            SIGNS_OF_USING_THE_NAME
                .iter()
                .any(|sign| text.contains(sign))
                || text
                    .lines()
                    .any(|line| matches!(line.split_whitespace().next(), Some("." | "source")))
        }
        Err(cause) => cause.kind() == io::ErrorKind::InvalidData,
    }
}

fn folder_of(hook: &Path) -> PathBuf {
    resolved(hook.parent().unwrap_or(hook))
}

/// Beside the hooks' folder, so that `..` means the same from both.
fn links(hook: &Path) -> PathBuf {
    let mut name = folder_of(hook).into_os_string();
    name.push(".kept-");
    name.push(hook.file_name().unwrap_or_default());
    name.into()
}

fn link_neighbours(hook: &Path) -> io::Result<()> {
    let (folder, links) = (folder_of(hook), links(hook));
    let back = Path::new("..").join(folder.file_name().unwrap_or_default());
    remove_links(hook)?;
    fs::create_dir_all(&links)?;
    for entry in fs::read_dir(&folder)? {
        let name = entry?.file_name();
        let target = back.join(&name);
        let is_the_hook = Some(&*name) == hook.file_name();
        symlink(
            &if is_the_hook { path(&target) } else { target },
            &links.join(name),
        )?;
    }
    Ok(())
}

/// Files that the kept hook wrote there stay.
fn remove_links(hook: &Path) -> io::Result<()> {
    let links = links(hook);
    if !links.is_dir() {
        return Ok(());
    }
    for entry in fs::read_dir(&links)? {
        let link = entry?.path();
        if link.is_symlink() {
            fs::remove_file(&link).or_else(|_| fs::remove_dir(&link))?;
        }
    }
    match fs::remove_dir(links) {
        Err(cause) if cause.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
        result => result,
    }
}
