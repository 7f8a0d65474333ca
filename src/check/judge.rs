//! From one object's answers to its report.

use super::compare::{Comparison, compare};
use super::report::Standing;
use super::{
    Answer, Pins, Reached, Report, RowDifference, SourceReport, Status, contract, explained,
    name_list,
};
use crate::registry::Object;
use crate::source::rows::{self, Side};
use crate::source::{Evidence, Probe};
use crate::text::excerpt;

const MAX_CAUSE_CHARS: usize = 300;

pub(super) fn report(object: &Object, answers: &[Answer], pins: &Pins, probe: &Probe) -> Report {
    let reached: Vec<_> = answers.iter().filter_map(Answer::reached).collect();
    let comparison = compare(&reached, probe.form);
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
            ..Standing::default()
        },
        warnings: coverage_warnings(answers, &reached, &comparison),
        ..Report::new(&object.name, status(answers, &reached, &comparison))
    };
    (report.divergence, report.basis) = (comparison.divergence, comparison.basis);
    report.warnings.extend(column_warnings(&reached));
    report.warnings.extend(format_warnings(&reached));
    contract::apply(&object.contract, answers, pins, probe, &mut report);
    if let Some(divergence) = report.divergence.as_mut().filter(|_| probe.detail) {
        let (rows, shortfall) = differing_rows(&reached, probe);
        divergence.rows = rows;
        report
            .warnings
            .extend(shortfall.map(|it| format!("DETAIL: {it}")));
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
        let names = Vec::from_iter(comparison.count_only.iter().copied()).join(", ");
        warnings.push(format!(
            "COUNT ONLY: {names} — equal counts do not show that the records are the same"
        ));
    }
    warnings
}

/// Names each source whose columns are not those of an earlier one.
fn column_warnings(reached: &[Reached]) -> Vec<String> {
    let content = |source: &Reached| name_list(source.columns().iter().flat_map(|it| &it.content));
    let warning = |(index, source): (usize, &Reached)| {
        let other = reached[..index]
            .iter()
            .find(|it| it.has_other_columns_than(source))?;
        Some(format!(
            "COLUMNS: {} — its content is {}, but that of {} is {}",
            source.name,
            content(source),
            other.name,
            content(other)
        ))
    };
    reached.iter().enumerate().filter_map(warning).collect()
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

/// The rows that differ, and what is missing from that answer.
fn differing_rows(reached: &[Reached], probe: &Probe) -> (Option<RowDifference>, Option<String>) {
    let sides: Vec<_> = reached.iter().filter_map(side).collect();
    let found = match sides.len() {
        0 | 1 => Err("that takes two sources that give their rows".to_owned()),
        _ => rows::difference(&sides, probe).map_err(|failure| failure.cause),
    };
    match found {
        Ok((rows, unnamed)) => {
            let why = unnamed.map(|it| format!("no columns are named: {}", it.cause));
            (Some(rows), why)
        }
        Err(why) => (None, Some(format!("no ids are listed: {why}"))),
    }
}

fn side<'a>(source: &Reached<'a>) -> Option<Side<'a>> {
    let Evidence::Rows {
        buckets, columns, ..
    } = source.evidence
    else {
        return None;
    };
    Some(Side {
        name: source.name,
        table: source.declared.source.table()?,
        buckets: buckets.as_ref()?,
        columns,
    })
}
