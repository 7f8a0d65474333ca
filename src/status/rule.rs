//! How a recorded verdict counts today. There is no I/O and no clock here.

use serde::Serialize;

use super::deciding::Deciding;
use super::timeline::Aside;
use super::verdict::Verdict;
use crate::Outcome;
use crate::entry::{Digest, Timestamp};

/// What the registry says of an object.
#[derive(Clone, Copy)]
pub(super) enum Definition<'a> {
    Declared {
        digest: &'a str,
        max_age: Option<i64>,
    },
    /// The registry does not have it.
    Gone,
    /// There is no registry to ask.
    Unknown,
}

/// Why a verdict may not describe the present.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Doubt {
    NeverChecked,
    DefinitionChanged,
    Stale,
    FutureDated,
    NoRegistry,
    LeftRegistry,
    Retracted,
    NoCommand,
    ShallowHistory,
}

/// How something counts, and why that may be worse than its verdict.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Standing {
    /// `None` for what no longer counts.
    pub outcome: Option<Outcome>,
    pub doubts: Vec<Doubt>,
}

impl Standing {
    /// A doubt spoils a pass. It never excuses a finding.
    fn new<const N: usize>(verdict: &Verdict, doubts: [(bool, Doubt); N]) -> Self {
        let doubts = doubts.into_iter().filter(|(applies, _)| *applies);
        let doubts: Vec<_> = doubts.map(|(_, doubt)| doubt).collect();
        let least = if doubts.is_empty() {
            Outcome::Holds
        } else {
            Outcome::Unverified
        };
        let outcome = Some(verdict.outcome.max(least));
        Self { outcome, doubts }
    }

    /// Adds what the verdicts around the deciding one call into doubt.
    pub(super) fn beside(mut self, deciding: Option<&Deciding>, aside: &Aside) -> Self {
        let Some(mut outcome) = self.outcome else {
            return self;
        };
        if deciding.is_some_and(Deciding::needs_history) {
            outcome = Outcome::Unverified;
            self.doubts.push(Doubt::ShallowHistory);
        }
        // To retract a finding is not to have looked again.
        let retracted = aside.retracted.as_ref().map(|_| Doubt::Retracted);
        for doubt in retracted
            .into_iter()
            .chain(aside.lacks_command.then_some(Doubt::NoCommand))
        {
            outcome = outcome.max(Outcome::Unverified);
            self.doubts.push(doubt);
        }
        self.outcome = Some(outcome);
        self
    }

    pub(super) fn only(outcome: Option<Outcome>, doubt: Doubt) -> Self {
        let doubts = vec![doubt];
        Self { outcome, doubts }
    }
}

pub(super) fn of_object(
    last: Option<&Verdict>,
    definition: Definition,
    now: Timestamp,
) -> Standing {
    let Some(last) = last else {
        return Standing::only(Some(Outcome::Unverified), Doubt::NeverChecked);
    };
    let future = (last.is_after(now), Doubt::FutureDated);
    match definition {
        // It can never be checked again, so it would decide the result for ever.
        Definition::Gone => Standing::only(None, Doubt::LeftRegistry),
        Definition::Unknown => Standing::new(last, [(true, Doubt::NoRegistry), future]),
        Definition::Declared { digest, max_age } => {
            let changed = last.digest.is_none_or(|it| it.to_string() != digest);
            let stale = max_age.is_some_and(|max_age| last.age(now) > max_age);
            Standing::new(
                last,
                [
                    (changed, Doubt::DefinitionChanged),
                    (stale, Doubt::Stale),
                    future,
                ],
            )
        }
    }
}

/// `versions` are the digests that the guard may rightly have.
pub(super) fn of_run(last: &Verdict, versions: &[Digest], now: Timestamp) -> Standing {
    let changed = last.digest.is_none_or(|it| !versions.contains(&it));
    let future = (last.is_after(now), Doubt::FutureDated);
    Standing::new(last, [(changed, Doubt::DefinitionChanged), future])
}

#[cfg(test)]
mod tests {
    use super::super::lineage::Position;
    use super::Doubt::*;
    use super::*;
    use crate::Outcome::*;

