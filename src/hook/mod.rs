//! Hooks that refuse to let a ledger be rewritten.

mod install;
mod judge;
mod kept;
mod place;
mod script;
mod status;

pub use install::{Installed, Removed, SharedFolder, install, uninstall};
pub use judge::{Refusal, pre_push, pre_receive};
pub use script::Hook;
pub use status::{HookStatus, Status, status};
