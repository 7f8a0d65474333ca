//! A card for each object in each environment, the worst first.

use maud::{Markup, html};

use super::axis::Axis;
use super::text::{badge, left_out, shown, symbol, time, visible};
use super::{chart, difference};
use crate::Outcome;
use crate::entry::Timestamp;
use crate::status::rule::Doubt;
use crate::status::track::{Period, Track};
use crate::status::words::{ago, between, counted, grouped, minute};
use crate::status::{Overview, RegistryState, Row};

const MOST_CARDS: usize = 40;
const MOST_EPISODES: usize = 8;

pub(super) fn section(overview: &Overview) -> Markup {
    let (all, now) = (overview.worst_first(), overview.now);
    let (rows, rest) = all.split_at(all.len().min(MOST_CARDS));
    let oldest = rows
        .iter()
        .filter_map(|row| Some(row.track.as_ref()?.first))
        .min();
    let newest = rows.iter().filter_map(|row| Some(row.last()?.at)).max();
    let axis = Axis::new(oldest.unwrap_or(now), newest.unwrap_or(now), now);
    html! {
        section #objects {
            div.heading { h2 { "Objects" } (tally(&all)) }
            @if overview.registry == RegistryState::Absent && rows.is_empty() {
                p.quiet { "There is no registry, and no object was ever checked." }
            }
            @if oldest.is_some() { (chart::legend()) }
            @for row in rows { (card(row, &axis, now)) }
            @if !rest.is_empty() {
                (left_out(&format!("{}, none worse than the last one here", counted(rest.len() as u64, "more timeline"))))
            }
        }
    }
}

pub(super) fn worst(overview: &Overview) -> Option<Outcome> {
    overview
        .objects
        .iter()
        .filter_map(|row| row.standing.outcome)
        .max()
}

fn word(outcome: Option<Outcome>) -> &'static str {
    match outcome {
        Some(Outcome::Finding) => "failing",
        Some(Outcome::Unverified) => "unverified",
        Some(Outcome::Holds) => "holding",
        None => "not counted",
    }
}

fn tally(rows: &[&Row]) -> Markup {
    html! {
        p.tally {
            @for alike in rows.chunk_by(|a, b| a.standing.outcome == b.standing.outcome) {
                @let outcome = alike[0].standing.outcome;
                (badge(outcome, &format!("{} {}", alike.len(), word(outcome))))
            }
        }
    }
}

fn card(row: &Row, axis: &Axis, now: Timestamp) -> Markup {
    let (outcome, headline) = (row.standing.outcome, headline(row, now));
    html! {
        article.card {
            div.about {
                h3 { (shown(&row.object)) @if let Some(env) = &row.env { " " span.env { (shown(env)) } } }
                p.state { (badge(outcome, word(outcome))) strong { (headline) } }
                @if let Some(track) = &row.track { (facts(row, track, now)) }
                @else if row.aside.retracted.is_some() || row.aside.elsewhere > 0 {
                    p.quiet { (shown(&row.remarks().join("; "))) }
                }
            }
            @if let Some(track) = &row.track {
                div.history {
                    @if let Some(counts) = chart::counts(track, axis) { (counts) }
                    (chart::timeline(track, axis, now, &format!("Timeline. {headline}. Its episodes are listed next.")))
                    (episodes(track, now))
                    (omissions(track, axis))
                }
            }
        }
    }
}

pub(super) fn headline(row: &Row, now: Timestamp) -> String {
    let period = row.track.as_ref().and_then(|track| track.periods.first());
    let Some((last, period)) = row.last().zip(period) else {
        let has_retracted = row.aside.retracted.is_some();
        return if has_retracted {
            "Its finding was retracted"
        } else {
            "Never checked"
        }
        .to_owned();
    };
    match (row.standing.doubts.as_slice(), last.outcome) {
        ([Doubt::LeftRegistry], _) => "No longer in the registry".to_owned(),
        (doubts, _) if doubts.contains(&Doubt::ShallowHistory) => {
            "The last verdict may not apply".to_owned()
        }
        (_, Outcome::Finding) | ([], Outcome::Unverified) => period_words(period, now),
        // A pass is credited only with the time up to the last look.
        ([], _) if period.checks > 1 => period_words(period, last.at),
        ([], _) => "Held when last checked".to_owned(),
        (doubts, _) if doubts.contains(&Doubt::Stale) => {
            format!("Nobody has looked for {}", between(last.at, now))
        }
        _ => "The last verdict may not apply".to_owned(),
    }
}

