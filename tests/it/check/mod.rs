//! The registry and its checks.
