//! Ctrl-C and its kin. Children run in a process group of their own, which the
//! terminal does not signal, so we must live long enough to stop them.

use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;
use std::time::Duration;

use git_meta_ledger::Cancel;

use super::signals;

/// The number of the signal that arrived, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// The same, for [`delay_once`].
static DELAYED: AtomicI32 = AtomicI32::new(0);

/// Longer than it takes to stop a child. A second signal is no shortcut, since
/// git passes on the Ctrl-C that we have already had from the terminal.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(5);

/// From now on, Ctrl-C, SIGTERM and SIGHUP cancel the result instead of ending
/// the process. Call [`exit_if_interrupted`] once the children are stopped.
pub fn cancel_on_signal() -> Cancel {
    static CANCEL: OnceLock<Cancel> = OnceLock::new();
    CANCEL.get_or_init(listen).clone()
}

/// Ends the process as the signal would have, if one arrived, so that a shell
/// loop around us stops too.
pub fn exit_if_interrupted() {
    let signal = RECEIVED.load(Ordering::SeqCst) as i32;
    if signal != 0 {
        super::meter::stop();
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        std::process::exit(128 + signal);
    }
}

/// From now on, these signals end the process only until `is_too_late`, which
/// runs in their handler. Later they wait for [`exit_if_delayed`].
///
/// # Safety
/// `is_too_late` must do no more than read atomics.
pub unsafe fn delay_once(is_too_late: fn() -> bool) {
    // A shell has its background jobs ignore Ctrl-C.
    for signal in signals::stop_requests().filter(|&signal| !signals::is_ignored(signal)) {
        let handler = move || {
            DELAYED.store(signal, Ordering::SeqCst);
            if !is_too_late() {
                exit_if_delayed();
            }
        };
        // SAFETY: the handler uses atomics, and a function that is made for handlers.
        let _ = unsafe { signal_hook::low_level::register(signal, handler) };
    }
}

pub fn exit_if_delayed() {
    let signal = DELAYED.load(Ordering::SeqCst);
    if signal != 0 {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}

/// Makes a write past the file-size limit fail like any other, instead of
/// ending the process. Unlike ignoring the signal, this leaves children alone.
pub fn survive_file_size_limit() {
    if let Some(signal) = signals::FILE_TOO_LARGE {
        let _ = signal_hook::flag::register(signal, Arc::default());
    }
}

fn listen() -> Cancel {
    for signal in signals::stop_requests() {
        // A signal that cannot be handled keeps its usual effect.
        let _ = signal_hook::flag::register_usize(signal, RECEIVED.clone(), signal as usize);
    }
    let cancel = Cancel::default();
    let trigger = cancel.clone();
    thread::spawn(move || {
        while RECEIVED.load(Ordering::SeqCst) == 0 {
            thread::sleep(Duration::from_millis(20));
        }
        trigger.cancel();
        thread::sleep(TIME_TO_CLEAN_UP);
        exit_if_interrupted();
    });
    cancel
}
