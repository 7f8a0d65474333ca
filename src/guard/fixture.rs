//! Tells a file that is only a test's input from one that a runner collects.
//!
//! This is asked only of files that cannot be read, and only to decide whether
//! `bind` must report them. In doubt, a file is no fixture.

use super::snapshot::Snapshot;
use crate::Result;

/// Folders that, by custom, hold inputs.
const FOLDERS: [&str; 7] = [
    "fixture",
    "fixtures",
    "__fixtures__",
    "testdata",
    "test-data",
    "test_data",
    "snapshots",
];

pub(super) fn is_fixture(snapshot: &Snapshot<'_>, path: &str) -> Result<bool> {
    let (folder, file) = path.rsplit_once('/').unwrap_or(("", path));
    let is_in_fixtures = folder.split('/').any(|name| FOLDERS.contains(&name));
    match file.rsplit('.').next() {
        Some("rs") => is_beyond_cargo(snapshot, path, is_in_fixtures),
        // These runners go by a file's name, in whichever folder it is.
        Some("py" | "go") => Ok(false),
        _ if super::spec::is_spec_path(path) => Ok(false),
        // So do JavaScript's, which also take other files from a test folder.
        _ => Ok(is_in_fixtures && super::survey::test_language(file).is_none()),
    }
}

/// Whether a file under `tests/NAME/` is part of no test program. Cargo builds only
/// `tests/*.rs`, `tests/*/main.rs` and what its manifest names, with their modules.
fn is_beyond_cargo(snapshot: &Snapshot<'_>, path: &str, is_in_fixtures: bool) -> Result<bool> {
    let parts: Vec<_> = path.split('/').collect();
    let Some(at) = parts.iter().position(|part| *part == "tests") else {
        return Ok(false);
    };
    let [name, _, ..] = parts[at + 1..] else {
        return Ok(false);
    };
    let tests = parts[..=at].join("/") + "/";
    let manifest = tests.trim_end_matches("tests/").to_owned() + "Cargo.toml";
    let text = |path: &str| -> Result<Option<String>> {
        let bytes = snapshot.bytes(path)?;
        Ok(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
    };
    let declared = text(&manifest)?;
    let mut may_be_a_crate = declared.is_none();
    if declared.is_some_and(|it| it.contains(&format!("tests/{name}/")) && it.contains(".rs\"")) {
        return Ok(false);
    }
    for other in snapshot.paths() {
        let Some(below) = other.strip_prefix(&tests) else {
            continue;
        };
        match below.split('/').collect::<Vec<_>>()[..] {
            [folder, "main.rs"] if folder == name => return Ok(false),
            [file] | [_, file @ "main.rs"]
                if file.ends_with(".rs") && text(other)?.is_some_and(|it| declares(&it, name)) =>
            {
                return Ok(false);
            }
            [folder, .., "Cargo.toml"] if folder == name => may_be_a_crate = true,
            _ => {}
        }
    }
    Ok(is_in_fixtures || !may_be_a_crate)
}

/// Whether `source` may make a module of something in the folder `name`.
fn declares(source: &str, name: &str) -> bool {
    let is_apart = |c: char| !c.is_alphanumeric() && c != '_';
    let words = || source.split(is_apart).filter(|word| !word.is_empty());
    let moves_a_module = |line: &str| line.contains("[path") || line.contains("include!");
    words().zip(words().skip(1)).any(|it| it == ("mod", name))
        || (source.lines()).any(|line| moves_a_module(line) && line.contains(name))
}
