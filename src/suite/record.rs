//! Writes what a run found: its receipts, and then what they clear.

use std::collections::BTreeMap;

use super::options::Options;
use super::receipt::{Receipt, Tally};
use super::report::{Report, TestResult};
use crate::entry::Payload;
use crate::entry::act::VERDICT;
use crate::guard::Trial;
use crate::ledger::{Ledger, Needs, Writer, now};
use crate::repo::Checkout;
use crate::{Outcome, Result};

pub(super) struct Recording<'a> {
    pub ledger: &'a Ledger,
    pub options: &'a Options,
    /// What was tested, from before anything ran.
    pub checkout: Option<Checkout>,
    /// One for each suite.
    pub tallies: Vec<Tally>,
}

impl Recording<'_> {
    pub(super) fn record(
        &self,
        report: &mut Report,
        trial: &Trial<'_>,
        reads: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let Some(checkout) = self.checkout.as_ref().filter(|_| self.options.record) else {
            return Ok(());
        };
        let may_be_reference = self.options.base.is_none() && report.changed_suites.is_empty();
        let entries = Writer::of(self.ledger).write(Needs::Head, |draft| {
            let mut entries = Vec::new();
            for results in report.suites.iter().zip(&self.tallies) {
                let mut receipt = Receipt::new(results, checkout, self.options, may_be_reference);
                if report.changed_suites.contains(&results.0.name) {
                    receipt = receipt.of_changed_suite();
                }
                let payload = Payload::from_value(&serde_json::json!(receipt))?;
                entries.push(draft.add(now()?, &VERDICT.parse()?, &payload)?.entry);
            }
            Ok(entries)
        })?;
        let mut cleared = BTreeMap::new();
        for (suite, entry) in report.suites.iter_mut().zip(entries) {
            let seq = entry.seq();
            suite.receipt_seq = Some(seq);
            for test in suite.tests.iter().filter(|it| it.is_rebindable) {
                if test.result == TestResult::Cleared {
                    let reason = format!(
                        "cleared by the receipt at seq {seq}: both versions pass, and it kept its checks"
                    );
                    cleared.insert(test.name.clone(), (entry.hash(), reason));
                } else {
                    let reason =
                        format!("it kept its checks, but did not run for the receipt at seq {seq}");
                    cleared
                        .entry(test.name.clone())
                        .or_insert((entry.hash(), reason));
                }
            }
        }
        if self.options.bind && report.outcome() == Outcome::Holds {
            report.bound = Some(trial.bind(&cleared, reads)?);
        }
        Ok(())
    }
}
