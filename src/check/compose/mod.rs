//! Whether what one source gives is what another takes, going by the schemas
//! in the registry. Nothing is run.

mod fit;
mod schema;

use serde::Serialize;

use crate::check::registry::Registry;
use crate::{Outcome, Result};

/// Whether one source's output fits another's input.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Composition {
    /// The output is known to fit.
    pub composable: bool,
    /// The source that gives.
    pub from: String,
    /// The source that takes.
    pub to: String,
    /// Why it fits, does not, or cannot be judged.
    pub reason: String,
    /// The output is known not to fit.
    pub adapter_needed: bool,
}

impl Composition {
    /// A fit holds, and a misfit is a finding.
    pub fn outcome(&self) -> Outcome {
        match (self.composable, self.adapter_needed) {
            (true, _) => Outcome::Holds,
            (_, true) => Outcome::Finding,
            _ => Outcome::Unverified,
        }
    }
}

/// Compares the `output_schema` of `from` with the `input_schema` of `to`.
pub fn compose(registry: &Registry, from: &str, to: &str) -> Result<Composition> {
    let (giver, taker) = (registry.source(from)?, registry.source(to)?);
    let (outcome, reason) = match (&giver.output_schema, &taker.input_schema) {
        (None, _) => (
            Outcome::Unverified,
            format!("{from} declares no output_schema"),
        ),
        (_, None) => (
            Outcome::Unverified,
            format!("{to} declares no input_schema"),
        ),
        (Some(output), Some(input)) => fit::judge(&schema::read(output), &schema::read(input)),
    };
    Ok(Composition {
        composable: outcome == Outcome::Holds,
        from: from.to_owned(),
        to: to.to_owned(),
        reason,
        adapter_needed: outcome == Outcome::Finding,
    })
}
