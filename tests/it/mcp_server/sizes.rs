//! No reply grows with the project, and paging loses nothing.

use serde_json::{Value, json};

use super::{Client, thing};
use crate::sandbox::Dir;

/// The list at `pointer`, joined from every page.
fn paged(client: &mut Client, tool: &str, pointer: &str) -> Vec<Value> {
    let (mut items, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let mut page = client.call(tool, json!({"offset": offset}));
        assert!(page.to_string().len() < 260 << 10);
        items.extend_from_slice(page.pointer(pointer).unwrap().as_array().unwrap());
        offset = page["next_offset"].take();
    }
    items
}

#[test]
fn a_failing_guard_comes_first_and_pages_reach_the_intact_ones() {
    let dir = Dir::ledger();
    let tests = (0..50).map(|n| format!("def test_{n:02}():\n    assert f() == {n}\n"));
    dir.write("test_a.py", tests.collect::<String>());
    dir.meta(&["guard", "bind", "test_a.py"]).ok();
    dir.write("test_a.py", dir.read("test_a.py").replace("== 41", "== -1"));
    let mut client = Client::open(&dir);
    let first = client.call("ledger_verify", json!({}));
    let counts = json!({"violations": 0, "failing_guards": 1, "guards": 50, "left_out": 0});
    assert_eq!(
        (&first["counts"], &first["next_offset"]),
        (&counts, &json!(20))
    );

    let printed = dir.meta(&["verify", "--json"]).exits(1).json();
    let mut expected = printed["bindings"]["guards"].as_array().unwrap().clone();
    expected[..=41].rotate_right(1);
    assert_eq!(
        paged(&mut client, "ledger_verify", "/bindings/guards"),
        expected
    );

    let beyond = client.call("ledger_verify", json!({"offset": 99}));
    assert_eq!(beyond["bindings"]["guards"], json!([]));
    assert_eq!((&beyond["ok"], &beyond["counts"]), (&json!(false), &counts));
}

#[test]
fn violations_are_paged_too() {
    let dir = Dir::ledger();
    for _ in 0..25 {
        let stray = dir.git(&[
            "commit-tree",
            "-p",
            "meta-ledger",
            "-m",
            "stray",
            "meta-ledger^{tree}",
        ]);
        dir.git(&["update-ref", "refs/heads/meta-ledger", stray.trim()]);
    }
    let printed = dir.meta(&["verify", "--json"]).exits(1).json();
    let served = paged(
        &mut Client::open(&dir),
        "ledger_verify",
        "/chain/violations",
    );
    assert!(served.len() > 20);
    assert_eq!(json!(served), printed["chain"]["violations"]);
}

#[test]
fn a_long_registry_is_listed_in_pages() {
    let dir = Dir::repo();
    let object = |n| {
        (
            format!("o{n:02}"),
            json!({"description": "x".repeat(20_000)}),
        )
    };
    let objects: serde_json::Map<_, _> = (0..30).map(object).collect();
    dir.write(
        "config/sources.yaml",
        json!({"objects": objects, "sources": []}).to_string(),
    );
    let served = paged(&mut Client::open(&dir), "meta_list_sources", "/objects");
    assert_eq!(served.len(), 30);
    assert_eq!(
        json!(served),
        dir.meta(&["sources", "--json"]).json()["objects"]
    );
}

#[test]
fn a_large_report_is_shortened_and_says_by_how_much() {
    let dir = Dir::ledger();
    let source = |name: usize| {
        let path = format!("{name}.csv");
        let ids = (0..100).map(|n| format!("{name}-{n}-{}\n", "x".repeat(90)));
        dir.write(&path, format!("id\n{}", ids.collect::<String>()));
        json!({"name": format!("s{name}"), "object": "thing", "kind": "csv", "config": {"path": path}})
    };
    let registry =
        json!({"objects": {"thing": {}}, "sources": Vec::from_iter((0..30).map(source))});
    dir.write("config/sources.yaml", registry.to_string());
    let mut arguments = thing();
    arguments["detail"] = true.into();
    let report = Client::open(&dir).call("meta_check_coherence", arguments);
    assert!(report.to_string().len() <= 256 << 10);
    assert_eq!(report["status"], "divergent");
    assert_eq!(report["sources"].as_array().unwrap().len(), 30);
    assert_eq!(
        report["divergence"]["only_in"]["s0"]
            .as_array()
            .unwrap()
            .len(),
        64
    );
    assert_eq!(report["omitted"]["divergence.only_in.s0"], 36);
}
