//! `verify`: the chain, then the bindings.

use std::io::Read;

use serde::Serialize;

use crate::ledger::{self, ChainReport, Depth, Ledger};
use crate::{Outcome, Result};

/// What to verify.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How much of the chain.
    pub depth: Depth,
}

/// How the bound guards compare with the files.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct BindingsReport {
    /// Whether all were checked, and hold.
    pub ok: bool,
    /// How many guards are bound.
    pub total: usize,
    /// How many are as they were bound.
    pub intact: usize,
    /// How many have changed.
    pub drifted: usize,
    /// How many are gone.
    pub missing: usize,
}

/// The result of `verify`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether everything was checked, and holds.
    pub ok: bool,
    /// The chain.
    pub chain: ChainReport,
    /// The guards.
    pub bindings: BindingsReport,
}

impl Verification {
    fn new(chain: ChainReport) -> Self {
        let total = chain.state.as_ref().map(|state| state.bindings.len());
        let bindings = BindingsReport {
            ok: total == Some(0),
            total: total.unwrap_or(0),
            ..Default::default()
        };
        Self {
            ok: chain.ok && bindings.ok,
            chain,
            bindings,
        }
    }

    /// How it ended.
    pub fn outcome(&self) -> Outcome {
        let bindings = if self.bindings.ok {
            Outcome::Holds
        } else {
            Outcome::Unverified
        };
        self.chain.outcome().max(bindings)
    }
}

/// Verifies a repository's ledger.
pub fn repository(ledger: &Ledger, options: &Options) -> Result<Verification> {
    ledger
        .verify_chain(options.depth, None)
        .map(Verification::new)
}

/// Verifies a JSON Lines ledger.
pub fn file(input: impl Read) -> Result<Verification> {
    ledger::verify_file(input).map(Verification::new)
}
