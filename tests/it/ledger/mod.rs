//! The ledger, as its users meet it.
