//! Makes Python run the code that the work tree holds now.
//!
//! Python trusts a file's bytecode while the file keeps its size and the second of its
//! last change. After a quick edit it would run the old code, and a receipt would be false.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use super::config::{Runner, Suite};
use crate::Result;
use crate::platform::path::real;
use crate::repo::Repo;

const PREFIX: &str = "PYTHONPYCACHEPREFIX";
/// Some file systems count time in steps of two seconds.
const DOUBTFUL_WITHIN: Duration = Duration::from_secs(2);

/// Removes the bytecode that was written about when its source was. If some stays, it
/// gives the variables with which Python reads none.
pub(super) fn distrust(repo: &Repo, suite: &Suite) -> Result<Vec<(String, String)>> {
    if !matches!(
        suite.runner,
        Runner::Pytest | Runner::Unittest | Runner::Junit
    ) {
        return Ok(Vec::new());
    }
    let root = repo.needed_work_tree()?;
    let (files, root) = (
        repo.work_tree_files(root)?,
        real(root).unwrap_or(root.into()),
    );
    let sources = files.paths().filter(|it| it.ends_with(".py"));
    let folders = BTreeSet::from_iter(sources.filter_map(|it| Path::new(it).parent()));
    let own = suite.env.iter().rfind(|it| it.0 == PREFIX);
    let prefix = (own.map(|it| it.1.clone()).or_else(|| env::var(PREFIX).ok()))
        .filter(|it| !it.is_empty())
        .map(|it| root.join(&suite.dir).join(it));
    let clean = |folder: &Path| {
        let folder = root.join(folder);
        let names = folder.components();
        let names = PathBuf::from_iter(names.filter(|it| matches!(it, Component::Normal(_))));
        let cache = match &prefix {
            Some(prefix) => prefix.join(names),
            None => folder.join("__pycache__"),
        };
        remove_doubtful(&folder, &cache)
    };
    let empty = repo.private_dir().join("no-bytecode").display().to_string();
    Ok(match folders.into_iter().try_for_each(clean) {
        Ok(()) => Vec::new(),
        Err(_) => vec![
            (PREFIX.into(), empty),
            ("PYTHONDONTWRITEBYTECODE".into(), "1".into()),
        ],
    })
}

fn remove_doubtful(folder: &Path, cache: &Path) -> io::Result<()> {
    let written = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    for entry in cache.read_dir().into_iter().flatten().flatten() {
        // As in `shop.cpython-311-pytest-9.2.0.pyc`.
        let name = entry.file_name().to_string_lossy().into_owned();
        let sources = name
            .match_indices('.')
            .map(|(at, _)| format!("{}.py", &name[..at]));
        let mut times =
            sources.filter_map(|it| written(&folder.join(it)).zip(written(&entry.path())));
        let is_doubtful = times.any(|(source, compiled)| {
            (compiled.duration_since(source)).unwrap_or_else(|it| it.duration()) < DOUBTFUL_WITHIN
        });
        if is_doubtful && name.ends_with(".pyc") {
            match fs::remove_file(entry.path()) {
                Err(cause) if cause.kind() != ErrorKind::NotFound => return Err(cause),
                _ => {}
            }
        }
    }
    Ok(())
}
