//! Notes each check, with the conditions and the calls that it depends on.

use super::super::logic::{conjuncts, not, truth};
use super::{Check, Exit, Kind, Term, Tracer};

impl Tracer<'_> {
    /// Notes that `claim` must hold here.
    pub(super) fn claim(&mut self, claim: &Term, is_incidental: bool) {
        for claim in conjuncts(&self.concrete(claim)) {
            match truth(&claim) {
                _ if claim.is_op("all") => {
                    self.under(&claim.kid(0), |it| it.claim(&claim.kid(1), is_incidental))
                }
                Some(true) => {}
                Some(false) => self.fail(),
                None => self.note(claim, is_incidental),
            }
        }
    }

    /// The test fails here, so the innermost condition must not hold.
    pub(super) fn fail(&mut self) {
        match self.run.branches.pop() {
            Some(caught) if caught.is_op("caught") => self.run.branches.push(caught),
            Some(condition) => {
                let statement = self.run.statements.pop();
                self.run.statements.push(condition.clone());
                match conjuncts(&not(condition.clone())) {
                    _ if condition.is_op("tried") => self.note(Term::atom(false), false),
                    claims => claims.into_iter().for_each(|it| self.note(it, false)),
                }
                self.run.statements.pop();
                self.run.statements.extend(statement);
                self.run.branches.push(condition);
            }
            None => {
                // `if fine { return }`, and then the failure.
                let last = self.run.passed.pop_if(|it| it.0 < Exit::Test);
                let claim = last.map_or(Term::atom(false), |it| not(it.1));
                conjuncts(&claim)
                    .into_iter()
                    .for_each(|it| self.note(it, false));
            }
        }
        self.run.has_failed = true;
    }

    pub(super) fn note(&mut self, claim: Term, is_incidental: bool) {
        // A flag that only a handler sets.
        let is_flag = claim.is_op("either")
            && truth(&claim.kid(1)) == Some(true)
            && truth(&claim.kid(2)) == Some(false);
        let claim = if is_flag { claim.kid(0) } else { claim };
        if claim.is_op("caught") {
            self.raises(&claim.kid(0), &[claim.kid(1)]);
            return;
        }
        let passed = self.run.passed.iter().map(|it| &it.1);
        let conditions = Vec::from_iter(self.run.branches.iter().chain(passed).cloned());
        let parts = if self.run.touched.is_empty() {
            Vec::new()
        } else {
            claim.all()
        };
        let places = parts
            .iter()
            .filter_map(|it| self.run.touched.get(&it.identity()));
        let places = std::collections::BTreeSet::from_iter(places.flatten().copied());
        let steps = Vec::from_iter(places.into_iter().map(|at| self.run.effects[at].clone()));
        if self.spend(conditions.len() + steps.len() + parts.len() / 8) {
            let caller = self
                .run
                .statements
                .first()
                .filter(|_| self.run.statements.len() > 1);
            self.run.checks.push(Check {
                context: self.run.row.as_ref().or(caller).cloned(),
                statement: self.statement(),
                facts: Default::default(),
                claim,
                conditions,
                steps,
                is_incidental,
            });
        }
    }

    /// Notes a call or an assignment that may change `objects`.
    pub(super) fn effect(&mut self, effect: Term, objects: &[Term]) {
        for object in objects
            .iter()
            .filter(|it| !it.is_constant && it.kind != Kind::Name)
        {
            let places = self.run.touched.entry(object.identity()).or_default();
            places.push(self.run.effects.len());
        }
        // The list keeps the objects alive, so that no other gets their identity.
        let effect = Term::op("effect", [effect]).at(self.statement().origin.clone());
        self.run.effects.push(effect);
        self.run.effects.push(Term::of(Kind::List, objects));
    }

    /// From here on, a check counts only if this point was not reached.
    pub(super) fn skip_rest(&mut self, exit: Exit, base: usize) {
        let taken = self
            .run
            .branches
            .get(base..)
            .unwrap_or_default()
            .iter()
            .cloned();
        let taken = taken.reduce(|a, b| Term::op("&&", [a, b]));
        let condition = taken.map_or_else(|| Term::op("skipped", []), not);
        let origin = self.statement().origin.clone();
        let parts = conjuncts(&condition).into_iter();
        self.run
            .passed
            .extend(parts.map(|it| (exit, it.at(origin.clone()))));
    }

    /// Forgets the jumps, after the first `count`, that go no further than `exit`.
    pub(super) fn land(&mut self, count: usize, exit: Exit) {
        let later = self.run.passed.split_off(count.min(self.run.passed.len()));
        self.run
            .passed
            .extend(later.into_iter().filter(|it| it.0 > exit));
        self.run.leaving = self.run.leaving.filter(|it| *it > exit);
    }
}
