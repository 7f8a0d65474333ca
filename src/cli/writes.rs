//! A write that happened must not look like one that failed, or it is repeated.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use git_meta_ledger::Publishing;

use super::{Command, interrupt};

/// Signal handlers read these, so they belong to the process.
static PUBLISHING: OnceLock<Publishing> = OnceLock::new();
static IS_THE_POINT: AtomicBool = AtomicBool::new(false);

/// Lets a command that is there to write finish, and say so, once it cannot turn back.
pub fn protect(command: &Command) {
    use Command::{AcceptDamage, AcceptRewrite, Append, Import, Init, Retract, Signer};
    interrupt::survive_file_size_limit();
    if let Init(_) | Append(_) | Retract(_) | Import(_) | Signer(_) | AcceptDamage(_)
    | AcceptRewrite(_) = command
    {
        IS_THE_POINT.store(true, Ordering::SeqCst);
        // SAFETY: `has_begun` only reads atomics.
        unsafe { interrupt::delay_once(has_begun) };
    }
}

pub fn watch(publishing: &Publishing) {
    PUBLISHING.get_or_init(|| publishing.clone());
}

pub fn has_begun() -> bool {
    PUBLISHING.get().is_some_and(Publishing::has_begun)
}

/// Whether the command's output is only a receipt for what it writes.
pub fn is_the_point() -> bool {
    IS_THE_POINT.load(Ordering::SeqCst)
}
