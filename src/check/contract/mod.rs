//! What a summary source promised, against what it did: the registry's fields,
//! its tool's own schema, and its pinned tools.

mod fields;
mod finding;
pub(crate) mod pins;
mod schema;

pub use finding::{Drift, Finding};
pub use pins::Pins;

use super::{Answer, Report, Status};
use crate::registry::Contract;
use crate::source::{Evidence, MAX_LISTED, Probe};

pub(super) fn apply(
    contract: &Contract,
    answers: &[Answer],
    pins: &Pins,
    probe: &Probe,
    report: &mut Report,
) {
    for answer in answers {
        let source = &answer.declared.name;
        let mut drifts = Vec::new();
        if let Ok(Evidence::Payload {
            payload, schema, ..
        }) = answer.result.as_ref().map(|reading| &reading.evidence)
        {
            drifts.extend(fields::drift(&contract.fields, payload));
            drifts.extend(
                schema
                    .iter()
                    .flat_map(|schema| schema::drift(schema, payload)),
            );
        }
        match pins.drift(answer, probe) {
            Ok(found) => drifts.extend(found),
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
        if contract.enforced
            && drifts.iter().any(Drift::breaks)
            && report.status != Status::Divergent
        {
            report.status = Status::ContractMismatch;
        }
        report.standing.contract_unchecked |=
            contract.enforced && drifts.contains(&Drift::SchemaUnusable);
        report.standing.contract_warnings += drifts.len();
        let unlisted = drifts.len().saturating_sub(MAX_LISTED);
        for drift in drifts.into_iter().take(MAX_LISTED) {
            let finding = Finding {
                source: source.clone(),
                drift,
            };
            report.warnings.push(finding.to_string());
            report.findings.push(finding);
        }
        if unlisted > 0 {
            report
                .warnings
                .push(format!("CONTRACT: {source} — and {unlisted} more findings"));
        }
    }
}
