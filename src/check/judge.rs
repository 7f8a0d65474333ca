//! From one object's answers to its report.

use super::compare::{Comparison, compare};
use super::names::KnownNames;
use super::pair::Pair;
use super::report::Standing;
use super::{
    Answer, Options, Reached, Report, SourceReport, Status, advice, basis, contract, demands,
    detail, explained,
};
use crate::check::registry::Object;
use crate::check::source::Probe;
use crate::check::source::rows::Ids;
use crate::text::excerpt;

const MAX_CAUSE_CHARS: usize = 300;

/// Of the rows, only those with an id in `among` are judged, if that is given. With the report
/// come the ids that differ, if they are known.
pub(super) fn report(
    object: &Object,
    answers: Vec<Answer>,
    options: &Options,
    among: Option<&Ids>,
    probe: &Probe,
) -> (Report, Option<Ids>) {
    let answers = &answers[..];
    let reached: Vec<_> = answers.iter().filter_map(Answer::reached).collect();
    let mut pairs = Pair::all(&reached);
    let is_wanted = (options.detail || probe.keeps_rows && object.rules.needs_join())
        && pairs.iter().any(Pair::differs);
    let joined = is_wanted.then(|| detail::join(&reached, &mut pairs, among, probe));
    let comparison = compare(&reached, &pairs);
    let known = KnownNames::of(&reached);
    let mut report = Report {
        sources: answers.iter().map(source_report).collect(),
        standing: Standing {
            registry_digest: Some(object.digest.clone()),
            min_sources: object
                .min_sources
                .filter(|_| answers.len() == object.sources.len()),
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
            loosened: basis::loosened(&reached, &KnownNames::all(&reached)),
            known: known.clone(),
            ..Standing::default()
        },
        warnings: coverage_warnings(object, answers, &reached, &comparison),
        ..Report::new(&object.name, status(answers, &reached, &comparison))
    };
    report.divergence = comparison.divergence;
    let all = KnownNames::all(&reached);
    report.basis = basis::of(&reached, &pairs, probe.form, &all);
    let phrases = |names| {
        let blind = basis::of(&reached, &pairs, probe.form, names).cannot_detect;
        blind.into_iter().chain(basis::loosened(&reached, names))
    };
    report.standing.as_recorded = phrases(&all).zip(phrases(&known)).collect();
    report.warnings.extend(advice::warnings(&reached, &pairs));
    contract::apply(&object.contract, answers, &options.pins, probe, &mut report);
    demands::apply(&object.rules, &reached, probe, &mut report);
    let mut open = None;
    if let Some(divergence) = &mut report.divergence {
        match joined {
            Some(Ok(joined)) => (divergence.rows, open) = (Some(joined.difference), joined.ids),
            Some(Err(why)) => report
                .warnings
                .push(format!("DETAIL: no ids are listed: {why}")),
            None => {}
        }
        detail::name_columns(&pairs, divergence, probe);
        divergence.rows.take_if(|_| !options.detail);
    }
    (report, open)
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
    // Hashes of some ranges could not be held against those of another check.
    let without_partial_hashes = |mut it: super::Fingerprint| {
        if answer.scope.condition.is_some() {
            (it.id_set_hash, it.content_hash) = (None, None);
        }
        it
    };
    SourceReport {
        name: answer.declared.name.clone(),
        kind: answer.declared.kind.to_owned(),
        reachable: failure.is_none(),
        fingerprint: answer
            .reached()
            .map(|source| source.fingerprint.clone())
            .map(without_partial_hashes),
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
    for Answer {
        declared,
        result,
        unhashed,
        ..
    } in answers
    {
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
                if let Some(why) = unhashed {
                    warn(
                        "READ",
                        &format!("every row was read, and none hashed in the database: {why}"),
                    );
                }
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
