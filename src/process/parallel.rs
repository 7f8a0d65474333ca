//! Work on several threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{panic, thread};

/// Sources mostly wait, so this is well above the number of cores.
const MAX_AT_ONCE: usize = 32;

/// Does `work` on each item at the same time. Results keep the items' order.
pub(crate) fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_turns = || -> Vec<(usize, R)> {
        let turn = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            Some((index, work(items.get(index)?)))
        };
        std::iter::from_fn(turn).collect()
    };
    let mut results = thread::scope(|scope| {
        // If the system gives fewer threads, those that exist take more turns.
        let threads: Vec<_> = (1..items.len().min(MAX_AT_ONCE))
            .filter_map(|_| thread::Builder::new().spawn_scoped(scope, take_turns).ok())
            .collect();
        let mut results = take_turns();
        for thread in threads {
            results.extend(
                thread
                    .join()
                    .unwrap_or_else(|bug| panic::resume_unwind(bug)),
            );
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// How many threads share the work on one table.
pub(crate) fn cores() -> usize {
    static CORES: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {
        thread::available_parallelism().map_or(1, |it| it.get().min(16))
    });
    *CORES
}
