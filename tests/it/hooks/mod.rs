//! Hooks, tried with real pushes.

mod install;
