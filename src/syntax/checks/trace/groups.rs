//! JavaScript's calls that declare tests, groups and hooks.

use super::super::logic::{binary, not, truth};
use super::super::term::keyed;
use super::{Dialect, Exit, Kind, Term, Tracer};

const TESTS: &[&str] = &["it", "test", "specify", "fit", "xit", "xtest", "xspecify"];
const GROUPS: &[&str] = &[
    "describe",
    "suite",
    "context",
    "fdescribe",
    "xdescribe",
    "xcontext",
];

/// One declaration of a test. A table or a loop makes several at one place.
#[derive(Clone)]
pub(super) struct Case {
    pub statement: Term,
    pub function: Term,
    pub row: Option<Term>,
    pub arguments: Vec<Term>,
    pub scope: usize,
    pub conditions: Vec<Term>,
}

/// What must be so for a test with these options to run.
pub(super) fn condition_of(options: &[Term]) -> Term {
    let stops = options
        .iter()
        .flat_map(|it| ["skip", "todo", "fails"].map(|key| keyed(&it.kids, key)));
    stops.flatten().fold(Term::atom(true), |all, it| {
        binary("&&", all, unless(it.clone()))
    })
}

pub(super) fn unless(stop: Term) -> Term {
    if truth(&stop) == Some(true) {
        Term::op("skipped", [])
    } else {
        not(stop)
    }
}

impl Tracer<'_> {
    pub(super) fn declaration(&mut self, callee: &Term, arguments: &[Term]) -> Option<Term> {
        if self.dialect != Dialect::JavaScript {
            return None;
        }
        let function = arguments.iter().find(|it| self.function_of(it).is_some())?;
        let chain = callee.chain();
        let root = match chain[0].last_name() {
            _ if chain[0].is_op("either") => "test",
            "node:test" => "test",
            name => name,
        };
        let has = |names: &[&str]| {
            chain
                .iter()
                .any(|it| it.kind != Kind::Call && names.contains(&it.last_name()))
        };
        let is_after = matches!(
            callee.last_name(),
            "after" | "afterEach" | "afterAll" | "teardown"
        );
        if root != "tester"
            && (is_after
                || matches!(
                    callee.last_name(),
                    "before" | "beforeEach" | "beforeAll" | "setup"
                ))
            && (chain.len() == 1 || root == "test")
        {
            self.scopes[self.run.scope]
                .hooks
                .push((is_after, function.clone()));
            return Some(Term::nil());
        }
        // A test function that another file has derived from the runner's.
        let is_derived = self.floor == 0
            && arguments[0].kind == Kind::Text
            && chain[0].kind == Kind::Code
            && root.to_lowercase().contains("test");
        if !TESTS.contains(&root) && !GROUPS.contains(&root) && !is_derived || has(&["step"]) {
            return None;
        }
        let mut runs = condition_of(arguments);
        if root.starts_with('x')
            || chain[0].is_op("either")
            || has(&["skip", "todo", "fails", "failing", "fixme"])
        {
            runs = Term::op("skipped", []);
        }
        let mut table = None;
        for call in chain.iter().filter(|it| it.kind == Kind::Call) {
            match call.last_name() {
                "skipIf" => runs = binary("&&", runs, unless(call.kid(1))),
                "runIf" => runs = binary("&&", runs, unless(not(call.kid(1)))),
                "each" | "for" => table = Some((rows(&call.kid(1)), call.last_name() == "each")),
                _ => {}
            }
        }
        let is_group = has(GROUPS);
        let declare = |tracer: &mut Self, arguments: Vec<Term>| {
            if is_group {
                return tracer.apply(function, arguments);
            }
            tracer.add_case(function, arguments);
            Term::nil()
        };
        Some(self.under(&runs, |tracer| match &table {
            None => declare(tracer, vec![Term::name("tester")]),
            Some((table, is_spread)) => tracer.repeat(table, &mut |tracer, row| {
                let is_spread = *is_spread && row.kind == Kind::List;
                declare(
                    tracer,
                    if is_spread {
                        row.kids.clone()
                    } else {
                        vec![row]
                    },
                )
            }),
        }))
    }

    fn add_case(&mut self, function: &Term, arguments: Vec<Term>) {
        let passed = self
            .run
            .passed
            .iter()
            .filter(|it| it.0 < Exit::Test)
            .map(|it| &it.1);
        let case = Case {
            statement: self.statement(),
            function: function.clone(),
            row: self.run.row.clone(),
            arguments,
            scope: self.run.scope,
            conditions: self.run.branches.iter().chain(passed).cloned().collect(),
        };
        let line = case.statement.origin.as_ref().map_or(0, |it| it.line);
        self.cases.entry(line).or_default().push(case);
    }
}

/// The rows of a table, which may be a template with a line of headings.
fn rows(table: &Term) -> Term {
    let Some((head, cells)) = table.kids.split_first().filter(|_| table.is_op("template")) else {
        return table.clone();
    };
    let names = Vec::from_iter(head.text.split('|').map(str::trim));
    let row = |cells: &[Term]| {
        let pairs = names
            .iter()
            .zip(cells)
            .map(|(name, it)| Term::pair(name, it.clone()));
        Term::of(Kind::Record, Vec::from_iter(pairs)).at(cells[0].origin.clone())
    };
    Term::of(
        Kind::List,
        Vec::from_iter(cells.chunks(names.len()).map(row)),
    )
}
