//! Servers that are awkward but can be read, and servers that cannot.

use serde_json::{Value, json};

use super::{CHECK, assert_unreachable, fingerprint, mock_server, register};
use crate::sandbox::{BINARY, Dir, Run};

fn mock(dir: &Dir, flags: &[&str]) {
    let args = [&["--payload", r#"{"total":3}"#], flags].concat();
    register(dir, json!({"command": mock_server(), "args": args}));
}

fn check(flags: &[&str]) -> Run {
    let dir = Dir::repo();
    mock(&dir, flags);
    dir.meta(CHECK)
}

#[track_caller]
fn assert_read(flags: &[&str]) {
    assert_eq!(fingerprint(&check(flags))["record_count"], 3);
}

#[test]
fn reads_the_old_and_the_new_protocol() {
    assert_read(&[]);
    assert_read(&["--quirk=stateless"]);
}

#[test]
fn reads_servers_that_cannot_bear_the_other_protocol() {
    assert_read(&["--quirk=exit-when-probed"]);
    assert_read(&["--quirk=silent-when-probed"]);
    assert_read(&["--quirk=stateless", "--quirk=exit-when-probed"]);
}

#[test]
fn reads_past_banners_and_a_flood_on_stderr() {
    assert_read(&["--quirk=banner"]);
    assert_read(&["--quirk=flood-stderr"]);
}

#[test]
fn prefers_structured_content_to_the_first_text() {
    let text = |total: u8| json!({"type": "text", "text": json!({"total": total}).to_string()});
    let image = json!({"type": "image", "data": "", "mimeType": "image/png"});
    for result in [
        json!({"content": [text(9)], "structuredContent": {"total": 3}}),
        json!({"structuredContent": {"total": 3}}),
        json!({"content": [image, text(3), text(9)]}),
    ] {
        assert_read(&["--result", &result.to_string()]);
    }
    assert_read(&["--quirk=text-only"]);
}

#[test]
fn follows_the_pages_of_a_tool_list_but_not_for_ever() {
    assert_read(&["--tool=a", "--tool=b", "--tool=get_kernel_status"]);
    assert_read(&["--quirk=no-list"]);
    assert_unreachable(&check(&["--quirk=endless-pages"]), "1000 pages");
}

#[test]
fn calls_the_tool_once_with_its_arguments() {
    let dir = Dir::repo();
    let args = ["--quirk=stateless", "--tool=count", "--log=log"];
    let tool_args = json!({"shelf": [1, "b"]});
    register(
        &dir,
        json!({"command": mock_server(), "args": args, "tool": "count", "tool_args": tool_args}),
    );
    fingerprint(&dir.meta(CHECK));
    let log = dir.read("log");
    let calls: Vec<_> = (log.lines())
        .map(|line| serde_json::from_str::<Value>(line).unwrap())
        .filter(|message| message["method"] == "tools/call")
        .map(|call| call["params"]["arguments"].clone())
        .collect();
    assert_eq!(calls, [tool_args]);
}

#[test]
fn an_unknown_tool_is_met_with_the_known_ones() {
    let dir = Dir::repo();
    mock(&dir, &["--tool=apples", "--tool=pears"]);
    assert_unreachable(&dir.meta(CHECK), "no such tool");
    dir.meta(&["check", "--no-record"]).says("apples, pears");
}

#[test]
fn an_unusable_reply_is_named() {
    for (flag, cause) in [
        ("--quirk=endless-reply", "more than 16 MiB"),
        ("--quirk=broken-reply", "not JSON"),
        (r#"--result={"content":[]}"#, "no structured content"),
        (r#"--result={"content":7}"#, "unusable"),
    ] {
        assert_unreachable(&check(&[flag]), cause);
    }
}

#[test]
fn a_servers_own_words_reach_the_terminal_and_never_the_ledger() {
    let prose = r#"--result={"content":[{"type":"text","text":"private prose"}]}"#;
    let is_error = r#"--result={"isError":true,"structuredContent":{"total":3},
        "content":[{"type":"text","text":"private excuse"}]}"#;
    for (flag, cause, words) in [
        ("--quirk=crash", "exit status: 7", "private last words"),
        ("--quirk=rpc-error", "error -32603", "private error text"),
        (prose, "not JSON", "private prose"),
        (is_error, "isError", "private excuse"),
    ] {
        let dir = Dir::ledger();
        mock(&dir, &[flag]);
        dir.meta(&["check"]).exits(3).says(words);
        dir.meta(&["export"]).ok().says(cause).never_says("private");
    }
}

#[test]
fn a_server_that_does_not_start_says_why() {
    let dir = Dir::repo();
    dir.write("plain.txt", "");
    for (config, cause) in [
        (json!({"command": "no-such-program"}), "not found"),
        (json!({"command": "./plain.txt"}), "not executable"),
        (json!({"command": "sh", "cwd": "gone"}), "working directory"),
        (json!({"command": "false"}), "exit status: 1"),
    ] {
        register(&dir, config);
        assert_unreachable(&dir.meta(CHECK), cause);
    }
}

#[test]
fn a_server_gets_its_own_variables_and_none_of_our_repository() {
    let dir = Dir::repo();
    let script = r#"env > seen; exec "$0""#;
    let args = json!(["-c", script, mock_server()]);
    register(
        &dir,
        json!({"command": "sh", "args": args, "env": {"SHELF": "top"}}),
    );
    let mut command = dir.command(BINARY);
    command.env("GIT_DIR", dir.path.join(".git"));
    command.env("GIT_INDEX_FILE", dir.path.join(".git/index"));
    fingerprint(&Run::of(command.args(CHECK)));
    let seen = dir.read("seen");
    assert!(seen.contains("SHELF=top"), "{seen}");
    assert!(!seen.contains("GIT_DIR=") && !seen.contains("GIT_INDEX_FILE="));
}
