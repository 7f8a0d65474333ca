//! Everything that differs between operating systems.

pub(crate) mod fs;
pub(crate) mod launcher;
pub(crate) mod path;
pub(crate) mod place;
pub(crate) mod process;
pub(crate) mod running;
pub(crate) mod scratch;

mod heap;
mod panics;
mod prefetch;
mod sha256;
pub(crate) use heap::reuse_large_buffers;
pub(crate) use panics::contain;
pub(crate) use prefetch::prefetch;
pub(crate) use sha256::sha256_each;
