//! Whether `cargo test` runs the tests of a crate, by its place and its manifest.

use toml::{Table, Value};

use crate::syntax::project::{join, name_of, parent};
use crate::syntax::{Obstacle, SourceFile};

/// Each kind of target: its table, its folder, the key that stops Cargo from looking there,
/// and whether it is tested by default.
const KINDS: &[(&str, &str, &str, bool)] = &[
    ("test", "tests/", "autotests", true),
    ("bin", "src/bin/", "autobins", true),
    ("example", "examples/", "autoexamples", false),
    ("bench", "benches/", "autobenches", false),
    ("bin", "src/main.rs", "autobins", true),
    ("lib", "src/lib.rs", "autolib", true),
];

/// Why `cargo test` passes over the crate whose root is the file at `root`.
pub(super) fn obstacles(file: &SourceFile<'_>, root: &str) -> Vec<Obstacle> {
    let mut manifests = file.above("Cargo.toml");
    let Some((package, manifest)) = manifests.next() else {
        return Vec::new();
    };
    // Cargo itself refuses a manifest that does not parse.
    let manifest: Table = manifest.parse().unwrap_or_default();
    let relative = root
        .get(package.len()..)
        .unwrap_or(root)
        .trim_start_matches('/');
    let mut reasons = Vec::from_iter(reason(&manifest, relative));
    let is_excluded = |(folder, text): (&str, std::rc::Rc<str>)| {
        let above: Table = text.parse().unwrap_or_default();
        let paths = above
            .get("workspace")
            .and_then(|it| it.get("exclude")?.as_array().cloned());
        paths
            .iter()
            .flatten()
            .filter_map(Value::as_str)
            .any(|it| join(folder, it) == package)
    };
    reasons.extend(
        manifests
            .any(is_excluded)
            .then(|| "its workspace excludes its package".to_owned()),
    );
    reasons
        .iter()
        .map(|why| Obstacle::fact(why, &format!("cargo test does not run it: {why}")))
        .collect()
}

/// These words decide the ids that bindings store, so they never change.
fn reason(manifest: &Table, root: &str) -> Option<String> {
    let by_place = KINDS
        .iter()
        .find(|(_, folder, ..)| root.starts_with(folder));
    let package = |key: &str| manifest.get("package").and_then(|it| it.get(key));
    let name = match by_place {
        Some((_, "src/main.rs", ..)) => package("name").and_then(Value::as_str).unwrap_or_default(),
        _ if root.ends_with("/main.rs") => name_of(parent(root)),
        _ => name_of(root).trim_end_matches(".rs"),
    };
    let declared = KINDS.iter().find_map(|kind| {
        let tables = manifest.get(kind.0)?;
        let tables = tables
            .as_array()
            .map_or(std::slice::from_ref(tables), Vec::as_slice);
        let is_this = |table: &&Value| match table.get("path").and_then(Value::as_str) {
            Some(path) => join("", path) == root,
            None if by_place.map(|it| it.0) != Some(kind.0) => false,
            None => kind.0 == "lib" || table.get("name").and_then(Value::as_str) == Some(name),
        };
        Some((kind, tables.iter().find(is_this)?))
    });
    let &(kind, _, finds_itself, is_tested) = declared.map(|(kind, _)| kind).or(by_place)?;
    let setting = |key: &str| declared.and_then(|(_, table)| table.get(key));
    let features = setting("required-features").and_then(Value::as_array);
    let features: Vec<_> = features
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect();
    Some(match setting("test").and_then(Value::as_bool) {
        Some(false) => "test = false".to_owned(),
        None if !is_tested => format!("its target is of the kind {kind}"),
        _ if setting("harness").and_then(Value::as_bool) == Some(false) => {
            "harness = false".to_owned()
        }
        _ if !features.is_empty() => format!("it needs the features {}", features.join(", ")),
        _ if declared.is_some() => return None,
        _ if package(finds_itself).and_then(Value::as_bool) == Some(false) => {
            format!("{finds_itself} = false")
        }
        _ if root.split('/').any(|part| part.starts_with('.')) => "its file is hidden".to_owned(),
        _ => return None,
    })
}
