//! Who wrote an entry, and evidence for those who have no clone.

mod signer;

pub use crate::entry::act::Role;
pub use signer::{Signer, add_signer, revoke_signer, signers};
