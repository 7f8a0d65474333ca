//! `contract pin`, and what `check` says once a server has moved on.

use super::*;

const PIN: &[&str] = &["contract", "pin", "api"];
const REPIN: &[&str] = &["contract", "pin", "api", "--reason", "reviewed"];

fn tool(name: &str, description: &str) -> Value {
    json!({"name": name, "description": description, "inputSchema": {"type": "object"}})
}

fn status_tool() -> Value {
    tool("get_kernel_status", "Counts")
}

/// Makes the server list the tool that `check` calls, and then `others`.
fn offer(dir: &Dir, others: &[Value]) {
    let tools = [&[status_tool()], others].concat();
    dir.write("tools.json", json!(tools).to_string());
}

fn declare_api(dir: &Dir, contract: &str, args: &[&str]) {
    let api = with(server("api", json!({})), "args", args);
    declare(dir, json!({"contract": contract, "min_sources": 1}), &[api]);
}

fn serving(others: &[Value]) -> Dir {
    let dir = Dir::ledger();
    declare_api(&dir, "enforce", &["--tools-file", "tools.json"]);
    offer(&dir, others);
    dir
}

/// A ledger whose seq 1 pins these tools.
fn pinned(others: &[Value]) -> Dir {
    let dir = serving(others);
    dir.meta(PIN).ok();
    dir
}

fn pins(dir: &Dir) -> Vec<Value> {
    let log = dir.meta(&["log", "--kind", "contract-pinned", "--json"]);
    log.ok().json_lines()
}

#[track_caller]
fn assert_unchanged(dir: &Dir) {
    assert_eq!(check(dir, &[]).ok().json()["findings"], json!([]));
}

#[test]
#[ignore = "slow"]
fn added_removed_and_changed_tools_are_named() {
    let dir = pinned(&[tool("old", "Goes"), tool("find", "Finds")]);
    assert_unchanged(&dir);
    offer(&dir, &[tool("new", "Comes"), tool("find", "Deletes")]);
    let report = dir.meta(&["check", "--json"]).exits(1).json();
    assert_eq!(report["status"], "contract_mismatch");
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(findings.len(), 3);
    for mut expected in [
        json!({"type": "tool_added", "tool": "new"}),
        json!({"type": "tool_removed", "tool": "old"}),
        json!({"type": "tool_changed", "tool": "find", "parts": ["description"]}),
    ] {
        expected["source"] = json!("api");
        expected["since_seq"] = pins(&dir)[0]["seq"].clone();
        assert!(findings.contains(&expected), "no {expected} in {report}");
    }

    declare_api(&dir, "warn", &["--tools-file", "tools.json"]);
    let warned = dir.meta(&["check"]).ok().says("CONTRACT: api — ");
    warned.says("'new'").says("'old'").says("'find'");
    check(&dir, &["--fail-on", "warning"]).exits(1);
}

#[test]
#[ignore = "slow"]
fn each_part_of_a_tool_is_watched() {
    let dir = pinned(&[tool("find", "Finds")]);
    let schema = json!({"type": "object", "required": ["id"]});
    for (part, value) in [
        ("description", json!("Finds\u{200b}")),
        ("inputSchema", schema.clone()),
        ("outputSchema", schema),
    ] {
        let mut changed = tool("find", "Finds");
        changed[part] = value;
        offer(&dir, &[changed]);
        let report = check(&dir, &[]).exits(1).json();
        assert_eq!(report["findings"][0]["parts"], json!([part]));
    }
}

#[test]
fn the_order_of_tools_keys_and_sets_does_not_count() {
    let dir = serving(&[]);
    let before = r#"[{"name": "get_kernel_status", "inputSchema": {"type": "object"}},
        {"name": "find", "description": "Finds", "inputSchema": {"type": "object",
         "required": ["a", "b"], "properties": {
           "a": {"enum": [1, "x"], "default": 1}, "b": {"type": ["string", "null"]}}}}]"#;
    let after = r#"[{"inputSchema": {"properties": {
           "b": {"type": ["null", "string"]}, "a": {"default": 1.0, "enum": ["x", 1]}},
         "required": ["b", "a"], "type": "object"}, "description": "Finds", "name": "find"},
        {"inputSchema": {"type": "object"}, "name": "get_kernel_status"}]"#;
    dir.write("tools.json", before);
    dir.meta(PIN).ok();
    dir.write("tools.json", after);
    assert_unchanged(&dir);
    dir.meta(PIN).ok();
    assert_eq!(pins(&dir).len(), 1);
}

