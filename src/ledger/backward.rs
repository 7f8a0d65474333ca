//! Reading a chain that has just been verified.

use std::collections::HashSet;

use super::{ChainReport, Ledger};
use crate::entry::{Entry, commit};
use crate::{Error, Result};

impl Ledger {
    /// Shows `visit` exactly the entries that `chain` passed, newest first. It
    /// uses no cache, and does not see what was appended since.
    pub(crate) fn backward(
        &self,
        chain: &ChainReport,
        mut visit: impl FnMut(&Entry),
    ) -> Result<()> {
        let Some(tip) = chain.head_commit else {
            return Ok(());
        };
        let left_out: HashSet<_> = chain.left_out.iter().map(|stray| stray.commit).collect();
        let changed = || {
            Error::io(
                "read the ledger",
                "its commits changed after they were verified",
            )
        };
        let mut walk = self.walk(tip)?;
        while let Some((id, bytes)) = walk.read_next()? {
            if !left_out.contains(&id) {
                let decoded = commit::decode(bytes, self.store.dialect());
                visit(&decoded.map_err(|_| changed())?.entry);
            }
        }
        walk.obstacle.map_or(Ok(()), |_| Err(changed()))
    }
}
