//! Coding agents: the hook that runs the tests when one wants to end its turn.

mod excuses;
mod finding;
mod memory;
mod settings;
mod stop;

pub use excuses::Excuse;
pub use finding::Finding;
pub use settings::Agent;
pub(crate) use stop::remember;
pub use stop::{Decision, stop};

/// How long an agent waits for the hook.
pub const TIMEOUT_SECONDS: u64 = 600;
