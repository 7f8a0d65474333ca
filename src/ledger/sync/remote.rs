//! `fetch` and `push`.

use std::time::Duration;

use serde::Serialize;

use super::Exchange;
use super::receive::Received;
use super::replay::Replay;
use super::rewrite::Acceptance;
use crate::entry::CommitId;
use crate::ledger::heads::Mark;
use crate::repo::{Upload, remote_of};
use crate::{Error, ErrorKind, Hint, Result};

/// How often a push may lose the race against other clones. Each loss means that
/// another push went through, so a busy server is no reason to give up early.
const MOST_ATTEMPTS: u32 = 1000;

/// A server also refuses while another push holds its ref, and that push may yet fail.
const MOST_PLAIN_REFUSALS: u32 = 3;

/// What a fetch did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fetched {
    /// The remote's name.
    pub remote: String,
    /// How many entries the local ledger gained.
    pub fetched: u64,
    /// How many entries only the local ledger has.
    pub unpushed: u64,
    /// How many of the remote's entries it lacks, until a push joins the two.
    pub unread: u64,
    /// Rewrites of the remote that an admin accepted, and that this clone followed.
    pub accepted: Vec<Acceptance>,
}

/// What a push did.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Pushed {
    /// The remote's name.
    pub remote: String,
    /// How many entries the remote gained.
    pub pushed: u64,
    /// What became of them, if someone else was first.
    #[serde(flatten)]
    pub replay: Replay,
    /// Rewrites of the remote that an admin accepted, and that this clone followed.
    pub accepted: Vec<Acceptance>,
}

/// What to do where this clone and the remote contradict each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnConflict {
    /// Change nothing, and fail.
    #[default]
    Stop,
    /// Take the remote's genesis, bindings and pins, and replay the rest.
    Theirs,
}

