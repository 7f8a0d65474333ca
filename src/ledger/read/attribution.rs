//! Naming who signed what is read.

use crate::Result;
use crate::chain::ViolationKind;
use crate::entry::CommitId;
use crate::entry::seal::Seal;
use crate::ledger::Ledger;
use crate::ledger::audit::{Audit, Auditor};
use crate::ledger::history::{History, Record, Walk};

/// Puts the signer's name on records. The signers are read at the first signature.
pub(super) struct Attribution<'l> {
    auditor: Auditor<'l>,
    walk: Walk<'l>,
    tip: CommitId,
    audit: Option<Audit>,
}

impl<'l> Attribution<'l> {
    pub(super) fn new(ledger: &'l Ledger, tip: CommitId) -> Result<Self> {
        let mut this = Self {
            auditor: Auditor::of(ledger),
            walk: History::of(ledger).walk(tip)?,
            tip,
            audit: None,
        };
        // Under a signed tip, an older entry without a signature may be a violation.
        this.seal_of(tip)?;
        Ok(this)
    }

    fn seal_of(&mut self, commit: CommitId) -> Result<Seal> {
        let seal = self.walk.seal_of(commit)?;
        if self.audit.is_none() && seal != Seal::Unsigned {
            self.audit = Some(self.auditor.catch_up_to(self.tip)?);
        }
        Ok(seal)
    }

    pub(super) fn name(&mut self, record: &mut Record) -> Result<()> {
        let (seal, commit) = (self.seal_of(record.commit)?, Some(record.commit));
        if let Some(audit) = &self.audit {
            record.name_signer(seal, &audit.state);
            let own = audit.violations.iter().filter(|it| it.commit == commit);
            let breaches = own.filter(|it| it.kind == ViolationKind::BadSignature);
            record.violations.extend(breaches.cloned());
        }
        Ok(())
    }
}
