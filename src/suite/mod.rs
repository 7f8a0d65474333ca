//! Runs the tests as they were on the code as it is.
#![allow(dead_code, unused_imports)]

mod config;
mod runner;

#[cfg(fuzzing)]
pub(crate) use runner::fuzzing;
mod scratch;
mod side;
