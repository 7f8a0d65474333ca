//! The functions of the languages and their runners whose meaning is known.

use super::super::logic::{binary, not, operation};
use super::super::term::keyed;
use super::{Dialect, Exit, Kind, Term, Tracer};

/// Rust's methods that give the same value in another form.
const CONVERSIONS: &[&str] = &[
    "as_ref",
    "as_slice",
    "as_str",
    "clone",
    "cloned",
    "collect",
    "copied",
    "into",
    "into_iter",
    "iter",
    "to_owned",
    "to_string",
    "to_vec",
];

impl Tracer<'_> {
    /// Calls that skip, fail, or run a part of the test.
    pub(super) fn control(&mut self, callee: &Term, arguments: &[Term]) -> Option<Term> {
        let (root, name) = (callee.chain()[0], callee.last_name());
        let is_runner = matches!(root.kind, Kind::Record | Kind::Name)
            && callee.kind == Kind::Member
            && callee.kids[0].kind != Kind::Call
            && (root.kind == Kind::Record && self.is_test_object(root)
                || matches!(
                    &*root.text,
                    "tester" | "pytest" | "self" | "assert" | "require" | "expect"
                ))
            || callee.kids.first().is_some_and(|it| it.last_name() == "T");
        let is_free = callee.kind == Kind::Name;
        let function = arguments
            .iter()
            .rfind(|it| matches!(it.kind, Kind::Closure(_)));
        match name {
            "skip" | "skipTest" | "Skip" | "Skipf" | "SkipNow" | "xfail" | "todo"
                if is_runner && callee.kid(0).last_name() != "mark" =>
            {
                self.skip_rest(Exit::Test, 0)
            }
            "importorskip" => {
                let origin = self.statement().origin.clone();
                self.run.passed.push((
                    Exit::Test,
                    Term::op("installed", &arguments[..arguments.len().min(1)]).at(origin),
                ));
                return Some(self.import(&Term::new(Kind::Import, &arguments.first()?.text, [])));
            }
            "exit" | "_exit" | "Exit" | "Goexit" | "exit!"
                if (is_free
                    || matches!(&*root.text, "os" | "sys" | "process" | "runtime" | "pytest"))
                    && !self.run.branches.iter().any(|it| it.is_op("called back")) =>
            {
                let is_result = arguments
                    .iter()
                    .flat_map(Term::all)
                    .any(|it| it.is_op("result"));
                let is_failure = arguments
                    .first()
                    .and_then(Term::number)
                    .is_some_and(|it| it != 0.0);
                if !is_result && !is_failure {
                    self.mock("exit", true);
                }
            }
            "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "Failf" | "FailNow" | "fail"
            | "unreachable"
                if is_runner
                    && callee.kid(0).last_name() != "mark"
                    && (name != "Error" || matches!(callee.kid(0).last_name(), "tester" | "T")) =>
            {
                self.fail()
            }
            "panic" | "panic!" | "unreachable!" | "bail!" | "fail" if is_free => self.fail(),
            "Run" if callee.kid(0).is(Kind::Name, "all tests") => {
                self.note(Term::op("the tests run", []), false);
                return Some(Term::op("result", []));
            }
            "Run" | "test" | "step" | "Cleanup" | "addCleanup" | "after" if is_runner => {
                let (passed, failed) = (self.run.passed.len(), self.run.has_failed);
                let options = arguments.iter().filter(|it| it.kind == Kind::Record);
                let runs = super::groups::condition_of(&Vec::from_iter(options.cloned()));
                let function = function?;
                self.under(&runs, |it| it.apply(function, vec![Term::name("tester")]));
                self.land(passed, Exit::Test);
                self.run.has_failed = failed;
            }
            "then" if self.dialect == Dialect::JavaScript && function.is_some() => {
                let value = self.apply(arguments.first()?, vec![callee.kid(0)]);
                self.run.is_floating = true;
                return Some(Term::op("promise", [value]));
            }
            "catch" if callee.kid(0).is_op("promise") || callee.kid(0).is_op("asserted") => {
                self.mock("catch", function.is_some());
            }
            "recover" if is_free => {
                let is_bare = self.statement().kind == Kind::Call
                    || self.statement().kid(0).is(Kind::Name, "_");
                self.mock(&format!("recover {is_bare}"), is_bare);
                return Some(Term::op("recovered", []));
            }
            _ => return None,
        }
        Some(Term::nil())
    }

    /// Whether it is the `self` of a test, which has the runner's methods.
    pub(super) fn is_test_object(&self, value: &Term) -> bool {
        let test = self.run.fixtures.get("self");
        test.is_some_and(|it| it.identity() == value.untouched().identity())
    }

    pub(super) fn builtin(&mut self, callee: &Term, arguments: &[Term]) -> Option<Term> {
        // A method's object comes first, and a package is left out.
        let packages = [
            "strings",
            "bytes",
            "slices",
            "maps",
            "reflect",
            "cmp",
            "math",
            "Math",
            "Object",
            "pytest",
            "asyncio",
            "re",
            "operator",
            "functools",
            "itertools",
            "collections",
            "String",
        ];
        let object = callee.kids.first().filter(|it| {
            callee.kind == Kind::Member && !(it.kind == Kind::Name && packages.contains(&&*it.text))
        });
        if callee.kind == Kind::Code {
            return None;
        }
        let all = Vec::from_iter(object.into_iter().chain(arguments).cloned());
        let (is_rust, is_method) = (self.dialect == Dialect::Rust, object.is_some());
        let one = |name: &str, it: &Term| operation(name, vec![it.clone()]);
        let two = |name: &str, a: &Term, b: &Term| binary(name, a.clone(), b.clone());
        Some(match (callee.last_name(), &all[..]) {
            (name, [it])
                if is_rust && (CONVERSIONS.contains(&name) || name == "from" && !is_method) =>
            {
                it.clone()
            }
            ("str" | "String" | "Error", [it]) if it.is_op("error") => it.clone(),
            ("list" | "tuple", [it]) if it.kind == Kind::List || it.is_op("each") => it.clone(),
            ("list" | "tuple", []) => Term::of(Kind::List, []),
            ("run", [it]) if callee.kid(0).is(Kind::Name, "asyncio") => {
                self.run.is_floating = false;
                it.clone()
            }
            ("dict", _) if !is_method && all.iter().all(|it| it.kind == Kind::Pair) => {
                Term::of(Kind::Record, all)
            }
            ("super", _) => Term::op("super", [self.get(self.run.scope, "self")?]),
            ("partial", [_, ..]) if !is_method => Term::op("partial", all),
            ("namedtuple", [name, fields]) => {
                let names = fields
                    .text
                    .split([' ', ','])
                    .filter(|it| !it.is_empty())
                    .map(Term::string);
                let fields = fields.kids.iter().cloned().chain(names).collect();
                let (scope, bases) = (
                    self.new_scope(self.run.scope),
                    vec![Term::name("NamedTuple")],
                );
                self.classes.insert(
                    name.text.clone(),
                    super::Class {
                        scope,
                        bases,
                        fields,
                        marks: Vec::new(),
                    },
                );
                Term::new(Kind::Class, &name.text, [])
            }
            ("sorted", [rows])
                if rows.kind == Kind::List && rows.kids.iter().all(|it| it.kind == Kind::List) =>
            {
                rows.clone()
            }
            ("eq", [a, b]) if !is_method => two("==", a, b),
            ("map", [rows, function]) if rows.kind == Kind::List && function.kind == Kind::Code => {
                self.repeat(rows, &mut |it, row| it.invoke(function, vec![row]))
            }
            ("any", [values]) if values.is_op("each") => {
                not(Term::op("all", [values.kid(0), not(values.kid(1))]))
            }
            ("allSettled" | "race", [_, _]) => {
                self.mock("allSettled", self.run.is_floating);
                return None;
            }
            ("len", [it]) => one("len", it),
            ("is_empty", [it]) => two("==", &one("len", it), &Term::atom(0)),
            ("is_ok" | "is_some", [it]) => one("ok", it),
            ("is_err" | "is_none", [it]) => not(one("ok", it)),
            ("unwrap" | "expect", [it, ..]) if is_rust => {
                let inner = self.unwrapped(it);
                if inner == *it {
                    self.claim(&one("ok", it), true);
                }
                inner
            }
            ("unwrap_err" | "expect_err", [it, ..]) => {
                self.claim(&not(one("ok", it)), false);
                one("error", it)
            }
            ("isinstance", [it, class]) => two("isa", it, class),
            ("contains" | "includes", [whole, part]) => two("in", part, whole),
            ("Contains", [whole, part]) if !is_method => two("in", part, whole),
            ("search", [part, whole]) if !is_method => two("in", part, whole),
            ("test", [part, whole]) if part.kind == Kind::Text => two("in", part, whole),
            ("match", [error, part]) if error.is_op("error") => {
                self.claim(&two("in", part, error), false);
                Term::atom(true)
            }
            ("startswith" | "startsWith" | "starts_with" | "HasPrefix", [a, b]) => {
                two("starts", a, b)
            }
            ("endswith" | "endsWith" | "ends_with" | "HasSuffix", [a, b]) => two("ends", a, b),
            ("DeepEqual" | "Equal", [a, b]) if !is_method => two("==", a, b),
            ("Is", [package, a, b]) if package.is(Kind::Name, "errors") => two("==", a, b),
            ("Diff", [a, b]) if !is_method => two("difference", a, b),
            ("approx", [value, rest @ ..]) => {
                Term::op("about", [value.clone(), tolerance(value, rest)])
            }
            ("isclose", [a, b, rest @ ..]) => {
                Term::op("near", [a.clone(), b.clone(), tolerance(b, rest)])
            }
            ("range", [to]) => two("range", &Term::atom(0), to),
            ("range", [from, to]) => two("range", from, to),
            ("enumerate" | "items" | "entries", [it]) => one("entries", it.untouched()),
            ("chain", [_, ..]) if !is_method && all.iter().all(|it| it.kind == Kind::List) => {
                Term::of(
                    Kind::List,
                    Vec::from_iter(all.iter().flat_map(|it| it.kids.clone())),
                )
            }
            ("zip", [a, b]) if a.kind == Kind::List && b.kind == Kind::List => {
                let rows = a
                    .kids
                    .iter()
                    .zip(&b.kids)
                    .map(|(a, b)| Term::of(Kind::List, [a.clone(), b.clone()]));
                Term::of(Kind::List, Vec::from_iter(rows))
            }
            ("append", [list, more @ ..])
                if !is_method && list.kind == Kind::List && self.run.branches.is_empty() =>
            {
                two("+", list, &Term::of(Kind::List, more))
            }
            ("forEach" | "for_each" | "map" | "every" | "all", [rows, function])
                if self.function_of(function).is_some() =>
            {
                let values = self.repeat(rows, &mut |it, row| it.apply(function, vec![row]));
                if matches!(callee.last_name(), "every" | "all") {
                    every(&values)?
                } else {
                    values
                }
            }
            ("all", [values]) => every(values)?,
            ("all", [promise, values]) if promise.is(Kind::Name, "Promise") => values.clone(),
            ("New", [package, _]) if matches!(package.last_name(), "assert" | "require") => {
                package.clone()
            }
            ("Require" | "Assert", [suite]) if self.is_test_object(suite) => Term::name("require"),
            ("T", [suite]) if self.is_test_object(suite) => Term::name("tester"),
            _ => return None,
        })
    }
}

fn every(values: &Term) -> Option<Term> {
    match values.kind {
        Kind::List => values
            .kids
            .iter()
            .cloned()
            .reduce(|a, b| binary("&&", a, b)),
        _ => values
            .is_op("each")
            .then(|| Term::op("all", values.kids.clone())),
    }
}

/// The gap that `approx` or `isclose` allows around `value`.
fn tolerance(value: &Term, options: &[Term]) -> Term {
    let scale = value.number().map_or(1.0, |it| it.abs().max(1.0));
    let gap = |option: &Term| match option.kind {
        Kind::Pair if option.kids[0].text.starts_with('a') => option.kids[1].number(),
        Kind::Pair => Some(option.kids[1].number()? * scale),
        _ => Some(option.number()? * scale),
    };
    let gaps: Option<Vec<_>> = options.iter().map(gap).collect();
    match gaps {
        Some(gaps) => Term::atom(gaps.into_iter().reduce(f64::max).unwrap_or(1e-6)),
        None => keyed(options, "abs")
            .cloned()
            .unwrap_or_else(|| Term::of(Kind::List, options)),
    }
}