    const HOUR: i64 = 3_600_000;

    fn hour(hour: i64) -> Timestamp {
        Timestamp::from_unix_millis(hour * HOUR).unwrap()
    }

    fn verdict(outcome: Outcome, at: i64) -> Verdict {
        Verdict {
            seq: 1,
            at: hour(at),
            status: String::new(),
            outcome,
            digest: Some(Digest::ZERO),
            summary: None,
            max_age: None,
            count_diff: None,
            position: Position::Anywhere,
        }
    }

    /// At hour 100, with the definition unchanged.
    fn judged(last: Option<Verdict>, max_hours: Option<i64>) -> Standing {
        let (digest, max_age) = (&*Digest::ZERO.to_string(), max_hours.map(|it| it * HOUR));
        of_object(
            last.as_ref(),
            Definition::Declared { digest, max_age },
            hour(100),
        )
    }

    fn defined(outcome: Outcome, definition: Definition) -> Standing {
        of_object(Some(&verdict(outcome, 99)), definition, hour(100))
    }

    fn unverified(doubt: Doubt) -> Standing {
        Standing::only(Some(Unverified), doubt)
    }

    #[test]
    fn a_current_verdict_counts_as_it_did() {
        for outcome in [Holds, Unverified, Finding] {
            let standing = judged(Some(verdict(outcome, 99)), Some(2));
            assert_eq!((standing.outcome, standing.doubts), (Some(outcome), vec![]));
        }
    }

    #[test]
    fn an_object_that_was_never_checked_is_unverified() {
        assert_eq!(judged(None, None), unverified(NeverChecked));
    }

    #[test]
    fn a_pass_lasts_for_max_age_or_else_for_ever() {
        let old = || Some(verdict(Holds, 64));
        assert_eq!(judged(old(), Some(36)).outcome, Some(Holds));
        assert_eq!(judged(old(), Some(35)), unverified(Stale));
        assert_eq!(judged(old(), None).outcome, Some(Holds));
    }

    #[test]
    fn a_pass_under_another_definition_is_unverified() {
        let other = Definition::Declared {
            digest: "other",
            max_age: None,
        };
        assert_eq!(defined(Holds, other), unverified(DefinitionChanged));
    }

    #[test]
    fn a_pass_from_the_future_is_unverified() {
        assert_eq!(
            judged(Some(verdict(Holds, 101)), None),
            unverified(FutureDated)
        );
    }

    #[test]
    fn a_pass_with_no_registry_to_compare_is_unverified() {
        assert_eq!(defined(Holds, Definition::Unknown), unverified(NoRegistry));
    }

    #[test]
    fn no_doubt_excuses_a_finding() {
        let other = Definition::Declared {
            digest: "other",
            max_age: Some(1),
        };
        assert_eq!(defined(Finding, other).outcome, Some(Finding));
        assert_eq!(defined(Finding, Definition::Unknown).outcome, Some(Finding));
    }

    #[test]
    fn an_object_that_left_the_registry_does_not_count() {
        assert_eq!(
            defined(Finding, Definition::Gone),
            Standing::only(None, LeftRegistry)
        );
    }

    #[test]
    fn a_run_of_another_version_of_a_guard_is_unverified() {
        let run = |versions| of_run(&verdict(Holds, 99), versions, hour(100));
        assert_eq!(run(&[Digest::ZERO]).outcome, Some(Holds));
        assert_eq!(run(&[]), unverified(DefinitionChanged));
    }

    #[test]
    fn ledger_order_decides_unless_a_later_dated_verdict_is_worse() {
        let decided = |earlier: Verdict, last: Verdict| {
            let mut deciding = Deciding::new(last);
            deciding.meet(&earlier, hour(100), &|_, _| true);
            deciding.verdict().outcome
        };
        assert_eq!(decided(verdict(Finding, 1), verdict(Holds, 2)), Holds);
        assert_eq!(decided(verdict(Finding, 3), verdict(Holds, 2)), Finding);
        assert_eq!(decided(verdict(Holds, 3), verdict(Finding, 2)), Finding);
        assert_eq!(decided(verdict(Finding, 900), verdict(Holds, 2)), Holds);
    }
}
