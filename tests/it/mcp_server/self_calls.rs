use serde_json::{Value, json};

use super::{Client, thing, two_copies};
use crate::mcp_client::register;
use crate::sandbox::{BINARY, Dir};

fn ourselves(args: &[&str], tool: &str, tool_args: Value) -> Value {
    json!({"command": BINARY, "args": args, "tool": tool, "tool_args": tool_args})
}

#[test]
fn a_registry_that_calls_itself_ends_in_an_error() {
    for tool in ["meta_check_coherence", "meta_list_sources"] {
        let dir = Dir::ledger();
        register(&dir, ourselves(&["mcp"], tool, thing()));
        let tip = dir.tip();
        Client::open(&dir).refuses(tool, thing(), "call itself");
        let run = dir.meta(&["check", "--no-record"]);
        run.exits(3).says("unreachable").says("call itself");
        assert_eq!(dir.tip(), tip);
    }
}

#[test]
fn the_server_can_be_a_source_of_its_own_check() {
    let dir = Dir::ledger();
    two_copies(&dir, "(1)", "(1)");
    dir.write("other.yaml", dir.read("config/sources.yaml"));
    let other = ["mcp", "--registry", "other.yaml"];
    for source in [
        ourselves(&["mcp"], "ledger_verify", json!({})),
        ourselves(&other, "meta_check_coherence", thing()),
    ] {
        register(&dir, source);
        let printed = dir.meta(&["check", "--json"]).json();
        let served = Client::open(&dir).call("meta_check_coherence", thing());
        for report in [printed, served] {
            assert_eq!(report["sources"][0]["reachable"], true, "{report}");
        }
    }
}
