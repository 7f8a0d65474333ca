//! What a test checks, in one form for all languages.
//!
//! [`lower`] turns code into terms. [`trace`] follows a test through its helpers, fixtures
//! and tables, running nothing, and notes each [`Check`]. [`implies`] says whether one
//! check holds all that another did. No digest depends on any of this.

mod implies;
mod logic;
mod lower;
pub(crate) mod shapes;
mod side;
mod term;
mod tolerated;
mod trace;

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

pub(crate) use self::implies::{Fate, Matcher, Renames};
pub(crate) use self::side::{Dialect, is_test_side, marks_tests, may_serve_tests};
use self::term::{Kind, Term};
use super::SourceFile;

/// One thing that must hold for a test to pass.
#[derive(Clone)]
pub(crate) struct Check {
    claim: Term,
    /// All that must be so for a failure of it to count.
    conditions: Vec<Term>,
    /// What was done before to the objects that it looks at.
    steps: Vec<Term>,
    /// It only says that a call does not fail.
    is_incidental: bool,
    statement: Term,
    /// The row of a table, or else the statement in the test, that led to it.
    context: Option<Term>,
    facts: OnceCell<implies::Facts>,
}

impl Check {
    /// Equal for checks that claim the same.
    pub(crate) fn key(&self) -> u64 {
        self.claim.hash
    }

    /// Its code, for people.
    pub(crate) fn quote(&self) -> String {
        let own = self.statement.quote();
        match self.context.as_ref().map(Term::quote) {
            Some(context) if !context.is_empty() && context != own => {
                format!("`{own}` for `{context}`")
            }
            _ => format!("`{own}`"),
        }
    }
}

/// Something that a test puts in place of the real thing.
#[derive(Clone)]
pub(crate) struct Mock {
    /// A name, or the hash of the path of a file that is written.
    target: String,
    /// Whether it replaces behaviour of the project's code, or of the runner.
    is_vital: bool,
    statement: Term,
}

/// All that is known of one test.
#[derive(Clone, Default)]
pub(crate) struct Profile {
    pub checks: Vec<Check>,
    mocks: Vec<Mock>,
    /// Its decorators or table, then its function.
    code: Option<Term>,
    /// The modules of the project's code that its file imports, by their last names.
    pub modules: Rc<[String]>,
    /// Set if it could not be followed to its end: a hash of the files that it drew on.
    pub unfinished: Option<u64>,
}

impl Profile {
    /// The checks that a later version must keep. A bare call counts if it is all there is.
    pub(crate) fn required(&self) -> impl Iterator<Item = &Check> {
        let only_calls = self.checks.iter().all(|it| it.is_incidental);
        (self.checks.iter()).filter(move |it| only_calls || !it.is_incidental)
    }

    /// Equal for tests with one body, whatever their names, docstrings and types.
    pub(crate) fn body(&self) -> Option<u64> {
        self.code.as_ref().map(|it| it.hash)
    }

    /// Whether `later` has all of its code, and adds only checks and cases.
    pub(crate) fn is_extended_by(&self, later: &Self) -> bool {
        let codes = self.code.as_ref().zip(later.code.as_ref());
        codes.is_some_and(|(old, new)| {
            old == new || later.checks.len() > self.checks.len() && is_within(old, new)
        })
    }

    /// Whether a string in its checks names this file.
    pub(crate) fn names_file(&self, name: &str) -> bool {
        let terms = self
            .checks
            .iter()
            .flat_map(|it| it.conditions.iter().chain([&it.claim]));
        let mut all = terms.flat_map(Term::all);
        all.any(|it| {
            matches!(it.kind, Kind::Text | Kind::Name) && it.text.rsplit('/').next() == Some(name)
        })
    }

    /// The code of a mock that `earlier` lacked, and that bears on what it checked.
    pub(crate) fn new_mock(&self, earlier: &Self) -> Option<String> {
        let is_new = |mock: &&Mock| earlier.mocks.iter().all(|it| it.target != mock.target);
        let is_checked = |mock: &Mock| {
            let mut all = earlier.checks.iter().flat_map(|it| it.claim.all());
            all.any(|it| it.last_name() == mock.target || it.hash.to_string() == mock.target)
        };
        let found = self
            .mocks
            .iter()
            .filter(is_new)
            .find(|it| it.is_vital || is_checked(it));
        found.map(|it| it.statement.quote())
    }
}

fn is_within(old: &Term, new: &Term) -> bool {
    let may_grow = matches!(old.kind, Kind::Block | Kind::List);
    let mut rest = new.kids.iter();
    old == new
        || new.is(old.kind, &old.text)
            && (may_grow || old.kids.len() == new.kids.len())
            && old.kids.iter().all(|kid| rest.any(|it| is_within(kid, it)))
}

/// A test that [`super::Language::tests`] has found.
pub(crate) struct Wanted<'a> {
    pub name: &'a str,
    pub line: usize,
    pub text: &'a str,
}

/// Reads the tests of one project. Each file is parsed once.
#[derive(Default)]
pub(crate) struct Library {
    files: HashMap<String, Option<Term>>,
}

impl Library {
    /// A profile for each of `tests`, which are in `file`. `set_up` names the files that a
    /// JavaScript runner may load before it.
    pub(crate) fn profiles(
        &mut self,
        file: &SourceFile<'_>,
        set_up: &[String],
        tests: &[Wanted<'_>],
    ) -> Vec<Profile> {
        let Some(dialect) = Dialect::of(file.path) else {
            return vec![Profile::default(); tests.len()];
        };
        let mut tracer = trace::Tracer::new(self, file, dialect, set_up);
        tests.iter().map(|test| tracer.profile(test)).collect()
    }

    /// Equal for two versions of a file that differ at most in the bodies of their tests.
    pub(crate) fn support(&mut self, file: &SourceFile<'_>) -> Option<u64> {
        Some(without_tests(&self.code(file)?).hash)
    }

    fn code(&mut self, file: &SourceFile<'_>) -> Option<Term> {
        let read = || lower::file(Dialect::of(file.path)?, file);
        self.files
            .entry(file.path.to_owned())
            .or_insert_with(read)
            .clone()
    }
}

fn without_tests(code: &Term) -> Term {
    let is_test = |it: &&Term| match it.kind {
        Kind::Definition if it.text.to_lowercase().starts_with("test") => {
            &*it.text != "TestMain" && !it.kids[1..].iter().any(|it| it.last_name() == "fixture")
        }
        Kind::Definition => it.kids[1..]
            .iter()
            .any(|it| it.last_name().ends_with("test")),
        Kind::Call => matches!(it.chain()[0].last_name(), "it" | "test" | "describe"),
        _ => false,
    };
    match code.kind {
        Kind::Block | Kind::Class | Kind::Module => {
            let kept = code
                .kids
                .iter()
                .filter(|it| !is_test(it))
                .map(without_tests);
            Term::new(code.kind, &code.text, Vec::from_iter(kept))
        }
        _ => code.clone(),
    }
}
