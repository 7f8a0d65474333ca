//! Values that are written out, reduced to the texts and numbers in them.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::super::term::{Kind, Term};

/// A larger value is no test's example.
pub(super) const MAX_SIZE: usize = 400;

/// Its texts and numbers, in lower case and without signs, and the variants that it names.
pub(super) fn leaves(term: &Term) -> Vec<String> {
    let is_leaf = |it: &&Term| match it.kind {
        Kind::Atom | Kind::Text => !it.is_nil(),
        _ => false,
    };
    let (mut found, mut pending) = (Vec::new(), vec![term]);
    while let Some(next) = pending.pop().filter(|_| found.len() < MAX_SIZE * 100) {
        match next.kind {
            _ if is_leaf(&next) => found.push(next.text.trim_start_matches('-').to_lowercase()),
            Kind::Member if is_capital(&next.text) => found.push(next.text.to_lowercase()),
            Kind::Call => {
                let object = next.kids[0]
                    .kids
                    .first()
                    .filter(|_| next.kids[0].kind == Kind::Member);
                pending.extend(next.kids[1..].iter().rev().chain(object));
            }
            _ => pending.extend(next.kids.iter().rev()),
        }
    }
    found
}

fn is_capital(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

/// The names that a file gives one literal value.
pub(super) struct Constants {
    values: HashMap<Rc<str>, Option<Term>>,
    /// The names of remainders.
    remainders: HashSet<Rc<str>>,
}

impl Constants {
    pub(super) fn of(code: &Term) -> Self {
        let (mut all, mut remainders) = (HashMap::new(), HashSet::new());
        for it in code
            .all()
            .into_iter()
            .filter(|it| it.kind == Kind::Let && it.kid(0).kind == Kind::Name)
        {
            remainders.extend(it.kid(1).is_op("%").then(|| it.kid(0).text.clone()));
            let value = Some(it.kid(1)).filter(is_literal);
            all.entry(it.kid(0).text.clone())
                .and_modify(|it| *it = None)
                .or_insert(value);
        }
        Self {
            values: all,
            remainders,
        }
    }

    /// Comparing one is a rule for many inputs.
    pub(super) fn is_remainder(&self, term: &Term) -> bool {
        term.is_op("%") || term.kind == Kind::Name && self.remainders.contains(&term.text)
    }

    /// `term` with its names resolved, if it then has no variable.
    pub(super) fn literal(&self, term: &Term) -> Option<Term> {
        let resolved = (term.size <= MAX_SIZE).then(|| self.resolved(term));
        resolved.filter(is_literal)
    }

    fn resolved(&self, term: &Term) -> Term {
        match self.values.get(&term.text) {
            Some(Some(value)) if term.kind == Kind::Name => value.clone(),
            _ if term.kids.is_empty() => term.clone(),
            _ => Term::new(
                term.kind,
                &term.text,
                Vec::from_iter(term.kids.iter().map(|it| self.resolved(it))),
            ),
        }
    }
}

fn is_literal(term: &Term) -> bool {
    let all = |terms: &[Term]| terms.iter().all(is_literal);
    match term.kind {
        _ if term.size > MAX_SIZE => false,
        Kind::Atom | Kind::Text => true,
        Kind::Name => &*term.text == "None",
        Kind::Member => is_capital(&term.text) && is_capital(term.kid(0).last_name()),
        Kind::List | Kind::Record | Kind::Pair => all(&term.kids),
        Kind::Op if term.is_op("::") => is_capital(&term.kid(1).text),
        Kind::Op => !term.is_op("index") && all(&term.kids),
        Kind::Call => {
            let callee = term.kid(0);
            let builds = match callee.kind {
                Kind::Name => {
                    is_capital(&callee.text)
                        || matches!(
                            &*callee.text,
                            "set" | "frozenset" | "tuple" | "list" | "dict"
                        )
                }
                Kind::Member => is_literal(&callee.kid(0)) || &*callee.text == "resolve",
                _ => callee.is_op("::") && is_capital(&callee.kid(0).text),
            };
            builds && all(&term.kids[1..])
        }
        _ => false,
    }
}
