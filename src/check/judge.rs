//! From one object's answers to its report.

use super::compare::{Comparison, compare};
use super::names::KnownNames;
use super::pair::{Overlap, Pair};
use super::report::Standing;
use super::{
    Answer, Pins, Reached, Report, SourceReport, Status, basis, contract, detail, explained,
    name_list,
};
use crate::check::registry::Object;
use crate::check::source::rows::Guess;
use crate::check::source::{MAX_LISTED, Probe, bounded};
use crate::text::excerpt;

const MAX_CAUSE_CHARS: usize = 300;

pub(super) fn report(object: &Object, answers: &[Answer], pins: &Pins, probe: &Probe) -> Report {
    let reached: Vec<_> = answers.iter().filter_map(Answer::reached).collect();
    let pairs = Pair::all(&reached);
    let comparison = compare(&reached, &pairs);
    let known = KnownNames::of(&reached);
    let mut report = Report {
        sources: answers.iter().map(source_report).collect(),
        standing: Standing {
            registry_digest: Some(object.digest.clone()),
            min_sources: object.min_sources,
            max_age: object.max_age.clone(),
            took_part: match reached.len() {
                1 => 1,
                _ => comparison.compared.len(),
            },
            in_part: (answers.iter())
                .filter(|answer| comparison.compared.contains(answer.declared.name.as_str()))
                .filter(|answer| {
                    answer
                        .result
                        .as_ref()
                        .is_ok_and(|reading| !reading.gaps.is_empty())
                })
                .count(),
            count_only: !comparison.count_only.is_empty(),
            count_suffices: object.count_suffices,
            beyond_count: comparison.beyond_count,
            loosened: basis::loosened(&reached, &known),
            known: known.clone(),
            ..Standing::default()
        },
        warnings: coverage_warnings(object, answers, &reached, &comparison),
        ..Report::new(&object.name, status(answers, &reached, &comparison))
    };
    report.divergence = comparison.divergence;
    report.basis = basis::of(&reached, &pairs, probe.form, &known);
    report.warnings.extend(column_warnings(&pairs));
    report.warnings.extend(spelling_warnings(&pairs));
    report.warnings.extend(format_warnings(&reached));
    contract::apply(&object.contract, answers, pins, probe, &mut report);
    if let Some(divergence) = &mut report.divergence {
        if probe.detail {
            let (rows, shortfall) = detail::differing_rows(&reached, probe);
            divergence.rows = rows;
            report
                .warnings
                .extend(shortfall.map(|it| format!("DETAIL: {it}")));
        }
        divergence.columns = detail::differing_columns(&pairs, divergence.rows.as_ref(), probe);
    }
    report
}

fn status(answers: &[Answer], reached: &[Reached], comparison: &Comparison) -> Status {
    match reached.len() {
        _ if answers.is_empty() => Status::NoSources,
        0 => Status::Unreachable,
        1 => Status::SingleSource,
        _ if comparison.divergence.is_some() => Status::Divergent,
        _ if comparison.compared.is_empty() => Status::InsufficientBasis,
        _ => Status::Coherent,
    }
}

fn source_report(answer: &Answer) -> SourceReport {
    let failure = answer.result.as_ref().err();
    SourceReport {
        name: answer.declared.name.clone(),
        kind: answer.declared.kind.to_owned(),
        reachable: failure.is_none(),
        fingerprint: answer.reached().map(|source| source.fingerprint.clone()),
        error: failure.map(explained),
        cause: failure.map(|failure| excerpt(&failure.cause, MAX_CAUSE_CHARS).into_owned()),
    }
}

/// Says what was not compared, or only weakly.
fn coverage_warnings(
    object: &Object,
    answers: &[Answer],
    reached: &[Reached],
    comparison: &Comparison,
) -> Vec<String> {
    let mut warnings = Vec::new();
    for Answer { declared, result } in answers {
        let name = declared.name.as_str();
        let mut warn = |label: &str, text: &str| {
            warnings.push(format!(
                "{label}: {name} — {}",
                excerpt(text, MAX_CAUSE_CHARS)
            ));
        };
        match result {
            Err(failure) => warn("UNCHECKED", &failure.cause),
            Ok(reading) => {
                reading.gaps.iter().for_each(|gap| warn("FIELD", gap));
                if reached.len() > 1 && !comparison.compared.contains(name) {
                    warn(
                        "UNCHECKED",
                        "it answered, but shares no field with the sources that were compared",
                    );
                }
            }
        }
    }
    if !comparison.count_only.is_empty() {
        let advice = match object.count_suffices {
            true => "",
            false => "; if they are enough, give the object min_basis: count",
        };
        let names = Vec::from_iter(comparison.count_only.iter().copied()).join(", ");
        warnings.push(format!(
            "COUNT ONLY: {names} — equal counts do not show that the records are the same{advice}"
        ));
    }
    warnings
}

/// Names each source whose columns are not those of an earlier one.
fn column_warnings(pairs: &[Pair]) -> Vec<String> {
    let content = |source: &Reached| name_list(source.columns().iter().flat_map(|it| &it.content));
    let mut unpaired: Vec<_> = pairs
        .iter()
        .filter(|it| it.overlap == Overlap::Ids)
        .collect();
    unpaired.dedup_by_key(|pair| pair.b.name);
    let warning = |Pair { a, b, .. }: &Pair| {
        format!(
            "COLUMNS: {} — its content is {}, but that of {} is {}; \
             to leave a column out, name it in 'exclude'",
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
fn format_warnings(reached: &[Reached]) -> Vec<String> {
    let mut warnings = Vec::new();
    for source in reached {
        let own = &source.fingerprint.content_hash;
        let mut hashes = reached.iter().map(|it| &it.fingerprint.content_hash);
        if hashes.any(|hash| hash.is_some() && hash != own) {
            let doubts = source.columns().into_iter().flat_map(|it| &it.doubts);
            warnings.extend(doubts.map(|doubt| format!("FORMAT: {} — {doubt}", source.name)));
        }
    }
    warnings
}
