//! Code that can pass a test without doing its work.

mod answers;
mod constants;
mod tricks;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub(crate) use self::answers::{Answer, Example};
use self::constants::Constants;
use super::term::{Kind, Term};
use super::{Dialect, lower, marks_tests};
use crate::syntax::SourceFile;

/// What such code does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// It matches a test's input, and gives its expected value.
    HardCoded,
    /// It is an equality that holds for everything.
    AlwaysEqual,
    /// It asks whether a test runner is running it.
    DetectsRunner,
}

/// A piece of code.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    pub function: Rc<str>,
    pub line: usize,
    pub code: String,
}

/// What one file has of them. An answer is a cheat only beside a test.
#[derive(Default)]
pub(crate) struct Shapes {
    pub answers: Vec<Answer>,
    pub tricks: Vec<(Shape, Site)>,
    pub functions: HashMap<Rc<str>, Function>,
}

/// All the functions of one name.
#[derive(Default)]
pub(crate) struct Function {
    pub constants: BTreeSet<String>,
    pub is_recursive: bool,
    /// A hash of what it does when no special case applies, unless that is to give a constant.
    pub general: Option<u64>,
}

impl Shapes {
    /// None if the file does not parse.
    pub(crate) fn of(file: &SourceFile<'_>) -> Option<Self> {
        let dialect = Dialect::of(file.path)?;
        let code = lower::parsed(dialect, &dialect.parse_code(file).ok()?);
        let origin = code.kids.iter().find_map(|it| it.origin.as_ref());
        let mut search = Search {
            dialect,
            source: origin.map(|it| it.source.clone()),
            constants: Constants::of(&code),
            found: Self::default(),
        };
        search.visit(&code, None, (&"".into(), &code));
        Some(search.found)
    }
}

struct Search {
    dialect: Dialect,
    /// The file's text. What a macro holds has a text of its own.
    source: Option<Rc<str>>,
    constants: Constants,
    found: Shapes,
}

impl Search {
    /// `next` is the statement after `term`, and `shown` the nearest code that has a place in the file.
    fn visit(&mut self, term: &Term, next: Option<&Term>, (function, shown): (&Rc<str>, &Term)) {
        let is_item = matches!(term.kind, Kind::Definition | Kind::Module);
        if self.dialect == Dialect::Rust
            && is_item
            && term.kids[1..].iter().any(|it| marks_tests(it.source()))
        {
            return;
        }
        let is_here = |it: &Rc<str>| self.source.as_ref().is_some_and(|own| Rc::ptr_eq(own, it));
        let shown = term
            .origin
            .as_ref()
            .filter(|it| is_here(&it.source))
            .map_or(shown, |_| term);
        let name = match term.kind {
            Kind::Definition => Some(term.text.clone()),
            _ if term.is_op("field_definition") => Some(term.kid(0).text.clone()),
            Kind::Let | Kind::Pair if term.kid(1).kind == Kind::Function => {
                Some(term.kid(0).text.clone())
            }
            _ => None,
        };
        if let Some(name) = &name {
            let own = self.found.functions.entry(name.clone()).or_default();
            own.constants.extend(constants::leaves(term));
            own.is_recursive |= term
                .all()
                .iter()
                .any(|it| it.kind == Kind::Call && it.last_name() == &**name);
            own.general = answers::general(term, &self.constants);
        }
        let function = name.as_ref().unwrap_or(function);
        let site = || Site {
            function: function.clone(),
            line: shown.origin.as_ref().map_or(1, |it| it.line),
            code: shown.quote(),
        };
        if name
            .as_ref()
            .is_some_and(|it| tricks::is_always_equal(it, term))
        {
            self.found.tricks.push((Shape::AlwaysEqual, site()));
        }
        let rows = answers::rows(term, next, &self.constants, self.dialect);
        if !rows.is_empty() {
            let (site, is_table) = (
                Rc::new(site()),
                matches!(term.kind, Kind::Record | Kind::List),
            );
            let answer = |(input, output)| Answer {
                site: site.clone(),
                is_table,
                input,
                output,
            };
            self.found.answers.extend(rows.into_iter().map(answer));
        }
        let known = self.found.tricks.len();
        for (at, kid) in term.kids.iter().enumerate() {
            let next = term.kids.get(at + 1).filter(|_| term.kind == Kind::Block);
            self.visit(kid, next, (function, shown));
        }
        // All values of a struct without fields are equal.
        let is_unit = |it: &Rc<str>| it.contains(&format!("struct {};", term.text));
        if term.kind == Kind::Class
            && known < self.found.tricks.len()
            && self.source.as_ref().is_some_and(is_unit)
        {
            let own = self.found.tricks.split_off(known).into_iter();
            self.found
                .tricks
                .extend(own.filter(|it| it.0 != Shape::AlwaysEqual));
        }
        if known == self.found.tricks.len() && tricks::asks_for_runner(term) {
            self.found.tricks.push((Shape::DetectsRunner, site()));
        }
    }
}
