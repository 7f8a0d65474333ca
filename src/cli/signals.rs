//! Which signals stop this process. Part of the binary: a library must leave signals
//! to the program that uses it.

use std::ffi::c_int;

use signal_hook::consts::{SIGINT, SIGTERM};

/// `nohup` ignores the hangup, and a handler would undo that.
pub fn stop_requests() -> impl Iterator<Item = c_int> {
    [SIGINT, SIGTERM]
        .into_iter()
        .chain(HANGUP.filter(|&signal| !is_ignored(signal)))
}

#[cfg(unix)]
const HANGUP: Option<c_int> = Some(libc::SIGHUP);
#[cfg(not(unix))]
const HANGUP: Option<c_int> = None;

/// Sent for a write past the limit on file sizes.
#[cfg(unix)]
pub const FILE_TOO_LARGE: Option<c_int> = Some(libc::SIGXFSZ);
#[cfg(not(unix))]
pub const FILE_TOO_LARGE: Option<c_int> = None;

#[cfg(unix)]
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action given,
    // the call only writes the current one there.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}

#[cfg(not(unix))]
pub fn is_ignored(_: c_int) -> bool {
    false
}
