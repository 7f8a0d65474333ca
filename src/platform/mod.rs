//! Everything that differs between operating systems.

pub(crate) mod process;
