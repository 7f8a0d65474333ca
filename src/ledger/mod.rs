//! A ledger in a repository: writing it, reading it and verifying it.
//!
//! One function writes entries (`Writer::write`), and one state machine judges
//! them (`Verifier`), whether they come from git, from a file or from a writer.

mod accept;
mod ancestry;
mod anchor;
mod append;
mod audit;
mod backward;
mod batch;
mod chain;
mod damage;
mod export;
mod file;
mod filter;
mod forward;
mod heads;
mod import;
mod index;
mod index_seal;
mod marks;
mod policy;
mod publish;
mod query;
mod receive;
mod record;
mod replay;
mod report;
mod signing;
mod snapshot;
pub(crate) mod state;
mod step;
mod stretch;
mod tip;
mod update;
mod verifier;
mod violation;
mod walk;
mod writer;

use std::path::Path;

pub use accept::Acceptance;
pub(crate) use anchor::Anchor;
pub use anchor::CheckpointReport;
pub use append::{Appended, Init};
pub use chain::Depth;
pub use damage::AcceptedDamage;
pub(crate) use file::verify_file;
pub use filter::Query;
pub(crate) use filter::age_millis;
pub use import::Imported;
pub(crate) use marks::Mark;
pub use publish::Publishing;
pub(crate) use receive::Received;
pub use record::{Record, Retraction};
pub use replay::{Dropped, Moved, Replay};
pub use report::ChainReport;
pub use state::LeftOut;
pub(crate) use violation::refuse_any;
pub use violation::{Violation, ViolationKind};

pub(crate) use writer::{Needs, Writer};

pub use crate::store::CommitId;

use crate::entry::Timestamp;
use crate::store::{Store, full_ref_name, is_valid_ref_name};
use crate::text::shell_word;
use crate::{Error, Progress, Result};

const DEFAULT_REF: &str = "refs/heads/meta-ledger";

/// A repository, and the ref in it that holds a ledger or is to hold one.
pub struct Ledger {
    pub(crate) store: Store,
    name: String,
    /// What a command needs, to mean this ledger.
    ref_option: String,
    progress: Progress,
    publishing: Publishing,
}

impl Ledger {
    /// Opens the repository that holds `folder`. The ledger's ref is `name`, else
    /// `git config meta.ref`, else the branch `meta-ledger`.
    pub fn open(folder: &Path, name: Option<&str>) -> Result<Self> {
        Self::new(Store::discover(folder)?, name)
    }

    /// As [`open`](Self::open), for the repository that git would use: the
    /// current folder's, unless `GIT_DIR` names another.
    pub fn from_environment(name: Option<&str>) -> Result<Self> {
        Self::new(Store::from_environment()?, name)
    }

    fn new(store: Store, name: Option<&str>) -> Result<Self> {
        let ref_option = name
            .map(|name| format!(" --ref {}", shell_word(name)))
            .unwrap_or_default();
        let name = full_name(name.map(str::to_owned).or_else(|| store.config("meta.ref")));
        let taken = [
            marks::NAMESPACE,
            "refs/remotes/",
            "refs/replace/",
            "refs/heads/-",
        ];
        if !is_valid_ref_name(&name)
            || name == "refs/heads/HEAD"
            || taken.iter().any(|prefix| name.starts_with(prefix))
        {
            return Err(Error::input(format!("'{name}' cannot hold a ledger"))
                .with_hint("give --ref or meta.ref a branch name, or a full name such as refs/ledgers/main"));
        }
        Ok(Self {
            store,
            name,
            ref_option,
            progress: Progress::default(),
            publishing: Publishing::default(),
        })
    }

    /// The full name of the ledger's ref.
    pub fn ref_name(&self) -> &str {
        &self.name
    }

    /// Whether the caller named the ref, and did not leave it to `meta.ref`.
    pub(crate) fn is_named(&self) -> bool {
        !self.ref_option.is_empty()
    }

    /// Whether this is the ledger that commands use without `--ref`.
    pub(crate) fn is_configured_one(&self) -> bool {
        self.name == full_name(self.store.config("meta.ref"))
    }

    /// How far the work on this ledger has got.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// A command for a hint, aimed at this ledger.
    pub(crate) fn command(&self, words: &str) -> String {
        format!("git meta{} {words}", self.ref_option)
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

/// A reason is what makes an exception reviewable, so it cannot be blank.
pub(crate) fn required_reason(reason: &str) -> Result<String> {
    if reason.trim().is_empty() {
        return Err(Error::input("the reason is empty")
            .with_hint("say why, for whoever reads the ledger later"));
    }
    Ok(reason.to_owned())
}
