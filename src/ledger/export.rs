use std::collections::HashSet;
use std::ops::ControlFlow;

use super::Ledger;
use super::audit::Plan;
use super::marks::Mark;
use super::violation::refuse_any;
use crate::Result;
use crate::entry::Entry;

impl Ledger {
    /// Shows `visit` every entry, oldest first, until it breaks.
    ///
    /// A ledger that does not verify is evidence, so its readable entries are
    /// still shown; the error comes after them.
    pub fn export(&self, mut visit: impl FnMut(&Entry) -> ControlFlow<()>) -> Result<()> {
        let seen = self.mark(Mark::Seen)?;
        let tip = self.existing_tip()?;
        let audit = self.audit(
            tip,
            Plan {
                watch: Vec::from_iter(seen),
                ..Plan::default()
            },
        )?;
        if audit.is_shallow {
            return Err(self.shallow_error());
        }
        let left_out: HashSet<_> = audit
            .state
            .left_out
            .iter()
            .map(|stray| stray.commit)
            .collect();
        self.forward(tip, None, |commit, entry, _| match entry {
            Some(entry) if !left_out.contains(&commit) => Ok(visit(&entry)),
            _ => Ok(ControlFlow::Continue(())),
        })?;
        refuse_any(&audit.violations, "the exported ledger")?;
        match seen {
            Some(seen) if self.has_lost(tip, seen, &audit)? => {
                Err(self.lost_head_error(seen, None)?)
            }
            _ => Ok(()),
        }
    }
}
