//! Any program that prints JSON is a summary source.

use super::*;

fn script(name: &str, script: &str) -> Value {
    source(
        name,
        "command",
        json!({"command": "sh", "args": ["-c", script]}),
    )
}

#[test]
fn its_count_is_compared_with_a_database() {
    let dir = Dir::repo();
    let sources = [
        database(&dir, "a", &theories(3, "")),
        script("cli", "cat stats.json"),
    ];
    declare(&dir, json!({}), &sources);
    dir.write("stats.json", "\u{feff}{\"total\": 3}\r\n");
    check(&dir.at("below"), &[]).exits(3).says("COUNT ONLY");
    dir.write("stats.json", r#"{"total": 5}"#);
    assert_eq!(
        check(&dir, &[]).exits(1).json()["divergence"]["count_diff"],
        2
    );
}

#[test]
fn its_output_is_held_to_the_contract() {
    let dir = Dir::repo();
    let object = json!({"expected_fields": {"n": "int"}, "contract": "enforce", "min_sources": 1});
    declare(&dir, object.clone(), &[script("cli", r#"echo '{"n": 1}'"#)]);
    check(&dir, &[]).ok();
    declare(&dir, object, &[script("cli", r#"echo '{"n": "1"}'"#)]);
    check(&dir, &[])
        .exits(1)
        .says("field 'n' is str, expected int");
}

#[test]
#[ignore = "slow"]
fn each_failure_is_unchecked_with_its_cause_and_records_no_output() {
    for (failing, cause) in [
        (
            script("cli", r#"echo '{"total": 1}'; echo secret >&2; exit 4"#),
            "the command failed",
        ),
        (
            script("cli", "echo secret; echo {}"),
            "the output is not one JSON value",
        ),
        (script("cli", "true"), "the output is not one JSON value"),
        (
            script("cli", r"printf 'secret\377'"),
            "the output is not text",
        ),
        (
            with(script("cli", "sleep 60"), "timeout_sec", 0.2),
            "timed out",
        ),
    ] {
        let dir = Dir::ledger();
        declare(&dir, json!({"min_sources": 1}), &[failing]);
        dir.meta(&["check"])
            .exits(3)
            .says(&format!("UNCHECKED: cli — {cause}"));
        dir.meta(&["export"]).ok().says(cause).never_says("secret");
    }
}
