//! `guard run`: is the old bug back?

use serde_json::{Value, json};

use crate::sandbox::{Dir, Run};

/// Writes the spec `window`, which sweeps `N` over 1, 2, 3 through `program.sh`.
fn write_spec(repo: &Dir, changes: Value) {
    let mut spec = json!({
        "name": "window",
        "invariantKind": "equals-sweep",
        "sweepVariable": "N",
        "sweepValues": [1, 2, 3],
        "pathologyShape": "it is stuck",
        "run": ["sh", "program.sh"],
    });
    for (key, value) in changes.as_object().unwrap() {
        spec[key] = value.clone();
    }
    repo.write("guards/window.guard.json", spec.to_string());
}

fn project(changes: Value) -> Dir {
    let repo = Dir::ledger();
    write_spec(&repo, changes);
    repo
}

fn run(repo: &Dir, program: &str) -> Run {
    repo.write("program.sh", program);
    repo.meta(&["guard", "run"])
}

fn last_payload(repo: &Dir) -> Value {
    repo.meta(&["log", "-n", "1", "--json"]).ok().json()["payload"].take()
}

#[test]
#[ignore = "slow"]
fn each_kind_holds_when_fixed_and_is_violated_when_the_bug_is_back() {
    for (kind, expected, fixed, buggy) in [
        ("constant", json!(null), "5", "N / 3"),
        ("equals-sweep", json!(null), "N", "2"),
        ("equals", json!(5), "5", "6"),
        ("equals", json!([2, 4, 6.0]), "N * 2", "N * N"),
        ("increasing", json!(null), "N * 5", "N / 2"),
        ("decreasing", json!(null), "0 - N", "0 - N / 2"),
    ] {
        let repo =
            project(json!({"invariantKind": kind, "invariantExpected": expected, "extract": "/v"}));
        let program = |formula| format!(r#"echo starting; echo "{{\"v\": $(({formula}))}}""#);
        run(&repo, &program(fixed)).ok().says("window: holds");
        assert_eq!(last_payload(&repo)["status"], "holds");
        let violated = run(&repo, &program(buggy)).exits(1);
        violated.says("window: violated").says("it is stuck");
        assert_eq!(last_payload(&repo)["status"], "violated");
    }
}

#[test]
fn a_violation_shows_its_table_and_records_its_values() {
    let repo = project(json!({}));
    repo.meta(&["guard", "bind"]).ok();
    let digest = last_payload(&repo)["specDigest"].take();
    let table = "\
window: violated
  at guards/window.guard.json:1
  N  observed
  1  2         expected 1
  2  2
  3  -         the command failed (exit status: 9)
    | stderr: oh no
  pathologyShape: it is stuck
specs: 1 failed
";
    let program = "if [ $N = 3 ]; then echo oh no >&2; exit 9; fi; echo 2";
    assert_eq!(run(&repo, program).exits(1).stdout, table);
    let guard = json!({"specDigest": digest, "observed": [2, 2, null]});
    let mut verdict = json!({"name": "window", "status": "violated", "guard": guard});
    verdict["lookedAt"] = json!({"folder": ["."]});
    assert_eq!(last_payload(&repo), verdict);
    repo.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn what_was_not_established_is_not_run() {
    let repo = Dir::ledger();
    let kind = |kind| json!({"invariantKind": kind});
    for (changes, program, reason) in [
        (json!({"run": null}), "", "no 'run' command"),
        (json!({"run": "sh program.sh"}), "", "must be a list"),
        (json!({"run": ["./absent"]}), "", "not found"),
        (json!({"extract": "v"}), "", "must be a JSON Pointer"),
        (json!({"timeout_sec": -1}), "", "a number above 0"),
        (json!({"sweepValues": []}), "", "a list of 1 to 1000"),
        (json!({"sweepVariable": null}), "", "environment variable"),
        (kind("wobbly"), "echo 1", "'invariantKind' must be"),
        (kind("equals"), "echo 1", "needs 'invariantExpected'"),
        (
            json!({"invariantKind": "equals", "invariantExpected": [1]}),
            "echo 1",
            "lists 1 value",
        ),
        (
            json!({"invariantKind": "constant", "sweepValues": [1]}),
            "echo 1",
            "cannot fail",
        ),
        (
            json!({"invariantKind": "increasing", "sweepValues": [1]}),
            "echo 1",
            "cannot fail",
        ),
        (kind("constant"), "true", "printed nothing"),
        (kind("constant"), "echo null", "is null"),
        (kind("increasing"), "echo a$N", "not a number"),
        (json!({}), "echo $N; [ $N != 2 ]", "exit status: 1"),
        (json!({"extract": "/v"}), "echo '{}'", "no value at"),
        (json!({"extract": "/v"}), "echo hello", "not JSON"),
        (json!({"sweepValues": [1]}), "yes", "more than 16 MiB"),
        (
            json!({"sweepValues": [1], "timeout_sec": 0.1}),
            "sleep 600",
            "timed out",
        ),
    ] {
        write_spec(&repo, changes);
        run(&repo, program)
            .exits(3)
            .says("window: not_run")
            .says(reason);
        assert_eq!(last_payload(&repo)["status"], "not_run");
    }
}

#[test]
fn a_spec_whose_run_is_a_function_is_bound_but_never_executed() {
    let repo = Dir::ledger();
    repo.write("a.guard.js", "export default { name: 'a', run() {} };");
    repo.meta(&["guard", "bind"]).ok();
    run(&repo, "").exits(3).says("never executed");
}

#[test]
fn values_keep_their_meaning_on_the_way_through_text() {
    let values = json!(["3.10", "7", 1.0, true, "a b; $c", {"a": [1]}]);
    run(&project(json!({"sweepValues": values})), r#"echo "$N""#).ok();
    let once = json!({
        "invariantKind": "equals", "invariantExpected": [1],
        "sweepVariable": null, "sweepValues": null,
    });
    let repo = project(once);
    run(&repo, "echo [1.0]").ok();
    run(&repo, r#"echo '["1"]'"#).exits(1);
}

#[test]
#[ignore = "slow"]
fn a_process_left_behind_does_not_hold_up_the_run() {
    run(&project(json!({"sweepValues": [1]})), "sleep 600 & echo $N").ok();
}

#[test]
fn the_ledger_gets_no_path_no_stderr_and_no_long_value() {
    let repo = project(json!({}));
    let program = r#"echo secret >&2; case $N in
        1) echo "{\"$PWD\": \"in $PWD\"}";; 2) printf 'x%05000d' 0;; 3) exit 1;; esac"#;
    run(&repo, program).exits(1).says("secret");
    let payload = last_payload(&repo);
    let first = payload["guard"]["observed"][0].as_str().unwrap();
    assert!(first.starts_with("sha256:"), "{first}");
    let text = payload.to_string();
    assert!(text.len() < 400 && !text.contains("secret"), "{text}");
}

#[test]
fn text_is_recorded_as_a_digest_that_can_be_compared() {
    let repo = project(json!({"invariantKind": "constant"}));
    let program = "case $N in 1) echo abc;; 2) echo '\"abc\"';; 3) echo true;; esac";
    run(&repo, program).exits(1).says("abc");
    let abc = "sha256:ba7816bf8f01cfea414140de5dae2223";
    let observed = &last_payload(&repo)["guard"]["observed"];
    assert_eq!(*observed, json!([abc, abc, true]));
}

#[test]
fn a_secret_of_the_environment_is_judged_but_neither_shown_nor_recorded() {
    let repo = project(json!({"invariantKind": "constant"}));
    let program =
        "case $N in 1) echo $DB_PASS;; 2) echo zq9X-4711;; 3) echo $DB >&2; exit 1;; esac";
    repo.write("program.sh", program);
    let recorded = |pin: &str| {
        let mut command = repo.command(crate::sandbox::BINARY);
        command.args(["guard", "run"]).env("DB_PASS", pin);
        let run = Run::of(command.env("DB", "postgres://me:zq9X-4711@db/app")).exits(1);
        run.says("${DB_PASS}").never_says(pin).never_says("zq9X");
        last_payload(&repo)
    };
    assert_eq!(recorded("73914628"), recorded("55501234"));
}

#[test]
fn a_drifted_or_missing_spec_cannot_pass_unless_approved() {
    let repo = project(json!({}));
    repo.meta(&["guard", "bind"]).ok();
    write_spec(&repo, json!({"sweepValues": [2]}));
    run(&repo, "echo 2").exits(3).says("DRIFTED");
    assert_eq!(last_payload(&repo)["summary"], "(drifted spec)");
    repo.meta(&["guard", "approve", "window", "--reason", "fewer"])
        .ok();
    run(&repo, "echo 2").ok().never_says("DRIFTED");
    write_spec(&repo, json!({"name": "other"}));
    let renamed = run(&repo, "echo $N").exits(3);
    renamed.says("other: holds").says("MISSING: window");
    repo.meta(&["guard", "run", "other"]).ok();
}

#[test]
fn no_record_needs_no_ledger_and_commands_start_at_the_root() {
    let repo = Dir::repo();
    let unrecorded = ["guard", "run", "--no-record", "--json"];
    repo.meta(&unrecorded).exits(3).says("no guard spec");
    write_spec(&repo, json!({}));
    run(&repo, "echo $N").exits(3).says("--no-record");
    let report = repo.at("guards").meta(&unrecorded).ok().json();
    assert_eq!(report["status"], "holds");
    assert_eq!(report["rows"][2]["observed"], 3);
    repo.meta(&["init"]).ok();
    let tip = repo.tip();
    repo.meta(&unrecorded).ok();
    let typo = repo.meta(&["guard", "run", "window", "windw"]).exits(2);
    typo.says("did you mean 'window'?");
    assert_eq!(repo.tip(), tip);
}
