//! The top of the page: the worst outcome, and a line for all that does not hold.

use std::cmp::Reverse;

use maud::{Markup, html};

use super::text::{class, left_out, shown, symbol};
use super::{difference, objects, suites};
use crate::Outcome;
use crate::guard::verify::Verification;
use crate::status::words::counted;
use crate::status::{Overview, Row};

const MOST_LINES: usize = 20;

/// A line, with the outcome that it stands for. A note has none.
type Line = (Option<Outcome>, Markup);

pub(super) fn headline(overview: &Overview) -> String {
    let result = &overview.verification;
    let worst = overview.outcome();
    let objects = overview
        .objects
        .iter()
        .filter(|it| it.standing.outcome == Some(worst));
    let mut objects: Vec<_> = objects.map(|row| &row.object).collect();
    objects.dedup();
    let objects = objects.len() as u64;
    match (result.chain.outcome(), result.outcome(), worst) {
        (Outcome::Finding, ..) => "Verify failed: the ledger was altered or damaged".into(),
        (_, Outcome::Finding, _) => "Verify failed: a guard has changed or is missing".into(),
        (.., Outcome::Finding) if objects > 0 => format!("Failing: {}", counted(objects, "object")),
        (.., Outcome::Finding)
            if overview
                .suite_items()
                .iter()
                .any(|it| it.outcome == Some(worst)) =>
        {
            "Failing: the tests did not pass on this tree".into()
        }
        (.., Outcome::Finding) => "Failing: a guard was violated when last run".into(),
        (.., Outcome::Unverified) => "Not verified: something could not be checked".into(),
        (.., Outcome::Holds) => "The ledger verifies, and nothing fails".into(),
    }
}

pub(super) fn section(overview: &Overview) -> Markup {
    let (chain, outcome) = (&overview.verification.chain, Some(overview.outcome()));
    let mut lines = verify_lines(&overview.verification);
    if chain.ok {
        lines.extend(verdict_lines(overview));
    }
    lines.sort_by_key(|(outcome, _)| Reverse(*outcome));
    let more = lines.len().saturating_sub(MOST_LINES) as u64;
    html! {
        section #verify.banner.(class(outcome)) {
            h2 { (headline(overview)) }
            @if !lines.is_empty() {
                ul { @for (outcome, line) in lines.iter().take(MOST_LINES) { li { (symbol(*outcome)) span { (line) } } } }
            }
            @if more > 0 {
                (left_out(&format!("{}; git meta verify and git meta status tell the rest", counted(more, "more line"))))
            }
            @if let Some(head) = chain.head.filter(|_| chain.ok) {
                p.quiet {
                    "The ledger is an unbroken chain of " (counted(chain.entries, "entry"))
                    ", up to " code title=(head) { (head.short()) } "."
                    @if let Some(witnessed) = overview.witnessed() { " Witnessed: " (shown(&witnessed)) "." }
                }
            } @else {
                p { "The ledger's entries cannot be trusted, so this page shows no object, guard or entry." }
            }
        }
    }
}

fn verify_lines(
    Verification {
        chain, bindings, ..
    }: &Verification,
) -> Vec<Line> {
    let violations = chain
        .violations
        .iter()
        .map(|it| (Some(Outcome::Finding), shown(&it.to_string())));
    let guards = bindings.guards.iter().filter(|guard| guard.fails).map(|guard| {
        let line = guard.line.map(|line| format!(":{line}")).unwrap_or_default();
        let detail = guard.detail.replace(&format!(" at {}{line}", guard.path), "");
        let words = html! { b { (shown(&guard.name)) } " at " code { (shown(&guard.path)) (line) } ": " (shown(&detail)) };
        (Some(Outcome::Finding), words)
    });
    let unverified = chain.unverified.iter().chain(&bindings.unverified);
    let strays = chain.left_out.iter().map(|stray| {
        let (commit, seq) = (stray.commit.short(), stray.accepted_at);
        format!(
            "Commit {commit} is not part of the chain (accepted at seq {seq}: {})",
            stray.reason
        )
    });
    let notes = chain.notes.iter().chain(&bindings.notes);
    let notes = strays.chain(notes.map(|note| format!("Note: {note}")));
    violations
        .chain(guards)
        .chain(unverified.map(|why| unverified_line(why)))
        .chain(notes.map(|note| (None, shown(&note))))
        .collect()
}

fn verdict_lines(overview: &Overview) -> Vec<Line> {
    let objects = overview
        .objects
        .iter()
        .map(|row| (row.standing.outcome, object_line(row, overview)));
    let runs = overview.runs.iter().map(|run| {
        let words = html! { b { (shown(&run.name)) } ": " (shown(&overview.run_words(run))) };
        (run.standing.outcome, words)
    });
    let suites = overview.suite_items();
    let troubles = objects
        .chain(suites.iter().map(|it| (it.outcome, suites::line(it))))
        .chain(runs)
        .filter(|(outcome, _)| *outcome > Some(Outcome::Holds));
    let blind_spots = overview.blind_spots();
    troubles
        .chain(blind_spots.iter().map(|why| unverified_line(why)))
        .collect()
}

fn object_line(row: &Row, overview: &Overview) -> Markup {
    let difference = row
        .track
        .as_ref()
        .and_then(|track| track.difference.as_ref());
    html! {
        b { (shown(&row.object)) }
        @if let Some(env) = &row.env { " in " (shown(env)) }
        ": " (objects::headline(row, overview.now)) "."
        @if let Some(difference) = difference { " " (difference::sentences(difference)) }
    }
}

fn unverified_line(why: &str) -> Line {
    (
        Some(Outcome::Unverified),
        html! { "Unverified: " (shown(why)) },
    )
}
