//! Stories about the real binary, real git and real servers. They are one test
//! program, so that it is linked once.

mod agents;
mod audit;
mod caches;
mod check;
mod ci;
mod corpus;
mod demo;
#[cfg(unix)]
mod faults;
mod frozen_project;
mod guard;
mod hooks;
mod interop;
mod layout;
mod ledger;
mod limits;
mod long_ledger;
mod manual;
mod mcp_client;
mod mcp_server;
mod page;
mod proofs;
mod remote_heads;
mod replay;
mod repositories;
mod sandbox;
mod screens;
mod self_audit;
mod server;
mod setup;
mod signers;
mod status;
mod suite;
mod sync;
mod tamper;
mod witness;
