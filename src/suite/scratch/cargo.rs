//! A target folder for the copy. It cannot share the work tree's: cargo gives both the same
//! names and goes by file times, so each would take the other's tests for its own.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::suite::config::Suite;

/// Gives `to` the dependencies that are already built for the work tree. What cannot be
/// taken over is built again.
pub(super) fn seed(work_tree: &Path, suite: &Suite, to: &Path) {
    let start = work_tree.join(&suite.dir);
    let mut folders = start.ancestors().take_while(|it| it.starts_with(work_tree));
    let Some(workspace) = folders.find(|it| it.join("Cargo.lock").is_file()) else {
        return;
    };
    let (from, packages) = (target_of(workspace, &start, suite), fetched(workspace));
    // A profile's folder is in the target folder, or in that of a platform.
    let outer = children(&from);
    let inner = outer.iter().flat_map(|it| children(it));
    for profile in inner
        .chain(outer.clone())
        .filter(|it| it.join(".fingerprint").is_dir())
    {
        if let Ok(name) = profile.strip_prefix(&from) {
            let _ = seed_profile(&profile, &to.join(name), &packages);
        }
    }
}

fn target_of(workspace: &Path, start: &Path, suite: &Suite) -> PathBuf {
    let variable = |name: &str| {
        let own = suite
            .env
            .iter()
            .find(|it| it.0 == name)
            .map(|it| it.1.clone());
        Some(start.join(own.or_else(|| std::env::var(name).ok())?))
    };
    let configured = |folder: &Path| {
        let table = table(&folder.join(".cargo/config.toml"));
        Some(folder.join(table.get("build")?.get("target-dir")?.as_str()?))
    };
    let names = [
        "CARGO_BUILD_BUILD_DIR",
        "CARGO_TARGET_DIR",
        "CARGO_BUILD_TARGET_DIR",
    ];
    (names.into_iter().find_map(variable))
        .or_else(|| start.ancestors().find_map(configured))
        .unwrap_or_else(|| workspace.join("target"))
}

fn table(path: &Path) -> toml::Table {
    fs::read_to_string(path)
        .unwrap_or_default()
        .parse()
        .unwrap_or_default()
}

/// The names of packages from a registry or from git, which no local package has too.
fn fetched(workspace: &Path) -> HashSet<String> {
    let lock = table(&workspace.join("Cargo.lock"));
    let names = |has_source: bool| -> HashSet<String> {
        let all = lock
            .get("package")
            .and_then(toml::Value::as_array)
            .into_iter()
            .flatten();
        let chosen = all.filter(|it| it.get("source").is_some() == has_source);
        chosen
            .filter_map(|it| Some(it.get("name")?.as_str()?.to_owned()))
            .collect()
    };
    &names(true) - &names(false)
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|it| it.path()).collect()
}

/// The two parts of `name-hash.extension`.
fn unit(path: &Path) -> Option<(&str, &str)> {
    let (name, rest) = path.file_name()?.to_str()?.rsplit_once('-')?;
    Some((name, rest.split('.').next()?))
}

fn seed_profile(from: &Path, to: &Path, packages: &HashSet<String>) -> io::Result<()> {
    let fingerprints = children(&from.join(".fingerprint"));
    let is_missing = |it: &&PathBuf| !to.join(it.strip_prefix(from).unwrap_or(it)).exists();
    let units = fingerprints
        .iter()
        .filter(is_missing)
        .filter_map(|it| unit(it));
    let hashes: HashSet<_> = units
        .filter(|it| packages.contains(it.0))
        .map(|it| it.1)
        .collect();
    // Fingerprints go last, so that an interrupted copy vouches for nothing.
    for part in ["deps", "build", ".fingerprint"] {
        fs::create_dir_all(to.join(part))?;
        for path in children(&from.join(part)) {
            if unit(&path).is_some_and(|it| hashes.contains(it.1)) {
                copy(&path, &to.join(part))?;
            }
        }
    }
    Ok(())
}

fn copy(from: &Path, into: &Path) -> io::Result<()> {
    let (about, to) = (
        from.symlink_metadata()?,
        into.join(from.file_name().unwrap_or_default()),
    );
    if about.is_dir() {
        fs::create_dir_all(&to)?;
        return children(from).iter().try_for_each(|it| copy(it, &to));
    }
    // It may be a link to `from`.
    let _ = fs::remove_file(&to);
    if about.is_symlink() {
        return crate::platform::fs::symlink(&fs::read_link(from)?, &to);
    }
    // rustc replaces these, and never writes into them.
    let is_library = into.ends_with("deps")
        && from
            .extension()
            .is_some_and(|it| it == "rlib" || it == "rmeta");
    if is_library && fs::hard_link(from, &to).is_ok() {
        return Ok(());
    }
    let mut file = crate::platform::scratch::create_like(&to, &about)?;
    io::copy(&mut File::open(from)?, &mut file)?;
    file.set_modified(about.modified()?)
}
