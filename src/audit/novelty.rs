//! Which inline numbers are new.
//!
//! Numbers of one identity are counted over all files, so code may move anywhere. Only when
//! there are more than before do their files and lines decide which of them are the new ones.

use std::collections::BTreeMap;

use super::Inline;
use super::code::Scan;

/// How many numbers have each identity.
pub(super) type Census = BTreeMap<String, usize>;

pub(super) fn inline(scan: &Scan) -> impl Iterator<Item = &Inline> {
    scan.values().flatten().flat_map(|it| &it.inline)
}

pub(super) fn census(scan: &Scan) -> Census {
    let mut census = Census::new();
    inline(scan).for_each(|it| *census.entry(it.key.clone()).or_default() += 1);
    census
}

/// How many more of each identity `now` has than `allowed`.
pub(super) fn surplus(now: Census, allowed: &Census) -> Census {
    let more = |(key, count): (String, usize)| {
        let more = count.saturating_sub(allowed.get(&key).copied().unwrap_or(0));
        (more > 0).then_some((key, more))
    };
    now.into_iter().filter_map(more).collect()
}

/// Marks `surplus` of each identity, from those that are least like any of `before`.
pub(super) fn mark(now: &mut [Inline], mut surplus: Census, before: &[Inline]) {
    let likenesses: [fn(&Inline) -> [&str; 3]; 3] = [
        |it| [&it.key, &it.path, &it.code],
        |it| [&it.key, "", &it.code],
        |it| [&it.key, &it.path, ""],
    ];
    let (mut old, mut rest) = (Vec::from_iter(before), Vec::from_iter(0..now.len()));
    let mut paired = Vec::new();
    for likeness in likenesses {
        let mut alike = BTreeMap::<_, Vec<_>>::new();
        old.iter().for_each(|it| {
            alike
                .entry(likeness(it).map(str::to_owned))
                .or_default()
                .push(*it)
        });
        let has_twin = |at: &mut usize| {
            alike
                .get_mut(&likeness(&now[*at]).map(str::to_owned))
                .and_then(Vec::pop)
                .is_some()
        };
        paired.extend(rest.extract_if(.., has_twin));
        old = alike.into_values().flatten().collect();
    }
    for at in rest.into_iter().rev().chain(paired.into_iter().rev()) {
        if let Some(left) = surplus.get_mut(&now[at].key).filter(|it| **it > 0) {
            (*left, now[at].is_new) = (*left - 1, true);
        }
    }
}
