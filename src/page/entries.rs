//! The newest entries, with a filter.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::text::{left_out, shown, time, visible};
use crate::status::Overview;
use crate::status::timeline::Recent;
use crate::status::words::counted;

pub(super) fn section(overview: &Overview) -> Markup {
    let history = &overview.timeline;
    let kinds: BTreeSet<_> = history.recent.iter().map(|entry| &entry.kind).collect();
    let listed = history.recent.len() as u64;
    let older = overview.verification.chain.entries.saturating_sub(listed);
    html! {
        section #entries {
            div.heading {
                h2 { "Recent entries" }
                p #matches.quiet role="status" { (counted(listed, "entry")) }
            }
            // The script shows it: without one it would do nothing.
            div #filter role="search" hidden {
                label { "Filter" input #words type="search" placeholder="Words, a seq or a claim id" autocomplete="off"; }
                label {
                    "Kind"
                    select #kind {
                        option value="" { "All kinds" }
                        @for kind in kinds { option { (kind) } }
                    }
                }
            }
            ol #list.panel tabindex="0" aria-label="Entries, newest first" {
                @for entry in &history.recent { (item(entry, history.retractions.get(&entry.claim))) }
            }
            @if older > 0 {
                (left_out(&format!("the oldest {}, which git meta log lists", counted(older, "entry"))))
            }
        }
    }
}

fn item(entry: &Recent, retraction: Option<&String>) -> Markup {
    html! {
        li data-kind=(entry.kind) {
            details {
                summary {
                    span.seq { (entry.seq) } " " span.quiet { (time(entry.at)) } " "
                    code { (entry.kind) } " "
                    span.what {
                        @match retraction {
                            Some(reason) => { s { (shown(&entry.summary)) } " " b { "Retracted: " } (shown(reason)) }
                            None => (shown(&entry.summary)),
                        }
                        @if let Some(label) = &entry.label { " " span.env { (shown(label)) } }
                    }
                }
                " "
                p.quiet { "Claim id " code { (entry.claim.short()) } }
                pre { @for line in entry.payload.lines() { "\n" (visible(line)) } }
            }
        }
    }
}
