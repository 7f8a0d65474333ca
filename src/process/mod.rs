//! Child processes that never outlive their purpose.

mod cancel;
mod child;
mod failure;
mod launch;
mod output;
mod parallel;
mod stream;

pub use cancel::Cancel;
pub(crate) use cancel::Deadline;
pub(crate) use child::{Child, Ending};
pub(crate) use failure::Failure;
pub(crate) use launch::{Launch, REPOSITORY_VARIABLES};
pub(crate) use output::{output, output_file, output_text};
pub(crate) use parallel::{cores, side_by_side};
pub(crate) use stream::{Finished, Listener, stream};

/// Runs `work` to its end on this thread.
pub(crate) fn block_on<T>(work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Failure::new("the system is out of resources").with_detail(error))?;
    let result = runtime.block_on(work);
    // A plain drop would wait for a name lookup that hangs.
    runtime.shutdown_background();
    result
}
