//! Runs a suite, and reads the result of each test.

mod cargo;
mod events;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod go;
mod go_sources;
mod javascript;
mod jest;
mod junit;
mod libtest;
mod python;
mod results;
mod session;
#[cfg(test)]
mod tests;
mod titles;

use std::path::Path;

pub(crate) use results::{Results, Row, Verdict};

use self::session::Session;
use super::config::{Runner, Suite};
use crate::process::{Cancel, Failure};
use crate::progress::Progress;
use crate::syntax::Language;

pub(crate) struct Job<'a> {
    pub suite: &'a Suite,
    /// The work tree, or a scratch copy.
    pub root: &'a Path,
    /// Test files from the root. More may run, but nothing that the suite's command would not.
    pub only: Option<&'a [String]>,
    /// On top of the suite's own.
    pub env: &'a [(String, String)],
    pub cancel: &'a Cancel,
    /// Counts finished tests.
    pub progress: &'a Progress,
}

/// Whether a test file at this path is of the suite's language, and under its folder.
pub(crate) fn reads(suite: &Suite, path: &str) -> bool {
    speaks(suite, path) && Path::new(path).starts_with(&suite.dir)
}

/// Whether the file is in the runner's language.
pub(crate) fn speaks(suite: &Suite, path: &str) -> bool {
    let extension = match suite.runner {
        Runner::Pytest | Runner::Unittest => "py",
        Runner::Vitest | Runner::Jest | Runner::Mocha | Runner::Node => "js",
        Runner::Go => "go",
        Runner::Cargo => "rs",
        Runner::Junit => return false,
    };
    Language::of(path).is_some_and(|it| it.extensions.contains(&extension))
}

/// Fails unless the runner left a whole, fresh report that explains its exit code.
pub(crate) fn run(job: &Job) -> Result<Results, Failure> {
    let session = Session::new(job)?;
    match job.suite.runner {
        Runner::Pytest => python::pytest(&session),
        Runner::Unittest => python::unittest(&session),
        Runner::Vitest => javascript::vitest(&session),
        Runner::Jest => jest::run(&session),
        Runner::Mocha => javascript::mocha(&session),
        Runner::Node => javascript::node(&session),
        Runner::Go => go::run(&session),
        Runner::Cargo => cargo::run(&session),
        Runner::Junit => junit::run(&session),
    }
}
