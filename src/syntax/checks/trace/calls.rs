//! Calls: into the test side's functions, or kept as terms.

use std::mem::{replace, take};

use super::super::term::keyed;
use super::{Dialect, Exit, Kind, Term, Tracer, synonyms};

/// Methods that take rows out of a table.
const SHRINKING: &[&str] = &[
    "clear", "drain", "pop", "popitem", "remove", "retain", "shift", "splice", "truncate",
];

impl Tracer<'_> {
    pub(super) fn call(&mut self, code: &Term) -> Term {
        let callee = self.value(&code.kids[0]);
        let arguments = self.values(&code.kids[1..]);
        let holder = code.kids[0]
            .kids
            .first()
            .filter(|_| code.kids[0].kind == Kind::Member);
        if let Some(holder) =
            holder.filter(|_| callee.kind == Kind::Member && callee.kids[0].kind == Kind::List)
            && matches!(&*callee.text, "append" | "push")
        {
            let conditions = &self.run.branches;
            let item = |it: &Term| match conditions.is_empty() {
                true => it.clone(),
                false => Term::op(
                    "...",
                    [Term::op(
                        "either",
                        [&conditions[..], std::slice::from_ref(it)].concat(),
                    )],
                ),
            };
            let all = Vec::from_iter(
                callee.kids[0]
                    .kids
                    .iter()
                    .cloned()
                    .chain(arguments.iter().map(item)),
            );
            self.spend(all.len());
            self.rebind(holder, Term::of(Kind::List, all));
            return Term::nil();
        }
        let calls = self.run.calls.len();
        let value = self.invoke(&callee, arguments);
        if callee.holds_closure && callee.kind != Kind::Member
            || self
                .run
                .calls
                .get(calls..)
                .is_none_or(|it| it.last() != Some(&value))
        {
            return value;
        }
        // The call may change what it was given.
        for given in holder.into_iter().chain(&code.kids[1..]) {
            let given = if given.kind == Kind::Pair {
                &given.kids[1]
            } else {
                given
            };
            let name = if given.is_op("&") {
                &given.kids[0]
            } else {
                given
            };
            let Some(former) = self
                .get(self.run.scope, &name.text)
                .filter(|_| name.kind == Kind::Name)
            else {
                continue;
            };
            let is_whole = matches!(former.kind, Kind::List | Kind::Record);
            let may_change = self.dialect != Dialect::Rust || Some(given) == holder;
            if SHRINKING.contains(&callee.last_name()) && former.untouched().kind == Kind::List {
                self.rebind(name, Term::op("changed", [former, value.clone()]));
            } else if is_whole && may_change || given.is_op("&") && former.is_constant {
                let cause = if former.is_constant {
                    value.clone()
                } else {
                    Term::nil()
                };
                self.rebind(name, Term::op("after", [former, cause]));
            }
        }
        value
    }

    pub(super) fn invoke(&mut self, callee: &Term, arguments: Vec<Term>) -> Term {
        match callee.kind {
            Kind::Closure(_) => return self.apply(callee, arguments),
            Kind::Class => return self.instance(callee, arguments),
            Kind::Op if callee.is_op("partial") && !callee.kids.is_empty() => {
                return self.invoke(&callee.kids[0], [&callee.kids[1..], &arguments].concat());
            }
            _ => {}
        }
        let known = (self.declaration(callee, &arguments))
            .or_else(|| self.control(callee, &arguments))
            .or_else(|| self.assertion(callee, &arguments))
            .or_else(|| self.builtin(callee, &arguments));
        known.unwrap_or_else(|| {
            let call = synonyms::call(callee, &arguments);
            let call = self.concrete(&call.unwrap_or_else(|| callee.clone().call(arguments)));
            if call.is_constant {
                return call;
            }
            self.note_mock(&call);
            self.run.calls.push(call.clone());
            call
        })
    }

    fn instance(&mut self, class: &Term, arguments: Vec<Term>) -> Term {
        let is_data = |it: &&super::Class| {
            it.marks
                .iter()
                .chain(&it.bases)
                .any(|it| matches!(it.last_name(), "dataclass" | "NamedTuple"))
        };
        if let Some(data) = self.classes.get(&class.text).filter(is_data) {
            let field = |(name, it): (&Term, Term)| {
                if it.kind == Kind::Pair {
                    it
                } else {
                    Term::pair(&name.text, it)
                }
            };
            return Term::new(
                Kind::Record,
                &class.text,
                Vec::from_iter(data.fields.iter().zip(arguments).map(field)),
            );
        }
        let mut given = arguments.clone();
        // A class of the project's code is still under test when a test derives from it.
        let bases = self
            .ancestry(&class.text)
            .into_iter()
            .flat_map(|it| it.bases);
        given.extend(bases.filter(|it| it.kind == Kind::Code));
        let object = Term::new(Kind::Record, &class.text, [Term::of(Kind::List, given)]);
        if let Some(equality) = self.method(&object, &class.text, "__eq__") {
            let value = self.concrete(&equality);
            let is_blind = value.kids.last().is_some_and(|it| it.is_constant);
            self.mock(&format!("__eq__ {is_blind}"), is_blind);
        }
        for name in ["__init__", "constructor"] {
            if let Some(method) = self.method(&object, &class.text, name) {
                self.apply(&method, arguments.clone());
            }
        }
        object
    }

    /// Runs a function of the test side.
    pub(super) fn apply(&mut self, callee: &Term, mut arguments: Vec<Term>) -> Term {
        let Some(function) = self.function_of(callee).cloned() else {
            return self.concrete(&callee.clone().call(arguments));
        };
        let code = &function.code;
        if self.run.active.contains(&code.identity()) || !self.spend(1) {
            return Term::op("recursion", []);
        }
        let scope = self.new_scope(function.scope);
        match function.receiver {
            Some(receiver) if self.dialect == Dialect::JavaScript => {
                self.set(scope, "self", receiver)
            }
            Some(receiver) => arguments.insert(0, receiver),
            None => {}
        }
        let (base, passed) = (self.run.branches.len(), self.run.passed.len());
        let outer = (
            replace(&mut self.run.function_base, base),
            take(&mut self.run.returned),
        );
        let statements = self.run.statements.len();
        self.run.active.push(code.identity());
        self.run.statements.push(code.clone());
        let last = self.inside(scope, |it| {
            it.bind_parameters(&code.kids[0].kids, arguments);
            it.block(&code.kids[1])
        });
        let has_result = self.run.leaving.is_none()
            && (self.dialect == Dialect::Rust || code.kids[1].kind != Kind::Block);
        self.run.statements.truncate(statements);
        self.run.active.pop();
        self.land(passed, Exit::Function);
        self.run.function_base = outer.0;
        let yields = self.run.returned.iter().any(|it| it.is_op("yield"));
        self.run.is_floating =
            yields || &*code.text == "async" || self.run.is_floating && has_result;
        let mut returned = replace(&mut self.run.returned, outer.1);
        returned.extend(has_result.then_some(last));
        returned.dedup();
        match &returned[..] {
            [] => Term::nil(),
            [only] if only.is_op("yield") => only.kid(0),
            [only] => only.clone(),
            all if all.iter().all(|it| it.is_op("yield")) => {
                Term::of(Kind::List, Vec::from_iter(all.iter().map(|it| it.kid(0))))
            }
            all => Term::op("either", all),
        }
    }

    fn bind_parameters(&mut self, parameters: &[Term], arguments: Vec<Term>) {
        let (named, plain): (Vec<_>, Vec<_>) =
            arguments.into_iter().partition(|it| it.kind == Kind::Pair);
        let mut plain = plain.into_iter();
        for parameter in parameters
            .iter()
            .filter(|it| !it.is_op("*") && !it.is_op("/"))
        {
            let value = match keyed(&named, parameter_name(parameter)) {
                _ if parameter.source().starts_with("**") => {
                    let is_other = |it: &&Term| {
                        parameters
                            .iter()
                            .all(|own| *it.kids[0].text != *parameter_name(own))
                    };
                    Term::of(
                        Kind::Record,
                        Vec::from_iter(named.iter().filter(is_other).cloned()),
                    )
                }
                _ if parameter.is_op("...") => Term::of(Kind::List, Vec::from_iter(plain.by_ref())),
                Some(value) => value.clone(),
                None => plain.next().unwrap_or_else(|| Term::atom("undefined")),
            };
            self.bind(parameter, value, false);
        }
    }

    /// `value`, with what each function in it does in place of that function.
    pub(super) fn concrete(&mut self, value: &Term) -> Term {
        if !value.holds_closure || !self.spend(1) {
            return value.clone();
        }
        self.run.depth += 1;
        let result = match self.function_of(value) {
            None => Term::new(
                value.kind,
                &value.text,
                Vec::from_iter(value.kids.iter().map(|it| self.concrete(it))),
            ),
            Some(function) => {
                let count = function.code.kids[0].kids.len();
                let arguments = (0..count).map(|at| Term::op(&format!("argument {at}"), []));
                let outer = (
                    take(&mut self.run.calls),
                    self.run.has_failed,
                    self.run.passed.len(),
                );
                let checks = self.run.checks.len();
                let result = self.under(&Term::op("called back", []), |it| {
                    it.apply(value, arguments.collect())
                });
                let inner = self
                    .run
                    .checks
                    .split_off(checks.min(self.run.checks.len()))
                    .into_iter();
                self.run
                    .checks
                    .extend(inner.filter(|it| !it.claim.is_op("runs")));
                let mut all = replace(&mut self.run.calls, outer.0);
                (self.run.has_failed, self.run.is_floating) = (outer.1, false);
                self.land(outer.2, Exit::Test);
                all.extend((!result.is_nil() && all.last() != Some(&result)).then_some(result));
                Term::op("function", all)
            }
        };
        self.run.depth -= 1;
        result
    }
}

pub(super) fn parameter_name(parameter: &Term) -> &str {
    parameter
        .kids
        .first()
        .map_or(&parameter.text, |it| &it.text)
}
