//! Regression guards and tests, bound into the ledger.

mod spec;
mod syntax;
