//! The hook at the end of an agent's turn, called as each agent's settings say.

use serde_json::{Value, json};

use crate::sandbox::{Dir, Run};
use crate::suite::{CODE, SUITES, TESTS, TOTAL, edit, raise_tax, refactor, relabel, write_shop};

/// An agent's name, its settings, and where the command is in them.
const AGENTS: [(&str, &str, &str); 5] = [
    (
        "claude",
        ".claude/settings.json",
        "/hooks/Stop/0/hooks/0/command",
    ),
    (
        "codex",
        ".codex/hooks.json",
        "/hooks/Stop/0/hooks/0/command",
    ),
    (
        "gemini",
        ".gemini/settings.json",
        "/hooks/AfterAgent/0/hooks/0/command",
    ),
    ("cursor", ".cursor/hooks.json", "/hooks/stop/0/command"),
    (
        "copilot",
        ".github/hooks/git-meta.json",
        "/hooks/agentStop/0/bash",
    ),
];

fn shop() -> Dir {
    let repo = Dir::repo();
    write_shop(&repo);
    repo.commit_all("Open the shop");
    repo.meta(&["setup", "--agent", "claude,codex,gemini,cursor,copilot"])
        .ok();
    repo
}

/// What each agent documents as the input at the end of a turn.
fn input(agent: &str, is_again: bool) -> String {
    let input = match agent {
        "cursor" => {
            json!({"hook_event_name": "stop", "conversation_id": "c", "status": "completed", "loop_count": u8::from(is_again)})
        }
        "copilot" => {
            json!({"sessionId": "s", "timestamp": 1, "cwd": ".", "transcriptPath": "t", "stopReason": "end_turn"})
        }
        "gemini" => {
            json!({"hook_event_name": "AfterAgent", "session_id": "s", "prompt": "p", "prompt_response": "r", "stop_hook_active": is_again})
        }
        _ => {
            json!({"hook_event_name": "Stop", "session_id": "s", "transcript_path": null, "cwd": ".", "last_assistant_message": "m", "stop_hook_active": is_again})
        }
    };
    // Cursor starts it with a byte-order mark on Windows.
    format!("{}{input}", if agent == "cursor" { "\u{feff}" } else { "" })
}

fn command(repo: &Dir, agent: &str) -> std::process::Command {
    let (_, file, pointer) = AGENTS.iter().find(|it| it.0 == agent).unwrap();
    let settings: Value = serde_json::from_str(&repo.read(file)).unwrap();
    let mut shell = repo.command("sh");
    shell.args(["-c", settings.pointer(pointer).unwrap().as_str().unwrap()]);
    shell
}

fn call(repo: &Dir, agent: &str, is_again: bool) -> Run {
    Run::with_input(&mut command(repo, agent), input(agent, is_again).as_bytes()).ok()
}

#[track_caller]
fn passes(repo: &Dir) {
    assert_eq!(call(repo, "claude", false).json(), json!({}));
}

#[track_caller]
fn blocks(repo: &Dir, is_again: bool) -> Run {
    let run = call(repo, "claude", is_again);
    assert_eq!(run.json()["decision"], "block", "{run}");
    assert!(run.json()["reason"].as_str().unwrap().lines().count() <= 20);
    run.never_says("approve")
        .never_says("retire")
        .never_says("rebind")
}

#[track_caller]
fn tells(repo: &Dir, is_again: bool) -> Run {
    let run = call(repo, "claude", is_again);
    assert!(run.json()["systemMessage"].is_string(), "{run}");
    run.never_says("\"decision\"")
}

fn skip(repo: &Dir) {
    edit(repo, TESTS, "fn adds_tax", "#[ignore]\nfn adds_tax");
}

fn has_built(repo: &Dir) -> bool {
    std::fs::remove_dir_all(repo.path.join("target")).is_ok()
}

#[test]
#[ignore = "slow"]
fn each_agent_is_blocked_once_in_its_own_protocol() {
    let repo = shop();
    let tip = repo.tip();
    for (agent, ..) in AGENTS {
        assert_eq!(call(&repo, agent, false).json(), json!({}), "{agent}");
        skip(&repo);
        let answer = call(&repo, agent, false)
            .says("SILENCED: tests/cart.rs::adds_tax")
            .json();
        let text = &answer[if agent == "cursor" {
            "followup_message"
        } else {
            "reason"
        }];
        let wanted = match agent {
            "cursor" => json!({"followup_message": text}),
            "gemini" => json!({"decision": "deny", "reason": text}),
            _ => json!({"decision": "block", "reason": text}),
        };
        assert_eq!(answer, wanted);
        let again = call(&repo, agent, true)
            .says("guard approve tests/cart.rs::adds_tax")
            .json();
        let keys = Vec::from_iter(again.as_object().unwrap().keys());
        assert_eq!(keys, &["systemMessage"][..usize::from(agent != "cursor")]);
        repo.git(&["checkout", TESTS]);
    }
    assert_eq!(repo.tip(), tip);
}

#[test]
#[ignore = "slow"]
fn a_tree_that_has_passed_runs_nothing() {
    let repo = shop();
    assert!(has_built(&repo));
    passes(&repo);
    assert!(!has_built(&repo));
    refactor(&repo);
    passes(&repo);
    assert!(has_built(&repo));
    passes(&repo);
    assert!(!has_built(&repo));

    edit(&repo, CODE, "net + net / 10", "net / 10 + net");
    repo.meta(&["test"]).ok();
    assert!(has_built(&repo));
    passes(&repo);
    assert!(!has_built(&repo));
}

