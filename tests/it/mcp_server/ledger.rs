use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Client, claim};
use crate::sandbox::Dir;

fn seqs(page: &Value) -> Vec<u64> {
    let entries = page["entries"].as_array().unwrap().iter();
    entries.map(|it| it["seq"].as_u64().unwrap()).collect()
}

#[test]
fn appends_at_once_lose_nothing() {
    let dir = Dir::ledger();
    let mut client = Client::open(&dir);
    std::thread::scope(|scope| {
        for n in 20..30 {
            let dir = &dir;
            scope.spawn(move || dir.meta(&["append", "claim", &n.to_string()]).ok());
        }
        let begin = |n| client.begin("ledger_append", claim(json!(n)));
        let ids: Vec<_> = (0..20).map(begin).collect();
        for (n, id) in ids.into_iter().enumerate() {
            assert_eq!(client.output(id)["payload"], n);
        }
    });
    let log = dir.meta(&["log", "--kind", "claim", "--json"]).json_lines();
    let payloads: BTreeSet<_> = log.iter().map(|it| it["payload"].as_u64()).collect();
    assert_eq!(payloads, (0..30).map(Some).collect());
    let verified = dir.meta(&["verify", "--json"]).ok().json();
    assert_eq!(verified["chain"]["entries"], 31);
}

#[test]
fn queries_filter_page_and_mark_retractions() {
    let dir = Dir::ledger();
    let mut client = Client::open(&dir);
    let append = |n| client.call("ledger_append", claim(json!({"run": {"odd": n % 2}})));
    let written: Vec<_> = (1..=4).map(append).collect();
    let retraction = json!({"entry": written[2]["claimId"], "reason": "wrong"});
    assert_eq!(client.call("ledger_retract", retraction)["seq"], 5);

    let first = client.call("ledger_query", json!({"kind": "claim", "limit": 2}));
    assert_eq!(seqs(&first), [4, 3]);
    assert_eq!(first["entries"][0], written[3]);
    assert_eq!(first["entries"][1]["retracted"], true);
    let rest = json!({"kind": "claim", "limit": 2, "before": first["next_before"]});
    let last = client.call("ledger_query", rest);
    assert_eq!(seqs(&last), [2, 1]);
    assert_eq!(last["next_before"], Value::Null);

    let odd = json!({"where": {"run.odd": 1}, "since": "1d", "kind": null});
    assert_eq!(seqs(&client.call("ledger_query", odd)), [3, 1]);
    assert!(seqs(&client.call("ledger_query", json!({"until": "2001-01-01"}))).is_empty());
}

#[test]
fn large_entries_end_a_page_early_and_none_is_skipped() {
    let dir = Dir::ledger();
    let mut client = Client::open(&dir);
    for kib in [100, 100, 100, 300] {
        client.call("ledger_append", claim(json!("x".repeat(kib << 10))));
    }
    let mut before = Value::Null;
    for expected in [&[4][..], &[3, 2], &[1, 0]] {
        let mut page = client.call("ledger_query", json!({"before": before}));
        assert_eq!(seqs(&page), expected);
        before = page["next_before"].take();
    }
    assert_eq!(before, Value::Null);
}

#[test]
fn damage_shows_in_a_query_and_fails_verification() {
    let dir = Dir::ledger();
    let stray = ["commit-tree", "-p", "meta-ledger", "-m", "stray"];
    let stray = dir.git(&[&stray[..], &["meta-ledger^{tree}"]].concat());
    dir.git(&["update-ref", "refs/heads/meta-ledger", stray.trim()]);
    let mut client = Client::open(&dir);
    let page = client.call("ledger_query", json!({}));
    assert_eq!(page["problems"][0]["commit"], stray.trim(), "{page}");
    assert_eq!(client.call("ledger_verify", json!({}))["ok"], false);
}

#[test]
fn an_agent_cannot_retract_a_verdict() {
    let dir = crate::status::checked(json!({}), &[(1, false)]);
    let arguments = json!({"entry": 1, "reason": "red"});
    Client::open(&dir).refuses("ledger_retract", arguments, "measured verdict");
    dir.meta(&["status"]).exits(1);
}
