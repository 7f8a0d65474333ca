//! Folders whose code moved. Tests that moved along are put back in the new place.

use std::collections::{BTreeSet, HashMap};

use super::paths::{below, join};
use super::versions::Versions;

/// More moves than this are not followed.
const MOST_MOVES: usize = 1000;

/// Pairs of a former folder and a present one.
pub(super) struct Moves(BTreeSet<(String, String)>);

impl Moves {
    pub(super) fn find(versions: &Versions<'_>, is_code: impl Fn(&str) -> bool) -> Self {
        let mut by_ending = HashMap::<_, Vec<_>>::new();
        for path in versions.added().filter(|it| is_code(it)) {
            endings(path).for_each(|it| by_ending.entry(it).or_default().push(path));
        }
        let moved = |old: &str| {
            let (ending, found) = endings(old).find_map(|it| Some((it, by_ending.get(it)?)))?;
            let start = |path: &str| {
                path[..path.len() - ending.len()]
                    .trim_end_matches('/')
                    .to_owned()
            };
            (found.len() == 1).then(|| (start(old), start(found[0])))
        };
        let all = BTreeSet::from_iter(
            versions
                .removed()
                .filter(|it| is_code(it))
                .filter_map(moved),
        );
        Self(all.into_iter().take(MOST_MOVES).collect())
    }

    /// Where a file that is gone stands today.
    pub(super) fn new_place(&self, versions: &Versions<'_>, path: &str) -> Option<String> {
        let places = self
            .0
            .iter()
            .filter_map(|(old, new)| Some(join(new, below(old, path)?)));
        places
            .filter(|_| !versions.is(path))
            .find(|it| !versions.was(it) && versions.is(it))
    }

    /// Where a new file stood at the reference.
    pub(super) fn old_place(&self, versions: &Versions<'_>, path: &str) -> Option<String> {
        let places = self
            .0
            .iter()
            .filter_map(|(old, new)| Some(join(old, below(new, path)?)));
        places
            .filter(|_| !versions.was(path))
            .find(|it| versions.was(it))
    }
}

/// The path, then the path without its first folder, and so on.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |it| Some(it.split_once('/')?.1))
}
