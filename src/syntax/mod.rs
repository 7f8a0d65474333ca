//! Finds the tests in a source file, and digests each one.
//!
//! A digest covers what a test does and whether it runs: its tokens, its block
//! structure, and the markers on it and around it. It leaves out what a
//! formatter may change, and where the test stands, so a test can move.
//!
//! Callers store digests under the name of their scheme. **A scheme never
//! changes**: a different rule needs a new name beside the old one. For that
//! reason a digest holds only source text and the brackets of [`Tokens`], never
//! a grammar's names for things, and frozen fixtures hold each scheme in place.

mod go;
pub(crate) mod javascript;
mod python;
mod rust;
mod tokens;
pub(crate) mod tree;

use std::rc::Rc;

pub(crate) use tokens::Tokens;

use crate::entry::Digest;

const LANGUAGES: &[Language] = &[
    rust::LANGUAGE,
    python::LANGUAGE,
    javascript::LANGUAGE,
    go::LANGUAGE,
];

/// How the tests of one language are found.
pub(crate) struct Language {
    /// The name of its digest scheme.
    pub scheme: &'static str,
    pub extensions: &'static [&'static str],
    /// Whether the usual runners, unconfigured, look for tests at this path.
    pub is_test_path: fn(&str) -> bool,
    /// The tests that a runner would see in the file, in their order there.
    pub tests: fn(&SourceFile<'_>) -> Result<Vec<Test>, SyntaxError>,
}

impl Language {
    pub(crate) fn of(path: &str) -> Option<&'static Self> {
        let (_, extension) = path.rsplit_once('.')?;
        LANGUAGES
            .iter()
            .find(|language| language.extensions.contains(&extension))
    }

    pub(crate) fn with_scheme(scheme: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|language| language.scheme == scheme)
    }
}

/// A source file, with access to the other files of its project.
pub(crate) struct SourceFile<'a> {
    /// From the project's root, with `/` between its parts.
    pub path: &'a str,
    /// Without a byte order mark, and with LF for every CRLF.
    pub text: &'a str,
    /// Reads another file of the same project, in the same form.
    pub neighbour: &'a dyn Fn(&str) -> Option<Rc<str>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Test {
    /// Unique in its file: the enclosing names and its own, joined by `::`.
    pub name: String,
    /// From 1.
    pub line: usize,
    pub digest: Digest,
    /// For showing a change to people: a line for each marker that reaches the
    /// test from around it, then the test's own source.
    pub text: String,
}

/// Why a file cannot be searched for tests.
#[derive(Clone, Debug)]
pub(crate) struct SyntaxError {
    /// From 1.
    pub line: usize,
    pub problem: String,
}
