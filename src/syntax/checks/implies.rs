//! Whether a check of today holds all that an earlier one did.
//!
//! The relation, the expected value and the way from the call to the value that is looked
//! at must be the same, or stricter. What goes into the call may be built in another way,
//! if none of its literals and none of the names that it uses is lost.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use super::logic::{EQUALITIES, operation, truth};
use super::term::{Kind, Term};
use super::tolerated::{Rewording, leaves_out_a_platform, rewording};
use super::{Check, Profile};

/// A longer list or record is only compared whole.
const MOST_PARTS: usize = 32;

/// Methods by which a test can make a result what it expects.
const DOCTORING: &[&str] = &[
    "append",
    "assign",
    "clear",
    "dedup",
    "extend",
    "insert",
    "pop",
    "remove",
    "retain",
    "setdefault",
    "sort",
    "truncate",
    "update",
];

/// A tolerance up to this only allows for rounding.
const ROUNDING: f64 = 1e-6;

/// Literals, and names, which have `true`.
pub(super) type Facts = HashSet<(bool, Rc<str>)>;

/// The words of the code that changed, by which a test may follow a renaming.
#[derive(Default)]
pub(crate) struct Renames {
    pub former: HashSet<String>,
    /// Those that only its new version has.
    pub fresh: HashSet<String>,
    /// The parts of the paths of test data that has moved, each with what it became.
    pub moves: HashSet<(String, String)>,
}

/// What one test makes of an earlier check, from the worst.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fate {
    Gone,
    /// It is made without this call, which came before it.
    Unprepared(String),
    /// It counts only as far as this code allows.
    Conditional(String),
    Kept,
}

pub(crate) struct Matcher<'r> {
    renames: &'r Renames,
    work: Cell<usize>,
    /// Those of the two checks that are being compared.
    reworded: RefCell<Rewording>,
}

impl<'r> Matcher<'r> {
    /// `work` is how many pairs of terms it may compare.
    pub(crate) fn new(renames: &'r Renames, work: usize) -> Self {
        let work = Cell::new(work);
        Self {
            renames,
            work,
            reworded: RefCell::default(),
        }
    }

    pub(crate) fn work_left(&self) -> usize {
        self.work.get()
    }

    /// When it is, nothing more matches that is not spelled alike.
    pub(crate) fn is_spent(&self) -> bool {
        self.work.get() == 0
    }

    fn spend(&self, work: usize) -> bool {
        self.work.set(self.work.get().saturating_sub(work));
        !self.is_spent()
    }

    /// What `new`, a check of `test`, makes of `old`.
    pub(crate) fn fate(&self, old: &Check, new: &Check, test: &Profile) -> Fate {
        let fate = self.fate_as_worded(old, new, test);
        let lost = old.facts().difference(new.facts());
        let is_near = old.claim.is(new.claim.kind, &new.claim.text) && lost.take(9).count() < 9;
        if fate == Fate::Kept || !is_near || !self.spend(old.facts().len() / 4) {
            return fate;
        }
        let Some(reworded) = rewording(old, new) else {
            return fate;
        };
        self.reworded.replace(reworded);
        let fate = fate.max(self.fate_as_worded(old, new, test));
        self.reworded.take();
        fate
    }