fn period_words(period: &Period, now: Timestamp) -> String {
    let what = match (period.status.as_str(), period.outcome) {
        ("coherent", Outcome::Holds) => "Coherent",
        ("coherent", _) => "Checked only in part",
        ("divergent", _) => "Diverged",
        ("contract_mismatch", _) => "Contract broken",
        ("single_source", _) => "Only one source answered",
        ("insufficient_basis", _) => "Nothing to compare",
        ("unreachable", _) => "No source answered",
        ("no_sources", _) => "No source declared",
        (other, _) => &visible(other),
    };
    format!(
        "{what} for {}",
        between(period.start, period.end.unwrap_or(now))
    )
}

fn facts(row: &Row, track: &Track, now: Timestamp) -> Markup {
    let last = track.deciding.verdict();
    html! {
        @if let Some(difference) = &track.difference { p.difference { (difference::sentences(difference)) } }
        p.quiet {
            "Last verdict " (ago(last.at, now)) ": " (shown(&last.status))
            @if let Some(summary) = &last.summary { " (" (shown(summary)) ")" }
            @for remark in row.remarks() { "; " (shown(&remark)) }
            ". " (counted(track.checks, "check")) " in all."
        }
        @if !track.counts.is_empty() {
            dl.sources aria-label="Records in the last verdict" {
                @for (source, count) in &track.counts {
                    dt { (shown(source)) }
                    dd { (count.map_or("no count".to_owned(), |count| counted(count, "record"))) }
                }
            }
        }
    }
}

/// The timeline in words: whatever was not plainly fine.
fn episodes(track: &Track, now: Timestamp) -> Markup {
    let periods = track
        .periods
        .iter()
        .filter(|it| it.outcome != Outcome::Holds);
    let periods = periods.map(|period| {
        let apart = period.count_diff.filter(|diff| *diff > 0);
        let apart = apart.map(|diff| format!(", up to {} apart", counted(diff, "record")));
        let words = period_words(period, now) + &apart.unwrap_or_default();
        (Some(period.outcome), period.start, period.end, words)
    });
    let gaps = track.gaps.iter().map(|gap| {
        let words = format!(
            "Nobody looked for {} past max_age",
            between(gap.start, gap.end)
        );
        (None, gap.start, Some(gap.end), words)
    });
    let mut all: Vec<_> = periods.chain(gaps).collect();
    // Findings are the last to be left out.
    all.sort_by_key(|(outcome, start, ..)| std::cmp::Reverse((*outcome, *start)));
    let more = all.len().saturating_sub(MOST_EPISODES) as u64;
    all.truncate(MOST_EPISODES);
    all.sort_by_key(|(_, start, ..)| std::cmp::Reverse(*start));
    html! {
        @if !all.is_empty() {
            ul.episodes {
                @for (outcome, start, end, words) in all {
                    li {
                        span { (symbol(outcome)) (words) }
                        span.quiet {
                            @match end {
                                Some(end) => { (time(start)) " to " (time(end)) }
                                None => { "since " (time(start)) }
                            }
                        }
                    }
                }
            }
        }
        @if more > 0 { (left_out(&format!("{} from this list", counted(more, "older or milder episode")))) }
    }
}

fn omissions(track: &Track, axis: &Axis) -> Markup {
    html! {
        @if let Some(cut) = track.cut {
            (left_out(&format!(
                "the timeline before {}, with {} of the {} verdicts",
                minute(cut), grouped(track.dropped), grouped(track.checks)
            )))
        } @else if axis.starts_after(track.first) {
            (left_out(&format!("the start of the timeline, from {}", minute(track.first))))
        }
    }
}
