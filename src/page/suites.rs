//! Each suite's last receipt.

use maud::{Markup, html};

use super::text::{shown, symbol};
use crate::status::{Item, Overview};

pub(super) fn line(suite: &Item) -> Markup {
    html! { b { (shown(&suite.name)) } ": " (shown(&suite.detail)) }
}

pub(super) fn section(overview: &Overview) -> Markup {
    let suites = overview.suite_items();
    html! {
        @if !suites.is_empty() {
            section #suites {
                div.heading { h2 { "Test suites" } }
                ul.panel { @for suite in &suites { li.suite { (symbol(suite.outcome)) " " (line(suite)) } } }
            }
        }
    }
}
