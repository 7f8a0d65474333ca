//! Runs the tests as they were on the code as it is.
#![allow(dead_code, unused_imports)]

mod config;
