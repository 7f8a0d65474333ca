//! What a user can do next, as data. The caller words it, as only the caller knows
//! how its commands are spelled.

/// A way on from an error or a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hint {
    /// How to mend an input, in words that name no command.
    Advice(String),
    /// Install a later release.
    Upgrade,

    /// Start or name a repository.
    NoRepository,
    /// Give the ledger's ref a valid name.
    RefName,
    /// The ref holds something else than a ledger.
    AnotherRef,
    /// The ledger's branch is checked out.
    LeaveLedgerBranch,
    /// Fetch the ledger, or start one.
    NoLedger(GitFetch),
    /// Fetch the ledger's older entries.
    ShallowLedger(GitFetch),
    /// The remote has no ledger yet.
    StartAndPush,
    /// Name or add a remote.
    AddRemote,
    /// See whether this remote can be reached.
    CheckRemote(String),
    /// Publish this clone's entries.
    PushFirst,
    /// This clone may only be behind.
    FetchIfBehind,
    /// Take in what this remote has.
    CatchUp {
        /// The remote.
        remote: String,
        /// Whether this clone has entries that it lacks.
        has_unpushed: bool,
    },
    /// This remote's entries cannot be taken in, as its pushes go to another URL.
    PushesElsewhere(String),
    /// Go on with this remote's ledger, though another remote has published other entries.
    TakeSides(String),
    /// Say that only this remote's ledger counts.
    ChooseRemote(String),
    /// Delete this ref, here and where it came from.
    DeleteRef(String),
    /// Upgrade, or leave out this commit, which holds an unknown kind.
    UnknownKind(Option<String>),
    /// Move this clone's entries onto this remote's ledger.
    JoinTheirs(String),
    /// Let this remote win a conflict.
    DropConflicts(String),

    /// List every violation.
    Verify,
    /// Put a lost head back, or accept its loss.
    LostHead {
        /// Its commit.
        head: String,
        /// The ledger's ref.
        ref_name: String,
        /// The remote that lost it, if not this clone.
        remote: Option<String>,
    },
    /// The ledger does not extend a checkpoint.
    BehindCheckpoint {
        /// The checkpoint's file, if it is committed.
        committed: Option<&'static str>,
        /// Whether it is the base's.
        of_base: bool,
    },
    /// Leave these commits out, or restore the ledger.
    LeaveOut(Vec<String>),
    /// Find the commits that are in the way.
    FindStrays,
    /// The repository's own files are damaged.
    DamagedDisk,
    /// Remove the file of a damaged ref.
    DamagedRef(String),
    /// A write may not have reached the disk.
    CheckTheDisk,

    /// Name an entry by its seq or by a hash.
    NameAnEntry,
    /// Withdraw this entry instead.
    Retract(String),
    /// This command writes what was asked for, or what could not be read.
    MadeBy(&'static str),
    /// A file's chain does not verify.
    BadImport {
        /// Whether a line is not even an entry.
        is_unreadable: bool,
    },
    /// Import into another ref.
    ImportElsewhere,
    /// Move a signed ledger with its commits.
    Bundle,
    /// See who may write what.
    ListSigners,
    /// Configure an SSH key for entries.
    SigningKey,
    /// Give a key that can sign checkpoints.
    CheckpointKey,
    /// Give a key that verifies checkpoints.
    VerifierKey,
    /// Write a policy for the log with this verifier key.
    WritePolicy(String),

    /// See the guards' names.
    ListGuards,
    /// Undo the change to a guard, or record that it is meant.
    ChangedGuard {
        /// The guard.
        name: String,
        /// Whether it is gone.
        is_missing: bool,
        /// The commit that was checked, if not the work tree.
        rev: Option<String>,
        /// Whether the check was of a pull request.
        has_base: bool,
    },
    /// Get a guard onto the main branch before it is bound.
    Unmerged {
        /// Whether it is a change that has no approval yet.
        is_rebinding: bool,
    },
    /// Say which branch is main, and fetch it.
    NameMain,
    /// End this guard.
    Retire(String),
    /// Name the commit to read.
    NameARevision,
    /// Fetch the base, or the history that leads to it.
    FetchBase(GitFetch),
    /// The base has no history in common with this branch.
    UnrelatedBase,
    /// Name the guard, or fetch the whole history.
    NameOrUnshallow,

    /// Say how the project runs its tests.
    AddSuites,
    /// Bind the suites' tests.
    BindTests,
    /// Mend what a run found, or approve it.
    ApproveFindings {
        /// The first test or file that needs an approval.
        name: String,
        /// The base that the run was given.
        base: Option<String>,
    },
    /// Fetch the whole history.
    Unshallow,

    /// See whether the sources answer.
    ListSources,
    /// Pin this source again, with a reason.
    PinAgain(String),

    /// A ledger only grows.
    RetractInstead,
    /// Push the ledger without force, and then the branch.
    PushLedger,
    /// Write entries only with this tool.
    MendLedger,
    /// Undo the change to a guard, or approve it before the push.
    ApproveAndPush,
    /// Allow a change to hooks that several repositories share.
    SharedHooks,
    /// The hook protects another ledger.
    OtherLedgersHook,
}

/// The arguments of a `git fetch`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitFetch {
    /// The remote.
    pub remote: String,
    /// What to fetch, if not the remote's usual refs.
    pub refspec: Option<String>,
    /// The option that deepens a shallow clone.
    pub depth: Option<&'static str>,
}

impl From<&str> for Hint {
    fn from(advice: &str) -> Self {
        Self::Advice(advice.to_owned())
    }
}

impl From<String> for Hint {
    fn from(advice: String) -> Self {
        Self::Advice(advice)
    }
}