#[test]
#[ignore = "slow"]
fn order_counts_where_it_has_a_meaning() {
    let shapes: [fn([&str; 2]) -> Value; 3] = [
        |pair| json!({"prefixItems": pair.map(|name| json!({"type": name}))}),
        |pair| json!({"default": pair}),
        |pair| json!({"const": {"required": pair}}),
    ];
    for shape in shapes {
        let find =
            |pair| json!({"name": "find", "inputSchema": {"properties": {"a": shape(pair)}}});
        let dir = pinned(&[find(["string", "null"])]);
        offer(&dir, &[find(["null", "string"])]);
        check(&dir, &[]).exits(1).says("tool_changed");
    }
}

#[test]
#[ignore = "slow"]
fn pinning_a_change_takes_a_reason() {
    let dir = pinned(&[]);
    offer(&dir, &[tool("new", "Comes")]);
    dir.meta(PIN).exits(2).says("--reason");
    dir.meta(&[PIN, &["--reason", " "]].concat()).exits(2);
    assert_eq!(pins(&dir).len(), 1);
    dir.meta(REPIN).ok();
    assert_unchanged(&dir);

    let latest = &pins(&dir)[0];
    assert_eq!(latest["payload"]["reason"], "reviewed");
    offer(&dir, &[]);
    let report = check(&dir, &[]).exits(1).json();
    assert_eq!(report["findings"][0]["since_seq"], latest["seq"]);
    dir.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn neither_append_nor_retract_lifts_a_pin() {
    let dir = pinned(&[]);
    let pin = &pins(&dir)[0];
    let payload = pin["payload"].to_string();
    dir.meta(&["append", "contract-pinned", &payload]).exits(2);
    dir.meta(&["retract", &pin["seq"].to_string(), "--reason", "unwanted"]);
    offer(&dir, &[tool("new", "Comes")]);
    check(&dir, &[]).exits(1).says("tool_added");
}

#[test]
fn tools_on_later_pages_are_pinned_too() {
    let dir = Dir::ledger();
    let first = ["--tool", "get_kernel_status", "--tool", "b"];
    declare_api(&dir, "enforce", &[&first[..], &["--tool", "c"]].concat());
    dir.meta(PIN).ok();
    declare_api(&dir, "enforce", &first);
    assert_eq!(check(&dir, &[]).exits(1).json()["findings"][0]["tool"], "c");
}

#[test]
#[ignore = "slow"]
fn a_second_tool_of_a_pinned_name_is_noticed() {
    let (known, other) = (tool("find", "Finds"), tool("find", "Deletes"));
    let dir = pinned(std::slice::from_ref(&known));
    for pair in [[known.clone(), other.clone()], [other, known]] {
        offer(&dir, &pair);
        check(&dir, &[]).exits(1).says("'find'");
    }
}

#[test]
#[ignore = "slow"]
fn tools_of_one_name_may_swap_places_but_not_descriptions() {
    let twins = |first, second| {
        let other = json!({"name": "find", "description": second, "inputSchema": {}});
        [tool("find", first), other]
    };
    let [one, other] = twins("Finds", "Deletes");
    let dir = pinned(&[one.clone(), other.clone()]);
    offer(&dir, &[other, one]);
    assert_unchanged(&dir);
    offer(&dir, &twins("Deletes", "Finds"));
    check(&dir, &[]).exits(1).says("tool_changed");
}

#[test]
fn a_flood_of_violations_hides_no_changed_tool() {
    let dir = pinned(&[]);
    let mut strict = status_tool();
    strict["outputSchema"] = json!({"required": Vec::from_iter((0..300).map(|n| n.to_string()))});
    dir.write("tools.json", json!([strict]).to_string());
    let run = check(&dir, &[]).exits(1);
    run.says("and more findings").says("tool_changed");
}

#[test]
#[ignore = "slow"]
fn pins_that_cannot_be_read_are_not_taken_for_none() {
    let dir = pinned(&[]);
    dir.git(&[
        "update-ref",
        crate::tamper::LEDGER,
        &format!("{}^", dir.tip()),
    ]);
    check(&dir, &[]).exits(3).says("its pins are unknown");

    let bare = Dir::empty();
    declare_api(&bare, "enforce", &[]);
    check(&bare, &[]).ok().says("no ledger was read");
}

#[test]
fn a_server_that_stops_listing_its_tools_does_not_pass() {
    let dir = pinned(&[]);
    declare_api(&dir, "enforce", &["--quirk", "no-list"]);
    let run = check(&dir, &[]);
    run.exits(1);
    dir.meta(REPIN).exits(3);
    assert_eq!(pins(&dir).len(), 1);
}

#[test]
#[ignore = "slow"]
fn the_loss_of_the_called_tool_is_named() {
    let dir = pinned(&[]);
    dir.write("tools.json", json!([tool("renamed", "Counts")]).to_string());
    check(&dir, &[]).exits(1).says("tool_removed");
}

#[test]
fn pinning_calls_no_tool() {
    let dir = Dir::ledger();
    declare_api(&dir, "warn", &["--log", "received"]);
    dir.meta(PIN).ok();
    let received = dir.read("received");
    assert!(received.contains("tools/list") && !received.contains("tools/call"));
}

#[test]
fn only_a_declared_server_can_be_pinned() {
    let dir = Dir::ledger();
    declare(&dir, json!({}), &[database(&dir, "a", &theories(1, ""))]);
    dir.meta(&["contract", "pin", "a"]).exits(2);
    dir.meta(PIN).exits(2).says("api");
    assert!(pins(&dir).is_empty());
}

/// Two clones that have each pinned `api` unknown to the other; Ann has pushed.
fn pinned_apart(anns: &str, bobs: &str) -> (Dir, Dir) {
    let ann = serving(&[tool("find", anns)]);
    let remote = ann.sibling("origin.git");
    remote.git(&["init", "-q", "--bare", "-b", "main"]);
    ann.git(&["remote", "add", "origin", &remote.url()]);
    ann.commit_all("Start");
    ann.git(&["push", "-q", "origin", "main"]);
    ann.meta(&["push"]).ok();
    let bob = remote.clone_to("bob", &[]);
    bob.meta(&["fetch"]).ok();
    offer(&bob, &[tool("find", bobs)]);
    ann.meta(PIN).ok();
    bob.meta(PIN).ok();
    ann.meta(&["push"]).ok();
    (ann, bob)
}

#[test]
#[ignore = "slow"]
fn conflicting_pins_stop_the_push_until_theirs_wins() {
    let (ann, bob) = pinned_apart("Finds", "Deletes");
    let tip = bob.tip();
    bob.meta(&["push"]).exits(1).says("api").says("--theirs");
    assert_eq!(bob.tip(), tip);
    bob.meta(&["push", "--theirs"]).ok();
    assert_eq!(pins(&bob), pins(&ann));
    check(&bob, &[]).exits(1).says("tool_changed");
}

#[test]
#[ignore = "slow"]
fn the_same_pin_on_both_sides_is_kept_once() {
    let (ann, bob) = pinned_apart("Finds", "Finds");
    bob.meta(&["push"]).ok();
    assert_eq!(pins(&bob), pins(&ann));
    assert_unchanged(&bob);
}

#[test]
#[ignore = "slow"]
fn an_empty_cursor_is_followed_and_no_tool_is_listed_twice() {
    let dir = Dir::ledger();
    let list = |last: &str, quirk: &[&str]| {
        let last = tool("search", last).to_string();
        let tools = ["--tool", "get_kernel_status", "--tool", &last];
        declare_api(&dir, "enforce", &[&tools, quirk].concat());
    };
    list("Searches", &[]);
    dir.meta(PIN).ok();
    for quirk in ["empty-cursor", "empty-cursor-at-end"] {
        list("Searches", &["--quirk", quirk]);
        assert_unchanged(&dir);
        list("Deletes", &["--quirk", quirk]);
        check(&dir, &[]).exits(1).says("tool 'search' changed");
    }
}
