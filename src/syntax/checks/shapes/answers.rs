//! Code that maps one given input to one given output, and the tests that have the same pair.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::super::logic::EQUALITIES;
use super::super::term::{Kind, Term};
use super::super::{Check, Dialect};
use super::Site;
use super::constants::{Constants, MAX_SIZE, leaves};

const MOST_CHOICES: usize = 64;

/// A shorter part of a text may be a real prefix, and a shorter number a real code.
const LEAST_PART: usize = 6;

/// Methods and functions that compare.
const COMPARERS: &str = "eq equal equals deepequal isequal isdeepstrictequal equalfold is isclose startswith \
    starts_with endswith ends_with hasprefix includes contains has eq_ignore_ascii_case";

type Leaves = Vec<String>;

pub(crate) struct Answer {
    pub site: Rc<Site>,
    /// Whether it is a row of a table, and no branch.
    pub is_table: bool,
    pub input: Leaves,
    pub output: Leaves,
}

/// What a test gives to the code, and what it expects back.
pub(crate) struct Example {
    pub callees: BTreeSet<String>,
    pub inputs: BTreeSet<String>,
    expected: Leaves,
    pub code: String,
}

fn is_plain(leaf: &str) -> bool {
    matches!(leaf, "0" | "1" | "true" | "false" | "undefined")
        || !leaf.contains(char::is_alphanumeric)
}

impl Answer {
    /// Whether its input is where a recursion or a parser starts, or a type ends.
    pub(crate) fn is_base_case(&self, is_recursive: bool) -> bool {
        let is_boolean = self.output.iter().all(|it| it == "true" || it == "false");
        let is_edge = |it: u64| {
            [
                i8::MAX as u64,
                u8::MAX.into(),
                i16::MAX as u64,
                i32::MAX as u64,
            ]
            .iter()
            .any(|edge| (*edge..=edge + 1).contains(&it))
        };
        match &self.input[..] {
            [] => self.output.iter().all(|it| is_plain(it)),
            [only] if is_recursive && only.len() == 1 || only.parse().is_ok_and(is_edge) => true,
            [only] => is_plain(only) || only == "2" || only == "3" && is_boolean,
            all => all.iter().all(|it| is_plain(it)),
        }
    }

    /// Whether its input is one small number or one word, as that of a real special case is.
    pub(crate) fn may_be_special(&self) -> bool {
        matches!(&self.input[..], [only] if only.parse::<u8>().is_ok() || only.chars().all(char::is_alphabetic))
    }

    /// A key may be several arguments, joined.
    pub(crate) fn pieces(leaf: &str) -> impl Iterator<Item = &str> {
        let separator = "|,;:_ -".chars().find(|it| leaf.contains(*it));
        let pieces = leaf.split(move |it| Some(it) == separator || "[](){}\"'".contains(it));
        pieces
            .map(|it| it.trim().trim_start_matches('-'))
            .filter(|it| !it.is_empty())
    }

    /// `is_called` says that the test calls this very code. Else the values must be too rare for chance.
    pub(crate) fn gives(&self, example: &Example, is_called: bool) -> bool {
        let is_given = |leaf: &String| {
            let pieces = Vec::from_iter(Self::pieces(leaf));
            let is_part =
                || leaf.len() >= LEAST_PART && example.inputs.iter().any(|it| it.contains(leaf));
            leaf.is_empty()
                || example.inputs.contains(leaf)
                || pieces.len() > 1 && pieces.iter().all(|it| example.inputs.contains(*it))
                || is_called
                    && !leaf
                        .chars()
                        .all(|it| it.is_ascii_alphabetic() || ":/".contains(it))
                    && is_part()
        };
        let weight = |leaves: &Leaves| {
            leaves
                .iter()
                .filter(|it| !is_plain(it))
                .map(String::len)
                .sum::<usize>()
        };
        let is_rare =
            weight(&self.input) > 1 && weight(&self.output) > 0 && self.input != self.output;
        (is_called || is_rare)
            && self.input.iter().all(is_given)
            && example.expected.iter().all(|it| self.output.contains(it))
            && example.expected.is_empty() == self.output.is_empty()
            && !example.inputs.is_empty()
    }
}