impl Exchange<'_> {
    /// Fetches the ledger from `remote`, else from the usual one. The local ledger
    /// moves only forwards, and only to what verifies.
    pub fn fetch(&self, remote: Option<&str>) -> Result<Fetched> {
        let remote = self.remote_name(remote)?;
        let _alone = self.ledger.repo.lock_transfers()?;
        let mut accepted = Vec::new();
        let (_, received) = self
            .take_in(&remote, false, &mut accepted)?
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::NoLedger,
                    format!("'{remote}' has no ledger at {}", self.ledger.ref_name()),
                )
                .with_hint(Hint::StartAndPush)
            })?;
        Ok(Fetched {
            remote,
            fetched: received.gained,
            unpushed: received.ahead,
            unread: received.behind,
            accepted,
        })
    }

    /// Publishes this clone's entries. If someone else was first, they are replayed
    /// on the remote's tip.
    ///
    /// A push URL that leads elsewhere than the remote's own is a remote in its own right.
    pub fn push(&self, remote: Option<&str>, on_conflict: OnConflict) -> Result<Pushed> {
        let remote = self.remote_name(remote)?;
        let _alone = self.ledger.repo.lock_transfers()?;
        let targets = self.ledger.repo.push_targets(&remote);
        let mut done = Pushed {
            remote,
            pushed: 0,
            replay: Replay::default(),
            accepted: Vec::new(),
        };
        for target in &targets {
            let this = self.push_to(target.name.clone(), on_conflict == OnConflict::Theirs)?;
            done.pushed = done.pushed.max(this.pushed);
            done.replay = done.replay.then(this.replay);
            done.accepted.extend(this.accepted);
        }
        // Two URLs may be one server under two names. What is wrong there, `fetch` reports.
        if targets.iter().all(|target| target.is_push_url()) {
            let _ = self.take_in(&done.remote, false, &mut done.accepted);
        }
        Ok(done)
    }

    fn push_to(&self, remote: String, theirs_win: bool) -> Result<Pushed> {
        let (mut replay, mut accepted) = (Replay::default(), Vec::new());
        let (mut refused_on, mut plain_refusals) = (None, 0);
        for attempt in 1..=MOST_ATTEMPTS {
            let theirs = self
                .take_in(&remote, theirs_win, &mut accepted)?
                .map(|(tip, _)| tip);
            let (ours, this_time) = self.reconcile(&remote, theirs, theirs_win)?;
            replay = replay.then(this_time);
            let pushed = match theirs {
                Some(theirs) => self.history.fork(ours, theirs)?.ahead,
                None => self
                    .history
                    .entry_at(ours)?
                    .map_or(0, |entry| entry.seq() + 1),
            };
            let answer = if pushed == 0 {
                Upload::Accepted
            } else {
                self.ledger
                    .repo
                    .upload(&remote, ours, self.ledger.ref_name())?
            };
            let Upload::Rejected(reason, words) = answer else {
                self.heads
                    .saw_on(&self.ledger.repo.lock()?, &remote, ours)?;
                return Ok(Pushed {
                    remote,
                    pushed,
                    replay,
                    accepted,
                });
            };
            plain_refusals = if refused_on.replace(theirs) == Some(theirs) {
                plain_refusals + 1
            } else {
                1
            };
            if plain_refusals == MOST_PLAIN_REFUSALS {
                let kept = replay
                    .backup
                    .map(|backup| format!(", replayed; they were at {backup}"))
                    .unwrap_or_default();
                return Err(Error::refused(format!(
                    "the push to '{remote}' was refused: {reason}"
                ))
                .with_hint(format!(
                    "{}\nyour entries are still here{kept}",
                    words.join("\n")
                )));
            }
            back_off(attempt);
        }
        Err(Error::io(
            format_args!("push to '{remote}'"),
            format_args!("others were first {MOST_ATTEMPTS} times"),
        )
        .with_hint("your entries are still here; try again"))
    }

    fn take_in(
        &self,
        remote: &str,
        allow_foreign: bool,
        accepted: &mut Vec<Acceptance>,
    ) -> Result<Option<(CommitId, Received)>> {
        let expected = self.expected_on(remote)?;
        let landing = self.heads.marks.name(Mark::Incoming(remote));
        let theirs = self.ledger.repo.download(
            remote,
            self.ledger.ref_name(),
            &landing,
            self.may_be_shallow()?,
        );
        let theirs = theirs.map_err(|error| self.explain_download(remote, &landing, error))?;
        if let Err(loss) = self.require_kept(remote, expected, theirs) {
            let rewritten = theirs.filter(|_| loss.kind() == ErrorKind::Refused);
            let followed = rewritten.map_or(Ok(Vec::new()), |tip| self.follow_admins(tip))?;
            if followed.is_empty() {
                return Err(loss);
            }
            accepted.extend(followed);
        }
        theirs
            .map(|tip| Ok((tip, self.receive(remote, tip, allow_foreign)?)))
            .transpose()
    }

    /// git refuses to fetch into a damaged clone, in words that blame the remote.
    fn explain_download(&self, remote: &str, landing: &str, error: Error) -> Error {
        let here = self
            .heads
            .view()
            .and_then(|_| self.ledger.repo.read_ref(landing));
        here.err()
            .unwrap_or_else(|| error.with_hint(Hint::CheckRemote(remote_of(remote).to_owned())))
    }

    /// Heads are remembered by the remote's name, so a bare URL will not do.
    fn remote_name(&self, given: Option<&str>) -> Result<String> {
        let name = given.map_or_else(|| self.ledger.usual_remote(), str::to_owned);
        if self.ledger.repo.remotes().contains(&name) {
            return Ok(name);
        }
        // A URL may hold a password.
        let shown = if name.contains(['@', ':']) {
            "that".to_owned()
        } else {
            format!("'{name}'")
        };
        Err(Error::input(format!("{shown} is not the name of a remote")).with_hint(Hint::AddRemote))
    }
}

fn back_off(attempt: u32) {
    let longest = 40 * attempt.min(10);
    std::thread::sleep(Duration::from_millis(
        (getrandom::u32().unwrap_or(attempt) % longest).into(),
    ));
}
