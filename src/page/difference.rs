//! The sentences that name the copy and the columns that differ.

use std::collections::BTreeSet;

use maud::{Markup, html};

use super::text::shown;
use crate::status::difference::Difference;
use crate::status::words::counted;

const MOST_NAMES: usize = 8;

pub(super) fn sentences(difference: &Difference) -> Markup {
    let copies = names(&difference.copies.iter().collect::<Vec<_>>(), None);
    html! {
        @match (&difference.odd_copy, difference.copies.len()) {
            (Some(odd), _) => { code { (shown(odd)) } " differs from " (copies) "." }
            (None, 2) => { (copies) " differ." }
            (None, _) => { (copies) " do not all agree." }
        }
        @if difference.ids_differ { " They do not hold the same ids." }
        (columns(" Values differ in ", &difference.columns))
        (columns(" Values are spelled differently in ", &difference.spelled))
        (columns(" Only some copies have ", &difference.unshared))
    }
}

fn columns(lead: &str, columns: &BTreeSet<String>) -> Markup {
    let (digests, named): (Vec<_>, Vec<_>) =
        columns.iter().partition(|it| it.starts_with("sha256:"));
    let unnamed = (!digests.is_empty())
        .then(|| counted(digests.len() as u64, "column") + " with no recorded name");
    html! { @if !columns.is_empty() { (lead) (names(&named, unnamed)) "." } }
}

/// "a, b and c", with `last` as the final item.
fn names(names: &[&String], last: Option<String>) -> Markup {
    let listed = names
        .iter()
        .take(MOST_NAMES)
        .map(|name| html! { code { (shown(name)) } });
    let more = (names.len() > MOST_NAMES).then(|| format!("{} more", names.len() - MOST_NAMES));
    let items: Vec<_> = listed
        .chain(more.into_iter().chain(last).map(|text| html! { (text) }))
        .collect();
    html! {
        @for (index, item) in items.iter().enumerate() {
            @if index > 0 { (if index + 1 == items.len() { " and " } else { ", " }) }
            (item)
        }
    }
}
