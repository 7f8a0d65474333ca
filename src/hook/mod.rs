//! Hooks that refuse to let a ledger be rewritten.

mod judge;

pub use judge::{Refusal, pre_push, pre_receive};
