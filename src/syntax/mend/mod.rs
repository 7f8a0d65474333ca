//! Reads valid code that a grammar does not know.
//!
//! The grammars decide digests, so they are pinned, and they lag their languages. When
//! one refuses a file, a current parser of the language says whether the file is valid.
//! If it is, each piece that the grammar cannot read is replaced by a name made of the
//! digest of the piece's tokens. The rest is read as ever, and no edit is hidden.

mod outline;
mod search;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use tree_sitter::Tree;

pub(super) use self::outline::{Outline, Role};
use self::search::Search;
use super::tree::{self, Refusal};
use super::{Obstacle, SyntaxError, Test};

/// A placeholder is this, and 64 hexadecimal digits.
const PREFIX: &str = "_unread";

/// What mending needs to know of a language.
pub(super) struct Grammar<'a> {
    pub parse: &'a (dyn Fn(&str) -> Result<Tree, Refusal> + Sync),
    /// Parses with the current parser.
    pub outline: &'a (dyn Fn(&str) -> Result<Outline<'_>, SyntaxError> + Sync),
    /// What must stand before a statement that is parsed alone, given the text before it.
    pub lead_in: fn(&str) -> String,
    /// What ends a statement.
    pub terminator: &'static str,
    /// Whether code with this word in it may keep tests from running.
    pub may_skip: fn(&str) -> bool,
}

/// A piece that a placeholder stands for.
struct Hidden {
    /// Where the placeholder is.
    at: Range<usize>,
    original: String,
    may_skip: bool,
}

/// A text that the grammar has read: the file's own, or one with placeholders.
pub(super) struct Parsed<'s> {
    pub text: Cow<'s, str>,
    pub tree: Tree,
    hidden: Vec<Hidden>,
}

impl<'s> Parsed<'s> {
    pub(super) fn of(source: &'s str, grammar: &Grammar<'_>) -> Result<Self, SyntaxError> {
        let unknown = match (grammar.parse)(source) {
            Ok(tree) => {
                let (text, hidden) = (source.into(), Vec::new());
                return Ok(Self { text, tree, hidden });
            }
            Err(Refusal::Final(error)) => return Err(error),
            Err(Refusal::Unknown(error)) => error,
        };
        let (text, hidden) = tree::with_deep_stack(|| {
            Search::run(&(grammar.outline)(source)?, grammar).ok_or(SyntaxError {
                problem: "the code is valid, but too much of it is new to this release".to_owned(),
                ..unknown
            })
        })?;
        let tree = (grammar.parse)(&text)?;
        let text = text.into();
        Ok(Self { text, tree, hidden })
    }

    /// Gives tests that were found here their lines and their text in the file itself.
    pub(super) fn restore(&self, mut tests: Vec<Test>) -> Vec<Test> {
        if self.hidden.is_empty() {
            return tests;
        }
        let (mut originals, mut shifts) = (HashMap::new(), vec![(0, 0)]);
        let (mut from, mut line, mut lost) = (0, 1, 0);
        for hidden in &self.hidden {
            line += self.text[from..hidden.at.start].matches('\n').count();
            lost += hidden.original.matches('\n').count();
            shifts.push((line, lost));
            from = hidden.at.start;
            let original = hidden.original.as_str();
            let is_quoted = self.text[from..].starts_with('"');
            let inner = original.get(1..original.len() - 1).filter(|_| is_quoted);
            let terminator = usize::from(self.text[..hidden.at.end].ends_with(';'));
            originals.insert(
                self.digest_of(hidden),
                (inner.unwrap_or(original), terminator),
            );
        }
        let mut in_tests = HashSet::new();
        for test in &mut tests {
            test.needs_second_scheme = true;
            test.line += shifts[shifts.partition_point(|(line, _)| *line < test.line) - 1].1;
            let mut parts = test.text.split(PREFIX);
            let mut text = parts.next().unwrap_or_default().to_owned();
            for part in parts {
                match part.get(..64).and_then(|it| originals.get_key_value(it)) {
                    Some((digest, &(original, terminator))) => {
                        in_tests.insert(*digest);
                        text.extend([original, part.get(64 + terminator..).unwrap_or_default()]);
                    }
                    None => text.extend([PREFIX, part]),
                }
            }
            test.text = text;
        }
        let doubtful =
            (self.hidden.iter()).filter(|it| it.may_skip && !in_tests.contains(self.digest_of(it)));
        let doubtful: Vec<_> = doubtful.collect();
        if let Some(first) = doubtful.first() {
            let ids: String = doubtful.iter().map(|it| self.digest_of(it)).collect();
            let line = first.original.lines().next().unwrap_or_default();
            let text = format!("code that this release cannot read may skip it: {line}");
            let obstacle = Obstacle::fact(&ids, &text);
            (tests.iter_mut()).for_each(|test| test.obstacles.push(obstacle.clone()));
        }
        tests
    }

    fn digest_of(&self, hidden: &Hidden) -> &str {
        let placeholder = self.text[hidden.at.clone()].trim_start_matches('"');
        &placeholder[PREFIX.len()..][..64]
    }
}
