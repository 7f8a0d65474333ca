use serde_json::{Value, json};

use super::{Client, claim, thing, two_copies};
use crate::sandbox::Dir;

#[test]
fn old_clients_get_the_version_they_ask_for() {
    let dir = Dir::ledger();
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut client = Client::start(&dir, &["mcp"]);
        assert_eq!(client.initialize(version)["protocolVersion"], version);
        assert_eq!(client.call("ledger_verify", json!({}))["ok"], true);
        client.hang_up();
    }
}

#[test]
fn new_clients_need_no_handshake() {
    let dir = Dir::ledger();
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let mut client = Client::start(&dir, &["mcp"]);
    let found = client.request("server/discover", json!({"_meta": meta}));
    let versions = found["supportedVersions"].as_array().unwrap();
    assert!(versions.contains(&json!("2026-07-28")), "{found}");
    let call = json!({"_meta": meta, "name": "ledger_append", "arguments": claim(json!(1))});
    let result = client.request("tools/call", call);
    assert_eq!(result["structuredContent"]["seq"], 1, "{result}");
}

#[test]
fn every_result_fits_its_schema_and_few_tools_claim_to_only_read() {
    let dir = Dir::ledger();
    two_copies(&dir, "(1)", "(2)");
    let mut client = Client::open(&dir);
    crate::self_audit::add_suite(&dir);
    let pair = json!({"from_source": "a", "to_source": "b"});
    let calls = [
        ("meta_list_sources", json!({}), false),
        ("meta_check_coherence", thing(), false),
        (
            "meta_compare",
            json!({"source_a": "a", "source_b": "b"}),
            false,
        ),
        ("meta_compose", pair, true),
        ("meta_run_tests", json!({}), false),
        ("meta_audit", json!({}), false),
        ("ledger_append", claim(Value::Null), false),
        ("ledger_retract", json!({"entry": 4, "reason": "x"}), false),
        ("ledger_query", json!({}), true),
        ("ledger_verify", json!({}), false),
    ];
    let listed = client.request("tools/list", json!({}));
    let tools = listed["tools"].as_array().unwrap();
    assert_eq!(tools.len(), calls.len());
    for (tool, (name, arguments, read_only)) in tools.iter().zip(calls) {
        assert_eq!(tool["name"], name);
        assert_eq!(tool["annotations"]["readOnlyHint"], read_only, "{name}");
        jsonschema::validate(&tool["inputSchema"], &arguments).unwrap();
        for (argument, schema) in tool["inputSchema"]["properties"].as_object().unwrap() {
            let has_type = schema.get("type").or(schema.get("anyOf")).is_some();
            assert!(has_type, "a client may send {argument} as a string");
        }
        let refs = dir.git(&["for-each-ref"]);
        jsonschema::validate(&tool["outputSchema"], &client.call(name, arguments)).unwrap();
        assert!(!read_only || refs == dir.git(&["for-each-ref"]), "{name}");
    }
}

#[test]
fn a_client_that_says_nothing_is_no_error() {
    assert_eq!(Dir::empty().meta(&["mcp"]).ok().stdout, "");
}
