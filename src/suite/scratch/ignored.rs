//! What a copy gets of the files that git ignores.

use std::path::Path;

/// An ignored file or folder is copied up to these limits, and linked beyond them.
const MOST_FILES: usize = 2000;
const MOST_BYTES: u64 = 64 << 20;

/// They would hold today's tests, or today's results.
const CACHES: &[&str] = &[
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".hypothesis",
    ".tox",
    ".nox",
    ".coverage",
    "htmlcov",
    ".nyc_output",
    ".gradle",
    ".vite",
    ".vite-temp",
    ".vitest",
    ".cache",
];

/// Folders that a build makes, each with the ending of a file beside it that describes the build.
const BUILDS: &[(&str, &str)] = &[
    ("target", "Cargo.toml"),
    ("target", "pom.xml"),
    ("target", ".sbt"),
    ("build", ".gradle"),
    ("build", ".gradle.kts"),
    ("build", "CMakeLists.txt"),
    ("bin", ".csproj"),
    ("obj", ".csproj"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Way {
    Leave,
    Copy,
    Link,
    /// A folder of links, so that those to a workspace's packages stay inside the copy.
    Packages,
}

/// `builds` says whether the suite's command compiles the tests. `command` is that command.
pub(super) fn way(path: &Path, builds: bool, command: &[String]) -> Way {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_run = command.iter().any(|it| it.starts_with(&format!("{name}/")));
    let is_beside = |ending: &str| {
        let mut beside = path
            .with_file_name("")
            .read_dir()
            .into_iter()
            .flatten()
            .flatten();
        beside.any(|it| it.file_name().to_string_lossy().ends_with(ending))
    };
    let is_build = builds && BUILDS.iter().any(|it| it.0 == name && is_beside(it.1));
    if name == "node_modules" {
        Way::Packages
    } else if is_run || path.join("pyvenv.cfg").exists() || path.join("conda-meta").exists() {
        Way::Link
    } else if is_cache(&name) || is_build || builds && path.join("CACHEDIR.TAG").exists() {
        Way::Leave
    } else if is_small(path) {
        Way::Copy
    } else {
        Way::Link
    }
}

/// For an entry of a folder of packages.
pub(super) fn way_of_package(name: &str) -> Way {
    match name {
        ".bin" => Way::Copy,
        _ if is_cache(name) => Way::Leave,
        _ if name.starts_with('@') => Way::Packages,
        _ => Way::Link,
    }
}

fn is_cache(name: &str) -> bool {
    CACHES.contains(&name) || name.ends_with(".pyc")
}

fn is_small(path: &Path) -> bool {
    let (mut waiting, mut files, mut bytes) = (vec![path.to_owned()], 0, 0);
    while let Some(path) = waiting.pop() {
        let Ok(about) = path.symlink_metadata() else {
            continue;
        };
        if about.is_dir() {
            let entries = path.read_dir().into_iter().flatten().flatten();
            waiting.extend(entries.take(MOST_FILES + 1).map(|it| it.path()));
        }
        (files, bytes) = (files + 1, bytes + about.len());
        if files + waiting.len() > MOST_FILES || bytes > MOST_BYTES {
            return false;
        }
    }
    true
}
