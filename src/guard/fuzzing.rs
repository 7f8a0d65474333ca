//! The fuzz targets for guards. An input is a file's extension, a line break,
//! and the file.

use std::collections::HashSet;

use serde_json::Value;

use super::spec::read;
use crate::syntax::{Language, SourceFile};

fn split(data: &[u8]) -> Option<(&str, String)> {
    let (extension, text) = str::from_utf8(data).ok()?.split_once('\n')?;
    Some((extension, text.replace("\r\n", "\n")))
}

/// A spec has one digest, whichever format it is written in.
pub fn spec(data: &[u8]) {
    let Some((extension, text)) = split(data) else {
        return;
    };
    for spec in read(&format!("a.guard.{extension}"), &text).unwrap_or_default() {
        let json = crate::entry::json::canonical(&Value::from(spec.fields)).unwrap();
        assert_eq!(read("a.guard.json", &json).unwrap()[0].digest, spec.digest);
        let module = format!("export default {json}");
        for (path, text) in [("yaml", &json), ("js", &module), ("ts", &module)] {
            // Each format has limits of its own, so it may refuse.
            if let Ok(specs) = read(path, text) {
                assert_eq!(specs[0].digest, spec.digest, "{path}: {text}");
            }
        }
    }
}

/// Names are unique, and neither they nor digests change when the file moves
/// down a line.
pub fn finders(data: &[u8]) {
    let Some((extension, text)) = split(data) else {
        return;
    };
    let path = &format!("tests/a_test.{extension}");
    let Some(language) = Language::of(path) else {
        return;
    };
    let find = |text: &str| {
        let project = &vec![("tests/a/mod.rs", text), ("tests/conftest.py", text)];
        (language.tests)(&SourceFile {
            path,
            text,
            project,
        })
    };
    let Ok(tests) = find(&text) else { return };
    let mut names = HashSet::new();
    for test in &tests {
        assert!(names.insert(&test.name), "{} is there twice", test.name);
        assert!((1..=text.lines().count()).contains(&test.line));
    }
    // A first line may be special.
    if tests.is_empty() || text.starts_with(['#', '\u{feff}']) && !text.starts_with("#[") {
        return;
    }
    let moved = find(&format!("\n{text}")).unwrap();
    assert_eq!(moved.len(), tests.len());
    for (before, after) in tests.iter().zip(&moved) {
        assert_eq!((&before.name, before.digest), (&after.name, after.digest));
        assert_eq!(before.line + 1, after.line);
    }
}
