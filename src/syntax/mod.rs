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
//!
//! Each language has two schemes. The second is for tests that the first cannot find,
//! or digests less of, so that a release which knows only the first says "upgrade".
//! What keeps a test from running and is in neither is an [`Obstacle`].

pub(crate) mod checks;
mod go;
pub(crate) mod javascript;
pub(crate) mod literals;
mod mend;
mod meter;
mod obstacle;
mod project;
mod python;
mod rust;
#[cfg(test)]
mod tests;
mod tokens;
pub(crate) mod tree;

pub(crate) use obstacle::Obstacle;
pub(crate) use project::{FindObstacles, Project, SourceFile};
pub(crate) use rust::inline as rust_inline;
pub(crate) use rust::modules::Crate;
pub(crate) use tokens::Tokens;

use crate::entry::Digest;

/// The largest source file that is read.
pub(crate) const MAX_FILE_BYTES: usize = 16 << 20;

const LANGUAGES: &[Language] = &[
    rust::LANGUAGE,
    python::LANGUAGE,
    javascript::LANGUAGE,
    go::LANGUAGE,
];

/// How the tests of one language are found.
pub(crate) struct Language {
    /// The names of its first and second digest scheme.
    pub schemes: [&'static str; 2],
    pub extensions: &'static [&'static str],
    /// Whether any of the usual runners, unconfigured, looks for tests at this path.
    pub is_test_path: fn(&str) -> bool,
    /// Whether a reader would expect tests in the file.
    pub promises_tests: fn(&SourceFile<'_>) -> bool,
    /// Whether the runner that read a test at this former path reads it in the file too.
    pub stays_in_sight: fn(&str, &SourceFile<'_>) -> bool,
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
        LANGUAGES.iter().find(|it| it.schemes.contains(&scheme))
    }

    /// The scheme that `test.digest` is stored under.
    pub(crate) fn scheme_of(&self, test: &Test) -> &'static str {
        self.schemes[usize::from(test.needs_second_scheme)]
    }
}

impl PartialEq for Language {
    fn eq(&self, other: &Self) -> bool {
        self.schemes == other.schemes
    }
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Test {
    /// Unique in its file: the enclosing names and its own, joined by `::`.
    pub name: String,
    /// From 1.
    pub line: usize,
    pub digest: Digest,
    pub needs_second_scheme: bool,
    /// Its digest under the first scheme, if that covers less.
    pub first_digest: Option<Digest>,
    pub obstacles: Vec<Obstacle>,
    /// For showing a change to people: a line for each marker that reaches the
    /// test from around it, then the test's own source.
    pub text: String,
}

impl Test {
    fn new(name: String, line: usize, tokens: &Tokens, text: String) -> Self {
        Self {
            name,
            line,
            digest: tokens.digest(),
            needs_second_scheme: false,
            first_digest: None,
            obstacles: Vec::new(),
            text,
        }
    }
}

/// Why a file cannot be searched for tests.
#[derive(Clone, Debug)]
pub(crate) struct SyntaxError {
    /// From 1.
    pub line: usize,
    pub problem: String,
}

/// What is left of the bytes that a file's tests may come to. Each test repeats the
/// titles and markers around it, so without this a file could cost the square of its size.
struct Room(usize);

impl Room {
    const MIB: usize = 64;

    fn new() -> Self {
        Self(Self::MIB << 20)
    }

    fn take(&mut self, bytes: usize, line: usize) -> Result<(), SyntaxError> {
        self.0 = self.0.checked_sub(bytes).ok_or_else(|| SyntaxError {
            line,
            problem: format!(
                "with their titles and markers, the tests come to more than the limit of {} MiB",
                Self::MIB
            ),
        })?;
        Ok(())
    }

    fn take_for(&mut self, test: &Test) -> Result<(), SyntaxError> {
        let obstacles = test.obstacles.len() * size_of::<Obstacle>();
        self.take(test.name.len() + test.text.len() + obstacles, test.line)
    }
}
