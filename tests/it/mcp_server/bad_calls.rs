use serde_json::{Value, json};

use super::{Client, claim};
use crate::sandbox::Dir;

#[test]
fn bad_calls_are_tool_errors_and_the_server_lives_on() {
    let dir = Dir::ledger();
    let tip = dir.tip();
    let mut client = Client::open(&dir);
    client.refuses("guard_approve", "{}", "hint: choose from");
    client.refuses("ledger_append", "{}", "'kind' is missing");
    client.refuses("ledger_append", "[1]", "must be an object");
    client.refuses("ledger_verify", r#"{"quick":true}"#, "unknown argument");
    client.refuses("ledger_query", r#"{"limit":201}"#, "from 1 to 200");
    client.refuses("ledger_query", r#"{"kind":7}"#, "must be a string");
    client.refuses("ledger_query", r#"{"since":"soon"}"#, "hint: give a date");
    client.refuses("ledger_retract", r#"{"entry":9,"reason":"x"}"#, "no entry");
    client.refuses("ledger_retract", r#"{"entry":0,"reason":" "}"#, "is empty");
    for (line, code) in [("not JSON", -32700), ("7", -32600)] {
        client.write(line);
        assert_eq!(client.answer(Value::Null)["error"]["code"], code);
    }
    assert_eq!(client.call("ledger_verify", json!({}))["ok"], true);
    assert_eq!(dir.tip(), tip);
}

#[test]
fn an_agent_cannot_forge_the_tools_own_entries() {
    let dir = Dir::ledger();
    let tip = dir.tip();
    let mut client = Client::open(&dir);
    let payload = json!({"object": "thing", "status": "coherent"});
    for kind in ["verdict", "contract-pinned", "retraction", "genesis"] {
        let arguments = json!({"kind": kind, "payload": payload});
        client.refuses("ledger_append", arguments, "reserved");
    }
    assert_eq!(dir.tip(), tip);
}

#[test]
fn payloads_are_taken_or_refused_as_on_the_command_line() {
    let dir = Dir::ledger();
    let mut client = Client::open(&dir);
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    let arguments = |payload: &str| format!(r#"{{"kind":"claim","payload":{payload}}}"#);
    for (payload, why) in [
        (r#"{"a":1,"a":2}"#, "duplicate key"),
        ("9007199254740993", "9007199254740993"),
        ("123456789012345678901234567890", "1234567890"),
        ("1e999", "1e999"),
        (r#""\ud800""#, "surrogate"),
        (&nested(65), "64"),
        (&nested(5000), "64"),
    ] {
        dir.meta(&["append", "claim", payload]).exits(2).says(why);
        client.refuses("ledger_append", arguments(payload), why);
    }
    for payload in [r#"[0.1,1e21,-0.0,9007199254740991,"é😀"]"#, &nested(64)] {
        let id = client.begin("ledger_append", arguments(payload));
        let served = client.output(id);
        let printed = dir.meta(&["append", "--json", "claim", payload]).json();
        assert_eq!(served["payload"], printed["payload"]);
    }
}

#[test]
fn requests_are_bounded() {
    let dir = Dir::ledger();
    let mut client = Client::open(&dir);
    let mib = |count: usize| format!(r#"{{"kind":"a","payload":"{}"}}"#, "x".repeat(count << 20));
    client.refuses("ledger_append", mib(1), "limit of 1 MiB");
    client.refuses("ledger_append", mib(8), "limit of 8 MiB");
    client.begin("ledger_append", mib(33));
    assert_eq!(client.answer(Value::Null)["error"]["code"], -32600);
    assert_eq!(client.call("ledger_append", claim(json!(1)))["seq"], 1);
}
