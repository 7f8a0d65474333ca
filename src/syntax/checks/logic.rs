//! Builds operations in one normal form, and works out those on literals.

use super::term::{Kind, Term, keyed};

/// A longer string or range is not worked out.
const MAX_TEXT: usize = 1 << 16;
const MAX_RANGE: f64 = 32.0;
/// What each piece of a string counts for, beside its text.
const PIECE_BYTES: usize = 16;

/// A larger condition is not taken apart.
const MAX_SPLIT: usize = 20_000;

/// The equalities, from the loosest.
pub(super) const EQUALITIES: [&str; 4] = ["alike", "==", "exactly", "is"];

pub(super) fn not(term: Term) -> Term {
    operation("not", vec![term])
}

pub(super) fn binary(name: &str, left: Term, right: Term) -> Term {
    operation(name, vec![left, right])
}

/// Whether a condition holds, if that can be told.
pub(super) fn truth(term: &Term) -> Option<bool> {
    match term.kind {
        Kind::Atom => Some(!matches!(&*term.text, "false" | "nil" | "undefined" | "0")),
        Kind::Text => Some(!term.text.is_empty()),
        Kind::List if term.kids.iter().any(|it| !it.is_op("...")) => Some(true),
        Kind::Closure(_) => Some(true),
        _ => None,
    }
}

/// The parts that must all hold.
pub(super) fn conjuncts(term: &Term) -> Vec<Term> {
    let (mut found, mut pending, mut seen) =
        (Vec::new(), vec![term], std::collections::HashSet::new());
    while let Some(next) = pending.pop() {
        match next.is_op("&&") {
            _ if !seen.insert(next.hash) => {}
            true => pending.extend(next.kids.iter().rev()),
            false => found.push(next.clone()),
        }
    }
    found
}

pub(super) fn operation(name: &str, kids: Vec<Term>) -> Term {
    let simpler = match (name, &kids[..]) {
        ("join", _) => Some(joined(&kids)),
        (_, [only]) => unary(name, only),
        (_, [left, right]) if EQUALITIES.contains(&name) => equality(name, left, right),
        (_, [left, right]) => infix(name, left, right),
        _ => None,
    };
    simpler.unwrap_or_else(|| Term::op(name, kids))
}

/// With no empty piece, and no two literals side by side.
fn joined(pieces: &[Term]) -> Term {
    let flat = pieces.iter().flat_map(|it| match it.is_op("join") {
        true => &it.kids,
        false => std::slice::from_ref(it),
    });
    let size: usize = flat.clone().map(|it| it.text.len() + PIECE_BYTES).sum();
    if size > MAX_TEXT && !matches!(pieces, [only] if only.kind == Kind::Text) {
        return Term::op("join", pieces);
    }
    let (mut all, mut text) = (Vec::new(), String::new());
    for piece in flat {
        if matches!(piece.kind, Kind::Text | Kind::Atom) {
            text.push_str(&piece.text);
            continue;
        }
        all.extend((!text.is_empty()).then(|| Term::string(&std::mem::take(&mut text))));
        all.push(piece.clone());
    }
    if all.is_empty() {
        return Term::string(&text);
    }
    all.extend((!text.is_empty()).then(|| Term::string(&text)));
    Term::op("join", all)
}

fn is_boolean(term: &Term) -> bool {
    let others = [
        "not", "<", "<=", "in", "isa", "near", "matches", "starts", "ends", "all", "ok",
    ];
    term.kind == Kind::Op
        && EQUALITIES
            .iter()
            .chain(&others)
            .any(|it| **it == *term.text)
}

fn is_literal_list(term: &Term) -> bool {
    term.kind == Kind::List && !term.kids.iter().any(|it| it.is_op("..."))
}

