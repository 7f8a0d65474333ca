//! The wording that the screen and the page share.

use std::cmp::Reverse;

use super::receipts::SuiteRow;
use super::rule::{Doubt, Standing};
use super::timeline::Aside;
use super::{Item, Overview, Row, Run};
use crate::Outcome;
use crate::check::registry::MaxAge;
use crate::entry::Timestamp;
use crate::ledger::Coverage;
pub(crate) use crate::text::{counted, grouped};
use crate::witness::Last;

/// A length of time, rounded down to one unit.
fn duration(millis: i64) -> String {
    match u64::try_from(millis / 60_000).unwrap_or(0) {
        0 => "under a minute".to_owned(),
        minutes @ 1..120 => counted(minutes, "minute"),
        minutes @ 120..2880 => counted(minutes / 60, "hour"),
        minutes => counted(minutes / 1440, "day"),
    }
}

pub(crate) fn between(start: Timestamp, end: Timestamp) -> String {
    duration(end.unix_millis() - start.unix_millis())
}

pub(crate) fn ago(time: Timestamp, now: Timestamp) -> String {
    aged(now.unix_millis() - time.unix_millis())
}

fn aged(millis: i64) -> String {
    match millis {
        ..=-60_000 => format!("{} from now", duration(-millis)),
        -59_999..60_000 => "just now".to_owned(),
        age => format!("{} ago", duration(age)),
    }
}

/// How much of a ledger was witnessed, when and by whom.
pub fn coverage_words(coverage: &Coverage) -> String {
    let when = (coverage.age_seconds).map_or("at no stated time".into(), |it| aged(it * 1000));
    match &*coverage.by.witnesses {
        [] => "by nobody, which the policy allows".to_owned(),
        names => format!(
            "{}, {when}, by {}; {} came after",
            counted(coverage.entries, "entry"),
            names.join(", "),
            grouped(coverage.entries_after)
        ),
    }
}

/// `2026-01-31 23:59`, in UTC.
pub(crate) fn minute(time: Timestamp) -> String {
    format!("{:.16}", time.to_string()).replace('T', " ")
}

/// Each doubt about a subject, and what became of its later verdicts.
fn remarks(standing: &Standing, aside: &Aside, max_age: Option<&MaxAge>) -> Vec<String> {
    let words = |doubt: &Doubt| match (doubt, &aside.retracted) {
        (Doubt::Retracted, Some((finding, reason))) => {
            let next = standing
                .outcome
                .map_or("", |_| ", and nothing has looked again");
            format!(
                "the finding at seq {} was retracted ({reason}){next}",
                finding.seq
            )
        }
        _ => doubt.words(max_age),
    };
    let elsewhere = (aside.elsewhere > 0).then(|| {
        let count = counted(aside.elsewhere, "later verdict");
        format!("{count} looked at other code or files")
    });
    standing.doubts.iter().map(words).chain(elsewhere).collect()
}

impl Row {
    pub(crate) fn remarks(&self) -> Vec<String> {
        remarks(&self.standing, &self.aside, self.max_age.as_ref())
    }
}

impl Doubt {
    fn words(self, max_age: Option<&MaxAge>) -> String {
        match (self, max_age) {
            (Self::Stale, Some(age)) => return format!("older than max_age {}", age.written),
            (Self::Stale, None) => "too old",
            (Self::NeverChecked, _) => "never checked",
            (Self::DefinitionChanged, _) => "its definition has changed since",
            (Self::FutureDated, _) => "dated in the future",
            (Self::NoRegistry, _) => "no registry to compare it with",
            (Self::LeftRegistry, _) => "not in the registry, so it does not count",
            (Self::Retracted, _) => "a finding was retracted",
            (Self::NoCommand, _) => "its spec has lost its 'run' command since",
            (Self::ShallowHistory, _) => {
                "this shallow clone cannot tell if that holds here, until `git fetch --unshallow`"
            }
        }
        .to_owned()
    }
}

impl Overview {
    /// When the ledger was last witnessed, if the project has a policy.
    pub fn witnessed(&self) -> Option<String> {
        match &self.witnessed {
            Last::NoPolicy | Last::BadPolicy(_) | Last::Contradicted(_) => None,
            Last::Never => Some("not that this clone knows".to_owned()),
            Last::Seen(coverage) => Some(coverage_words(coverage)),
        }
    }

