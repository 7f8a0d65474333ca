//! What a check rests on, and what it would have missed.

use std::collections::{BTreeMap, BTreeSet};

use super::compare::shared_fields;
use super::names::KnownNames;
use super::pair::{Overlap, Pair};
use super::{Basis, Reached, name_list};
use crate::check::source::bounded;
use crate::check::source::rows::{As, Form, Rule};
use crate::text::excerpt;

/// How many pairs or columns one phrase names.
const NAMED: usize = 6;
const MOST_RULES: usize = 50;

pub(super) fn of(reached: &[Reached], pairs: &[Pair], form: Form, known: &KnownNames) -> Basis {
    let mut overlaps: BTreeMap<Overlap, Vec<String>> = BTreeMap::new();
    for Pair { a, b, overlap, .. } in pairs {
        let pair = format!("{} and {}", a.name, b.name);
        overlaps.entry(*overlap).or_default().push(pair);
    }
    let mut blind: Vec<_> = overlaps.iter().filter_map(blind_spot).collect();
    match overlaps.keys().max() {
        Some(Overlap::Rows) => {
            blind.extend(hidden_by(form, reached).map(str::to_owned));
            blind.extend(pairs.iter().filter_map(renamed));
            blind.extend(reached.iter().flat_map(|it| unread(it, known)));
        }
        Some(_) => {}
        None => blind.push("any difference between copies: none were compared".to_owned()),
    }
    let compared = shared_fields(reached).into_iter().map(|it| it.field);
    Basis {
        compared: compared.collect(),
        cannot_detect: blind,
    }
}

/// The registry's rules that let some difference pass, for a verdict's summary.
pub(super) fn loosened(reached: &[Reached], known: &KnownNames) -> Vec<String> {
    let full = || reached.iter().filter_map(Reached::columns);
    let once_each = |names: &mut dyn Iterator<Item = &String>| {
        let names: BTreeSet<_> = names
            .map(|it| known.recordable(&bounded(it)).to_ascii_lowercase())
            .collect();
        (!names.is_empty()).then(|| first_few(&Vec::from_iter(names), "columns"))
    };
    let ignored = once_each(&mut full().flat_map(|it| &it.ignored));
    let mut phrases = Vec::from_iter(ignored.map(|names| format!("without {names}")));
    let mut by_rule = BTreeMap::<String, Vec<&String>>::new();
    for (name, rule) in full().flat_map(|it| &it.rules) {
        rule.loosenings().for_each(|it| {
            by_rule
                .entry(excerpt(&it, 100).into_owned())
                .or_default()
                .push(name)
        });
    }
    let count = by_rule.len();
    for (rule, names) in by_rule.into_iter().take(MOST_RULES) {
        phrases.extend(once_each(&mut names.into_iter()).map(|names| format!("{names} {rule}")));
    }
    phrases.extend((count > MOST_RULES).then(|| format!("{} more rules", count - MOST_RULES)));
    phrases.extend(
        full()
            .any(|it| it.is_filtered)
            .then(|| "chosen rows".into()),
    );
    let zones = BTreeSet::from_iter(
        full()
            .filter_map(|it| it.zone.as_ref())
            .map(|it| it.iana_name().unwrap_or("a fixed zone")),
    );
    phrases.extend(zones.into_iter().map(|it| format!("local times in {it}")));
    phrases.extend(
        full()
            .any(|it| it.floats)
            .then(|| "numbers as floats".into()),
    );
    phrases
}

fn first_few(names: &[String], noun: &str) -> String {
    let named = names[..names.len().min(NAMED)].join(", ");
    match names.len().saturating_sub(NAMED) {
        0 => named,
        more => format!("{named}, and {more} more {noun}"),
    }
}

fn blind_spot((overlap, pairs): (&Overlap, &Vec<String>)) -> Option<String> {
    let what = match overlap {
        Overlap::Nothing => "any difference",
        Overlap::Count => "a changed or replaced record",
        Overlap::Summary => "a change that leaves the summary the same",
        Overlap::Ids => "a changed value, while the columns differ",
        Overlap::Rows => return None,
    };
    Some(format!("{what}, between {}", first_few(pairs, "pairs")))
}

fn renamed(Pair { a, b, overlap, .. }: &Pair) -> Option<String> {
    let [ours, theirs] = [a.columns()?.content.first()?, b.columns()?.content.first()?];
    (*overlap == Overlap::Rows && !ours.eq_ignore_ascii_case(theirs)).then(|| {
        format!(
            "that the one column compared has another name in {} than in {}",
            a.name, b.name
        )
    })
}

fn hidden_by(form: Form, reached: &[Reached]) -> Option<&'static str> {
    let guessed = |it: &Reached| it.rows().is_some_and(|(_, it)| it.has_guesses());
    match form {
        Form::Text => Some(
            "NULL against empty text in a CSV file, or how a value is spelled (1.10 against 1.1) \
             where no store says that it is text",
        ),
        Form::Mixed if reached.iter().any(guessed) => Some(
            "how a time, a JSON value or bytes are spelled as text, \
             in a store that has no type for them",
        ),
        Form::Mixed | Form::Stored => None,
    }
}

/// What a full source holds beside what was hashed.
fn unread(source: &Reached, known: &KnownNames) -> Vec<String> {
    let Some(columns) = source.columns() else {
        return Vec::new();
    };
    let listed = |what: &str, names: &mut dyn Iterator<Item = &String>| {
        let names: Vec<_> = names.map(|it| known.recordable(&bounded(it))).collect();
        (!names.is_empty()).then(|| format!("{what} in the columns {}", name_list(&names)))
    };
    let ignored = listed("a change", &mut columns.ignored.iter());
    let ruled = |what: &str, applies: fn(&Rule) -> bool| {
        listed(
            what,
            &mut columns
                .rules
                .iter()
                .filter(|it| applies(it.1))
                .map(|it| it.0),
        )
    };
    let by_rules = [
        ruled("how a value is spelled", |it| {
            it.as_type.is_some_and(|it| it != As::Text)
        }),
        ruled("white space around a value", |it| it.trim),
        ruled("letter case", |it| it.ignore_case),
        ruled("NULL against its null_text", |it| !it.null_text.is_empty()),
        ruled("a difference within the tolerance", Rule::has_tolerance),
        columns
            .is_filtered
            .then(|| "a change outside what 'query' or 'where' chooses".to_owned()),
    ];
    let digits =
        (columns.floats).then(|| "a change past a float's precision in the numbers".into());
    let all = [ignored]
        .into_iter()
        .chain(by_rules)
        .chain([digits])
        .flatten();
    let all = all.chain(columns.unseen.clone());
    all.map(|what| format!("{what} of {}", source.name))
        .collect()
}
