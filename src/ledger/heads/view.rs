//! Which commit is the ledger's tip, among the local ref and the remotes' copies.

use super::marks::{Mark, Marks};
use super::places::{Places, mark_key};
use crate::Result;
use crate::entry::CommitId;
use crate::ledger::history::History;
use crate::ledger::{Ledger, NAMESPACE};
use crate::repo::{Peer, is_valid_ref_name};

/// The refs that bear on a ledger, at one moment.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub seen: Option<CommitId>,
    /// The value of the ledger's ref.
    pub local: Option<CommitId>,
    /// The same, unless a mirror's fetch has overwritten entries that are not yet pushed.
    pub own: Option<CommitId>,
    /// The usual remote comes first.
    pub remotes: Vec<RemoteView>,
    /// The tip that counts.
    pub tip: Option<CommitId>,
    /// What was worked out anew, and is not stored yet.
    pub(super) unsettled: Vec<Change>,
    pub(super) places: Places,
}

#[derive(Clone, Debug)]
pub(crate) struct RemoteView {
    pub name: String,
    /// Names its [`Mark::Remote`].
    pub key: String,
    pub remembered: Option<CommitId>,
    pub tracking: Option<CommitId>,
    /// Whether `tracking` is what the remote had when it was last asked, even if that was nothing.
    pub is_current: bool,
    /// Whether `tracking` is from a place that the remote's name no longer leads to.
    pub(super) is_left_over: bool,
    /// Whether the tracking ref's reflog is of this remote alone.
    pub(super) has_own_log: bool,
}

/// A step that brings the stored refs and files in line with a view.
#[derive(Clone, Debug)]
pub(super) enum Change {
    /// Keep this remote's fetches away from the marks.
    Shield(String),
    Set(String, CommitId),
    Delete(String),
    Places,
}

impl View {
    /// Whether this clone has met every head here before.
    pub(crate) fn is_familiar(&self) -> bool {
        let watched = |&(index, remote): &(usize, &RemoteView)| {
            remote.is_current && (index == 0 || remote.remembered.is_some())
        };
        let mut remotes = self.remotes.iter().enumerate().filter(watched);
        self.seen == self.tip
            && self.unsettled.is_empty()
            && remotes.all(|(_, remote)| remote.tracking == remote.remembered)
    }

    pub(crate) fn remote(&self, name: &str) -> Option<&RemoteView> {
        self.remotes.iter().find(|remote| remote.name == name)
    }

    /// The remote copy that competes with the local ref. Beside a local ledger
    /// only the usual remote does, so that fetching a fork changes nothing.
    pub(crate) fn upstream(&self) -> Option<(&str, CommitId)> {
        let candidates = if self.own.is_some() { 1 } else { usize::MAX };
        let mut remotes = self.remotes.iter().take(candidates);
        remotes.find_map(|remote| Some((remote.name.as_str(), remote.tracking?)))
    }

    pub(super) fn read(ledger: &Ledger, marks: Marks) -> Result<View> {
        let history = History::of(ledger);
        // Marks are read before the refs that they follow, or a concurrent
        // append would look like a truncation.
        let mut view = View {
            seen: marks.get(Mark::Seen)?,
            local: None,
            own: None,
            remotes: Vec::new(),
            tip: None,
            unsettled: Vec::new(),
            places: Places::default(),
        };
        view.read_remotes(ledger, marks)?;
        view.local = ledger.repo.read_ref(&ledger.name)?;
        view.own = view.local;
        // A replay moves the mark back before it moves the ledger sideways.
        if view.seen.is_some() && view.seen != view.local && marks.get(Mark::Seen)? != view.seen {
            return Self::read(ledger, marks);
        }
        view.follow_mirror(ledger)?;
        view.tip = match (view.own, view.upstream()) {
            (Some(own), Some((_, theirs))) if extends(history, theirs, own)? => Some(theirs),
            (own, upstream) => own.or(upstream.map(|(_, theirs)| theirs)),
        };
        if view.seen != view.tip && view.is_seen_elsewhere(ledger, marks)? {
            (view.own, view.tip) = (view.seen, view.seen);
        }
        Ok(view)
    }

    fn read_remotes(&mut self, ledger: &Ledger, marks: Marks) -> Result<()> {
        let (usual, mut peers) = (ledger.usual_remote(), ledger.repo.peers());
        peers.retain(|peer| is_valid_ref_name(&ledger.tracking_ref(&peer.name)));
        peers.sort_by_key(|peer| peer.name != usual);
        // Without a usual remote, no other takes its place.
        if peers.first().is_none_or(|first| first.name != usual) {
            let tracking_ref = Some(ledger.tracking_ref(&usual)).filter(|it| is_valid_ref_name(it));
            self.remotes.push(RemoteView {
                tracking: tracking_ref.map_or(Ok(None), |it| ledger.repo.read_ref(&it))?,
                key: usual.clone(),
                name: usual,
                remembered: None,
                is_current: false,
                is_left_over: false,
                has_own_log: false,
            });
        }
        if peers.is_empty() {
            return Ok(());
        }
        let stored = Places::read(ledger);
        self.places = stored.clone();
        for peer in &peers {
            let former_name = stored.former_name(peer, &peers);
            self.read_remote(ledger, marks, peer, (&stored, former_name))?;
        }
        self.unsettled
            .extend((self.places != stored).then_some(Change::Places));
        Ok(())
    }