    /// Each suite, with its last receipt. One that is for another tree has no outcome.
    pub fn suite_items(&self) -> Vec<Item> {
        let item = |row: &SuiteRow| Item {
            name: match &row.env {
                Some(env) => format!("{} ({env})", row.suite),
                None => row.suite.clone(),
            },
            outcome: row.outcome,
            detail: row.receipt.as_ref().map_or("never run".to_owned(), |it| {
                let place = match (it.is_for_this_tree, it.commit) {
                    (true, _) => "this tree".to_owned(),
                    (false, Some(commit)) => format!("another tree ({})", commit.short()),
                    (false, None) => "another tree".to_owned(),
                };
                format!(
                    "{} on {place} {}: {} (seq {})",
                    it.status,
                    ago(it.timestamp, self.now),
                    it.summary,
                    it.seq
                )
            }),
            is_retracted: false,
        };
        self.suites.iter().map(item).collect()
    }

    /// Each object in each environment, the worst first.
    pub fn object_items(&self) -> Vec<Item> {
        let item = |row: &Row| {
            let env = row.env.as_ref().map(|env| format!(" [{env}]"));
            Item {
                name: format!("{}{}", row.object, env.unwrap_or_default()),
                outcome: row.standing.outcome,
                detail: self.row_words(row),
                is_retracted: row.aside.retracted.is_some(),
            }
        };
        self.worst_first().into_iter().map(item).collect()
    }

    /// The last run of each bound spec, the worst first.
    pub fn run_items(&self) -> Vec<Item> {
        let mut items = Vec::from_iter(self.runs.iter().map(|run| Item {
            name: run.name.clone(),
            outcome: run.standing.outcome,
            detail: self.run_words(run),
            is_retracted: run.aside.retracted.is_some(),
        }));
        items.sort_by_key(|item| Reverse(item.outcome));
        items
    }

    /// How many guards are bound, and how they and their last runs stand.
    pub fn guard_counts(&self) -> String {
        let bindings = &self.verification.bindings;
        if bindings.total == 0 {
            return "none bound".to_owned();
        }
        let runs = |outcome| {
            self.runs
                .iter()
                .filter(|run| run.standing.outcome == Some(outcome))
                .count()
        };
        let counts = [
            (bindings.total, "bound"),
            (bindings.intact, "intact"),
            (bindings.approved, "approved"),
            (bindings.drifted, "drifted"),
            (bindings.missing, "missing"),
            (runs(Outcome::Holds), "held when last run"),
            (runs(Outcome::Finding), "violated when last run"),
        ];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts
            .map(|(count, what)| format!("{} {what}", grouped(*count as u64)))
            .collect();
        counts.join(", ")
    }

    pub(crate) fn run_words(
        &self,
        Run {
            verdict,
            standing,
            aside,
            ..
        }: &Run,
    ) -> String {
        let doubts = remarks(standing, aside, None)
            .into_iter()
            .map(|it| format!("; {it}"));
        let (status, when) = (&verdict.status, ago(verdict.at, self.now));
        format!("last run {when}: {status}{}", doubts.collect::<String>())
    }

    /// The worst first, and else in the registry's order.
    pub(crate) fn worst_first(&self) -> Vec<&Row> {
        let mut rows: Vec<_> = self.objects.iter().collect();
        rows.sort_by_key(|row| Reverse(row.standing.outcome));
        rows
    }

    fn row_words(&self, row: &Row) -> String {
        let verdict = row.track.as_ref().map(|track| {
            let (last, since) = (track.deciding.verdict(), track.since());
            let weakness = last.summary.as_ref().map(|it| format!(" ({it})"));
            format!(
                "{}{} since {} UTC, checked {}",
                last.status,
                weakness.unwrap_or_default(),
                minute(since),
                ago(last.at, self.now)
            )
        });
        verdict
            .into_iter()
            .chain(row.remarks())
            .collect::<Vec<_>>()
            .join("; ")
    }
}
