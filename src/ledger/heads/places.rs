//! Where each remote's name led when this clone last looked.
//!
//! A head is remembered for a place, not for a name. So a renamed remote keeps its
//! head, and a name that is pointed at a fork is not accused of losing one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::entry::{CommitId, Digest};
use crate::ledger::Ledger;
use crate::repo::Peer;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    place: String,
    /// Whether the name once led elsewhere, so that its reflog mixes two places.
    pub has_moved: bool,
    /// The tracking ref's value from that other place, until a fetch replaces it.
    pub left_over: Option<CommitId>,
    /// Whether our own fetch found no ledger there.
    pub is_empty: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Places(BTreeMap<String, Place>);

/// The name of the mark for a remote's head.
pub(super) fn mark_key(name: &str, place: &str) -> String {
    format!("{name}@{place}")
}

impl Places {
    fn path(ledger: &Ledger) -> PathBuf {
        let name = Digest::of(&[ledger.key()]).short();
        ledger.repo.private_dir().join("remotes").join(name)
    }

    /// The marks themselves name their places, so without this file they still count.
    pub(super) fn read(ledger: &Ledger) -> Self {
        let text = std::fs::read(Self::path(ledger)).unwrap_or_default();
        serde_json::from_slice(&text).unwrap_or_default()
    }

    pub(super) fn write(&self, ledger: &Ledger) -> Result<()> {
        let (path, json) = (
            Self::path(ledger),
            serde_json::to_vec(self).unwrap_or_default(),
        );
        (ledger.repo.write_cache(&path, &json)).map_err(|cause| Error::file("write", &path, cause))
    }

    pub(super) fn of(&mut self, name: &str) -> &mut Place {
        self.0.entry(name.to_owned()).or_default()
    }

    /// The name that `peer` had before it was renamed.
    pub(super) fn former_name(&self, peer: &Peer, all: &[Peer]) -> Option<&str> {
        let is_in_use = |name: &str| {
            all.iter()
                .any(|it| it.name == name && it.place == peer.place)
        };
        let is_new = (self.0.get(&peer.name)).is_none_or(|it| it.place != peer.place);
        let mut former = self.0.iter();
        let found = former.find(|(name, it)| is_new && it.place == peer.place && !is_in_use(name));
        found.map(|(name, _)| name.as_str())
    }

    /// Drops a name that has passed on what was known of `place`.
    pub(super) fn forget(&mut self, name: &str, place: &str) {
        self.0
            .retain(|known, it| known != name || it.place != place);
    }

    /// What holds for `peer` now, and the key under which its head was remembered
    /// before, if that was another. `tracking` is the value of its tracking ref.
    pub(super) fn follow(
        &self,
        ledger: &Ledger,
        peer: &Peer,
        former_name: Option<&str>,
        tracking: Option<CommitId>,
    ) -> (Place, Option<String>) {
        let known = self.0.get(&peer.name);
        if let Some(same) = known.filter(|it| it.place == peer.place) {
            let left_over = same.left_over.filter(|old| Some(*old) == tracking);
            return (
                Place {
                    left_over,
                    ..same.clone()
                },
                None,
            );
        }
        if let Some((name, same)) = former_name.and_then(|it| self.0.get_key_value(it)) {
            // A name that was only pointed here keeps its own tracking ref.
            let is_renamed = known.is_none();
            let place = match is_renamed {
                true => same.clone(),
                false => Self::moved(ledger, peer, tracking),
            };
            return (place, Some(mark_key(name, &peer.place)));
        }
        let was_elsewhere = || {
            peer.name == "origin" && ledger.repo.cloned_from().is_some_and(|it| it != peer.place)
        };
        let place = match known.is_some() || was_elsewhere() {
            true => Self::moved(ledger, peer, tracking),
            false => Place {
                place: peer.place.clone(),
                ..Place::default()
            },
        };
        // A clone that has never noted its places remembers heads by the bare name.
        (place, known.is_none().then(|| peer.name.clone()))
    }

    fn moved(ledger: &Ledger, peer: &Peer, tracking: Option<CommitId>) -> Place {
        let is_fresh = ledger
            .repo
            .is_newer_than_config(&ledger.tracking_ref(&peer.name));
        Place {
            place: peer.place.clone(),
            has_moved: true,
            left_over: tracking.filter(|_| !is_fresh),
            is_empty: false,
        }
    }
}
