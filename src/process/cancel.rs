//! The two reasons to give up on work: the user said so, or time ran out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::Failure;

/// Stops work that is under way, from another thread. Clones share one state.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks the work to stop its child processes and return.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::SeqCst);
    }

    /// Whether [`cancel`](Self::cancel) was called on this or any clone.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

/// One time limit, shared by all the steps of a job.
pub(crate) struct Deadline {
    start: Instant,
    timeout: Duration,
    cancel: Cancel,
}

impl Deadline {
    pub(crate) fn new(timeout: Duration, cancel: &Cancel) -> Self {
        Self {
            start: Instant::now(),
            timeout,
            cancel: cancel.clone(),
        }
    }

    pub(crate) fn check(&self) -> Result<(), Failure> {
        if self.cancel.is_cancelled() {
            Err(Failure::new("interrupted"))
        } else if self.start.elapsed() >= self.timeout {
            Err(Failure::timed_out(self.timeout))
        } else {
            Ok(())
        }
    }

    /// Completes when it is time to give up, with the reason.
    pub(crate) async fn passed(&self) -> Failure {
        loop {
            if let Err(failure) = self.check() {
                return failure;
            }
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}
