use std::process::ExitStatus;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::task::JoinHandle;

use super::{Failure, Launch};
use crate::platform::process::Group;

/// How long each way of stopping gets before the next, harsher one.
const GRACE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(5);
const STDERR_BYTES: usize = 2000;
const STDERR_LINES: usize = 10;

/// A running program, with all that it started. Dropping it kills them;
/// [`Child::stop`] lets them clean up first.
pub(crate) struct Child {
    group: Group,
    stopped: bool,
    stderr: Arc<Mutex<Vec<u8>>>,
    drain: JoinHandle<()>,
}

/// What a stopped program leaves.
pub(crate) struct Ending {
    /// `None` if it had to be signalled.
    pub(crate) status: Option<ExitStatus>,
    stderr: String,
}

impl Child {
    /// Needs a runtime, such as that of [`block_on`](super::block_on).
    pub(crate) fn spawn(launch: &Launch) -> Result<(Self, ChildStdin, ChildStdout), Failure> {
        let mut group = launch
            .command()
            .and_then(|command| Group::spawn_watched(command.into(), None))
            .map_err(|error| launch.not_started(error))?;
        let Some((stdin, stdout, pipe)) = group.take_pipes() else {
            group.kill();
            return Err(Failure::new("the command could not be connected to"));
        };
        let stderr = Arc::default();
        let child = Self {
            group,
            stopped: false,
            drain: tokio::spawn(keep_tail(pipe, Arc::clone(&stderr))),
            stderr,
        };
        Ok((child, stdin, stdout))
    }

    /// Completes when the program itself has ended.
    pub(crate) async fn exited(&mut self) -> ExitStatus {
        loop {
            if let Some(status) = self.group.status() {
                return status;
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Close the program's stdin first: that is the polite request to end.
    /// SIGTERM follows, then SIGKILL, for everything in its process group.
    pub(crate) async fn stop(mut self) -> Ending {
        let status = tokio::time::timeout(GRACE, self.exited()).await.ok();
        self.group.terminate();
        self.wait_for_group(GRACE).await;
        self.group.kill();
        self.stopped = true;
        self.wait_for_group(GRACE / 4).await;
        // A process that left the group may hold the pipe open for ever.
        let _ = tokio::time::timeout(GRACE / 10, &mut self.drain).await;
        let stderr = self.stderr.lock().map(|tail| tail.clone());
        let stderr = stderr.unwrap_or_default();
        // The mark lets a secret that was cut in two be recognised.
        let cut = if stderr.len() == STDERR_BYTES {
            "…"
        } else {
            ""
        };
        let text = String::from_utf8_lossy(&stderr);
        Ending {
            status,
            stderr: format!("{cut}{}", text.trim_start_matches('\u{fffd}')),
        }
    }

    async fn wait_for_group(&mut self, limit: Duration) {
        let start = Instant::now();
        while !self.group.is_gone() && start.elapsed() < limit {
            tokio::time::sleep(POLL).await;
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.drain.abort();
        if !self.stopped {
            self.group.kill();
        }
    }
}

impl Ending {
    /// Adds the program's last words on stderr to the detail of `failure`.
    pub(crate) fn explain(&self, failure: Failure) -> Failure {
        let lines = self.stderr.lines().filter(|line| !line.trim().is_empty());
        let lines: Vec<_> = lines.collect();
        let last = &lines[lines.len().saturating_sub(STDERR_LINES)..];
        last.iter().fold(failure, |failure, line| {
            failure.with_detail(format_args!("stderr: {line}"))
        })
    }
}

/// Reads all of stderr, because a program blocks once that pipe is full.
async fn keep_tail(mut pipe: ChildStderr, tail: Arc<Mutex<Vec<u8>>>) {
    let mut chunk = vec![0; 1 << 16];
    while let Ok(length @ 1..) = pipe.read(&mut chunk).await {
        if let Ok(mut tail) = tail.lock() {
            tail.extend_from_slice(&chunk[..length]);
            let excess = tail.len().saturating_sub(STDERR_BYTES);
            tail.drain(..excess);
        }
    }
}
