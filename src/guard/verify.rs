//! `verify`: the chain, then the bindings.

use std::io::Read;

use crate::chain::{Checkpoint, Policy};
use crate::entry::Seq;
use crate::guard::{BindingsReport, Scope, check_bindings};
use crate::ledger::{self, ChainReport, Depth, Expected, Ledger, Reader};
use crate::{Outcome, Result};

/// What to verify.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// How much of the chain.
    pub depth: Depth,
    /// Which files the bindings are compared with.
    pub scope: Scope,
    /// Take the bindings as of this entry, named as for [`Reader::find`].
    pub at: Option<String>,
    /// A checkpoint that the ledger must extend, with its name in the report. It
    /// replaces the committed `config/ledger.checkpoint`, and that of the base.
    pub checkpoint: Option<(String, Checkpoint)>,
    /// Whose signatures the checkpoint needs.
    pub policy: Option<Policy>,
}

impl Options {
    fn checkpoints(&self, repository: Option<&Ledger>) -> Vec<Expected> {
        match (&self.checkpoint, repository) {
            (Some((source, checkpoint)), _) => vec![Expected::given(source, checkpoint)],
            (None, Some(ledger)) => {
                let own = Expected::committed(ledger, self.scope.rev.as_deref());
                let base = self.scope.base.as_deref();
                let base = base.and_then(|base| Expected::of_base(ledger, base));
                own.into_iter().chain(base).collect()
            }
            (None, None) => Vec::new(),
        }
    }
}

/// The result of `verify`.
#[derive(Clone, Debug)]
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
    fn new(chain: ChainReport, repository: Option<&Ledger>, scope: &Scope) -> Result<Self> {
        let mut bindings = match (&chain.state, repository) {
            (None, _) => {
                BindingsReport::unchecked(0, "without the whole ledger, its bindings are unknown")
            }
            (Some(state), None) if state.bindings.is_empty() => BindingsReport::of_none(),
            (Some(state), None) => BindingsReport::unchecked(
                state.bindings.len(),
                "there is no repository here to compare the guards with",
            ),
            (Some(state), Some(ledger)) => match check_bindings(ledger, &state.bindings, scope) {
                // An error in reading the files must not hide a finding in the chain.
                Err(error) if chain.outcome() == Outcome::Finding => {
                    BindingsReport::unchecked(state.bindings.len(), &error.to_string())
                }
                result => result?,
            },
        };
        if chain.state.is_some() && !chain.violations.is_empty() {
            bindings.ok = false;
            bindings
                .unverified
                .push("a ledger with violations may have lost bindings".to_owned());
        }
        Ok(Self {
            ok: chain.ok && bindings.ok,
            chain,
            bindings,
        })
    }

    /// How it ended.
    pub fn outcome(&self) -> Outcome {
        self.chain.outcome().max(self.bindings.outcome())
    }
}

/// Verifies a repository's ledger. If the chain holds, this clone remembers its head.
pub fn repository(ledger: &Ledger, options: &Options) -> Result<Verification> {
    let at = options
        .at
        .as_deref()
        .map(|entry| Reader::of(ledger).find(entry))
        .transpose()?;
    let at = at.map(|record| record.entry.seq());
    let chain = chain(ledger, options, at)?;
    let mut result = Verification::new(chain, Some(ledger), &options.scope)?;
    result.bindings.notes.extend(
        at.map(|seq| {
            format!("the bindings are those as of seq {seq}; later ones were not checked")
        }),
    );
    Ok(result)
}

/// The chain alone, with its state as of `at`.
pub(crate) fn chain(ledger: &Ledger, options: &Options, at: Option<Seq>) -> Result<ChainReport> {
    let checkpoints = options.checkpoints(Some(ledger));
    let reader = Reader::of(ledger);
    let base = options.scope.base.as_deref();
    let base = base.and_then(|rev| ledger.repo.remote_in(rev));
    let mut chain = reader.verify_chain(options.depth, at, &checkpoints, base.as_deref())?;
    reader.compare_copies(&mut chain, options.depth, base.as_deref())?;
    chain.require_quorum(options.policy.as_ref())?;
    Ok(chain)
}

/// Verifies a JSON Lines ledger. Its guards, if it has any, are compared with
/// the files of `repository`. All of it is checked, whatever the `depth` and `at`.
pub fn file(
    input: impl Read,
    repository: Option<&Ledger>,
    options: &Options,
) -> Result<Verification> {
    let mut chain = ledger::verify_file(input, &options.checkpoints(repository))?;
    chain.require_quorum(options.policy.as_ref())?;
    Verification::new(chain, repository, &options.scope)
}
