//! Who wrote an entry, and evidence for those who have no clone.

mod signer;

pub use crate::entry::act::Role;
pub use signer::{Signer, add_signer, revoke_signer, signers};

mod checkpoint;
mod note_key;
mod proof;
mod prove;
pub(crate) mod tree;

pub use checkpoint::Checkpoint;
pub use note_key::{CheckpointKey, VerifierKey};
pub use proof::{Proof, ProofReport};
pub use prove::Prover;
