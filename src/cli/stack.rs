//! The stack that commands run on. Part of the binary: a library runs on its
//! caller's.

use std::process::ExitCode;
use std::thread;

/// What the main thread has on Linux and macOS. On Windows it has 1 MiB, which
/// input just inside our nesting limits must not be able to use up.
const BYTES: usize = 8 << 20;

pub fn with_room(run: fn() -> ExitCode) -> ExitCode {
    if cfg!(windows)
        && let Ok(roomy) = thread::Builder::new().stack_size(BYTES).spawn(run)
    {
        return (roomy.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
    }
    run()
}
