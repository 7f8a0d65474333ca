use super::*;

fn drifted_server() -> Value {
    let payload = json!({
        "categories": {"logic": 3}, "categoryCount": 1, "dfumtValue": "TRUE",
        "latestTheoryId": "T3", "totalTheories": 3,
    });
    server("api", payload)
}

fn expected_fields() -> Value {
    json!({
        "totalTheories": "int", "seven_value_distribution": "dict", "latestTheoryId": "str",
        "harmony_score": "float", "categories": "dict", "dfumtValue": "scalar",
    })
}

#[test]
#[ignore = "slow"]
fn a_drifted_contract_gives_the_two_exact_warnings() {
    let dir = Dir::repo();
    declare(
        &dir,
        json!({"expected_fields": expected_fields()}),
        &[drifted_server()],
    );
    let report = check(&dir, &[]).exits(3).json();
    assert_eq!(report["status"], "single_source");
    assert_eq!(
        report["warnings"],
        json!([
            "CONTRACT: api — expected fields missing from payload: ['harmony_score', 'seven_value_distribution'] (description ↔ payload drift)",
            "CONTRACT: api — payload has fields not in expected: ['categoryCount'] (undocumented)",
        ])
    );
    check(&dir, &["--fail-on", "warning"]).exits(1);
}

#[test]
#[ignore = "slow"]
fn an_enforced_contract_fails_on_missing_fields_only_and_yields_to_divergence() {
    let dir = Dir::repo();
    let enforce =
        |fields| json!({"expected_fields": fields, "contract": "enforce", "min_sources": 1});
    declare(&dir, enforce(expected_fields()), &[drifted_server()]);
    assert_eq!(
        check(&dir, &[]).exits(1).json()["status"],
        "contract_mismatch"
    );

    declare(&dir, enforce(json!(["categories"])), &[drifted_server()]);
    check(&dir, &[]).ok().says("(undocumented)");

    let short = database(&dir, "short", &theories(2, ""));
    declare(&dir, enforce(expected_fields()), &[drifted_server(), short]);
    let run = check(&dir, &[]).exits(1).never_says("CONTRACT: short");
    assert_eq!(run.json()["status"], "divergent");
}

#[test]
fn agreement_on_a_count_alone_is_flagged() {
    let dir = Dir::repo();
    declare(
        &dir,
        json!({}),
        &[database(&dir, "a", &theories(3, "")), drifted_server()],
    );
    let run = check(&dir, &[])
        .exits(3)
        .says("COUNT ONLY: a, api")
        .never_says("CONTRACT");
    let blind = "a changed or replaced record, between a and api";
    let unpinned = "a change to pinned tools of api: no ledger was read";
    assert_eq!(
        run.json()["basis"],
        json!({"compared": ["record_count"], "cannot_detect": [blind, unpinned]})
    );
}

#[test]
#[ignore = "slow"]
fn summaries_agree_across_spellings_and_differ_on_any_shared_field() {
    let dir = Dir::repo();
    let a = server(
        "a",
        json!({"total": 3, "latestTheoryId": 7, "categories": {"x": 1, "y": 2}}),
    );
    let b = |latest: &str, x: u8| {
        let categories = json!([{"category": "y", "count": 2}, {"name": "x", "count": x}]);
        let payload =
            json!({"stats": {"n": 3.0}, "latestTheoryId": latest, "categories": categories});
        with(server("b", payload), "count_field", "/stats/n")
    };
    for (b, code) in [(b("7", 1), 0), (b("8", 1), 1), (b("7", 2), 1)] {
        declare(&dir, json!({}), &[a.clone(), b]);
        let compared = &check(&dir, &[]).exits(code).json()["basis"]["compared"];
        assert_eq!(
            *compared,
            json!(["record_count", "latest_id", "categories_hash"])
        );
    }
}

#[test]
#[ignore = "slow"]
fn a_field_that_cannot_be_used_is_reported_and_not_compared() {
    let dir = Dir::repo();
    for total in [json!("3"), json!(-1), json!(2.5), json!(u64::MAX)] {
        let api = with(
            server("api", json!({"total": total})),
            "latest_id_field",
            "/nowhere",
        );
        declare(&dir, json!({}), &[api]);
        check(&dir, &[])
            .says("FIELD: api — the value at count_field is not a count")
            .says("FIELD: api — the payload has no value at latest_id_field")
            .never_says("record_count");
    }
}

#[test]
#[ignore = "slow"]
fn sources_are_probed_side_by_side() {
    let dir = Dir::repo();
    // Each server starts only once the other has been launched.
    let script =
        r#"touch "$1"; until [ -e "$2" ]; do sleep 0.05; done; exec "$0" --payload '{"total":1}'"#;
    let sources = [("a", "b"), ("b", "a")].map(|(own, other)| {
        let args = json!(["-c", script, mock_server(), own, other]);
        source(own, "mcp_stdio", json!({"command": "sh", "args": args}))
    });
    declare(&dir, json!({"min_basis": "count"}), &sources);
    check(&dir, &[]).ok();
}