    fn fate_as_worded(&self, old: &Check, new: &Check, test: &Profile) -> Fate {
        if !self.implies(&new.claim, &old.claim) && !self.makes_the_call(old, new) {
            return Fate::Gone;
        }
        let had = |it: &Term| {
            old.conditions
                .iter()
                .any(|old| self.implies(old, it) || self.same(old, it))
        };
        let is_checked = |condition: &Term| {
            let holds = |it: &Check| {
                self.spend(1) && it.claim == *condition && it.conditions.iter().all(had)
            };
            test.checks.iter().any(holds)
        };
        let is_new = |it: &&Term| !had(it) && !is_checked(it) && !leaves_out_a_platform(it);
        if let Some(added) = new.conditions.iter().find(is_new) {
            return Fate::Conditional(added.quote());
        }
        let is_doctoring = |step: &&Term| {
            let call = step.kid(0);
            DOCTORING.contains(&call.last_name())
                && !old.facts().contains(&(true, call.last_name().into()))
        };
        if let Some(step) = new.steps.iter().find(is_doctoring) {
            return Fate::Conditional(step.quote());
        }
        let is_lost = |step: &&Term| old.steps != new.steps && !self.keeps(step, new.facts());
        (old.steps.iter().find(is_lost)).map_or(Fate::Kept, |it| Fate::Unprepared(it.quote()))
    }

    /// Whether `old` is a bare call, which `new` makes on its way.
    fn makes_the_call(&self, old: &Check, new: &Check) -> bool {
        let is_bare = old.is_incidental || old.claim.is_op("runs");
        is_bare && self.spend(1) && self.keeps(&old.claim, new.facts())
    }

    /// Whether `new` looks at the same thing as `old`, whatever it says of it.
    pub(crate) fn is_akin(&self, old: &Check, new: &Check) -> bool {
        let subject = old.claim.all().into_iter().find(|it| it.kind == Kind::Call);
        subject.is_some_and(|it| new.claim.all().contains(&it))
    }

    fn implies(&self, new: &Term, old: &Term) -> bool {
        if new == old {
            return true;
        }
        if !self.spend(1) {
            return false;
        }
        let rank = |it: &Term| {
            EQUALITIES
                .iter()
                .position(|name| it.is_op(name) && it.kids.len() == 2)
        };
        let both = |a: usize, b: usize| {
            self.same(&old.kid(0), &new.kid(a)) && self.same(&old.kid(1), &new.kid(b))
        };
        let operands = || both(0, 1) || both(1, 0);
        let is_like = new.is(old.kind, &old.text);
        let by_form = match &*old.text {
            _ if old.kind != Kind::Op => false,
            "||" => old.kids.iter().any(|it| self.implies(new, it)),
            "not" if is_like && rank(&old.kid(0)).is_some() && rank(&new.kid(0)).is_some() => {
                let (old, new) = (old.kid(0), new.kid(0));
                self.implies(
                    &Term::op("==", new.kids.clone()),
                    &Term::op("==", old.kids.clone()),
                )
            }
            "near" if is_like => {
                let numbers =
                    [old.kid(1), old.kid(2), new.kid(1), new.kid(2)].map(|it| it.number());
                let is_inside = matches!(numbers, [Some(was), Some(gap), Some(is), Some(own)] if (was - is).abs() + own <= gap);
                operands() && is_as_tight(&new.kid(2), &old.kid(2))
                    || is_inside && self.same(&old.kid(0), &new.kid(0))
            }
            // Fewer values are allowed, in any order.
            "in" if is_like
                && let Some((was, is)) = members(&old.kid(1)).zip(members(&new.kid(1))) =>
            {
                self.spend(is.len()) && is.is_subset(&was) && self.same(&old.kid(0), &new.kid(0))
            }
            "near" | "has" => rank(new).is_some() && operands(),
            "<=" if new.is_op("<") && both(0, 1) => true,
            "<" | "<=" if new.is_op("<") || new.is_op("<=") => [0, 1].into_iter().any(|at| {
                let bounds = old.kid(1 - at).number().zip(new.kid(1 - at).number());
                bounds.is_some_and(|(was, is)| if at == 0 { is < was } else { is > was })
                    && self.same(&old.kid(at), &new.kid(at))
            }),
            "in" if is_like || new.is_op("starts") || new.is_op("ends") => {
                let (part, whole) = if is_like {
                    (new.kid(0), new.kid(1))
                } else {
                    (new.kid(1), new.kid(0))
                };
                let are_texts = part.kind == Kind::Text && old.kid(0).kind == Kind::Text;
                are_texts && part.text.contains(&*old.kid(0).text) && self.same(&old.kid(1), &whole)
            }
            // `assert_called_once_with` says all that `assert_called_once` does.
            name if name.starts_with("called") && old.kids.len() == 1 => {
                new.text.starts_with(name)
                    && !new.kid(1).is(Kind::Atom, "0")
                    && self.same(&old.kid(0), &new.kid(0))
            }
            _ => rank(old).is_some() && rank(new) >= rank(old) && operands(),
        };
        by_form
            || self.same(old, new)
            || self.shows_presence(new, old)
            || rank(new).is_some() && self.pins(new, old, rank(old).is_some())
    }

