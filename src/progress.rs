use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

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
