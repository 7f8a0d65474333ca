//! Sharing a ledger with remotes, and going on when the two sides disagree.
//! Nothing here ever forces.

mod damage;
mod receive;
mod remote;
mod replay;
mod rewrite;

pub use damage::AcceptedDamage;
pub use remote::{Fetched, OnConflict, Pushed};
pub use replay::{Dropped, Moved, Replay};
pub use rewrite::Acceptance;

use super::Ledger;
use super::audit::Auditor;
use super::heads::Heads;
use super::history::History;

/// Fetches and pushes a ledger, and records what was lost or damaged on the way.
#[derive(Clone, Copy)]
pub struct Exchange<'l> {
    ledger: &'l Ledger,
    history: History<'l>,
    auditor: Auditor<'l>,
    heads: Heads<'l>,
}

impl<'l> Exchange<'l> {
    /// An exchange between `ledger` and its remotes.
    pub fn of(ledger: &'l Ledger) -> Self {
        Self {
            ledger,
            history: History::of(ledger),
            auditor: Auditor::of(ledger),
            heads: Heads::of(ledger),
        }
    }
}
