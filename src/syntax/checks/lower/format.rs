//! A format string and its arguments, as the pieces that they are joined from.

use std::collections::HashSet;

use super::super::logic::operation;
use super::super::term::keyed;
use super::{Kind, Term};

/// A value as `spec` shows it, where that is not the plain way.
pub(super) fn shown(value: Term, spec: &str) -> Term {
    match spec {
        "" | ":d" | "!s" => value,
        _ => Term::op("shown", [value, Term::string(spec)]),
    }
}

/// Python's `format` and Rust's `format!`. A name that is not an argument is a variable.
fn braces(template: &Term, arguments: &[Term]) -> Option<Term> {
    let (mut rest, mut pieces, mut next) = (text_of(template, arguments)?, Vec::new(), 0..);
    let mut used = HashSet::new();
    while let Some(at) = rest.find(['{', '}']) {
        let (brace, after) = rest[at..].split_at(1);
        pieces.push(Term::string(&rest[..at]));
        if let Some(after) = after.strip_prefix(brace) {
            pieces.push(Term::string(brace));
            rest = after;
            continue;
        }
        let hole;
        (hole, rest) = after.split_once('}')?;
        let (name, spec) = hole.split_at(hole.find([':', '!']).unwrap_or(hole.len()));
        // The spec may take a width from the arguments, and the name may be a path.
        if spec.contains(['{', '$', '*']) || name.contains(['.', '[']) {
            return None;
        }
        let value = match name.parse::<usize>() {
            Ok(place) => arguments.get(place)?.clone(),
            _ if name.is_empty() => arguments.get(next.next()?)?.clone(),
            _ => keyed(arguments, name).map_or_else(|| Term::name(name), Term::clone),
        };
        used.insert(value.hash);
        pieces.push(shown(value, spec));
    }
    pieces.push(Term::string(rest));
    // One that is not shown may still do something.
    (arguments.iter().all(|it| {
        used.contains(&it.hash) || it.kind == Kind::Pair && used.contains(&it.kid(1).hash)
    }))
    .then(|| operation("join", pieces))
}

/// Python's `%` and Go's `Sprintf`, if every verb is a plain one.
fn percent(template: &Term, arguments: &[Term]) -> Option<Term> {
    let (mut rest, mut pieces) = (text_of(template, arguments)?, Vec::new());
    let mut arguments = arguments.iter().cloned();
    while let Some((before, after)) = rest.split_once('%') {
        let verb;
        (verb, rest) = after.split_at_checked(1)?;
        pieces.push(Term::string(before));
        pieces.push(match verb {
            "%" => Term::string(verb),
            "s" | "d" | "v" => arguments.next()?,
            "r" => shown(arguments.next()?, "!r"),
            _ => return None,
        });
    }
    pieces.push(Term::string(rest));
    arguments
        .next()
        .is_none()
        .then(|| operation("join", pieces))
}

fn text_of<'t>(template: &'t Term, arguments: &[Term]) -> Option<&'t str> {
    let is_spread = arguments.iter().any(|it| it.is_op("..."));
    (template.kind == Kind::Text && !is_spread).then_some(&template.text)
}

/// The same string as `code` makes, if that is one of these forms.
pub(super) fn of(code: &Term) -> Option<Term> {
    let (head, rest) = code.kids.split_first()?;
    match code.kind {
        Kind::Call if head.is(Kind::Member, "format") => braces(&head.kid(0), rest),
        Kind::Call if head.is(Kind::Member, "Sprintf") && head.kid(0).is(Kind::Name, "fmt") => {
            percent(rest.first()?, &rest[1..])
        }
        Kind::Call if head.is(Kind::Name, "format!") => {
            let named = |it: &Term| match it.kind {
                Kind::Let => Term::pair(&it.kid(0).text, it.kid(1)),
                _ => it.clone(),
            };
            braces(rest.first()?, &Vec::from_iter(rest[1..].iter().map(named)))
        }
        Kind::Op if code.is_op("%") => match rest {
            [tuple] if tuple.kind == Kind::List => percent(head, &tuple.kids),
            _ => percent(head, rest),
        },
        _ => None,
    }
}
