//! Users' text, and the small marks that every section uses.

use maud::{Markup, html};

use crate::Outcome;
use crate::entry::Timestamp;
use crate::status::words::minute;
use crate::text::{excerpt, printable, without_paths};

const MAX_CHARS: usize = 600;

/// Anything that a user wrote. It cannot reorder its neighbours, hide a
/// character, or tell where the repository lies.
pub(super) fn shown(text: &str) -> Markup {
    html! { bdi { (visible(text)) } }
}

pub(super) fn visible(text: &str) -> String {
    let text = without_paths(&excerpt(text, MAX_CHARS));
    let mut visible = String::new();
    for c in printable(&text).chars() {
        match c {
            '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}'
            | '\u{feff}' => {
                visible.push_str(&format!("\\u{:04x}", u32::from(c)));
            }
            _ => visible.push(c),
        }
    }
    visible
}

/// The class that gives an outcome its colour and pattern.
pub(super) fn class(outcome: Option<Outcome>) -> &'static str {
    match outcome {
        Some(Outcome::Holds) => "holds",
        Some(Outcome::Unverified) => "unverified",
        Some(Outcome::Finding) => "finding",
        None => "neutral",
    }
}

pub(super) fn symbol(outcome: Option<Outcome>) -> Markup {
    let symbol = match outcome {
        Some(Outcome::Holds) => "✓",
        Some(Outcome::Unverified) => "?",
        Some(Outcome::Finding) => "✕",
        None => "–",
    };
    html! { span.symbol.(class(outcome)) aria-hidden="true" { (symbol) } }
}

/// An outcome as a symbol, a word and a colour.
pub(super) fn badge(outcome: Option<Outcome>, word: &str) -> Markup {
    html! { span.badge.(class(outcome)) { (symbol(outcome)) (word) } }
}

pub(super) fn time(time: Timestamp) -> Markup {
    html! { time datetime=(time) { (minute(time)) } }
}

pub(super) fn left_out(what: &str) -> Markup {
    html! { p.left-out { "Left out: " (what) "." } }
}