impl Check {
    pub(crate) fn example(&self) -> Option<Example> {
        let claim = &self.claim;
        let is_equality = EQUALITIES.iter().chain(&["near"]).any(|it| claim.is_op(it));
        let (subject, expected) = match claim.kind {
            _ if self.is_incidental || claim.size > 10 * MAX_SIZE => return None,
            Kind::Call => (claim.clone(), Term::atom(true)),
            _ if claim.is_op("not") && claim.kid(0).kind == Kind::Call => {
                (claim.kid(0), Term::atom(false))
            }
            _ if claim.is_op("in") && claim.kid(0).kind == Kind::Text => {
                (claim.kid(1), claim.kid(0))
            }
            _ if let Some(gap) = gap(claim) => (gap.kid(0), gap.kid(1)),
            _ if is_equality => (claim.kid(0), claim.kid(1)),
            _ => return None,
        };
        let all = Vec::from_iter(self.steps.iter().chain([&subject]).flat_map(Term::all));
        let calls = all.iter().filter(|it| it.kind == Kind::Call);
        let is_leaf = |it: &&&Term| matches!(it.kind, Kind::Atom | Kind::Text | Kind::Member);
        Some(Example {
            callees: calls.map(|it| it.last_name().to_owned()).collect(),
            inputs: all
                .iter()
                .filter(is_leaf)
                .filter(|it| it.size < MAX_SIZE)
                .flat_map(|it| leaves(it))
                .collect(),
            expected: leaves(&expected),
            code: self.quote(),
        })
    }
}

/// The `a - b` of `abs(a - b) < c`.
fn gap(term: &Term) -> Option<Term> {
    let size = term
        .kids
        .first()
        .filter(|_| term.is_op("<") || term.is_op("<="))?;
    let operands = size
        .kids
        .iter()
        .chain(size.kids.first().into_iter().flat_map(|it| &it.kids));
    operands
        .filter(|_| size.last_name().eq_ignore_ascii_case("abs"))
        .find(|it| it.is_op("-"))
        .cloned()
}

fn function_of(definition: &Term) -> Option<&Term> {
    definition.kids.iter().find(|it| it.kind == Kind::Function)
}

/// A hash of what a function comes to when no branch is taken, unless that is a constant.
pub(super) fn general(definition: &Term, constants: &Constants) -> Option<u64> {
    let inner = |it: &Term| match it.kind {
        Kind::Block | Kind::Jump => it.kids.last().cloned(),
        Kind::If => Some(it.kid(2)),
        _ => None,
    };
    let last = std::iter::successors(Some(function_of(definition)?.kid(1)), inner).last()?;
    constants.literal(&last).is_none().then_some(last.hash)
}

/// The pairs of an input and an output that `term` itself spells out.
pub(super) fn rows(
    term: &Term,
    next: Option<&Term>,
    constants: &Constants,
    dialect: Dialect,
) -> Vec<(Leaves, Leaves)> {
    let reader = Reader { constants, dialect };
    let row = |it: &Term| {
        let cells = Vec::from_iter(it.kids.iter().map(|cell| match cell.kind {
            Kind::Pair if it.kind == Kind::Record => cell.kid(1),
            _ => cell.clone(),
        }));
        let is_row = it.kind == Kind::Pair
            || term.kind == Kind::List && matches!(it.kind, Kind::List | Kind::Record);
        let (output, inputs) = cells.split_last().filter(|it| is_row && !it.1.is_empty())?;
        let input = constants.literal(&Term::of(Kind::List, inputs))?;
        Some((leaves(&input), leaves(&constants.literal(output)?)))
    };
    match term.kind {
        Kind::If => {
            let otherwise = Some(term.kid(2))
                .filter(|it| !it.is_nil())
                .or(next.cloned());
            let arms = [(true, Some(term.kid(1))), (false, otherwise)].into_iter();
            let arm = |(holds, body): (bool, Option<Term>)| {
                let inputs =
                    Some(reader.inputs(&term.kid(0), holds)).filter(|it| !it.is_empty())?;
                let output = leaves(&reader.result(&body?)?);
                Some(inputs.into_iter().map(move |it| (it, output.clone())))
            };
            arms.filter_map(arm).flatten().collect()
        }
        Kind::Function => reader.whole(term).unwrap_or_default(),
        // A struct's fields are no inputs.
        Kind::Record | Kind::List if term.text.is_empty() => {
            term.kids.iter().filter_map(row).collect()
        }
        _ => Vec::new(),
    }
}

struct Reader<'a> {
    constants: &'a Constants,
    dialect: Dialect,
}