    fn read_remote(
        &mut self,
        ledger: &Ledger,
        marks: Marks,
        peer: &Peer,
        (stored, former_name): (&Places, Option<&str>),
    ) -> Result<()> {
        let (repo, key) = (&ledger.repo, mark_key(&peer.name, &peer.place));
        let mut remembered = marks.get(Mark::Remote(&key))?;
        let tracking_ref = ledger.tracking_ref(&peer.name);
        let mut tracking = repo.read_ref(&tracking_ref)?;
        if let Some(name) = former_name {
            self.places.forget(name, &peer.place);
            // Git renames only the tracking refs that are its own.
            if tracking.is_none() && tracking_ref.starts_with(NAMESPACE) {
                tracking = repo.read_ref(&ledger.private_ref(&format!("tracking/{name}")))?;
                let change = tracking.map(|tip| Change::Set(tracking_ref.clone(), tip));
                self.unsettled.extend(change);
            }
        }
        let (place, former_key) = stored.follow(ledger, peer, former_name, tracking);
        if let Some(former) = former_key
            && let Some(head) = marks.get(Mark::Remote(&former))?
        {
            remembered = Some(head);
            self.unsettled
                .push(Change::Set(marks.name(Mark::Remote(&key)), head));
            self.unsettled
                .push(Change::Delete(marks.name(Mark::Remote(&former))));
        }
        if repo.mirrors(&peer.name, NAMESPACE) {
            self.unsettled.insert(0, Change::Shield(peer.name.clone()));
        }
        let is_left_over = tracking.is_some() && tracking == place.left_over;
        let is_current = match tracking {
            Some(_) if is_left_over => false,
            // Git notes a push in the tracking ref, wherever the push went.
            Some(_) if peer.pushes_elsewhere && tracking != remembered => {
                let causes = repo.causes_of_moves(&tracking_ref)?;
                causes.first().is_none_or(|cause| cause != "update by push")
            }
            Some(_) => true,
            None if remembered.is_none() || place.is_empty => true,
            // A fetch with --prune leaves the remote's other refs. A new remote has none.
            None => {
                let prefix = format!("refs/remotes/{}/", peer.name);
                let is_followed = tracking_ref.starts_with(&prefix) && !place.has_moved;
                is_followed
                    && !repo.ref_names(&prefix)?.is_empty()
                    && !repo.was_added_after(&peer.name, &marks.name(Mark::Remote(&key)))
            }
        };
        self.remotes.push(RemoteView {
            name: peer.name.clone(),
            key,
            remembered,
            tracking,
            is_current,
            is_left_over,
            has_own_log: !place.has_moved && !peer.pushes_elsewhere,
        });
        *self.places.of(&peer.name) = place;
        Ok(())
    }

    /// A mirror has no tracking ref: its fetch overwrites the ledger's own. So a value
    /// that this clone did not put there is the remote's.
    fn follow_mirror(&mut self, ledger: &Ledger) -> Result<()> {
        let mut remotes = self.remotes.iter_mut();
        let mirrored = remotes.find(|it| ledger.repo.mirrors(&it.name, &ledger.name));
        let Some(remote) = mirrored.filter(|_| self.local != self.seen) else {
            return Ok(());
        };
        let holds = |tip: Option<CommitId>, seen| match tip {
            Some(tip) => History::of(ledger)
                .fork(seen, tip)
                .map(|fork| fork.ahead == 0),
            None => Ok(false),
        };
        if let Some(seen) = self.seen
            && remote.tracking.is_some()
            && !holds(remote.tracking, seen)?
            && !holds(self.local, seen)?
        {
            self.own = Some(seen);
        }
        if remote.tracking != self.local {
            let name = ledger.tracking_ref(&remote.name);
            self.unsettled.push(
                self.local
                    .map_or(Change::Delete(name.clone()), |tip| Change::Set(name, tip)),
            );
        }
        (remote.tracking, remote.is_current) = (self.local, true);
        Ok(())
    }

    /// Whether the head that this clone saw, and the tip lacks, came from another place
    /// than the usual remote. Turning to a remote that is behind loses nothing.
    fn is_seen_elsewhere(&self, ledger: &Ledger, marks: Marks) -> Result<bool> {
        let Some(seen) = self.seen else {
            return Ok(false);
        };
        let usual = &self.remotes[0];
        if usual.remembered == self.seen {
            return Ok(false);
        }
        let mut is_remembered = self.remotes.iter().any(|it| it.remembered == self.seen);
        for name in ledger.repo.ref_names(&marks.name(Mark::Remote("")))? {
            is_remembered |= ledger.repo.read_ref(&name)? == self.seen;
        }
        let history = History::of(ledger);
        let lacks = |tip: CommitId| history.fork(seen, tip).map(|fork| fork.ahead > 0);
        // A local ref that has gone its own way has lost the head.
        let is_behind = |own: CommitId| history.fork(seen, own).map(|fork| fork.behind == 0);
        Ok(is_remembered
            && self.tip.map_or(Ok(true), lacks)?
            && self.own.map_or(Ok(true), is_behind)?)
    }
}

/// Whether `theirs` holds `ours` and more. The seqs spare a walk over all
/// that is unpushed; `verify` does not take their word.
fn extends(history: History, theirs: CommitId, ours: CommitId) -> Result<bool> {
    if theirs == ours {
        return Ok(false);
    }
    match (history.entry_at(theirs)?, history.entry_at(ours)?) {
        (Some(theirs), Some(ours)) if theirs.seq() <= ours.seq() => Ok(false),
        _ => Ok(history.fork(ours, theirs)?.ahead == 0),
    }
}
