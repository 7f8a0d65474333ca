//! What another thread may know of work that is under way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// Counts the entries that long work has got through, for another thread to
/// show. Clones share one count.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<AtomicU64>);

impl Progress {
    pub(crate) fn advance(&self, entries: u64) {
        self.0.fetch_add(entries, Ordering::Relaxed);
    }

    /// How many entries were read or written so far.
    pub fn count(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// Tells a program whether stopping now could leave entries that it has not reported.
#[derive(Clone, Debug, Default)]
pub struct Publishing(Arc<AtomicBool>);

impl Publishing {
    pub(crate) fn begin(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Whether any write has begun to put its entries in place. Until then, none
    /// is in the ledger. A signal handler may call this.
    pub fn has_begun(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}
