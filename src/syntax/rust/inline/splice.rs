//! Puts earlier tests into today's code.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::{Parts, Piece, Scope};

type Edit = (Range<usize>, String);

/// The blocks around a name, and the name.
type Names<'a> = HashSet<(&'a [String], &'a str)>;

/// `today`, with the test items of the `earlier` files in place of its own. Where its code
/// asks whether it is under test, and that is not among the `known` keys, the answer is no.
pub(crate) fn splice(today: &Parts<'_>, earlier: &[&Parts<'_>], known: &HashSet<&str>) -> String {
    let mut edits = Vec::new();
    for condition in &today.conditions {
        if !known.contains(condition.key.as_str()) {
            edits.push((condition.span.clone(), "any()".to_owned()));
        }
    }
    let is_compiled = |piece: &Piece| {
        let is_inside = |it: &Edit| piece.span.contains(&it.0.start);
        !piece.is_not_for_tests || edits.iter().any(is_inside)
    };
    let mut taken = names(today.pieces(false).filter(|it| is_compiled(it.1)));
    let code = names(today.pieces(false));
    let former_code = names(earlier.iter().flat_map(|it| it.pieces(false)));
    let mut added = HashMap::<usize, String>::new();
    for (scope, piece) in today.pieces(true) {
        // Code that is now left to tests alone is still what the earlier tests call.
        let was_code = |it: &(_, _)| former_code.contains(it) && !code.contains(it);
        let own = names([(scope, piece)]);
        if piece.tests.is_empty() && piece.imports.is_empty() && own.iter().any(was_code) {
            taken.extend(own);
        } else {
            edits.push((piece.span.clone(), String::new()));
        }
    }
    let ends = today.scopes.iter().rev().map(|it| (&it.place[..], it.end));
    let ends: HashMap<_, _> = ends.collect();
    for (number, parts) in earlier.iter().enumerate() {
        let mut add = |place: &[String], text: &str| {
            // A block that is gone is made again, around this item alone.
            let kept = (0..=place.len()).rfind(|&it| ends.contains_key(&place[..it]));
            let (kept, gone) = place.split_at(kept.unwrap_or(0));
            let wrap = |text, head| format!("#[cfg(test)]\n{head} {{\n{text}\n}}");
            let text = gone.iter().rev().fold(text.to_owned(), wrap);
            *added.entry(ends[kept]).or_default() += &format!("\n{text}\n");
        };
        let mut own = Names::new();
        let mut lost = HashMap::<_, String>::new();
        for (scope, piece) in parts.pieces(true) {
            let (place, text) = (&scope.place[..], &parts.source[piece.span.clone()]);
            let is_taken = |name: &str| taken.contains(&(place, name));
            let text = match piece.name.as_deref() {
                _ if piece.imports.iter().any(|it| is_taken(&it.name)) => {
                    let free = piece.imports.iter().filter(|it| !is_taken(&it.name));
                    free.map(|it| import(&it.path)).collect()
                }
                Some(name) if is_taken(name) && piece.tests.is_empty() => continue,
                Some(name) if is_taken(name) && name.starts_with("mod ") => {
                    text.replacen(name, &format!("{name}_{number}"), 1)
                }
                _ => text.to_owned(),
            };
            own.extend(names([(scope, piece)]));
            if ends.contains_key(place) {
                add(place, &text);
            } else {
                *lost.entry(place).or_default() += &format!("{text}\n");
            }
        }
        let mut lost = Vec::from_iter(lost);
        lost.sort();
        lost.iter().for_each(|(place, text)| add(place, text));
        taken.extend(own);
        for (place, name, path) in imports_for_tests(parts) {
            if ends.contains_key(place) && taken.insert((place, name)) {
                add(place, &import(path));
            }
        }
    }
    edits.extend(added.into_iter().map(|(at, text)| (at..at, text)));
    edited(today.source, edits)
}

fn import(path: &str) -> String {
    format!("#[cfg(test)]\n#[allow(unused_imports)]\nuse {path};\n")
}

/// What the code imported and its tests may have had through `use super::*`.
fn imports_for_tests<'a>(parts: &'a Parts<'_>) -> Vec<(&'a [String], &'a str, &'a str)> {
    let items = parts.test_items();
    let lines = items.iter().flat_map(|it| it.lines());
    let (own, other): (Vec<_>, Vec<_>) = lines.partition(|it| it.trim_start().starts_with("use "));
    let words = |lines: Vec<&'a str>| -> HashSet<&str> {
        let is_gap = |it: char| !it.is_alphanumeric() && it != '_';
        lines.into_iter().flat_map(|it| it.split(is_gap)).collect()
    };
    let (imported, used) = (words(own), words(other));
    let mut found = Vec::new();
    for (scope, piece) in parts.pieces(false).filter(|_| !items.is_empty()) {
        // It may be for another platform.
        if parts.source[piece.span.clone()].contains("cfg") {
            continue;
        }
        for it in &piece.imports {
            // A trait is used without being named. The standard library's is surely still there.
            let is_used = used.contains(&*it.name) && !imported.contains(&*it.name);
            if is_used || it.path.starts_with("std::") {
                found.push((&scope.place[..], &*it.name, &*it.path));
            }
        }
    }
    found
}

fn names<'a>(pieces: impl IntoIterator<Item = (&'a Scope, &'a Piece)>) -> Names<'a> {
    let of = |(scope, piece): (&'a Scope, &'a Piece)| {
        let names = piece.imports.iter().map(|it| &it.name).chain(&piece.name);
        names.map(|name| (&scope.place[..], name.as_str()))
    };
    pieces.into_iter().flat_map(of).collect()
}

pub(super) fn edited(source: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|it| (it.0.start, it.0.end));
    let (mut text, mut at) = (String::new(), 0);
    for (span, replacement) in edits {
        text += &source[at..span.start.max(at)];
        text += &replacement;
        at = span.end.max(at);
    }
    text + &source[at..]
}
