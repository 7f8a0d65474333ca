//! The retractions that end verdicts. They are met first, as the ledger is read backward.

use std::collections::HashMap;

use super::verdict::text;
use crate::entry::act::{Act, Role};
use crate::entry::{CommitId, Digest, Entry, Timestamp};
use crate::ledger::{ChainReport, History};
use crate::{Outcome, Result};

#[derive(Default)]
pub(super) struct Withdrawn {
    claims: HashMap<Digest, Withdrawal>,
    /// The labels that were ended, and when.
    labels: HashMap<String, (Timestamp, String)>,
}

struct Withdrawal {
    reason: String,
    /// Whether an admin signed it, or there were no signers.
    may_excuse: bool,
}

impl Withdrawn {
    pub(super) fn add(
        &mut self,
        entry: &Entry,
        commit: CommitId,
        chain: &ChainReport,
        history: History,
    ) -> Result<()> {
        let Ok(Some(Act::Retraction { claim, reason, .. })) = Act::of(entry) else {
            return Ok(());
        };
        let has_signers = |state: &&crate::chain::State| {
            (state.signers.first()).is_some_and(|first| first.added_at < entry.seq())
        };
        let may_excuse = match chain.state.as_ref().filter(has_signers) {
            Some(state) => (history.seal_of(commit)?.key())
                .and_then(|key| state.signer_at(key, entry.seq()))
                .is_some_and(|signer| signer.role == Role::Admin),
            None => true,
        };
        let reason = crate::text::excerpt(&reason, 200).into_owned();
        if let Some(env) = text(entry.members(["env"])[0]).filter(|_| may_excuse) {
            let end = (entry.timestamp(), reason.clone());
            self.labels.entry(env).or_insert(end);
        }
        if may_excuse || !self.claims.contains_key(&claim) {
            self.claims.insert(claim, Withdrawal { reason, may_excuse });
        }
        Ok(())
    }

    /// Why the label of the verdict in `entry` was ended, if it was.
    pub(super) fn ending(&self, entry: &Entry, env: Option<&str>) -> Option<&str> {
        let (end, reason) = self.labels.get(env?)?;
        // A replay can put the end of a label after verdicts that its author never saw.
        (entry.timestamp() <= *end).then_some(reason)
    }

    /// Why the verdict in `entry` no longer counts, if it was retracted by someone who may.
    pub(super) fn reason(
        &self,
        entry: &Entry,
        env: Option<&str>,
        outcome: Outcome,
    ) -> Option<&str> {
        if let Some(reason) = self.ending(entry, env) {
            return Some(reason);
        }
        if self.claims.is_empty() {
            return None;
        }
        let withdrawal = self.claims.get(&entry.claim_id())?;
        let is_pass = entry.says_it_holds() && outcome != Outcome::Finding;
        (withdrawal.may_excuse || is_pass).then_some(&withdrawal.reason)
    }
}
