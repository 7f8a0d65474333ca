//! Public test files for JSON.
