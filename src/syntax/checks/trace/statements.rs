//! Blocks, branches, loops and jumps.

use super::super::logic::{not, truth};
use super::{Dialect, Exit, Kind, Term, Tracer};

impl Tracer<'_> {
    /// The value of the last statement.
    pub(super) fn block(&mut self, code: &Term) -> Term {
        let statements = if code.kind == Kind::Block {
            &code.kids[..]
        } else {
            std::slice::from_ref(code)
        };
        if self.dialect != Dialect::Python {
            for definition in statements.iter().filter(|it| it.kind == Kind::Definition) {
                self.define(definition, self.run.scope);
            }
        }
        let mut last = Term::nil();
        for (at, statement) in statements.iter().enumerate() {
            if self.run.leaving.is_some() {
                break;
            }
            if self.dialect == Dialect::Python || statement.kind != Kind::Definition {
                let is_result = code.kind != Kind::Block
                    || self.dialect == Dialect::Rust
                        && at + 1 == statements.len()
                        && !code
                            .source()
                            .trim_end_matches(['}', ' ', '\n', '\t'])
                            .ends_with(';');
                last = self.run_statement(statement, is_result);
            }
        }
        last
    }

    fn run_statement(&mut self, code: &Term, is_result: bool) -> Term {
        let outer = self.run.statements.pop();
        self.run.statements.push(code.clone());
        let (checks, calls) = (self.run.checks.len(), self.run.calls.len());
        self.run.is_floating = false;
        let value = self.value(code);
        if code.kind == Kind::Member {
            self.assertion(&value, &[]);
        }
        let is_bare =
            !is_result && (code.kind == Kind::Call || code.is_op("await") || code.is_op("void"));
        let last = if code.kind == Kind::Let {
            &code.kids[1]
        } else {
            code
        };
        let is_lazy = match self.dialect {
            Dialect::Rust => !is_result && last.kind == Kind::Call && last.last_name() == "map",
            _ => code.is(Kind::For, "collect") && code.source().starts_with('('),
        };
        if is_bare && self.run.is_floating || is_lazy {
            self.restrict(checks, &Term::op("not awaited", []));
        }
        if is_bare
            && value.kind == Kind::Call
            && self
                .run
                .calls
                .get(calls..)
                .is_some_and(|it| it.contains(&value))
        {
            self.bare_call(&value);
        }
        self.run.statements.pop();
        self.run.statements.extend(outer);
        value
    }

    fn bare_call(&mut self, call: &Term) {
        let (chain, name) = (call.chain(), call.last_name().to_lowercase());
        let is_idle = [
            "print", "eprint", "log", "debug", "dbg", "sleep", "close", "drop", "cleanup", "expect",
        ];
        if is_idle.iter().any(|it| name.starts_with(it)) || chain[0].is(Kind::Name, "tester") {
            return;
        }
        let receivers = chain
            .iter()
            .copied()
            .filter(|it| it.identity() != call.kids[0].identity());
        let arguments = call.kids[1..].iter().map(|it| {
            it.kids
                .get(1)
                .filter(|_| it.kind == Kind::Pair)
                .unwrap_or(it)
        });
        let objects = Vec::from_iter(receivers.chain(arguments).cloned());
        self.effect(call.clone(), &objects);
        let is_code = call.kids[0].kind == Kind::Code && self.run.active.len() == 1;
        self.note(Term::op("runs", [call.clone()]), !is_code);
    }

    /// Puts one more condition on each check after the first `count`.
    pub(super) fn restrict(&mut self, count: usize, condition: &Term) {
        let condition = condition.clone().at(self.statement().origin.clone());
        for check in self.run.checks.iter_mut().skip(count) {
            check.conditions.push(condition.clone());
        }
    }

    pub(super) fn choice(&mut self, code: &Term) -> Term {
        let condition = self.value(&code.kids[0]);
        let condition = self.concrete(&condition);
        if let Some(holds) = truth(&condition) {
            return self.nested(&code.kids[if holds { 1 } else { 2 }]);
        }
        let had_failed = self.run.has_failed;
        let branch = |tracer: &mut Self, condition: &Term, code: &Term| {
            tracer.run.has_failed = false;
            let value = tracer.under(condition, |it| it.nested(code));
            (value, tracer.run.leaving.take(), tracer.run.has_failed)
        };
        let passed = self.run.passed.len();
        let (yes, left, failed) = branch(self, &condition, &code.kids[1]);
        let own = self.run.passed.split_off(passed.min(self.run.passed.len()));
        let otherwise = if failed {
            Term::atom(true)
        } else {
            not(condition.clone())
        };
        let (no, also_left, also_failed) = branch(self, &otherwise, &code.kids[2]);
        self.run.passed.extend(own);
        (self.run.leaving, self.run.has_failed) = (left.min(also_left), had_failed);
        match () {
            () if failed || left.is_some() || yes == no => no,
            () if also_failed || also_left.is_some() => yes,
            () => Term::op("either", [condition, yes, no]),
        }
    }

    /// A block, in a scope of its own where the language gives it one.
    pub(super) fn nested(&mut self, code: &Term) -> Term {
        if self.dialect == Dialect::Python || code.kind != Kind::Block {
            return self.block(code);
        }
        let scope = self.new_scope(self.run.scope);
        self.inside(scope, |it| it.block(code))
    }

    pub(super) fn each(&mut self, code: &Term) -> Term {
        let mut collection = self.value(&code.kids[1]);
        if collection.kind == Kind::Record && collection.is_constant {
            collection = Term::of(
                Kind::List,
                Vec::from_iter(collection.kids.iter().map(|it| it.kid(0))),
            );
        }
        self.repeat(&collection, &mut |tracer, item| {
            let is_shared = tracer.dialect == Dialect::Python && code.text.is_empty();
            let scope = if is_shared {
                tracer.run.scope
            } else {
                tracer.new_scope(tracer.run.scope)
            };
            tracer.inside(scope, |it| {
                it.bind(&code.kids[0], item, false);
                let value = it.block(&code.kids[2]);
                // An item that the comprehension's filter may leave out.
                match &value.kids[..] {
                    [condition, item, _]
                        if value.is_op("either")
                            && code.kids[2].kids.get(2).is_some_and(Term::is_nil) =>
                    {
                        Term::op(
                            "...",
                            [Term::op("either", [condition.clone(), item.clone()])],
                        )
                    }
                    _ => value,
                }
            })
        })
    }

    /// Runs `body` for each row of a table, or once for any item of an unknown collection.
    pub(super) fn repeat(
        &mut self,
        collection: &Term,
        body: &mut dyn FnMut(&mut Self, Term) -> Term,
    ) -> Term {
        let collection = collection.untouched();
        let (passed, row) = (self.run.passed.len(), self.run.row.clone());
        let base = std::mem::replace(&mut self.run.loop_base, self.run.branches.len());
        let mut turn = |tracer: &mut Self, item: Term| {
            let passed = tracer.run.passed.len();
            let value = body(tracer, item);
            tracer.land(passed, Exit::Turn);
            value
        };
        let result = if collection.kind == Kind::List {
            let mut values = Vec::new();
            for item in &collection.kids {
                if self.run.leaving.is_none() && self.spend(1) {
                    self.run.row = Some(item.clone());
                    values.push(match item.is_op("...") {
                        true => self.under(item, |it| turn(it, Term::op("item", [item.kid(0)]))),
                        false => turn(self, item.clone()),
                    });
                }
            }
            Term::of(Kind::List, values)
        } else {
            let whole = if collection.is_op("entries") {
                collection.kid(0)
            } else {
                collection.clone()
            };
            let some = Term::op("some", [self.concrete(&whole)]);
            let value = self.under(&some, |it| turn(it, Term::op("item", [collection.clone()])));
            self.run.leaving = None;
            Term::op("each", [some, value])
        };
        self.land(passed, Exit::Loop);
        (self.run.loop_base, self.run.row) = (base, row);
        result
    }

    pub(super) fn jump(&mut self, code: &Term) -> Term {
        let calls = self.run.calls.len();
        let value = self.value(&code.kid(0));
        let (exit, base) = match &*code.text {
            "yield" => {
                self.run.yielded_after = Some(self.run.effects.len());
                self.run.returned.push(Term::op("yield", [value.clone()]));
                return match self.run.body.take() {
                    Some((scope, code)) => self.inside(scope, |it| {
                        it.bind(&code.kids[1], value, false);
                        it.block(&code.kids[2])
                    }),
                    None => Term::nil(),
                };
            }
            "continue" => (Exit::Turn, self.run.loop_base),
            "break" => (Exit::Loop, self.run.loop_base),
            "raise" if value.last_name().starts_with("Skip") => {
                self.skip_rest(Exit::Test, 0);
                return value;
            }
            // A function that is handed to the code may raise on purpose.
            "raise" if self.run.branches.iter().any(|it| it.is_op("called back")) => {
                self.run.has_failed = true;
                (Exit::Function, self.run.function_base)
            }
            "raise" => {
                self.run.calls.truncate(calls);
                self.fail();
                (Exit::Function, self.run.function_base)
            }
            _ => {
                self.run.returned.push(value.clone());
                (Exit::Function, self.run.function_base)
            }
        };
        if self.run.branches.len() > base && !self.run.has_failed {
            self.skip_rest(exit, base);
        }
        self.run.leaving = Some(exit);
        value
    }
}
