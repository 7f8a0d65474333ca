//! The rules of a ledger. Nothing here opens a file or reads a clock.
//!
//! A *chain* is a list of entries in which each names the hash of the one before.
//! Each entry is first checked by itself, which gives a [`Step`]. The [`Verifier`]
//! then takes the steps from the oldest: it checks their links and the signer policy,
//! and adds them up to a [`State`]. Every reader and writer feeds that one machine,
//! so none can accept what another refuses.

mod descent;
mod inspect;
mod lazy;
mod policy;
pub(crate) mod proof;
pub(crate) mod state;
mod step;
mod verifier;
mod violation;

pub(crate) use descent::{Descent, Excuses};
pub(crate) use inspect::{Inspected, examine, inspect};
pub(crate) use lazy::Packed;
pub use proof::{Checkpoint, CheckpointKey, Policy, Proof, ProofReport, VerifierKey, Witnessed};
pub use state::LeftOut;
pub(crate) use state::{Bindings, Head, State};
pub(crate) use step::{Place, Step};
pub(crate) use verifier::Verifier;
pub(crate) use violation::refuse_any;
pub use violation::{Violation, ViolationKind};