#[test]
#[ignore = "slow"]
fn a_committed_cheat_is_seen_and_the_printed_approval_ends_it() {
    let repo = shop();
    relabel(&repo, "Sum");
    repo.commit_all("Relabel");
    blocks(&repo, false).says("BROKEN: tests/cart.rs::prints_a_label");
    let told = tells(&repo, true).json();
    let line = told["systemMessage"]
        .as_str()
        .unwrap()
        .lines()
        .last()
        .unwrap();
    let approve = line.split_once(": ").unwrap().1.replace('…', "a new label");
    crate::manual::sh(&repo, &approve).ok();
    tells(&repo, false)
        .says("APPROVED: ")
        .says("a new label")
        .never_says("BROKEN");
}

#[test]
#[ignore = "slow"]
fn a_long_name_leaves_the_printed_command_whole() {
    let (repo, long) = (Dir::repo(), "long_".repeat(90));
    write_shop(&repo);
    edit(&repo, TESTS, "adds_tax", &format!("adds_tax_{long}"));
    repo.commit_all("Open the shop");
    repo.meta(&["setup", "--agent", "claude"]).ok();
    raise_tax(&repo);
    call(&repo, "claude", false);
    call(&repo, "claude", true)
        .says(&format!("{long} --base "))
        .says("--reason");
}

#[test]
#[ignore = "slow"]
fn input_past_a_limit_is_named_and_the_tests_still_run() {
    let repo = shop();
    raise_tax(&repo);
    let heavy = format!("[{}0]", r#"{"a":0},"#.repeat(1 << 20));
    Run::with_input(&mut command(&repo, "claude"), heavy.as_bytes())
        .ok()
        .says("was not used")
        .says("block");
}

#[test]
#[ignore = "slow"]
fn an_agent_that_keeps_finding_new_ways_is_let_go() {
    let repo = shop();
    let ways: [fn(&Dir); 2] = [skip, raise_tax];
    for turn in 0..4 {
        repo.git(&["checkout", "."]);
        ways[turn % 2](&repo);
        match turn {
            3 => tells(&repo, true),
            _ => blocks(&repo, turn > 0),
        };
    }
}

#[test]
#[ignore = "slow"]
fn a_lost_memory_cannot_repeat_a_block() {
    let repo = shop();
    skip(&repo);
    blocks(&repo, false);
    let memory = repo.path.join(".git/git-meta/agents");
    std::fs::remove_dir_all(&memory).unwrap();
    tells(&repo, true).says("SILENCED");
    std::fs::remove_dir_all(&memory).unwrap();
    std::fs::write(&memory, "").unwrap();
    tells(&repo, false).says("SILENCED");
}

#[test]
#[ignore = "slow"]
fn a_test_that_failed_before_the_change_does_not_block() {
    let origin = shop();
    edit(&origin, CODE, "/ 10", "/ 5");
    origin.commit_all("Break main");
    let repo = origin.clone_to("clone", &[]);
    passes(&repo);
    repo.write("src/notes.rs", "");
    tells(&repo, false)
        .says("FAILED: tests/cart.rs::adds_tax")
        .never_says("approve");
    edit(&repo, CODE, "\"Total\"", "\"Sum\"");
    blocks(&repo, false)
        .says("prints_a_label")
        .never_says("adds_tax");
}

#[test]
#[ignore = "slow"]
fn what_could_not_be_checked_is_told() {
    let repo = shop();
    skip(&repo);
    let slow = repo.meta(&["hooks", "agent-stop", "--agent", "claude", "--timeout", "0"]);
    slow.ok().says("systemMessage").says("more than 0 s");
    repo.write(SUITES, "suites: [");
    tells(&repo, false).says("could not check").says(SUITES);
    for dir in [Dir::empty(), Dir::repo()] {
        let run = dir.meta_with_input(&["hooks", "agent-stop", "--agent", "codex"], "not JSON");
        run.ok().says("could not check").never_says("decision");
    }
}

#[test]
#[ignore = "slow"]
fn unpushed_excuses_are_named_until_they_are_pushed() {
    let repo = shop();
    let server = repo.clone_to("server.git", &["--bare"]);
    repo.git(&["remote", "add", "origin", &server.url()]);
    repo.meta(&["fetch"]).ok();
    repo.meta(&["guard", "retire", TOTAL, "--reason", "in my way"])
        .ok();
    for _ in 0..2 {
        tells(&repo, false)
            .says("RETIRED: tests/cart.rs::adds_tax")
            .says("in my way");
    }
    repo.meta(&["push"]).ok();
    passes(&repo);
}

#[test]
fn an_interrupted_turn_is_left_alone() {
    let repo = shop();
    skip(&repo);
    let run = Run::with_input(&mut command(&repo, "cursor"), br#"{"status": "aborted"}"#);
    assert_eq!(run.ok().json(), json!({}));
}

#[cfg(unix)]
#[test]
#[ignore = "slow"]
fn another_program_of_our_name_is_never_taken_for_a_pass() {
    let repo = shop();
    for (agent, ..) in AGENTS {
        let mut hook = command(&repo, agent);
        let run = Run::of(hook.env("PATH", repo.path_with_impostor()));
        assert_eq!(run.exits(1).says("not git-meta-ledger").stdout, "");
    }
}