    /// Whether `old` only says that a value is there, and `new` says more of that value.
    fn shows_presence(&self, new: &Term, old: &Term) -> bool {
        let inner = old.kid(0);
        let is_nothing = |it: Term| it.is_nil() || it.is(Kind::Atom, "undefined");
        let is_comparison = inner.is_op("==") || inner.is_op("alike");
        let subject = match old.kind {
            Kind::Op if old.is_op("not") && is_comparison && is_nothing(inner.kid(1)) => {
                inner.kid(0)
            }
            Kind::Call | Kind::Member => old.clone(),
            _ => return false,
        };
        let is_positive = ["==", "is", "exactly", "in", "isa"]
            .iter()
            .any(|it| new.is_op(it));
        let is_about = |it: &Term| {
            let it = if it.is_op("len") {
                it.kid(0)
            } else {
                it.clone()
            };
            it.chain().iter().any(|it| self.same(&subject, it))
        };
        is_positive && truth(&new.kid(1)) != Some(false) && new.kids.iter().any(is_about)
    }

    /// Whether the equality `new` fixes a value, and `old` holds for that value.
    fn pins(&self, new: &Term, old: &Term, is_exact: bool) -> bool {
        let (subject, value) = (new.kid(0), new.kid(1));
        if !value.is_constant && !matches!(value.kind, Kind::Record | Kind::List) {
            return false;
        }
        let known = self.replaced(old, &subject, &value);
        let is_open = |it: &&Term| matches!(it.kind, Kind::Code | Kind::Call);
        match truth(&known) {
            _ if known == *old => false,
            Some(holds) => holds,
            None => !is_exact && !known.all().iter().any(is_open),
        }
    }

    fn replaced(&self, term: &Term, subject: &Term, value: &Term) -> Term {
        if term.is_constant || !self.spend(1) {
            return term.clone();
        }
        if self.same(term, subject) {
            return value.clone();
        }
        let kids = || Vec::from_iter(term.kids.iter().map(|it| self.replaced(it, subject, value)));
        match term.kind {
            Kind::Op => operation(&term.text, kids()),
            Kind::Member => {
                let kids = kids();
                let field = kids
                    .first()
                    .and_then(|it| super::term::keyed(&it.kids, &term.text).cloned());
                field.unwrap_or_else(|| Term::new(Kind::Member, &term.text, kids))
            }
            _ => term.clone(),
        }
    }

    fn is_name_kept(&self, old: &str, new: &str) -> bool {
        old == new || self.renames.former.contains(old) && self.renames.fresh.contains(new)
    }

    fn is_moved(&self, old: &str, new: &str) -> bool {
        let mut moves = self.renames.moves.iter().take_while(|_| self.spend(1));
        moves.any(|(was, is)| old.replace(was, is) == new)
            || (self.reworded.borrow().iter()).any(|(was, is)| (&**was, &**is) == (old, new))
    }

