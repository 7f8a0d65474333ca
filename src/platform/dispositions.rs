//! What signals would do to this process. Part of the binary, as `signals` is.

use std::ffi::c_int;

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
