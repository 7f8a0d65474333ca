//! Timelines and record counts, as SVG. Positions are percentages, so that
//! labels and patterns keep their size at any width.

use std::ops::Range;

use maud::{Markup, html};

use super::axis::Axis;
use super::text::class;
use crate::Outcome;
use crate::entry::Timestamp;
use crate::status::track::Track;
use crate::status::words::{between, grouped, minute};

/// The fills that tell the kinds of time apart without colour, and their legend.
pub(super) fn legend() -> Markup {
    let kinds = [
        ("holds", "Held"),
        ("finding", "Diverged, or broke a contract"),
        ("unverified", "Checked, but not established"),
        ("unseen", "Nobody looked"),
    ];
    html! {
        svg.patterns aria-hidden="true" {
            pattern #stripes.finding width="7" height="7" patternUnits="userSpaceOnUse" patternTransform="rotate(45)" {
                rect.ink width="7" height="7" {} rect.paper width="2" height="7" {}
            }
            pattern #dots.unverified width="6" height="6" patternUnits="userSpaceOnUse" {
                rect.paper width="6" height="6" {} circle.ink cx="3" cy="3" r="1.5" {}
            }
        }
        ul.legend {
            @for (class, words) in kinds {
                li { svg aria-hidden="true" { rect.span.(class) x="1" y="1" width="22" height="12" {} } (words) }
            }
            li { svg aria-hidden="true" { path.checks d="M4 4v6m8-6v6m8-6v6" {} } "Checks" }
        }
    }
}

pub(super) fn timeline(track: &Track, axis: &Axis, now: Timestamp, label: &str) -> Markup {
    // The worst go on top, so that the shortest stays in sight.
    let mut periods: Vec<_> = track.periods.iter().collect();
    periods.sort_by_key(|period| period.outcome);
    let last = track.deciding.verdict().at.min(now);
    let gaps = track.gaps.iter().cloned().chain([last..now]);
    let cut = track.cut.and_then(|cut| axis.stretch(track.first..cut));
    let checks = track.samples.iter().filter(|it| !axis.starts_after(it.at));
    let checks: String = checks
        .map(|it| format!("M{:.2} 0v1", axis.place(it.at)))
        .collect();
    html! {
        svg.timeline role="img" aria-label=(label) {
            (ruler(axis))
            @for period in &periods {
                @let end = period.end.unwrap_or(last).max(period.start);
                (span(class(Some(period.outcome)), period.start..end, axis))
            }
            @for gap in gaps {
                (span("unseen", gap.clone(), axis))
                @if let Some(x) = middle(axis.stretch(gap.clone()), 20.0) {
                    text.inside x=(x) y="35" { "nobody looked for " (between(gap.start, gap.end)) }
                }
            }
            @for period in periods.iter().filter(|it| it.outcome == Outcome::Finding) {
                (bracket(period.start..period.end.unwrap_or(now), axis))
            }
            @if let Some(cut) = cut {
                rect.cut x=(percent(cut.start)) width=(percent(cut.end - cut.start)) y="17" height="28" {}
                @if let Some(x) = middle(Some(cut), 15.0) { text x=(x) y="35" { "left out" } }
            }
            svg y="46" height="4" viewBox="0 0 100 1" preserveAspectRatio="none" { path.checks d=(checks) {} }
        }
    }
}

fn ruler(axis: &Axis) -> Markup {
    html! {
        line.rule x1="0" x2="100%" y1="52.5" y2="52.5" {}
        @for (x, label) in axis.ticks() {
            line.rule x1=(percent(x)) x2=(percent(x)) y1="52" y2="57" {}
            text x=(percent(x)) y="70" { (label) }
        }
        line.rule x1="100%" x2="100%" y1="52" y2="57" {}
        text.end x="100%" y="70" { "now" }
    }
}

fn span(class: &str, times: Range<Timestamp>, axis: &Axis) -> Markup {
    html! {
        @if let Some(Range { start, end }) = axis.stretch(times.clone()) {
            rect.span.(class) x=(percent(start)) width=(percent((end - start).max(0.01))) y="19" height="24" {
                title { (minute(times.start)) " to " (minute(times.end)) }
            }
        }
    }
}

/// A finding lasts until a verdict ends it, whether or not anybody looks.
fn bracket(times: Range<Timestamp>, axis: &Axis) -> Markup {
    html! {
        @if let Some(place) = axis.stretch(times.clone()) {
            line.bracket x1=(percent(place.start)) x2=(percent(place.start)) y1="15" y2="43" {}
            line.bracket x1=(percent(place.start)) x2=(percent(place.end)) y1="15" y2="15" {}
            @if let Some(x) = middle(Some(place), 9.0) {
                text.length x=(x) y="10" { (between(times.start, times.end)) }
            }
        }
    }
}

/// Where a label goes, if the stretch is wide enough for one.
fn middle(place: Option<Range<f64>>, least: f64) -> Option<String> {
    let place = place.filter(|place| place.end - place.start >= least)?;
    Some(percent(place.start.midpoint(place.end)))
}

fn percent(x: f64) -> String {
    format!("{x:.2}%")
}

/// The highest and the lowest count among the copies, unless neither ever moved.
pub(super) fn counts(track: &Track, axis: &Axis) -> Option<Markup> {
    let samples = track
        .samples
        .iter()
        .rev()
        .filter(|it| !axis.starts_after(it.at));
    let points: Vec<_> = samples
        .filter_map(|it| Some((axis.place(it.at), it.counts?)))
        .collect();
    let least = points.iter().map(|(_, (low, _))| *low).min()?;
    let most = points.iter().map(|(_, (_, high))| *high).max()?;
    if least == most || points.len() < 2 {
        return None;
    }
    let steps = |pick: fn((u64, u64)) -> u64| {
        let y = |counts| 100.0 * (most - pick(counts)) as f64 / (most - least) as f64;
        let step = |(index, &(x, counts)): (usize, &(f64, (u64, u64)))| match index {
            0 => format!("M{x:.1} {:.0}", y(counts)),
            _ => format!("H{x:.1}V{:.0}", y(counts)),
        };
        points.iter().enumerate().map(step).collect::<String>()
    };
    let differ = points.iter().any(|(_, (low, high))| low != high);
    Some(html! {
        figure.counts {
            figcaption {
                "Records: " (grouped(least)) " to " (grouped(most))
                @if differ { ". Dashed: the smallest copy" }
                @if track.stride > 1 { ". Drawn from one check in " (grouped(track.stride)) }
            }
            svg aria-hidden="true" viewBox="0 0 100 100" preserveAspectRatio="none" {
                @if differ { path.low d=(steps(|(low, _)| low)) {} }
                path.high d=(steps(|(_, high)| high)) {}
            }
        }
    })
}
