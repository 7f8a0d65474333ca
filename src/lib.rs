//! A tamper-evident ledger in git, and the checks that are recorded in it.
//!
//! This is the library under the `git meta` command. It never prints and never
//! exits: results are values, and failures are an [`Error`].

#![deny(missing_docs)]

pub mod agent;
pub mod audit;
pub mod chain;
pub mod check;
pub mod entry;
mod error;
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod fuzzing;
pub mod guard;
pub mod hook;
pub mod ledger;
mod net;
mod outcome;
pub mod page;
mod platform;
mod process;
mod progress;
mod repo;
mod secrets;
pub mod setup;
pub mod status;
pub mod suite;
mod syntax;
pub mod text;
pub mod witness;
mod yaml;

pub use error::{Error, ErrorKind, GitFetch, Hint, Result};
pub use outcome::Outcome;
pub use platform::fs::write_whole;
pub use process::Cancel;
pub use progress::{Progress, Publishing};
