//! Finds the numbers that somebody just put there, and code that only serves a test.

mod cheats;
mod code;
mod novelty;
mod run;
mod verdict;

use std::collections::BTreeMap;

use serde::Serialize;

pub(crate) use self::cheats::{cheats, is_cheats_name};
pub use self::run::audit;
pub(crate) use self::verdict::Verdict;
use crate::Outcome;
use crate::entry::{CommitId, Seq};
pub use crate::syntax::checks::shapes::Shape;
pub use crate::syntax::literals::Class;

/// What to audit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The files and folders to report on, as they were typed. None is all.
    pub paths: Vec<String>,
    /// Read only what has changed since the merge base with this commit.
    pub base: Option<String>,
    /// Record a verdict.
    pub record: bool,
    /// Why all that is there now is the new baseline.
    pub accept: Option<String>,
}

/// A number that nothing accounts for.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Inline {
    /// Its file.
    pub path: String,
    /// Its line, from 1.
    pub line: usize,
    /// As it is written. This is never recorded.
    pub literal: String,
    /// Its line's code. Nor is this.
    pub code: String,
    /// Whether neither the baseline nor the base has it.
    pub is_new: bool,
    /// A digest of its identity.
    #[serde(skip)]
    key: String,
}

/// New code that can pass a test without doing its work.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cheat {
    /// What to approve it by.
    pub name: String,
    /// What it does.
    pub kind: Shape,
    /// Its file.
    pub path: String,
    /// Its line, from 1.
    pub line: usize,
    /// The code, and the test that it answers. This is never recorded.
    pub why: Vec<String>,
    /// The seq of the entry that excuses it.
    pub approval: Option<Seq>,
}

/// The result of an audit.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// Whether nothing in it counts as new, as on the first run.
    pub is_baseline: bool,
    /// The merge base, if one was asked for.
    pub base: Option<CommitId>,
    /// How many files were read.
    pub files: usize,
    /// How many numbers of each class they have.
    pub counts: BTreeMap<Class, usize>,
    /// Their inline numbers, by file and line.
    pub inline: Vec<Inline>,
    /// What is new of the three shapes.
    pub cheats: Vec<Cheat>,
    /// What could not be checked.
    pub unverified: Vec<String>,
    /// What a reader should know beside the result.
    pub notes: Vec<String>,
    /// The seq of its verdict, once that is recorded.
    pub verdict_seq: Option<Seq>,
}

impl Report {
    /// The worst of its parts.
    pub fn outcome(&self) -> Outcome {
        let has_cheat = !self.is_baseline && self.cheats.iter().any(|it| it.approval.is_none());
        if has_cheat || self.inline.iter().any(|it| it.is_new) {
            Outcome::Finding
        } else if self.unverified.is_empty() {
            Outcome::Holds
        } else {
            Outcome::Unverified
        }
    }
}

/// Short, as a verdict holds many.
fn digest(parts: &[&str]) -> String {
    let whole = crate::entry::Digest::of(&[parts.join("\0")]);
    whole.hex()[..DIGEST_CHARS].to_owned()
}

const DIGEST_CHARS: usize = 12;
