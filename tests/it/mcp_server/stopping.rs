//! A slow check holds up nothing, and leaves nothing when it is stopped.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{Client, thing};
use crate::mcp_client::cleanup::Lifeline;
use crate::sandbox::Dir;

/// Stops a check whose source never answers. `stop` is given the call's id.
fn stop_a_slow_check(stop: impl FnOnce(&mut Client, u64)) {
    let dir = Dir::ledger();
    let tip = dir.tip();
    let script = "trap '' TERM; sleep 300 & : >started; wait";
    let lifeline = Lifeline::register(&dir, script, "sh".as_ref(), json!({"timeout_sec": 300}));
    let mut client = Client::open(&dir);
    let id = client.begin("meta_check_coherence", thing());
    let has_started = |_| {
        std::thread::sleep(Duration::from_millis(10));
        dir.path.join("started").exists()
    };
    assert!((0..3000).any(has_started));
    assert_eq!(client.call("ledger_verify", json!({}))["ok"], true);
    assert!(client.early.is_empty(), "the check ended by itself");

    stop(&mut client, id);
    lifeline.assert_all_dead();
    drop(client);
    assert_eq!(dir.tip(), tip);
}

#[test]
fn cancelling_stops_the_check_and_not_the_server() {
    stop_a_slow_check(|client, id| {
        let (method, params) = ("notifications/cancelled", json!({"requestId": id}));
        client.write(json!({"jsonrpc": "2.0", "method": method, "params": params}));
        assert_eq!(client.call("ledger_verify", json!({}))["ok"], true);
    });
}

#[test]
fn closing_stdin_stops_the_check() {
    stop_a_slow_check(|client, _| client.hang_up());
}

#[test]
fn a_signal_stops_the_check() {
    stop_a_slow_check(|client, _| {
        // Held, because waiting for a child closes its stdin.
        let _stdin = client.server.stdin.take();
        kill_process(Pid::from_child(&client.server), Signal::TERM).unwrap();
        let status = client.server.wait().unwrap();
        assert_eq!(status.signal(), Some(Signal::TERM.as_raw()));
    });
}
