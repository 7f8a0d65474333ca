//! Which signals mean "stop". Part of the binary: a library must leave signals
//! to the program that uses it.

use std::ffi::c_int;

use signal_hook::consts::{SIGINT, SIGTERM};

pub fn stop_requests() -> impl Iterator<Item = c_int> {
    [SIGINT, SIGTERM].into_iter().chain(hangup())
}

/// `nohup` ignores the hangup, and a handler would undo that.
#[cfg(unix)]
fn hangup() -> Option<c_int> {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action given,
    // the call only writes the current one there.
    let current = unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut current);
        current
    };
    (current.sa_sigaction != libc::SIG_IGN).then_some(libc::SIGHUP)
}

#[cfg(not(unix))]
fn hangup() -> Option<c_int> {
    None
}
