//! The count of inline literals over time.

use maud::{Markup, html};

use super::text::shown;
use crate::status::Overview;
use crate::status::audits::steps;
use crate::status::words::minute;

const MOST_ROWS: usize = 20;

pub(super) fn section(overview: &Overview) -> Markup {
    let steps = Vec::from_iter(steps(&overview.timeline.audits).take(MOST_ROWS));
    let most = steps.iter().map(|it| it.inline).max().unwrap_or(0).max(1);
    html! {
        @if let Some(trend) = overview.literals() {
            section #literals {
                div.heading { h2 { "Inline literals" } }
                ul.panel {
                    li.suite { b { (shown(&trend)) } }
                    @for step in &steps {
                        li.suite { (minute(step.timestamp)) " " meter value=(step.inline) max=(most) {} " " (step.inline) }
                    }
                }
            }
        }
    }
}
