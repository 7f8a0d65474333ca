//! An overview as lines of text.

use std::cmp::Reverse;

use super::words::{ago, counted, minute};
use super::{Overview, RegistryState, Row, Run};
use crate::Outcome;
use crate::guard::Status;
use crate::text::printable;

const MOST_PROBLEMS: usize = 5;
const MOST_ROWS: usize = 30;

impl Overview {
    /// The screen that `status` prints, without its last line. No line starts with
    /// a user's text, but pass each through [`printable`] for a terminal.
    pub fn lines(&self) -> Vec<String> {
        let mut lines = self.ledger_lines();
        if self.verification.chain.ok {
            lines.push(match &self.remote {
                Some(remote) => format!("remote:  {remote}"),
                None => "remote:  none".to_owned(),
            });
            lines.extend(self.guard_lines());
            lines.extend(self.object_lines());
        } else {
            lines.push("guards and objects: unknown, without a ledger that verifies".to_owned());
        }
        let blind_spots = self.blind_spots().into_iter();
        lines.extend(blind_spots.map(|why| format!("UNVERIFIED: {why}")));
        lines
    }

    fn ledger_lines(&self) -> Vec<String> {
        let chain = &self.verification.chain;
        let state = match chain.outcome() {
            Outcome::Holds => format!("intact, {}", counted(chain.entries, "entry")),
            Outcome::Unverified => "not verified".to_owned(),
            Outcome::Finding => format!(
                "BROKEN, {}",
                counted(chain.violations.len() as u64, "violation")
            ),
        };
        let strays = match chain.left_out.len() {
            0 => String::new(),
            count => format!(", {} left out", counted(count as u64, "stray commit")),
        };
        let violations = chain.violations.iter().map(|it| format!("  {it}"));
        let unverified = chain
            .unverified
            .iter()
            .map(|why| format!("  UNVERIFIED: {why}"));
        let heading = format!("ledger:  {state}{strays}");
        listed(
            heading,
            violations.chain(unverified),
            MOST_PROBLEMS,
            "verify",
        )
    }

    fn guard_lines(&self) -> Vec<String> {
        let bindings = &self.verification.bindings;
        let heading = format!("guards:  {}", self.guard_counts());
        let failing = (bindings.guards.iter())
            .filter(|guard| guard.fails || guard.status == Status::Unverified)
            .map(|guard| format!("  {guard}"));
        let runs = (self.runs.iter())
            .filter(|run| run.standing.outcome != Some(Outcome::Holds))
            .map(|run| {
                format!(
                    "  {}: {}: {}",
                    label(run.standing.outcome),
                    run.name,
                    self.run_words(run)
                )
            });
        let unverified = bindings
            .unverified
            .iter()
            .map(|why| format!("  UNVERIFIED: {why}"));
        listed(
            heading,
            runs.chain(failing).chain(unverified),
            MOST_PROBLEMS,
            "status --json",
        )
    }

    pub(crate) fn guard_counts(&self) -> String {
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
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        counts.join(", ")
    }

    pub(crate) fn run_words(
        &self,
        Run {
            verdict, standing, ..
        }: &Run,
    ) -> String {
        let doubts = standing
            .doubts
            .iter()
            .map(|it| format!("; {}", it.words(None)));
        let (status, when) = (&verdict.status, ago(verdict.at, self.now));
        format!("last run {when}: {status}{}", doubts.collect::<String>())
    }

    /// The worst first, and else in the registry's order.
    pub(crate) fn worst_first(&self) -> Vec<&Row> {
        let mut rows: Vec<_> = self.objects.iter().collect();
        rows.sort_by_key(|row| Reverse(row.standing.outcome));
        rows
    }

    fn object_lines(&self) -> Vec<String> {
        let heading = match self.registry {
            RegistryState::Absent => "objects: there is no registry",
            _ => "objects:",
        };
        let rows = self.worst_first();
        let widths = rows
            .iter()
            .take(MOST_ROWS)
            .map(|row| title(row).chars().count());
        let width = widths.max().unwrap_or(0).min(40);
        let line = |row: &&Row| {
            let (label, title) = (label(row.standing.outcome), title(row));
            format!("  {label:10}  {title:width$}  {}", self.row_words(row))
        };
        listed(
            heading.to_owned(),
            rows.iter().map(line),
            MOST_ROWS,
            "status --json",
        )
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
        let doubts = row
            .standing
            .doubts
            .iter()
            .map(|it| it.words(row.max_age.as_ref()));
        verdict
            .into_iter()
            .chain(doubts)
            .collect::<Vec<_>>()
            .join("; ")
    }
}

fn title(row: &Row) -> String {
    let env = row.env.as_ref().map(|env| format!(" [{env}]"));
    printable(&format!("{}{}", row.object, env.unwrap_or_default())).into_owned()
}

fn label(outcome: Option<Outcome>) -> &'static str {
    match outcome {
        Some(Outcome::Holds) => "ok",
        Some(Outcome::Unverified) => "UNVERIFIED",
        Some(Outcome::Finding) => "FAIL",
        None => "gone",
    }
}

fn listed(
    heading: String,
    mut items: impl Iterator<Item = String>,
    most: usize,
    command: &str,
) -> Vec<String> {
    let mut lines = vec![heading];
    lines.extend(items.by_ref().take(most));
    match items.count() {
        0 => {}
        more => lines.push(format!("  and {more} more: `git meta {command}` lists all")),
    }
    lines
}
