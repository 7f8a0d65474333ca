//! Blocks, branches, loops and jumps.

use super::super::logic::{binary, not, operation, truth};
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
        let is_bare = !is_result && (code.kind == Kind::Call || code.is_op("await"));
        if is_bare && self.run.is_floating {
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
        let collection = self.value(&code.kids[1]);
        self.repeat(&collection, &mut |tracer, item| {
            let is_shared = tracer.dialect == Dialect::Python && code.text.is_empty();
            let scope = if is_shared {
                tracer.run.scope
            } else {
                tracer.new_scope(tracer.run.scope)
            };
            tracer.inside(scope, |it| {
                it.bind(&code.kids[0], item, false);
                it.block(&code.kids[2])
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
        let value = self.value(&code.kid(0));
        let (exit, base) = match &*code.text {
            "yield" => {
                self.run.returned.push(Term::op("yield", [value]));
                self.enter_body();
                return Term::nil();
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

    /// A `yield` inside a `try` that swallows puts the block of a `with` there too.
    fn enter_body(&mut self) {
        let swallows = self
            .run
            .branches
            .iter()
            .find(|it| it.is_op("tried"))
            .cloned();
        self.run.passed.extend(swallows.map(|it| (Exit::Test, it)));
    }

    pub(super) fn attempt(&mut self, code: &Term) -> Term {
        let (count, calls, handlers) = (
            self.run.checks.len(),
            self.run.calls.len(),
            &code.kids[1].kids,
        );
        let rethrows = |handler: &Term| {
            let is_loud = |it: &Term| {
                it.is(Kind::Jump, "raise") || it.last_name().to_lowercase().starts_with("fail")
            };
            handler.kid(2).kids.iter().any(is_loud)
        };
        let tried = if handlers.iter().all(rethrows) {
            Term::atom(true)
        } else {
            Term::op("tried", [])
        };
        let (had_failed, passed) = (
            std::mem::take(&mut self.run.has_failed),
            self.run.passed.len(),
        );
        let value = self.under(&tried, |it| it.nested(&code.kids[0]));
        let left = self.run.leaving.take();
        let subject = self
            .run
            .calls
            .get(calls..)
            .and_then(<[Term]>::last)
            .cloned()
            .unwrap_or(value.clone());
        self.under(&tried, |it| it.nested(&code.kids[2]));
        // The form of a test that expects an error: it fails if it gets through.
        let expects = self.run.has_failed && tried.is_op("tried");
        if expects {
            self.run.checks.truncate(count);
            self.land(passed, Exit::Function);
        }
        for handler in handlers {
            let class = self.value(&handler.kid(0));
            let caught = if expects {
                Term::atom(true)
            } else {
                Term::op("caught", [])
            };
            let error = if expects {
                self.raises(&subject, &[class])
            } else {
                Term::op("error", [subject.clone()])
            };
            self.bind(&handler.kid(1), error, false);
            self.run.has_failed = expects;
            self.under(&caught, |it| it.nested(&handler.kid(2)));
            self.run.leaving = None;
        }
        self.run.has_failed = had_failed;
        self.nested(&code.kids[3]);
        self.run.leaving = self.run.leaving.or(left.filter(|_| handlers.is_empty()));
        value
    }

    pub(super) fn with(&mut self, code: &Term) -> Term {
        let context = self.value(&code.kids[0]);
        let name = context.last_name().to_lowercase();
        let expects =
            context.kind == Kind::Call && (name.contains("raises") || name.contains("warns"));
        self.bind(&code.kids[1], context.clone(), false);
        if !expects {
            let swallows = if name == "suppress" {
                Term::op("tried", [])
            } else {
                Term::atom(true)
            };
            return self.under(&swallows, |it| it.block(&code.kids[2]));
        }
        let (count, expected) = (self.run.checks.len(), &context.kids[1..]);
        let value = self.under(&Term::op("tried", []), |it| it.block(&code.kids[2]));
        self.run.leaving = None;
        let inner = self.run.checks.split_off(count).into_iter();
        self.run
            .checks
            .extend(inner.filter(|it| !it.claim.is_op("runs")));
        let error = self.raises(&value, expected);
        self.bind(&code.kids[1], error, false);
        value
    }

    /// Gives the names of `pattern` their parts of `value`.
    pub(super) fn bind(&mut self, pattern: &Term, value: Term, is_assignment: bool) {
        match pattern.kind {
            Kind::Name if &*pattern.text == "*" => self.scopes[self.run.scope].globs.push(value),
            Kind::Name => self.bind_name(&pattern.text, value, is_assignment),
            Kind::List => {
                for (at, part) in pattern.kids.iter().enumerate() {
                    let whole = if value.untouched().kind == Kind::List {
                        value.untouched()
                    } else {
                        &value
                    };
                    self.bind(
                        part,
                        binary("index", whole.clone(), Term::atom(at)),
                        is_assignment,
                    );
                }
            }
            Kind::Record => {
                for pair in pattern.kids.iter().filter(|it| it.kind == Kind::Pair) {
                    let part = self.member(&value, &pair.kids[0].text);
                    self.bind(&pair.kids[1], part, is_assignment);
                }
            }
            Kind::Call => {
                for (at, part) in pattern.kids[1..].iter().enumerate() {
                    let inner = match pattern.last_name() {
                        "Some" | "Ok" => self.unwrapped(&value),
                        "Err" => Term::op("error", [value.clone()]),
                        _ => Term::op("part", [value.clone(), Term::atom(at)]),
                    };
                    self.bind(part, inner, is_assignment);
                }
            }
            Kind::Member => self.store(&pattern.kids[0], &Term::string(&pattern.text), value),
            Kind::Op if pattern.is_op("index") => {
                let key = self.value(&pattern.kid(1));
                self.store(&pattern.kid(0), &key, value);
            }
            Kind::Op if pattern.is_op("default") => {
                let is_missing = value.is(Kind::Atom, "undefined")
                    || value.kind == Kind::Member && value.kid(0).kind == Kind::Record;
                let value = if is_missing {
                    self.value(&pattern.kid(1))
                } else {
                    value
                };
                self.bind(&pattern.kid(0), value, is_assignment);
            }
            Kind::Op if pattern.is_op("...") => self.bind(&pattern.kid(0), value, is_assignment),
            _ => {}
        }
    }

    fn bind_name(&mut self, name: &str, mut value: Term, is_assignment: bool) {
        let own = self.run.scope;
        let home = if is_assignment {
            self.home(own, name)
        } else {
            Some(own)
        };
        if home.is_none() && name != "_" {
            self.mock(name, value.holds_closure);
        }
        let scope = home.unwrap_or(own);
        let former = self.scopes[scope]
            .names
            .get(name)
            .filter(|_| is_assignment || self.dialect == Dialect::Python);
        if let Some((former, condition)) = former.zip(self.run.branches.last())
            && former.under != condition.hash
            && former.value != value
            && !["some", "tried"]
                .iter()
                .any(|it| condition.is_op(it) && !value.is_constant)
        {
            value = Term::op("either", [condition.clone(), value, former.value.clone()]);
        }
        self.set(scope, name, value);
    }

    fn store(&mut self, holder: &Term, key: &Term, value: Term) {
        let object = self.value(holder);
        self.note_replacement(&object, key, &value);
        if let Kind::Scope(scope) = object.kind {
            return self.set(scope, &key.text, value);
        }
        let assignment = operation("store", vec![key.clone(), self.concrete(&value)]);
        if object.untouched().kind == Kind::List || object.is_constant {
            return self.rebind(holder, Term::op("changed", [object, assignment]));
        }
        let is_own = self.classes.contains_key(&object.untouched().text);
        if !is_own {
            self.effect(assignment, std::slice::from_ref(&object));
        }
        // The code may change a member again, but a function that is put there stays.
        if key.is_constant && (is_own || value.holds_closure) {
            let value = match self.run.branches.iter().find(|it| it.is_op("called back")) {
                Some(condition) => Term::op("either", [condition.clone(), value]),
                None => value,
            };
            let object = object.untouched().clone();
            self.run
                .fields
                .insert((object.identity(), key.text.clone()), (object, value));
        } else if object.kind == Kind::Record {
            self.rebind(holder, Term::op("after", [object, Term::nil()]));
        }
    }

    /// Gives the variable that `code` names, if it names one, another value.
    pub(super) fn rebind(&mut self, code: &Term, value: Term) {
        if let Some(home) = self
            .home(self.run.scope, &code.text)
            .filter(|_| code.kind == Kind::Name)
        {
            self.set(home, &code.text, value);
        }
    }
}
