//! Warnings that point to why copies differ, and to the setting that would deal with it.

use super::pair::{Overlap, Pair};
use super::{Reached, name_list};
use crate::check::source::rows::Guess;
use crate::check::source::{MAX_LISTED, bounded};

pub(super) fn warnings(reached: &[Reached], pairs: &[Pair]) -> Vec<String> {
    [
        column_warnings(pairs),
        spelling_warnings(pairs),
        format_warnings(reached, pairs),
    ]
    .concat()
}

/// Names each source whose columns are not those of an earlier one.
fn column_warnings(pairs: &[Pair]) -> Vec<String> {
    let content = |source: &Reached| name_list(source.columns().iter().flat_map(|it| it.by_name()));
    let mut unpaired: Vec<_> = pairs
        .iter()
        .filter(|it| it.overlap == Overlap::Ids)
        .collect();
    unpaired.dedup_by_key(|pair| pair.b.name);
    let warning = |Pair { a, b, .. }: &Pair| {
        format!(
            "COLUMNS: {} — its content is {}, but that of {} is {}; \
             to leave a column out, name it in 'exclude', or give the object columns: shared",
            b.name,
            content(b),
            a.name,
            content(a)
        )
    };
    unpaired.into_iter().map(warning).collect()
}

/// Names, once each, the columns that differ in nothing but how their text is spelled.
fn spelling_warnings(pairs: &[Pair]) -> Vec<String> {
    let mut named = std::collections::BTreeMap::new();
    for pair in pairs {
        for (column, guess) in pair.spelled_apart() {
            let (a, b, column) = (pair.a.name, pair.b.name, bounded(column));
            let how = match guess {
                Guess::Null => "NULL against empty text",
                Guess::Number => "text against numbers",
                Guess::Respelled | Guess::Boolean | Guess::NotFinite => {
                    "how text spells a number or a boolean"
                }
                Guess::Time => "how text spells a time",
                Guess::Json | Guess::JsonScalar => "how JSON is held or spelled",
                Guess::Bytes => "how text spells bytes",
            };
            let advice = guess.excused_by().map_or_else(String::new, |rule| {
                let (key, rule) = (serde_json::Value::from(&*column), rule.name());
                format!(
                    "; if that does not matter, give the object compare: {{{key}: {{as: {rule}}}}}"
                )
            });
            let warning = format!("FORMAT: {b} — '{column}' differs from {a} in {how}{advice}");
            named.entry(column.to_ascii_lowercase()).or_insert(warning);
        }
    }
    named.into_values().take(MAX_LISTED).collect()
}

/// Points to how a source may have been misread, once its content differs from another's.
fn format_warnings(reached: &[Reached], pairs: &[Pair]) -> Vec<String> {
    let mut warnings = Vec::new();
    for source in reached {
        let mut own = pairs
            .iter()
            .filter(|it| [it.a.name, it.b.name].contains(&source.name));
        if own.any(|it| it.overlap == Overlap::Ids || it.differs_in("content_hash")) {
            let doubts = source.columns().into_iter().flat_map(|it| &it.doubts);
            warnings.extend(doubts.map(|doubt| format!("FORMAT: {} — {doubt}", source.name)));
        }
    }
    warnings
}