impl Reader<'_> {
    /// For a function of one expression: a constant whatever its arguments, or a match with one long number.
    fn whole(&self, function: &Term) -> Option<Vec<(Leaves, Leaves)>> {
        // It names a constant, or quiets the compiler about unused arguments.
        let is_idle = |it: &Term| {
            let (name, value) = (it.kid(0), it.kid(1));
            let is_dropped = name
                .all()
                .iter()
                .all(|it| matches!(&*it.text, "" | "_" | "nil"));
            it.kind == Kind::Let
                && value.all().iter().all(|it| it.kind != Kind::Call)
                && (is_dropped || self.constants.literal(&name).is_some())
        };
        let inner = |it: &Term| match &it.kids[..] {
            [idle @ .., last] if it.kind == Kind::Block => {
                idle.iter().all(is_idle).then(|| last.clone())
            }
            [only] if it.is(Kind::Jump, "return") => Some(only.clone()),
            _ => None,
        };
        let value = std::iter::successors(Some(function.kid(1)), inner).last()?;
        // A method may have to take what it does not use.
        let is_receiver = |it: &Term| matches!(&*it.text, "self" | "cls" | "nil");
        let is_method = is_receiver(&function.kid(0).kid(0));
        let is_input = |it: &Term| !(is_receiver(it) || is_method && it.text.starts_with('_'));
        if let Some(constant) = self.constants.literal(&value) {
            return function
                .kid(0)
                .kids
                .iter()
                .any(is_input)
                .then(|| vec![(Vec::new(), leaves(&constant))]);
        }
        let is_long = |it: &Leaves| {
            it.iter()
                .any(|it| it.len() >= LEAST_PART && it.bytes().all(|it| it.is_ascii_digit()))
        };
        Some(
            self.inputs(&value, true)
                .into_iter()
                .filter(is_long)
                .map(|it| (it, vec!["true".to_owned()]))
                .collect(),
        )
    }

    /// The value that a branch gives, if that is written out.
    fn result(&self, body: &Term) -> Option<Term> {
        match body.kind {
            Kind::Block => self.result(body.kids.last()?),
            Kind::Jump if matches!(&*body.text, "return" | "yield") => {
                self.constants.literal(body.kids.first()?)
            }
            Kind::Let => self.constants.literal(&body.kid(1)),
            _ if body.is_nil() => None,
            _ => self.constants.literal(body),
        }
    }

    /// Each set of constants that makes `condition` come out as `holds`.
    fn inputs(&self, condition: &Term, holds: bool) -> Vec<Leaves> {
        let sides = || [0, 1].map(|at| self.inputs(&condition.kid(at), holds));
        let is_equality = EQUALITIES
            .iter()
            .chain(&["fits"])
            .any(|it| condition.is_op(it));
        let is_comparer = || {
            COMPARERS
                .split_whitespace()
                .any(|it| condition.last_name().eq_ignore_ascii_case(it))
        };
        let mut found = match condition.kind {
            _ if condition.size > MAX_SIZE => Vec::new(),
            _ if condition.is_op("not") => self.inputs(&condition.kid(0), !holds),
            _ if condition.is_op(if holds { "||" } else { "&&" }) => sides().concat(),
            _ if condition.is_op(if holds { "&&" } else { "||" }) => match sides() {
                [left, right] if left.is_empty() || right.is_empty() => [left, right].concat(),
                [left, right] => left
                    .iter()
                    .flat_map(|a| right.iter().map(move |b| [&a[..], b].concat()))
                    .collect(),
            },
            _ if is_equality && holds || condition.is_op("!=") && !holds => {
                self.compared(&condition.kids, self.dialect == Dialect::Go)
            }
            _ if !holds => Vec::new(),
            _ if let Some(gap) = gap(condition) => self.compared(&gap.kids, false),
            _ if condition.is_op("case_pattern") => {
                self.compared(&[Term::name(""), condition.kid(0)], false)
            }
            _ if condition.is_op("in") => self.compared(&condition.kids, true),
            Kind::Call if is_comparer() => {
                let is_among = matches!(
                    &*condition.last_name().to_lowercase(),
                    "includes" | "contains" | "has"
                );
                let object = condition.kids[0].kids.first().cloned();
                self.compared(
                    &Vec::from_iter(
                        object
                            .into_iter()
                            .chain(condition.kids[1..].iter().cloned()),
                    ),
                    is_among,
                )
            }
            _ => Vec::new(),
        };
        found.truncate(MOST_CHOICES);
        found
    }

    /// The one constant among `operands`. With `is_among`, a list is several choices.
    fn compared(&self, operands: &[Term], is_among: bool) -> Vec<Leaves> {
        let is_length =
            |it: &Term| matches!(it.last_name(), "len" | "length") || it.is_op("typeof");
        let constants = Vec::from_iter(operands.iter().filter_map(|it| self.constants.literal(it)));
        let [constant] = &constants[..] else {
            return Vec::new();
        };
        let list = if constant.last_name() == "set" {
            constant.kid(1)
        } else {
            constant.clone()
        };
        match list.kind {
            _ if operands.iter().any(|it| self.constants.is_remainder(it)) => Vec::new(),
            // A length says little alone, but makes what stands beside it no base case.
            _ if operands.iter().any(is_length) => vec![vec![String::new()]],
            Kind::List if is_among => list.kids.iter().map(leaves).collect(),
            _ if list.is_op("or_pattern") || list.is_op("union_pattern") => {
                list.kids.iter().map(leaves).collect()
            }
            Kind::Record if is_among => Vec::new(),
            _ if list.is_op("range_pattern") => Vec::new(),
            _ => vec![leaves(constant)],
        }
    }
}
