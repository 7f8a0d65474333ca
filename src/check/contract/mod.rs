//! What a summary source promised, against what it did: the registry's fields,
//! its tool's own schema, and its pinned tools.

mod fields;
pub(crate) mod pins;
mod schema;

pub use pins::Pins;

use super::{Answer, Drift, Finding, Report, Status};
use crate::check::registry::Contract;
use crate::check::source::{Evidence, MAX_LISTED, Probe};

pub(super) fn apply(
    contract: &Contract,
    answers: &[Answer],
    pins: &Pins,
    probe: &Probe,
    report: &mut Report,
) {
    for answer in answers {
        let source = &answer.declared.name;
        if let Ok(Evidence::Payload {
            payload, schema, ..
        }) = answer.result.as_ref().map(|reading| &reading.evidence)
        {
            let drifts = fields::drift(&contract.fields, payload);
            tell(contract, source, drifts, report);
            match schema {
                Some(schema) => tell(contract, source, schema::drift(schema, payload), report),
                None if contract.enforced && contract.fields.is_empty() => {
                    report.basis.cannot_detect.push(format!(
                        "a change to the fields of {source}: no expected_fields or outputSchema"
                    ));
                }
                None => {}
            }
        }
        match pins.drift(answer, probe) {
            Ok(drifts) => tell(contract, source, drifts, report),
            Err(pins::Unknown::NoLedger) => {
                report.basis.cannot_detect.push(format!(
                    "a change to pinned tools of {source}: no ledger was read"
                ));
            }
            Err(pins::Unknown::BadLedger) => {
                report.warnings.push(format!(
                    "UNCHECKED: {source} — its pins are unknown, as the ledger does not verify"
                ));
                report.standing.contract_unchecked = true;
            }
        }
    }
}

/// Adds the findings of one part of a contract. Each part has a limit of its
/// own, so that a flood of schema violations cannot hide a changed tool.
fn tell(contract: &Contract, source: &str, drifts: Vec<Drift>, report: &mut Report) {
    if contract.enforced && drifts.iter().any(Drift::breaks) && report.status != Status::Divergent {
        report.status = Status::ContractMismatch;
    }
    report.standing.contract_unchecked |=
        contract.enforced && drifts.contains(&Drift::SchemaUnusable);
    report.standing.contract_warnings += drifts.len();
    let has_more = drifts.len() > MAX_LISTED;
    for drift in drifts.into_iter().take(MAX_LISTED) {
        let source = source.to_owned();
        let finding = Finding { source, drift };
        report.warnings.push(finding.to_string());
        report.findings.push(finding);
    }
    if has_more {
        let more = format!("CONTRACT: {source} — and more findings like these");
        report.warnings.push(more);
    }
}
