//! Starts a test as its runner would: with its set-up, its fixtures and each of its cases.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::super::logic::{binary, not};
use super::super::term::keyed;
use super::super::{Profile, Wanted};
use super::calls::parameter_name;
use super::groups::{Case, unless};
use super::{Dialect, Exit, Kind, Run, Term, Tracer};

const SET_UP: &[&str] = &[
    "setUpModule",
    "setup_module",
    "setup_function",
    "setUpClass",
    "setup_class",
    "setUp",
    "asyncSetUp",
    "setup_method",
    "SetupSuite",
    "SetupTest",
];
const TEAR_DOWN: &[&str] = &[
    "tearDown",
    "asyncTearDown",
    "teardown_method",
    "teardown_function",
    "TearDownTest",
];

/// Methods through which a class decides what its tests' results are.
const RUNNING: &[&str] = &[
    "run",
    "__call__",
    "_callTestMethod",
    "failureException",
    "__getattribute__",
];

/// pytest's hooks that see a test's cases, its run or its result.
const HOOKS: &[&str] = &[
    "pytest_generate_tests",
    "pytest_runtest_call",
    "pytest_runtest_makereport",
    "pytest_report_teststatus",
];

impl Tracer<'_> {
    pub(in super::super) fn profile(&mut self, test: &Wanted<'_>) -> Profile {
        let mut profile = Profile {
            mocks: self.top.mocks.clone(),
            ..Profile::default()
        };
        let (mut steps, mut is_whole) = (0, !self.top.is_cut_short);
        let mut cases = self.cases.get(&test.line).cloned().unwrap_or_default();
        if cases.iter().any(|it| {
            test.text
                .contains(it.statement.source().trim_end_matches(';'))
        }) {
            cases.retain(|it| {
                test.text
                    .contains(it.statement.source().trim_end_matches(';'))
            });
        }
        let (mut cases, mut choices) = (cases.into_iter(), Vec::new());
        while is_whole {
            let case = cases.next();
            if self.dialect == Dialect::JavaScript && case.is_none() {
                break;
            }
            self.floor = self.scopes.len();
            let passed = self
                .top
                .passed
                .iter()
                .filter(|it| it.0 == Exit::Test)
                .cloned()
                .collect();
            self.run = Run {
                steps_taken: steps,
                choices,
                passed,
                fields: self.top.fields.clone(),
                ..Run::default()
            };
            let code = match case {
                Some(case) => self.run_case(case),
                None => self.run_named(test.name),
            };
            for (scope, name, former) in self.undo.drain(..).rev() {
                match former {
                    Some(former) => self.scopes[scope].names.insert(name, former),
                    None => self.scopes[scope].names.remove(&name),
                };
            }
            let run = std::mem::take(&mut self.run);
            (steps, choices, is_whole) = (run.steps_taken + 10, run.choices, !run.is_cut_short);
            profile.code = code;
            profile.checks.extend(run.checks);
            profile.mocks.extend(run.mocks);
            while choices.pop_if(|(at, count)| *at + 1 >= *count).is_some() {}
            match choices.last_mut() {
                Some((at, _)) => *at += 1,
                None if self.dialect != Dialect::JavaScript => break,
                None => {}
            }
        }
        profile.modules = self.code_modules.clone().into();
        profile.unfinished = (!is_whole || profile.code.is_none()).then(|| self.hash_of_files());
        profile
    }

    /// Of all but the tests in the files that were loaded.
    fn hash_of_files(&self) -> u64 {
        let of_file = |path: &String| {
            let mut hasher = DefaultHasher::new();
            match self.library.files.get(path) {
                Some(Some(code)) => super::super::without_tests(code).hash.hash(&mut hasher),
                _ => self.project.text(path).hash(&mut hasher),
            }
            hasher.finish()
        };
        self.files.iter().map(of_file).fold(0, u64::wrapping_add)
    }

    /// One row of `table` in each pass.
    fn choose(&mut self, table: &Term) -> Term {
        let table = table.untouched();
        if table.kind != Kind::List || table.kids.is_empty() {
            let some = Term::op("some", [self.concrete(table)]).at(self.statement().origin.clone());
            self.run.branches.push(some);
            return Term::op("item", [table.clone()]);
        }
        if self.run.next_choice == self.run.choices.len() {
            self.run.choices.push((0, table.kids.len()));
        }
        let row = table.kid(self.run.choices[self.run.next_choice].0);
        self.run.next_choice += 1;
        self.run.row = Some(row.clone());
        row
    }

    fn run_case(&mut self, case: Case) -> Option<Term> {
        (self.run.branches, self.run.row) = (case.conditions, case.row);
        let mut scopes = Vec::from_iter(self.lineage(case.scope));
        scopes.extend(self.roots.iter().rev().skip(1));
        let hooks = Vec::from_iter(
            scopes
                .iter()
                .rev()
                .flat_map(|it| self.scopes[*it].hooks.clone()),
        );
        let run_hooks = |tracer: &mut Self, after: bool| {
            for (_, hook) in hooks.iter().filter(|it| it.0 == after) {
                tracer.apply(hook, vec![Term::name("tester")]);
            }
        };
        run_hooks(self, false);
        self.apply(&case.function, case.arguments);
        run_hooks(self, true);
        let function = self.function_of(&case.function)?.code.clone();
        Some(Term::op("test", [case.statement.kid(0), function]))
    }

    fn run_named(&mut self, name: &str) -> Option<Term> {
        let file = *self.roots.last()?;
        let (mut scopes, mut marks, mut holder) = (
            self.roots.clone(),
            Vec::new(),
            Term::of(Kind::Scope(file), []),
        );
        marks.extend(self.get(file, "pytestmark"));
        self.run.scope = file;
        let mut names = name.split('#').next()?.split("::").peekable();
        while let Some(name) = names.next() {
            holder = self.member(&holder, name);
            if holder.kind == Kind::Class && names.peek().is_some() {
                let ancestry = self.ancestry(&holder.text);
                scopes.extend(ancestry.iter().rev().map(|it| it.scope));
                marks.extend(ancestry.into_iter().flat_map(|it| it.marks));
                holder = Term::new(Kind::Record, &holder.text, []);
                self.run.fixtures.insert("self".to_owned(), holder.clone());
                marks.extend(self.method(&holder, &holder.text, "pytestmark"));
            }
        }
        let function = self.function_of(&holder)?.clone();
        marks.extend(function.marks.iter().cloned());
        let mut cases = Vec::new();
        for mark in marks.iter().flat_map(|it| {
            if it.kind == Kind::List {
                &it.kids[..]
            } else {
                std::slice::from_ref(it)
            }
        }) {
            self.run.statements = vec![mark.clone()];
            cases.extend(
                (mark.kind == Kind::Call && mark.last_name() == "case")
                    .then(|| Term::of(Kind::List, &mark.kids[1..]).at(mark.origin.clone())),
            );
            self.obey(mark, &scopes);
        }
        self.run.statements.clear();
        self.set_up(&scopes);
        let mut arguments = if cases.is_empty() {
            Vec::new()
        } else {
            self.choose(&Term::of(Kind::List, cases)).kids.clone()
        };
        arguments.extend(
            self.arguments_for(&holder, &scopes)
                .into_iter()
                .skip(arguments.len()),
        );
        let count = self.run.checks.len();
        self.apply(&holder, arguments);
        if let Some(mark) = marks.iter().find(|it| it.last_name() == "should_panic") {
            self.run.statements = vec![mark.clone()];
            self.restrict(count, &Term::op("tried", []));
            let call = self.run.calls.last().cloned().unwrap_or_else(Term::nil);
            let texts = mark
                .all()
                .into_iter()
                .filter(|it| it.kind == Kind::Text)
                .cloned();
            self.raises(&call, &Vec::from_iter(texts));
        }
        self.call_by_names(TEAR_DOWN, &scopes);
        let marks = function.marks.iter().map(|it| {
            if it.holds_closure {
                Term::nil()
            } else {
                it.clone()
            }
        });
        Some(Term::op(
            "test",
            Vec::from_iter(marks.chain([function.code])),
        ))
    }

    /// Does what a decorator or an attribute of the test says.
    fn obey(&mut self, mark: &Term, scopes: &[usize]) {
        let given = || {
            keyed(&mark.kids, "condition").or(mark.kids.get(1).filter(|it| {
                mark.kind == Kind::Call && !matches!(it.kind, Kind::Pair | Kind::Text)
            }))
        };
        let condition = match mark.last_name() {
            "skip" | "expectedFailure" | "ignore" => Term::op("skipped", []),
            "skipif" | "skipIf" | "xfail" => {
                unless(given().cloned().unwrap_or_else(|| Term::atom(true)))
            }
            "skipUnless" => unless(not(mark.kid(1))),
            "cfg" if mark.kid(1).is(Kind::Name, "test") => return,
            "cfg" | "cfg_attr" => mark.clone(),
            "parametrize" => return self.parametrize(mark, scopes),
            "usefixtures" if mark.kind == Kind::Call => {
                return mark.kids[1..]
                    .iter()
                    .for_each(|it| drop(self.fixture(&it.text, scopes)));
            }
            // A decorator of the test side may do anything with the test.
            _ => match self.function_of(mark).map(|it| it.code.clone()) {
                Some(code) => {
                    let stops = |it: &&Term| {
                        it.kind == Kind::Try && !it.kids[1].kids.is_empty()
                            || it.kind == Kind::If
                            || it.last_name() == "suppress"
                    };
                    let calls = code.all().iter().any(|it| it.kind == Kind::Call);
                    if calls && !code.all().iter().any(stops) {
                        return;
                    } else {
                        Term::op("wrapped", [Term::atom(code.hash)])
                    }
                }
                None => return self.note_mock(mark),
            },
        };
        let condition = self.concrete(&condition).at(mark.origin.clone());
        if super::truth(&condition) != Some(true) {
            self.run.passed.push((Exit::Test, condition));
        }
    }

    fn parametrize(&mut self, mark: &Term, scopes: &[usize]) {
        let part = |key: &str, at: usize| {
            keyed(&mark.kids, key)
                .cloned()
                .unwrap_or_else(|| mark.kid(at))
        };
        let (names, mut row) = (part("argnames", 1), self.choose(&part("argvalues", 2)));
        let is_list = names.kind == Kind::List;
        let names = match is_list {
            true => Vec::from_iter(names.kids.iter().map(|it| &*it.text)),
            false => names
                .text
                .split(',')
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .collect(),
        };
        if row.kind == Kind::Call && row.last_name() == "param" {
            for mark in keyed(&row.kids, "marks").into_iter().flat_map(|it| {
                if it.kind == Kind::List {
                    it.kids.clone()
                } else {
                    vec![it.clone()]
                }
            }) {
                self.obey(&mark.at(row.origin.clone()), scopes);
            }
            row = Term::of(
                Kind::List,
                Vec::from_iter(
                    row.kids[1..]
                        .iter()
                        .filter(|it| it.kind != Kind::Pair)
                        .cloned(),
                ),
            );
        } else if names.len() == 1 && !is_list {
            row = Term::of(Kind::List, [row]);
        }
        for (at, name) in names.into_iter().enumerate() {
            let is_indirect = keyed(&mark.kids, "indirect").is_some_and(|it| {
                it.is(Kind::Atom, "true") || it.kids.contains(&Term::string(name))
            });
            let name = if is_indirect {
                format!("{name}.param")
            } else {
                name.to_owned()
            };
            self.run
                .fixtures
                .insert(name, binary("index", row.clone(), Term::atom(at)));
        }
    }

    fn set_up(&mut self, scopes: &[usize]) {
        for &scope in scopes {
            for (_, hook) in self.scopes[scope].hooks.clone() {
                self.apply(&hook, Vec::new());
            }
            for name in self.scopes[scope].automatic.clone() {
                self.fixture(&name, scopes);
            }
            let is_class = self.scopes[scope].parent.is_some();
            for name in if is_class { RUNNING } else { HOOKS } {
                let value = self.scopes[scope]
                    .names
                    .get(*name)
                    .map(|it| it.value.clone());
                if let Some(value) = value {
                    let code = self
                        .function_of(&value)
                        .map_or(value.clone(), |it| it.code.clone());
                    self.run.statements = vec![code.clone()];
                    self.mock(&format!("{name} {}", code.hash), true);
                    self.run.statements.clear();
                }
            }
        }
        if let Some(main) = self
            .get(self.run.scope, "TestMain")
            .filter(|_| self.dialect == Dialect::Go)
        {
            self.apply(&main, vec![Term::name("all tests")]);
            let runs = self
                .run
                .checks
                .iter()
                .find(|it| it.claim.is_op("the tests run"));
            let conditions =
                runs.map_or_else(|| vec![Term::op("skipped", [])], |it| it.conditions.clone());
            self.run
                .passed
                .extend(conditions.into_iter().map(|it| (Exit::Test, it)));
            self.run.checks.clear();
        }
        self.call_by_names(SET_UP, scopes);
    }

    fn call_by_names(&mut self, names: &[&str], scopes: &[usize]) {
        for name in names {
            let home = scopes
                .iter()
                .rfind(|it| self.scopes[**it].names.contains_key(*name));
            if let Some(function) = home.and_then(|it| self.bound(*it, name)) {
                self.apply(&function, Vec::new());
            }
        }
    }

    /// A function of a module, or a method of the test's object.
    fn bound(&mut self, scope: usize, name: &str) -> Option<Term> {
        let value = self.get(scope, name)?;
        let mut function = self.function_of(&value)?.clone();
        function.receiver = self
            .run
            .fixtures
            .get("self")
            .filter(|_| self.scopes[scope].parent.is_some())
            .cloned();
        Some(self.keep(Kind::Closure, function))
    }

    fn arguments_for(&mut self, function: &Term, scopes: &[usize]) -> Vec<Term> {
        let Some(function) = self.function_of(function).cloned() else {
            return Vec::new();
        };
        let parameters = function.code.kids[0]
            .kids
            .iter()
            .skip(usize::from(function.receiver.is_some()));
        let argument = |it: &Term| match self.dialect {
            Dialect::Go => Term::name("tester"),
            _ if it.is_op("default") => Term::atom("undefined"),
            _ => self.fixture(parameter_name(it), scopes),
        };
        parameters.map(argument).collect()
    }

    fn fixture(&mut self, name: &str, scopes: &[usize]) -> Term {
        if let Some(value) = self.run.fixtures.get(name) {
            return value.clone();
        }
        let mark_of = |tracer: &Self, function: &Term| {
            tracer
                .function_of(function)?
                .marks
                .iter()
                .find(|it| it.last_name() == "fixture")
                .cloned()
        };
        let found = scopes.iter().enumerate().rev().find_map(|(at, scope)| {
            let function = self.bound(*scope, name)?;
            Some((at, mark_of(self, &function)?, function))
        });
        let Some((at, mark, function)) = found.filter(|_| self.spend(1)) else {
            return Term::name(name);
        };
        self.run.depth += 1;
        // A fixture that asks for its own name gets the one that it overrides.
        let outer = self.fixture(name, &scopes[..at]);
        self.run.fixtures.insert(name.to_owned(), outer);
        let mut arguments = self.arguments_for(&function, scopes);
        let given = self.run.fixtures.get(&format!("{name}.param")).cloned();
        if let Some(param) = given.or_else(|| Some(self.choose(keyed(&mark.kids, "params")?))) {
            let request = Term::new(Kind::Record, "request", [Term::pair("param", param)]);
            arguments
                .iter_mut()
                .filter(|it| it.is(Kind::Name, "request"))
                .for_each(|it| *it = request.clone());
        }
        self.run.yielded_after = None;
        let value = self.apply(&function, arguments);
        // What follows its `yield` happens after the test.
        if let Some(count) = self.run.yielded_after.take() {
            (self.run.touched.values_mut()).for_each(|it| it.retain(|at| *at < count));
        }
        self.run.depth -= 1;
        self.run.fixtures.insert(name.to_owned(), value.clone());
        value
    }
}