    /// Whether two values are found in the same way.
    fn same(&self, old: &Term, new: &Term) -> bool {
        if old == new {
            return true;
        }
        if !self.spend(1) {
            return false;
        }
        match (old.kind, new.kind) {
            _ if old.is_op("after") != new.is_op("after") => {
                self.same(old.untouched(), new.untouched())
            }
            (Kind::Name, Kind::Name) | (Kind::Code, Kind::Code) => {
                self.is_name_kept(&old.text, &new.text)
            }
            (Kind::Class, Kind::Class) => true,
            (Kind::Text, Kind::Text) => self.is_moved(&old.text, &new.text),
            (Kind::Member, Kind::Member) => {
                self.is_name_kept(&old.text, &new.text) && self.same_input(&old.kid(0), &new.kid(0))
            }
            (Kind::Call, Kind::Call) => {
                self.same(&old.kid(0), &new.kid(0)) && self.same_arguments(&old.kids[1..], new)
            }
            (Kind::Record, Kind::Record) if spreads(new) <= spreads(old) => old
                .kids
                .iter()
                .all(|old| new.kids.iter().any(|new| self.same(old, new))),
            (Kind::Pair, Kind::Pair) => {
                self.is_name_kept(&old.kid(0).text, &new.kid(0).text)
                    && self.same(&old.kid(1), &new.kid(1))
            }
            (Kind::Op, Kind::Op) if old.is_op("function") || old.is_op("after") => {
                new.text == old.text && old.kids.iter().all(|it| self.keeps(it, &facts(&new.kids)))
            }
            (Kind::Op, Kind::Op) | (Kind::List, Kind::List) => {
                (&old.text, old.kids.len()) == (&new.text, new.kids.len())
                    && old
                        .kids
                        .iter()
                        .zip(&new.kids)
                        .all(|(old, new)| self.same(old, new))
            }
            _ => false,
        }
    }

    fn same_input(&self, old: &Term, new: &Term) -> bool {
        let (old, new) = (old.untouched(), new.untouched());
        let is_built =
            |it: &Term| !it.is_constant && (!it.kids.is_empty() || it.kind == Kind::Record);
        let choices = |it: &Term| {
            it.all()
                .iter()
                .filter(|it| it.is_op("||") || it.is_op("either"))
                .count()
        };
        self.same(old, new)
            || is_built(old)
                && !is_filtered(old, new)
                && !self.is_spent()
                && self.keeps(old, &facts([new]))
                && choices(new) <= choices(old)
                && !facts([old]).is_empty()
    }

    /// Arguments may gain or lose their keywords, and new ones may come.
    fn same_arguments(&self, old: &[Term], call: &Term) -> bool {
        let value = |it: &Term| {
            if it.kind == Kind::Pair {
                it.kid(1)
            } else {
                it.clone()
            }
        };
        let (mut rest, all) = (call.kids[1..].iter(), &call.kids[1..]);
        old.iter().all(|old| {
            let is_it = |new: &Term| self.same_input(&value(old), &value(new));
            let is_named = |it: &&Term| it.kind == Kind::Pair;
            match old.kind {
                Kind::Pair => all.iter().any(|new| {
                    (new.kind != Kind::Pair
                        || self.is_name_kept(&old.kid(0).text, &new.kid(0).text))
                        && is_it(new)
                }),
                _ => all.iter().filter(is_named).any(is_it) || rest.any(is_it),
            }
        })
    }

    /// Whether each literal and name of `old` is among `new`.
    fn keeps(&self, old: &Term, new: &Facts) -> bool {
        let old = facts([old]);
        let is_renamed = |name: &str| new.iter().any(|it| it.0 && self.is_name_kept(name, &it.1));
        self.spend(old.len() + new.len() / 4)
            && old.iter().all(|it| {
                new.contains(it)
                    || if it.0 {
                        is_renamed(&it.1)
                    } else {
                        new.iter().any(|new| self.is_moved(&it.1, &new.1))
                    }
            })
    }
}

