//! What each copy must meet by itself, as `unique` and `min_rows`, and the rules that none can.

use super::source::rows::{Columns, repeated};
use super::source::{Probe, Rules, bounded};
use super::{Drift, Finding, Reached, Report, Status};

/// How many of the repeated keys are shown.
const SHOWN: usize = 10;

pub(super) fn apply(rules: &Rules, reached: &[Reached], probe: &Probe, report: &mut Report) {
    for source in reached {
        let mut drifts = Vec::new();
        let unchecked = |why: &str, report: &mut Report| {
            report
                .warnings
                .push(format!("UNCHECKED: {} — {why}", source.name));
            report.standing.contract_unchecked = true;
        };
        match (rules.min_rows, source.fingerprint.record_count) {
            (Some(expected), Some(found)) if found < expected => {
                drifts.push(Drift::TooFewRows { found, expected })
            }
            (Some(1..), None) => unchecked("it gives no count to hold to min_rows", report),
            _ => {}
        }
        match source.side(probe) {
            _ if !rules.is_unique => {}
            Some(side) => match repeated(&side) {
                Ok((0, _)) => {}
                Ok((count, ids)) => {
                    drifts.push(Drift::RepeatedKeys { count });
                    let ids = Vec::from_iter(ids.iter().take(SHOWN).map(|it| it.to_string()));
                    report
                        .warnings
                        .push(format!("REPEATED: {} — {}", source.name, ids.join(", ")));
                }
                Err(failure) => {
                    unchecked(&format!("its keys may repeat: {}", failure.cause), report)
                }
            },
            _ => report
                .basis
                .cannot_detect
                .push(format!("a repeated key in {}", source.name)),
        }
        for drift in drifts {
            let finding = Finding {
                source: source.name.to_owned(),
                drift,
            };
            report.warnings.push(finding.to_string());
            report.findings.push(finding);
            if report.status != Status::Divergent {
                report.status = Status::ContractMismatch;
            }
        }
    }
    let read = Vec::from_iter(reached.iter().filter_map(Reached::columns));
    for (name, _) in rules.columns.iter().filter(|it| it.0 != "*") {
        let lacks = |it: &&Columns| {
            let stored = it.wanted().into_iter();
            let mut all = it
                .hashed()
                .chain(&it.ignored)
                .map(String::as_str)
                .chain(stored);
            !it.key.is_empty() && !all.any(|it| it.eq_ignore_ascii_case(name))
        };
        if !read.is_empty() && read.iter().all(lacks) {
            let name = bounded(name);
            (report.warnings).push(format!(
                "RULE: no copy has the column '{name}', so its rule does nothing"
            ));
        }
    }
    let counts = Vec::from_iter(reached.iter().filter_map(|it| it.fingerprint.record_count));
    report.standing.is_empty = !counts.is_empty() && counts.iter().all(|it| *it == 0);
    if report.standing.is_empty && rules.min_rows.is_none() {
        let advice = "to make that a finding, give the object min_rows: 1";
        report
            .warnings
            .push(format!("EMPTY: no copy has any record; {advice}"));
    }
}
