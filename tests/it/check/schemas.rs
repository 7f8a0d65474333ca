//! A payload against its tool's own `outputSchema`.

use std::io::ErrorKind;
use std::net::TcpListener;

use super::*;

fn declare_schema(dir: &Dir, contract: &str, schema: &Value, payload: Value) {
    let input = json!({"type": "object"});
    let other = json!({"name": "other", "inputSchema": input, "outputSchema": {"required": ["x"]}});
    let called = json!({"name": "get_kernel_status", "inputSchema": input, "outputSchema": schema});
    dir.write("tools.json", json!([other, called]).to_string());
    let args = json!([
        "--payload",
        payload.to_string(),
        "--tools-file",
        "tools.json"
    ]);
    let api = with(
        with(server("api", payload), "args", args),
        "cwd",
        json!(dir.path),
    );
    declare(dir, json!({"contract": contract, "min_sources": 1}), &[api]);
}

fn check_schema(contract: &str, schema: &Value, payload: Value) -> Run {
    let dir = Dir::empty();
    declare_schema(&dir, contract, schema, payload);
    check(&dir, &[])
}

#[track_caller]
fn assert_unusable(schema: &Value) {
    for (contract, code) in [("warn", 0), ("enforce", 3)] {
        let run = check_schema(contract, schema, json!({"a": 1})).exits(code);
        let report = run.says("CONTRACT: api — ").json();
        assert_eq!(report["findings"][0]["type"], "schema_unusable", "{schema}");
    }
}

#[test]
fn a_payload_is_held_to_the_schema_of_the_tool_that_was_called() {
    let schema = json!({"type": "object", "properties": {"tags": {"items": {"maxLength": 3}}}});
    let good = check_schema("enforce", &schema, json!({"tags": ["tea"]}));
    assert_eq!(good.ok().json()["findings"], json!([]));

    for (contract, code, status) in [
        ("warn", 0, "single_source"),
        ("enforce", 1, "contract_mismatch"),
    ] {
        let run = check_schema(contract, &schema, json!({"tags": ["tea", "private"]}));
        let report = run.exits(code).says("CONTRACT: api — ").json();
        assert_eq!(report["status"], status);
        let finding = json!({
            "source": "api", "type": "schema_violation", "field": "/tags/1", "keyword": "maxLength",
        });
        assert_eq!(report["findings"], json!([finding]));
    }
}

#[test]
#[ignore = "slow"]
fn no_value_reaches_the_report_or_the_ledger() {
    let dir = Dir::ledger();
    let properties = json!({"a": {"enum": [1]}, "b": {"pattern": "^x"}, "c": {"not": {}}});
    let payload = json!({"a": "private", "b": "private", "c": ["private"]});
    declare_schema(&dir, "enforce", &json!({"properties": properties}), payload);
    let report = dir.meta(&["check", "--json"]).exits(1);
    let findings = report.never_says("private").json()["findings"].clone();
    assert_eq!(findings.as_array().unwrap().len(), 3);
    let log = dir.meta(&["log", "--kind", "verdict", "--json"]).ok();
    let recorded = log.never_says("private").json()["payload"]["findings"].take();
    assert_eq!(recorded.as_array().unwrap().len(), 3);
}

#[test]
#[ignore = "slow"]
fn the_draft_that_a_schema_names_is_the_one_applied() {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {"pair": {"items": [{"type": "string"}, {"type": "integer"}]}},
    });
    check_schema("enforce", &schema, json!({"pair": ["a", 1]})).ok();
    check_schema("enforce", &schema, json!({"pair": [1, "a"]})).exits(1);
}

#[test]
#[ignore = "slow"]
fn a_remote_reference_is_never_fetched() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/schema.json", listener.local_addr().unwrap());
    assert_unusable(&json!({"properties": {"a": {"$ref": url}}}));
    assert_unusable(&json!({"$id": url, "$ref": "other.json"}));
    assert_unusable(&json!({"$schema": url}));
    // A connection would wait in the queue even after its client has gone.
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
#[ignore = "slow"]
fn a_reference_to_a_file_is_never_read() {
    let dir = Dir::empty();
    dir.write("schema.json", "{}");
    assert_unusable(&json!({"$ref": format!("{}/schema.json", dir.url())}));
}

#[test]
#[ignore = "slow"]
fn a_malformed_schema_is_not_taken_for_a_pass() {
    assert_unusable(&json!({"type": "whole"}));
    assert_unusable(&json!({"$ref": "#/$defs/absent"}));
    assert_unusable(&json!({"properties": {"a": {"pattern": "("}}}));
}

#[test]
#[ignore = "slow"]
fn a_schema_may_describe_a_tree_by_referring_to_itself() {
    let schema = json!({"properties": {"id": {"type": "integer"}, "child": {"$ref": "#"}}});
    let tree = |id: Value| json!({"child": {"child": {"id": id}}});
    check_schema("enforce", &schema, tree(json!(1))).ok();
    let run = check_schema("enforce", &schema, tree(json!("1"))).exits(1);
    assert_eq!(run.json()["findings"][0]["field"], "/child/child/id");
}

#[test]
#[ignore = "slow"]
fn a_schema_that_goes_round_in_a_circle_is_unusable() {
    let defs = json!({"a": {"$ref": "#/$defs/b"}, "b": {"allOf": [{"$ref": "#/$defs/a"}]}});
    assert_unusable(&json!({"$ref": "#"}));
    assert_unusable(&json!({"anyOf": [{"$ref": "#"}, {"$ref": "#"}]}));
    assert_unusable(&json!({"allOf": [{"$ref": "#"}], "unevaluatedProperties": false}));
    assert_unusable(&json!({"$defs": defs, "$ref": "#/$defs/a"}));
}

#[test]
#[ignore = "slow"]
fn references_that_multiply_are_refused_even_where_no_value_meets_them() {
    let doubling = |level: u32| {
        let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
        (level.to_string(), json!({"allOf": [next, next]}))
    };
    let mut defs: Value = (0..25).map(doubling).collect();
    defs["25"] = json!({"type": "string"});
    assert_unusable(&json!({"$defs": defs, "properties": {"b": {"$ref": "#/$defs/0"}}}));
}

#[test]
#[ignore = "slow"]
fn a_pattern_that_gives_up_is_no_violation() {
    let schema = json!({"properties": {"a": {"pattern": r"^(a|a)*(?=b)\1c"}}});
    let run = check_schema("enforce", &schema, json!({"a": "a".repeat(60)}));
    run.exits(3).says("schema_unusable");
}

#[test]
#[ignore = "slow"]
fn very_many_violations_give_a_short_report() {
    let schema = json!({"properties": {"ids": {"items": {"type": "string"}}}});
    let run = check_schema("enforce", &schema, json!({"ids": vec![1; 5000]})).exits(1);
    assert!(run.stdout.len() < 50_000, "{} bytes", run.stdout.len());
}

#[test]
#[ignore = "slow"]
fn json_in_a_wrapped_string_is_the_payload_unless_the_schema_says_otherwise() {
    let wrapped = json!({"result": r#"{"total": 3}"#});
    let schema = |kind| json!({"properties": {"result": {"type": kind}}, "required": ["result"]});
    let report = check_schema("enforce", &schema("string"), wrapped.clone());
    let report = report.ok().json();
    assert_eq!(report["sources"][0]["fingerprint"]["record_count"], 3);
    assert_eq!(report["findings"], json!([]));
    check_schema("enforce", &schema("object"), wrapped).exits(1);
}
