//! Ctrl-C and its kin. Children run in a process group of their own, which the
//! terminal does not signal, so we must live long enough to stop them.

#[path = "../platform/signals.rs"]
mod signals;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock};
use std::thread;
use std::time::Duration;

use git_meta_ledger::Cancel;

/// The number of the signal that arrived, or 0.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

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