fn unary(name: &str, only: &Term) -> Option<Term> {
    Some(match (name, only.kind, &*only.text) {
        ("not", Kind::Op, "not") => only.kid(0),
        ("not", Kind::Op, "<") => Term::op("<=", [only.kid(1), only.kid(0)]),
        ("not", Kind::Op, "<=") => Term::op("<", [only.kid(1), only.kid(0)]),
        ("not", Kind::Op, "||") if only.size <= MAX_SPLIT => {
            Term::op("&&", [not(only.kid(0)), not(only.kid(1))])
        }
        ("not", Kind::List, _) if !only.kids.is_empty() && !is_literal_list(only) => absence(only)?,
        ("not", ..) => Term::atom(!truth(only)?),
        ("-", ..) => Term::atom(0.0 - only.number()?),
        ("len", ..) if is_literal_list(only) => Term::atom(only.kids.len()),
        ("len", Kind::Record, "") if only.is_constant => Term::atom(only.kids.len()),
        ("len", Kind::Text, text) if text.is_ascii() => Term::atom(text.len()),
        ("len", Kind::Atom, "nil") => Term::atom(0),
        ("entries", Kind::List, _) if is_literal_list(only) => {
            let entry = |(at, it): (usize, &Term)| {
                Term::of(Kind::List, [Term::atom(at), it.clone()]).at(it.origin.clone())
            };
            Term::of(
                Kind::List,
                Vec::from_iter(only.kids.iter().enumerate().map(entry)),
            )
        }
        ("entries", Kind::Record, _) if only.kids.iter().all(|it| it.kind == Kind::Pair) => {
            let entry = |it: &Term| Term::of(Kind::List, it.kids.clone()).at(it.origin.clone());
            Term::of(Kind::List, Vec::from_iter(only.kids.iter().map(entry)))
        }
        ("entries", Kind::Atom, "nil") => Term::of(Kind::List, []),
        ("entries", Kind::Atom, _) => {
            operation(name, vec![binary("range", Term::atom(0), only.clone())])
        }
        _ => return None,
    })
}

/// That nothing was put into a list that collects faults, each under its conditions.
fn absence(list: &Term) -> Option<Term> {
    let is_absent = |item: &Term| {
        let choice = item
            .kids
            .first()
            .filter(|it| item.is_op("...") && it.is_op("either"))?;
        choice
            .kids
            .split_last()?
            .1
            .iter()
            .cloned()
            .reduce(|a, b| binary("&&", a, b))
            .map(not)
    };
    let all = list.kids.iter().map(is_absent).collect::<Option<Vec<_>>>();
    all.filter(|it| list.kind == Kind::List && it.len() <= 100)?
        .into_iter()
        .reduce(|a, b| binary("&&", a, b))
}

fn equality(name: &str, left: &Term, right: &Term) -> Option<Term> {
    let is_plain = |it: &Term| matches!(it.kind, Kind::Atom | Kind::Text);
    if left.is_constant && right.is_constant {
        return Some(Term::atom(left == right));
    }
    let is_variant = |it: &Term| matches!(it.last_name(), "Some" | "Ok" | "Err" | "None");
    let counted = if left.is_op("len") && right.is(Kind::Atom, "0") {
        left.kid(0)
    } else {
        left.clone()
    };
    if let Some(absent) = absence(&counted)
        .filter(|_| counted != *left || right.kind == Kind::List && right.kids.is_empty())
    {
        return Some(absent);
    }
    if is_variant(left) && !is_variant(right) && !right.is_constant && !right.is_op("about")
        || left.is_constant
        || left.is_op("about") && !right.is_op("about")
    {
        return Some(binary(name, right.clone(), left.clone()));
    }
    let same_length =
        is_literal_list(left) && is_literal_list(right) && left.kids.len() == right.kids.len();
    Some(match (right.kind, &*right.text) {
        (Kind::Op, "about") => Term::op("near", [left.clone(), right.kid(0), right.kid(1)]),
        (Kind::Atom, "true") if is_boolean(left) => left.clone(),
        (Kind::Atom, "false") if is_boolean(left) => not(left.clone()),
        (Kind::Atom, "nil")
            if matches!(left.kind, Kind::Closure(_) | Kind::Record | Kind::List) =>
        {
            Term::atom(false)
        }
        (Kind::Text, "") if left.is_op("difference") => binary("==", left.kid(0), left.kid(1)),
        (Kind::Call, _) if matches!(right.last_name(), "Some" | "Ok") => {
            let is_ok = Term::op("ok", [left.clone()]);
            Term::op("&&", [is_ok, binary(name, left.clone(), right.kid(1))])
        }
        (Kind::Call, _) if right.last_name() == "Err" => {
            let [is_ok, error] = ["ok", "error"].map(|it| Term::op(it, [left.clone()]));
            Term::op("&&", [not(is_ok), binary(name, error, right.kid(1))])
        }
        (Kind::Name, "None") => not(Term::op("ok", [left.clone()])),
        _ if same_length && left.kids.len() <= 50 && left.size <= MAX_SPLIT => {
            let pairs = left.kids.iter().zip(&right.kids);
            let all = pairs.map(|(a, b)| binary(name, a.clone(), b.clone()));
            all.reduce(|a, b| binary("&&", a, b))?
        }
        _ if is_plain(right) && matches!(name, "is" | "exactly") => {
            Term::op("==", [left.clone(), right.clone()])
        }
        _ => return None,
    })
}