/// Whether `new` is what a function of the language makes of the code's result `old`.
fn is_filtered(old: &Term, new: &Term) -> bool {
    let is_function = new.kind == Kind::Call
        && new.kid(0).kind == Kind::Name
        && !matches!(new.last_name(), "list" | "tuple");
    old.kind == Kind::Call
        && (is_function || new.is_op("index") || new.is_op("each"))
        && new.all().contains(&old)
}

fn spreads(record: &Term) -> usize {
    record.kids.iter().filter(|it| it.is_op("...")).count()
}

/// The values in a literal list or set.
fn members(whole: &Term) -> Option<HashSet<u64>> {
    let is_set = whole.kind == Kind::Call && whole.last_name() == "set";
    let list = if is_set {
        whole.kid(1)
    } else {
        whole.untouched().clone()
    };
    (list.kind == Kind::List).then(|| list.kids.iter().map(|it| it.hash).collect())
}

fn is_as_tight(new: &Term, old: &Term) -> bool {
    // Decimal places allow half of what the matching power of ten does.
    let numbers = new.number().zip(old.number());
    new == old || numbers.is_some_and(|(new, old)| new <= ROUNDING.max(old * 2.01))
}

fn facts<'t>(terms: impl IntoIterator<Item = &'t Term>) -> Facts {
    let (mut found, mut seen) = (Facts::new(), HashSet::new());
    let mut pending = Vec::from_iter(terms);
    while let Some(term) = pending.pop() {
        match term.kind {
            _ if !seen.insert(term.hash) => {}
            Kind::Atom | Kind::Text if truth(term) == Some(false) => {}
            Kind::Atom | Kind::Text => drop(found.insert((false, term.text.clone()))),
            Kind::Pair => pending.extend(term.kids.get(1)),
            Kind::Op if term.is_op("after") => pending.push(term.untouched()),
            kind => {
                if matches!(kind, Kind::Code | Kind::Call) && !term.last_name().is_empty() {
                    found.insert((true, term.last_name().into()));
                }
                pending.extend(&term.kids);
            }
        }
    }
    found
}

impl Check {
    /// For an equality with a list or a record, its parts. Each has its usual spellings.
    pub(crate) fn parts(&self) -> Vec<Vec<Self>> {
        let (subject, whole) = (self.claim.kid(0), self.claim.kid(1));
        let is_whole = whole.kind == Kind::List
            || whole.kind == Kind::Record && whole.kids.iter().all(|it| it.kind == Kind::Pair);
        if !self.claim.is_op("==") || !is_whole || whole.kids.len() > MOST_PARTS {
            return Vec::new();
        }
        let equal = |a: Term, b: Term| Self {
            claim: operation("==", vec![a, b]),
            ..self.clone()
        };
        let index = |key: Term| Term::op("index", [subject.clone(), key]);
        let part = |(at, it): (usize, &Term)| match it.kind {
            Kind::Pair => Vec::from(
                [index(it.kid(0)), subject.clone().member(&it.kid(0).text)]
                    .map(|part| equal(part, it.kid(1))),
            ),
            _ => vec![equal(index(Term::atom(at)), it.clone())],
        };
        let set = |it: Term| Term::name("set").call([it]);
        let keys = Term::of(
            Kind::List,
            Vec::from_iter(whole.kids.iter().map(|it| it.kid(0))),
        );
        let size = vec![
            equal(
                Term::op("len", [subject.clone()]),
                Term::atom(whole.kids.len()),
            ),
            equal(set(subject.clone()), set(keys.clone())),
            equal(
                set(subject.clone().member("keys").call([])),
                set(keys.clone()),
            ),
            equal(subject.clone().member("keys").call([]), set(keys)),
        ];
        // A struct's type fixes which fields it has.
        (whole.kids.iter().enumerate().map(part))
            .chain(whole.text.is_empty().then_some(size))
            .collect()
    }

    fn facts(&self) -> &Facts {
        self.facts
            .get_or_init(|| facts(self.steps.iter().chain([&self.claim])))
    }
}
