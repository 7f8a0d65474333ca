//! Assignments to variables, patterns and members.

use super::super::logic::{binary, operation};
use super::{Dialect, Kind, Term, Tracer};

impl Tracer<'_> {
    /// Gives the names of `pattern` their parts of `value`.
    pub(super) fn bind(&mut self, pattern: &Term, value: Term, is_assignment: bool) {
        match pattern.kind {
            Kind::Name if &*pattern.text == "*" => self.scopes[self.run.scope].globs.push(value),
            Kind::Name => self.bind_name(&pattern.text, value, is_assignment),
            Kind::List => {
                if self.dialect == Dialect::Python && value.kind == Kind::Call {
                    let length = operation("len", vec![value.clone()]);
                    self.note(binary("==", length, Term::atom(pattern.kids.len())), true);
                }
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
