//! `try` and `with`, which can expect an error or swallow a failure.

use super::super::logic::truth;
use super::{Exit, Kind, Term, Tracer};

impl Tracer<'_> {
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
                Term::op("caught", [subject.clone(), class.clone()])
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
        if self.run.leaving.is_some() {
            self.restrict(count, &Term::op("tried", []));
        }
        self.run.leaving = self.run.leaving.or(left.filter(|_| handlers.is_empty()));
        value
    }

    pub(super) fn with(&mut self, code: &Term) -> Term {
        // A generator runs the block where it yields.
        let outer = self.run.body.replace((self.run.scope, code.clone()));
        let context = self.value(&code.kids[0]);
        if std::mem::replace(&mut self.run.body, outer).is_none() {
            return context;
        }
        let exit = self.method(&context, &context.text, "__exit__");
        let exit = exit.map(|it| self.apply(&it, vec![Term::op("error", []); 3]));
        let name = context.last_name().to_lowercase();
        let expects =
            context.kind == Kind::Call && (name.contains("raises") || name.contains("warns"));
        self.bind(&code.kids[1], context.clone(), false);
        if !expects {
            let swallows = if name == "suppress" || exit.is_some_and(|it| truth(&it) != Some(false))
            {
                Term::op("tried", [])
            } else {
                Term::atom(true)
            };
            return self.under(&swallows, |it| it.block(&code.kids[2]));
        }
        let (count, expected) = (self.run.checks.len(), &context.kids[1..]);
        let calls = self.run.calls.len();
        let value = self.under(&Term::op("tried", []), |it| it.block(&code.kids[2]));
        self.run.leaving = None;
        let inner = self.run.checks.split_off(count).into_iter();
        self.run
            .checks
            .extend(inner.filter(|it| !it.claim.is_op("runs")));
        // Any other call in the block may be the one that raises.
        let (count, own) = (self.run.checks.len(), value.all());
        let others = Vec::from_iter(
            self.run
                .calls
                .iter()
                .skip(calls)
                .filter(|it| !own.contains(it))
                .take(20)
                .cloned(),
        );
        let error = self.raises(&value, expected);
        others.iter().for_each(|it| self.restrict(count, it));
        self.bind(&code.kids[1], error, false);
        value
    }
}
