use serde::Serialize;

use super::Reader;
use crate::Result;
use crate::entry::Seq;
use crate::entry::act::Role;

/// A key that may sign entries, or once could.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Signer {
    /// Whose it is.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// Whether it may record what a run of the tests has cleared.
    pub ci: bool,
    /// The public key, as OpenSSH writes it.
    pub key: String,
    /// Its fingerprint, as `ssh-keygen -l` prints it.
    pub fingerprint: String,
    /// The seq of the entry that added it.
    pub added_at_seq: Seq,
    /// The seq of the entry that revoked it.
    pub revoked_at_seq: Option<Seq>,
}

impl Reader<'_> {
    /// Every signer that the ledger ever had, oldest first.
    pub fn signers(&self) -> Result<Vec<Signer>> {
        let signers = self.state()?.signers.into_iter().map(|signer| Signer {
            fingerprint: signer.id.to_string(),
            name: signer.name,
            role: signer.role,
            ci: signer.is_ci,
            key: signer.key,
            added_at_seq: signer.added_at,
            revoked_at_seq: signer.revoked_at,
        });
        Ok(signers.collect())
    }
}
