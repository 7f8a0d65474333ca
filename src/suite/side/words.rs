//! The names by which source files reach other files. This reads lines, in any language:
//! it may find a name too many, which only makes a file count as used.

use std::collections::HashSet;
use std::path::Path;

use super::paths::{name_of, parent, stem};
use super::role::Language;
use crate::text::among;

#[derive(Default)]
pub(super) struct Words {
    /// The words in import statements.
    imported: HashSet<String>,
    /// The parts of paths in strings.
    quoted: HashSet<String>,
    /// The ends of the paths that Vitest is told to keep a snapshot in.
    snapshots: HashSet<String>,
}

impl Words {
    pub(super) fn add(&mut self, text: &str) {
        let is_part = |it: char| it.is_alphanumeric() || "_-.".contains(it);
        let calls = text.split("toMatchFileSnapshot(").skip(1);
        let paths = calls.filter_map(|it| it.split(['"', '\'', '`']).nth(1));
        self.snapshots
            .extend(paths.map(|it| it.trim_start_matches(['.', '/']).to_owned()));
        let mut is_in_import = false;
        for line in text.lines().map(str::trim) {
            if line.starts_with("//") || line.starts_with("# ") || line.starts_with("* ") {
                continue;
            }
            let first = line.split([' ', '(']).next().unwrap_or_default();
            let starts = among("import from use mod", first);
            let calls = [
                "require(",
                "import(",
                "import_module(",
                " from '",
                " from \"",
            ];
            if starts || is_in_import || calls.iter().any(|it| line.contains(it)) {
                for word in line.split(|it| !is_part(it)) {
                    self.imported.extend(word.split('.').map(str::to_owned));
                    self.imported.extend([word, stem(word)].map(str::to_owned));
                }
            }
            is_in_import = starts && line.ends_with('(') || is_in_import && !line.contains(')');
            for string in line.split(['"', '\'', '`']).skip(1).step_by(2) {
                let parts = string
                    .split(['/', '\\'])
                    .filter(|it| it.chars().all(is_part));
                self.quoted.extend(parts.map(str::to_owned));
            }
        }
    }

    /// As [`add`](Self::add) for a manifest, in which any string may name a module.
    pub(super) fn add_manifest(&mut self, text: &str) {
        let words = text.split(|it: char| !it.is_alphanumeric() && !"_-".contains(it));
        let is_plain = |it: &&str| !it.starts_with("test");
        self.imported
            .extend(words.filter(is_plain).map(str::to_owned));
        self.add(text);
    }

    pub(super) fn imports(&self, word: &str) -> bool {
        !word.is_empty() && self.imported.contains(word)
    }

    pub(super) fn quotes(&self, word: &str) -> bool {
        !word.is_empty() && self.quoted.contains(word)
    }

    /// A bare name says nothing of a file that `code` names too.
    pub(super) fn has_snapshot(&self, path: &str, code: &Self) -> bool {
        let is_it = |end: &String| {
            Path::new(path).ends_with(end) && (end.contains('/') || !code.quotes(end))
        };
        self.snapshots.iter().filter(|it| !it.is_empty()).any(is_it)
    }

    /// Whether the file at `path` is imported, or named in a string.
    pub(super) fn reach(&self, path: &str) -> bool {
        self.quotes(name_of(path))
            || Language::of_file(path).is_some() && self.imports(module_name(path))
    }
}

/// The last word of an import of this file.
pub(super) fn module_name(path: &str) -> &str {
    match stem(path) {
        _ if path.ends_with(".go") => name_of(parent(path)),
        "__init__" | "index" | "mod" => name_of(parent(path)),
        name => name,
    }
}
