//! Runs the tests as they were on the code as it is.
//!
//! A *suite* is one way to run tests. Its *test side* is the tests and all that serves
//! only them. The *reference* is the commit whose test side is replayed.

mod approval;
mod approve;
mod attest;
mod bytecode;
mod config;
mod judge;
mod junit;
mod options;
mod project;
mod recall;
mod receipt;
mod record;
mod reference;
mod replay;
mod report;
mod round;
mod run;
mod runner;
mod runs;
mod scratch;
mod session;
mod side;
mod work;

pub(crate) use approval::unapproved_suites;
pub use approve::Proposal;
pub use attest::{Attestation, attest};
pub use config::SUITES_PATH;
pub use options::Options;
pub(crate) use project::present;
pub(crate) use receipt::Receipt;
pub use replay::{Phase, Watch};
pub use report::{Report, SuiteReport, TestReport, TestResult};
pub use run::test;
#[cfg(fuzzing)]
pub(crate) use runner::fuzzing;
pub(crate) use work::Work;
