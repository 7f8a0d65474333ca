//! `meta_run_tests`.

use serde_json::json;

use super::Client;
use crate::suite::{TOTAL, raise_tax, shop};

#[test]
#[ignore = "slow"]
fn a_run_sends_progress_names_the_cheat_and_offers_no_way_to_excuse_it() {
    let repo = shop();
    raise_tax(&repo);
    let mut client = Client::open(&repo);
    let call = json!({"name": "meta_run_tests", "arguments": {"base": "main"}, "_meta": {"progressToken": "t"}});
    let id = client.send("tools/call", call);
    let result = client.output(id);
    assert_eq!(result["outcome"], "finding");
    let suite = &result["suites"][0];
    assert_eq!(suite["counts"], json!({"broken": 1, "passed": 1}));
    assert_eq!(suite["tests"].as_array().unwrap().len(), 1);
    assert_eq!(suite["tests"][0]["name"], TOTAL);
    assert!(suite["receiptSeq"].is_u64() && !result.to_string().contains("guard approve"));
    let notices = client
        .early
        .iter()
        .filter(|it| it["params"]["progressToken"] == "t");
    let said = String::from_iter(notices.map(|it| it["params"]["message"].to_string()));
    assert!(said.contains("unit: replaying"), "{said}");
}
