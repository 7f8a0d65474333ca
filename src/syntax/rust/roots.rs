//! The crate roots from which a file may be reached, by Cargo's conventions.

use super::surroundings::Surroundings;
use crate::syntax::SourceFile;
use crate::syntax::project::{folders, join};

/// Each file in one of these folders, and each `*/main.rs`, is a crate.
const TARGET_FOLDERS: &[&str] = &["tests/", "src/bin/", "examples/", "benches/"];

// These two markers are digested, so a test cannot move from where it surely
// runs to where it may not. Their wording is part of the frozen scheme.
const NO_PACKAGE: &str = "outside any Cargo package";
const NO_ROOT: &str = "in a module whose crate root is not known";

/// Roots that may or may not exist, and the markers that they start with.
pub(super) fn of(file: &SourceFile<'_>) -> (Vec<String>, Surroundings) {
    let Some((package, manifest)) = file.above("Cargo.toml").next() else {
        return (loose(file), Surroundings::noting(NO_PACKAGE));
    };
    let named: Vec<_> = named_in(&manifest).map(|it| join(package, it)).collect();
    let mut roots = named.clone();
    if manifest.contains("[package") || !manifest.contains("[workspace") {
        roots.extend(["src/lib.rs", "src/main.rs"].map(|root| join(package, root)));
    } else {
        return (roots, Surroundings::default());
    }
    let relative = file.path[package.len()..].trim_start_matches('/');
    let mut targets = TARGET_FOLDERS.iter();
    let Some((folder, rest)) = targets.find_map(|it| Some((it, relative.strip_prefix(it)?))) else {
        return (roots, Surroundings::default());
    };
    let Some((name, _)) = rest.split_once('/') else {
        return (vec![file.path.to_owned()], Surroundings::default());
    };
    let folder = join(package, &format!("{folder}{name}"));
    let exists = |path: &String| file.project.text(path).is_some();
    let own = [format!("{folder}/main.rs"), format!("{folder}.rs")];
    let is_named = named
        .iter()
        .any(|root| root.starts_with(&format!("{folder}/")));
    if is_named || own.iter().any(exists) {
        roots.splice(..0, own);
        return (roots, Surroundings::default());
    }
    // Any file beside the folder may declare it, and those cannot be listed.
    let top = Some(format!("{folder}/mod.rs")).filter(exists);
    (
        vec![top.unwrap_or_else(|| file.path.to_owned())],
        Surroundings::noting(NO_ROOT),
    )
}

/// Without a manifest: the nearest `lib.rs` and `main.rs`, or the file itself.
fn loose(file: &SourceFile<'_>) -> Vec<String> {
    let exists = |path: &String| file.project.text(path).is_some();
    let mut candidates =
        folders(file.path).map(|it| ["lib.rs", "main.rs"].map(|name| join(it, name)));
    let nearest = candidates.find(|pair| pair.iter().any(exists));
    nearest.map_or_else(|| vec![file.path.to_owned()], Vec::from)
}

/// The Rust files that a manifest names, outside its comments.
fn named_in(manifest: &str) -> impl Iterator<Item = &str> {
    let lines = manifest.lines().filter_map(|line| line.split('#').next());
    let values = lines.flat_map(|line| line.split("path").skip(1));
    let values = values.filter_map(|rest| rest.trim_start().strip_prefix('='));
    let paths = values.filter_map(|value| value.split(['"', '\'']).nth(1));
    paths.filter(|path| path.ends_with(".rs"))
}
