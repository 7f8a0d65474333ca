//! The result of `verify`, which comes first.

use maud::{Markup, html};

use super::text::{class, left_out, shown, symbol};
use crate::Outcome;
use crate::guard::verify::Verification;
use crate::status::words::counted;

const MOST_LINES: usize = 20;

pub(super) fn headline(result: &Verification) -> &'static str {
    match (result.chain.outcome(), result.outcome()) {
        (Outcome::Finding, _) => "Verify failed: the ledger was altered or damaged",
        (_, Outcome::Finding) => "Verify failed: a guard has changed or is missing",
        (_, Outcome::Unverified) => "Not verified: something could not be checked",
        (_, Outcome::Holds) => "The ledger verifies",
    }
}

pub(super) fn section(result: &Verification) -> Markup {
    let (chain, outcome) = (&result.chain, Some(result.outcome()));
    html! {
        section #verify.banner.(class(outcome)) {
            (symbol(outcome))
            div {
                h2 { (headline(result)) }
                @if let Some(head) = chain.head.filter(|_| chain.ok) {
                    p {
                        "An unbroken chain of " (counted(chain.entries, "entry"))
                        ", up to " code title=(head) { (head.short()) } "."
                    }
                } @else {
                    p { "Its entries cannot be trusted, so this page shows no object, guard or entry." }
                }
                (details(result))
            }
        }
    }
}

fn details(
    Verification {
        chain, bindings, ..
    }: &Verification,
) -> Markup {
    let violations = chain.violations.iter().map(ToString::to_string);
    let guards = bindings.guards.iter().filter(|guard| guard.fails);
    let unverified = chain.unverified.iter().chain(&bindings.unverified);
    let strays = chain.left_out.iter().map(|stray| {
        let (commit, seq) = (stray.commit.short(), stray.accepted_at);
        format!(
            "Commit {commit} is not part of the chain (accepted at seq {seq}: {})",
            stray.reason
        )
    });
    let notes = chain.notes.iter().chain(&bindings.notes);
    let mut lines = violations
        .chain(guards.map(ToString::to_string))
        .chain(unverified.map(|why| format!("Unverified: {why}")))
        .chain(strays)
        .chain(notes.map(|note| format!("Note: {note}")));
    let listed: Vec<_> = lines.by_ref().take(MOST_LINES).collect();
    let more = lines.count() as u64;
    html! {
        @if !listed.is_empty() {
            ul { @for line in &listed { li { (shown(line)) } } }
        }
        @if more > 0 {
            (left_out(&format!("{} that git meta verify prints", counted(more, "more line"))))
        }
    }
}
