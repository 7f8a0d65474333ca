//! Each guard, with every decision that changed it.

use std::cmp::Reverse;
use std::collections::HashMap;

use maud::{Markup, html};

use super::text::{badge, left_out, shown, symbol, time, visible};
use crate::Outcome;
use crate::guard::{GuardReport, Status};
use crate::status::timeline::{Decision, Event, GuardHistory};
use crate::status::words::counted;
use crate::status::{Overview, Run};

/// A guard that fails, or has a past, takes a line for each decision.
const MOST_LINES: usize = 1000;
/// Guards that were bound once and are intact.
const MOST_PLAIN: usize = 25;

struct Guard<'a> {
    name: &'a str,
    history: &'a GuardHistory,
    /// A retired guard has none.
    report: Option<&'a GuardReport>,
    run: Option<&'a Run>,
}

impl Guard<'_> {
    fn state(&self) -> (Option<Outcome>, &'static str) {
        match self.report.map(|report| report.status) {
            None => (None, "retired"),
            Some(Status::Intact) => (Some(Outcome::Holds), "intact"),
            Some(Status::Approved) => (Some(Outcome::Holds), "approved"),
            Some(Status::Drifted) => (Some(Outcome::Finding), "drifted"),
            Some(Status::Missing) => (Some(Outcome::Finding), "missing"),
            Some(Status::Unverified) => (Some(Outcome::Unverified), "unverified"),
        }
    }

    fn trouble(&self) -> Option<Outcome> {
        let run = self.run.and_then(|run| run.standing.outcome);
        self.state().0.max(run).filter(|it| *it != Outcome::Holds)
    }

    fn is_plain(&self) -> bool {
        self.trouble().is_none() && self.history.events.len() == 1
    }
}

pub(super) fn section(overview: &Overview) -> Markup {
    let (plain, notable): (Vec<_>, Vec<_>) =
        guards(overview).into_iter().partition(Guard::is_plain);
    let mut lines = 0;
    let fits = |guard: &&Guard| {
        lines += guard.history.events.len();
        lines <= MOST_LINES
    };
    let listed: Vec<_> = notable.iter().take_while(fits).collect();
    let more = [
        (notable.len() - listed.len(), "that fail or have changed"),
        (
            plain.len().saturating_sub(MOST_PLAIN),
            "that are intact, and never changed",
        ),
    ];
    html! {
        section #guards {
            div.heading { h2 { "Guards" } p.quiet { (overview.guard_counts()) } }
            @if !overview.timeline.guards.is_empty() {
                ul.panel {
                    @for guard in listed.into_iter().chain(plain.iter().take(MOST_PLAIN)) { (item(guard, overview)) }
                }
            }
            @for (count, which) in more.into_iter().filter(|(count, _)| *count > 0) {
                (left_out(&format!("{} {which}", counted(count as u64, "more guard"))))
            }
        }
    }
}

pub(super) fn worst(overview: &Overview) -> Option<Outcome> {
    guards(overview).first()?.trouble()
}

/// Those in trouble first, and then by their latest decision.
fn guards(overview: &Overview) -> Vec<Guard<'_>> {
    let reports = overview.verification.bindings.guards.iter();
    let reports: HashMap<_, _> = reports.map(|it| (&it.name, it)).collect();
    let runs: HashMap<_, _> = overview.runs.iter().map(|it| (&it.name, it)).collect();
    let guards = overview
        .timeline
        .guards
        .iter()
        .map(|(name, history)| Guard {
            name,
            history,
            report: reports.get(name).copied(),
            run: runs.get(name).copied(),
        });
    let mut guards: Vec<_> = guards.collect();
    guards.sort_by_key(|it| Reverse((it.trouble(), it.history.events.first().map(|it| it.seq))));
    guards
}

fn item(guard: &Guard, overview: &Overview) -> Markup {
    let (outcome, word) = guard.state();
    html! {
        li.guard {
            h3 { code { (shown(guard.name)) } " " (badge(outcome, word)) }
            @if let Some(run) = guard.run {
                p { (symbol(run.standing.outcome)) (shown(&overview.run_words(run))) }
            }
            @if let Some(report) = guard.report.filter(|it| it.fails && !it.diff.is_empty()) {
                pre { @for line in &report.diff { "\n" (visible(line)) } }
            }
            ol.decisions { @for event in &guard.history.events { (decision(event)) } }
            @if guard.history.dropped > 0 {
                (left_out(&counted(guard.history.dropped as u64, "older decision")))
            }
        }
    }
}

fn decision(event: &Event) -> Markup {
    let what = match event.decision {
        Decision::Bound => "Bound",
        Decision::Rebound => "Rebound",
        Decision::ChangeApproved => "Change approved",
        Decision::RemovalApproved => "Removal approved",
        Decision::Retired => "Retired",
    };
    html! {
        li {
            span.quiet { (time(event.at)) ", seq " (event.seq) }
            span { b { (what) } @if let Some(reason) = &event.reason { ": " (shown(reason)) } }
        }
    }
}
