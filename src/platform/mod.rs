//! Everything that differs between operating systems.

pub(crate) mod fs;
pub(crate) mod launcher;
pub(crate) mod path;
pub(crate) mod place;
pub(crate) mod process;
pub(crate) mod running;
pub(crate) mod scratch;

mod panics;
mod prefetch;
pub(crate) use panics::contain;
pub(crate) use prefetch::prefetch;
