//! Everything that differs between operating systems.

pub(crate) mod fs;
pub(crate) mod process;