fn infix(name: &str, left: &Term, right: &Term) -> Option<Term> {
    let (a, b) = (left.clone(), right.clone());
    let numbers = || left.number().zip(right.number());
    let texts = || {
        (left.kind == Kind::Text && right.kind == Kind::Text).then_some((&*left.text, &*right.text))
    };
    let is_text = |it: &Term| it.kind == Kind::Text || it.is_op("join");
    Some(match name {
        "!=" => not(binary("==", a, b)),
        ">" => binary("<", b, a),
        ">=" => binary("<=", b, a),
        "&&" | "||" => match (truth(left), truth(right)) {
            (Some(known), _) if known == (name == "&&") => b,
            (Some(_), _) => a,
            (_, Some(known)) if is_boolean(left) && known == (name == "&&") => a,
            (_, Some(false)) if name == "&&" => b,
            _ => return None,
        },
        "<" | "<=" if left.last_name() == "abs" || left.last_name() == "Abs" => {
            let gap = left
                .kids
                .get(1)
                .cloned()
                .unwrap_or_else(|| left.kid(0).kid(0));
            gap.is_op("-")
                .then(|| Term::op("near", [gap.kid(0), gap.kid(1), b]))?
        }
        "<" => numbers().map(|(a, b)| Term::atom(a < b))?,
        "<=" => numbers().map(|(a, b)| Term::atom(a <= b))?,
        "+" if is_text(left) || is_text(right) => joined(&[a, b]),
        "+" if left.kind == Kind::List
            && right.kind == Kind::List
            && left.kids.len() < MAX_TEXT =>
        {
            Term::of(Kind::List, [&left.kids[..], &right.kids].concat())
        }
        "+" => numbers().map(|(a, b)| Term::atom(a + b))?,
        "-" => numbers().map(|(a, b)| Term::atom(a - b))?,
        "*" => numbers().map(|(a, b)| Term::atom(a * b))?,
        "/" => numbers()
            .filter(|it| it.1 != 0.0)
            .map(|(a, b)| Term::atom(a / b))?,
        "**" => numbers().map(|(a, b)| Term::atom(a.powf(b)))?,
        "range" => {
            let (from, to) = numbers().filter(|(from, to)| to - from <= MAX_RANGE)?;
            Term::of(
                Kind::List,
                Vec::from_iter((from as i64..to as i64).take(64).map(Term::atom)),
            )
        }
        "in" if right.kind == Kind::List && left.is_constant && right.is_constant => {
            Term::atom(right.kids.contains(left))
        }
        "in" if right.kind == Kind::Call
            && right.kids.len() == 1
            && right.kid(0).is(Kind::Member, "keys") =>
        {
            binary("in", a, right.kid(0).kid(0))
        }
        "in" => texts().map(|(part, whole)| Term::atom(whole.contains(part)))?,
        "starts" => texts().map(|(whole, part)| Term::atom(whole.starts_with(part)))?,
        "ends" => texts().map(|(whole, part)| Term::atom(whole.ends_with(part)))?,
        "has" if right.kind == Kind::Record && right.is_constant && right.size <= 200 => {
            let field = |it: &Term| binary("has", left.clone().member(&it.kid(0).text), it.kid(1));
            right
                .kids
                .iter()
                .map(field)
                .reduce(|a, b| binary("&&", a, b))?
        }
        "has" if right.is_constant && right.kids.iter().all(|it| it.kids.is_empty()) => {
            binary("==", a, b)
        }
        "index" => return element(left, right),
        _ => return None,
    })
}

fn element(whole: &Term, key: &Term) -> Option<Term> {
    match whole.kind {
        Kind::List if is_literal_list(whole) => {
            let at = key.number()?;
            let at = if at < 0.0 {
                at + whole.kids.len() as f64
            } else {
                at
            };
            whole.kids.get(at as usize).cloned()
        }
        Kind::Record
            if !whole.text.is_empty()
                && whole.kid(0).kind == Kind::Pair
                && key.number().is_some() =>
        {
            Some(whole.kids.get(key.number()? as usize)?.kid(1))
        }
        Kind::Record if key.is_constant => keyed(&whole.kids, &key.text).cloned(),
        // An entry of an unknown collection, as a loop sees it.
        Kind::Op if whole.is_op("item") && whole.kid(0).is_op("entries") => {
            let name = if key.number()? == 0.0 { "key" } else { "item" };
            Some(Term::op(name, [whole.kid(0).kid(0)]))
        }
        _ if key.is_op("key") && key.kid(0) == *whole => Some(Term::op("item", [whole.clone()])),
        _ => None,
    }
}
