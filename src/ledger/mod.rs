//! A ledger in a repository.
//!
//! A [`Ledger`] only says where it is. Each job has a type of its own, in a folder
//! that uses only those before it:
//!
//! | Folder | Type | Job |
//! |---|---|---|
//! | `history` | `History` | follows parents, and reads commits as entries |
//! | `cache` | `Snapshots`, `Index` | saves time |
//! | `audit` | `Auditor` | feeds the commits behind a tip to the chain's verifier |
//! | `heads` | `Heads` | remembers heads, and notices a lost one |
//! | `read` | [`Reader`], [`Prover`] | lists, finds, verifies and proves |
//! | `write` | [`Writer`] | adds entries |
//! | `sync` | [`Exchange`] | fetches, pushes, replays and recovers |

mod audit;
mod cache;
mod heads;
mod history;
mod read;
mod sync;
mod write;

use std::path::Path;

pub(crate) use audit::Auditor;
pub(crate) use cache::{Notable, Shelf};
pub(crate) use heads::Heads;
pub(crate) use history::History;
pub use history::{Query, Record, Retraction};
pub use read::{
    ChainReport, CheckpointReport, Coverage, Depth, Prover, Reader, Signer, checkpoint_key,
    configured_checkpoint_key, verifier_key,
};
pub(crate) use read::{Expected, Extension, committed_file, verified, verify_file};
pub use sync::{
    Acceptance, AcceptedDamage, Dropped, Exchange, Fetched, Moved, OnConflict, Pushed, Replay,
};
pub use write::{Appended, Imported, Init, Measured, Writer};
pub(crate) use write::{Draft, Folder, LookedAt, Needs, Site, required_reason};

use crate::entry::Timestamp;
use crate::repo::{Repo, WHOLE_DEPTH, full_ref_name, is_valid_ref_name, remote_of};
use crate::{Error, ErrorKind, GitFetch, Hint, Progress, Publishing, Result};

/// Where the refs live that a clone keeps for itself.
const NAMESPACE: &str = "refs/git-meta/";
const DEFAULT_REF: &str = "refs/heads/meta-ledger";

/// A repository, and the ref in it that holds a ledger or is to hold one.
pub struct Ledger {
    pub(crate) repo: Repo,
    name: String,
    /// Whether the caller named the ref, and did not leave it to `meta.ref`.
    pub(crate) is_named: bool,
    progress: Progress,
    publishing: Publishing,
}

impl Ledger {
    /// Opens the repository that holds `folder`. The ledger's ref is `name`, else
    /// `git config meta.ref`, else the branch `meta-ledger`.
    pub fn open(folder: &Path, name: Option<&str>) -> Result<Self> {
        Self::new(Repo::discover(folder)?, name)
    }

    /// As [`open`](Self::open), for the repository that git would use: the
    /// current folder's, unless `GIT_DIR` names another.
    pub fn from_environment(name: Option<&str>) -> Result<Self> {
        Self::new(Repo::from_environment()?, name)
    }

    fn new(repo: Repo, name: Option<&str>) -> Result<Self> {
        let is_named = name.is_some();
        let name = full_name(name.map(str::to_owned).or_else(|| repo.config("meta.ref")));
        let taken = [NAMESPACE, "refs/remotes/", "refs/replace/", "refs/heads/-"];
        if !is_valid_ref_name(&name)
            || name == "refs/heads/HEAD"
            || taken.iter().any(|prefix| name.starts_with(prefix))
        {
            return Err(
                Error::input(format!("'{name}' cannot hold a ledger")).with_hint(Hint::RefName)
            );
        }
        Ok(Self {
            repo,
            name,
            is_named,
            progress: Progress::default(),
            publishing: Publishing::default(),
        })
    }

    /// The full name of the ledger's ref.
    pub fn ref_name(&self) -> &str {
        &self.name
    }

    /// Whether this is the ledger that commands use without `--ref`.
    pub(crate) fn is_configured_one(&self) -> bool {
        self.name == full_name(self.repo.config("meta.ref"))
    }

    /// How far the work on this ledger has got.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// Whether a write through this ledger is past turning back.
    pub fn publishing(&self) -> &Publishing {
        &self.publishing
    }

    /// The remote that `push` and `fetch` use unless they are told another.
    pub(crate) fn usual_remote(&self) -> String {
        let of_branch = || {
            self.repo
                .config(&format!("branch.{}.remote", self.branch()?))
        };
        let the_only_one = || {
            <[String; 1]>::try_from(self.repo.remotes())
                .ok()
                .map(|[name]| name)
        };
        let configured = self.repo.config("meta.remote").or_else(of_branch);
        configured
            .or_else(the_only_one)
            .unwrap_or_else(|| "origin".to_owned())
    }

    pub(crate) fn tracking_ref(&self, remote: &str) -> String {
        // Git keeps no such ref for a push URL, and a mirror's fetch would prune it.
        let is_tracked = remote_of(remote) == remote && !self.repo.mirrors(remote, &self.name);
        match self.branch().filter(|_| is_tracked) {
            Some(branch) => format!("refs/remotes/{remote}/{branch}"),
            None => self.private_ref(&format!("tracking/{remote}")),
        }
    }

    /// The ledger's name, as part of a longer ref or path.
    fn key(&self) -> &str {
        &self.name["refs/".len()..]
    }

    /// The full name of a ref that this clone keeps about this ledger.
    fn private_ref(&self, name: &str) -> String {
        format!("{NAMESPACE}{}/{name}", self.key())
    }

    fn no_ledger_error(&self) -> Error {
        let message = format!("there is no ledger at {}", self.name);
        Error::new(ErrorKind::NoLedger, message).with_hint(Hint::NoLedger(self.git_fetch(None)))
    }

    fn shallow_error(&self) -> Error {
        let message = "the ledger is shallow: its older entries were not fetched";
        let hint = Hint::ShallowLedger(self.git_fetch(Some(WHOLE_DEPTH)));
        Error::new(ErrorKind::Unverified, message).with_hint(hint)
    }

    fn git_fetch(&self, depth: Option<&'static str>) -> GitFetch {
        let remote = self.usual_remote();
        let refspec = Some(format!("{}:{}", self.name, self.tracking_ref(&remote)));
        GitFetch {
            remote,
            refspec,
            depth,
        }
    }

    fn branch(&self) -> Option<&str> {
        self.name.strip_prefix("refs/heads/")
    }
}

pub(crate) fn full_name(given: Option<String>) -> String {
    full_ref_name(given.as_deref().unwrap_or(DEFAULT_REF))
}

pub(crate) fn now() -> Result<Timestamp> {
    Timestamp::from_unix_millis(jiff::Timestamp::now().as_millisecond()).ok_or_else(|| {
        Error::io("read the clock", "it is before 1970").with_hint("set the system's time")
    })
}
