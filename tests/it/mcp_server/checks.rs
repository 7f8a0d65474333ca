use serde_json::{Value, json};

use super::{Client, claim, thing, two_copies};
use crate::sandbox::Dir;

#[test]
fn the_report_is_that_of_the_command_and_its_verdict_is_in_git() {
    let dir = Dir::ledger();
    two_copies(&dir, "(1), (2)", "(1), (3)");
    let arguments = json!({"object_name": "thing", "detail": true});
    let mut served = Client::open(&dir).call("meta_check_coherence", arguments);
    let members = served.as_object_mut().unwrap();
    assert_eq!(members.remove("verdict_seq"), Some(json!(1)));
    assert_eq!(members.remove("not_recorded"), Some(Value::Null));
    let subject = dir.git(&["log", "-1", "--format=%s", "meta-ledger"]);
    assert!(subject.contains("divergent"), "{subject}");

    let mut printed = dir.meta(&["check", "--detail", "--json"]).exits(1).json();
    printed["checked_at"] = served["checked_at"].clone();
    assert_eq!(served, printed);
}

#[test]
fn the_other_tools_answer_as_their_commands_do() {
    let dir = Dir::ledger();
    two_copies(&dir, "(1)", "(1)");
    let mut client = Client::open(&dir);
    let pair = json!({"from_source": "a", "to_source": "b"});
    for (tool, arguments, command) in [
        ("meta_list_sources", json!({}), &["sources"][..]),
        ("meta_compose", pair, &["compose", "a", "b"]),
        ("ledger_verify", json!({}), &["verify"]),
    ] {
        let printed = dir.meta(&[command, &["--json"]].concat()).json();
        let mut served = client.call(tool, arguments);
        let members = served.as_object_mut().unwrap();
        members.retain(|key, _| !["counts", "next_offset"].contains(&key.as_str()));
        assert_eq!(served, printed);
    }
}

#[test]
fn a_registry_and_a_ledger_may_come_after_the_server_starts() {
    let dir = Dir::repo();
    let mut client = Client::open(&dir);
    client.refuses("meta_check_coherence", thing(), "there is no registry");
    client.refuses("ledger_append", claim(json!(1)), "git meta init");

    two_copies(&dir, "(1)", "(1)");
    let report = client.call("meta_check_coherence", thing());
    assert_eq!(report["status"], "coherent");
    assert_eq!(report["verdict_seq"], Value::Null);
    let why = report["not_recorded"].as_str().unwrap();
    assert!(why.contains("git meta init"), "{why}");

    dir.meta(&["init"]).ok();
    let report = client.call("meta_check_coherence", thing());
    assert_eq!(report["verdict_seq"], 1);
    dir.write("config/sources.yaml", "objects: [");
    client.refuses("meta_list_sources", json!({}), "sources.yaml");
}

#[test]
fn checks_need_no_repository() {
    let dir = Dir::empty();
    two_copies(&dir, "(1)", "(1)");
    // With no work tree, paths start at the registry's own folder.
    dir.write("sources.yaml", dir.read("config/sources.yaml"));
    let args = ["mcp", "--registry", "sources.yaml"];
    let report = Client::open_with(&dir, &args).call("meta_check_coherence", thing());
    assert_eq!(report["status"], "coherent");
    assert!(report["not_recorded"].is_string());
}

#[test]
fn an_unknown_object_is_reported_and_not_recorded() {
    let dir = Dir::ledger();
    two_copies(&dir, "(1)", "(1)");
    let report = Client::open(&dir).call("meta_check_coherence", json!({"object_name": "thnig"}));
    assert_eq!(report["status"], "unknown_object");
    assert!(report["not_recorded"].as_str().unwrap().contains("thing"));
    assert_eq!(report["verdict_seq"], Value::Null);
}

#[test]
fn the_folder_the_ref_and_the_registry_can_be_named() {
    let dir = Dir::repo();
    dir.meta(&["--ref", "audit", "init"]).ok();
    two_copies(&dir, "(1)", "(1)");
    std::fs::rename(dir.path.join("config"), dir.path.join("other")).unwrap();
    let (folder, file) = (dir.path.to_str().unwrap(), "other/sources.yaml");
    let args = ["-C", folder, "--ref", "audit", "mcp", "--registry", file];
    let elsewhere = Dir::empty();
    let report = Client::open_with(&elsewhere, &args).call("meta_check_coherence", thing());
    assert_eq!(report["verdict_seq"], 1, "{report}");
    assert_eq!(dir.git(&["rev-list", "--count", "audit"]).trim(), "2");
}
