//! `status`: what the ledger says of the present.

mod branches;
mod guards;
mod ledger;
mod objects;
mod origins;
mod strictness;

use serde_json::{Value, json};

use crate::sandbox::Dir;
use crate::tamper::Chain;

pub const HOSTILE: &str =
    "</pre></script><img src=x onerror=alert(1)>\u{1b}[2J\u{202e}\n::error::x ##[error]y";

/// Declares `catalog`, with two copies that each report a count.
pub fn declare(dir: &Dir, mut object: Value) {
    object["min_basis"] = "count".into();
    let source = |name: &str| {
        let config =
            json!({"command": "sh", "args": ["-c", format!("touch probed; cat {name}.json")]});
        json!({"name": name, "object": "catalog", "kind": "command", "config": config})
    };
    let registry = json!({"objects": {"catalog": object}, "sources": [source("a"), source("b")]});
    dir.write("config/sources.yaml", registry.to_string());
}

pub fn hold(dir: &Dir, a: u32, b: u32) {
    dir.write("a.json", json!({"total": a}).to_string());
    dir.write("b.json", json!({"total": b}).to_string());
}

/// A ledger, and a catalog whose copies agree.
pub fn project(object: Value) -> Dir {
    let dir = Dir::ledger();
    declare(&dir, object);
    hold(&dir, 5, 5);
    dir
}

const ROWS: &str = "id,v\n1,a\n";

/// The object `o`, whose `a.csv` holds [`ROWS`] and whose `b.csv` does not.
fn two_files_that_differ() -> Dir {
    let dir = Dir::ledger();
    let source =
        |it| format!("- {{name: {it}, object: o, kind: csv, config: {{path: {it}.csv}}}}\n");
    let sources = ["a", "b"].map(source).concat();
    dir.write(
        "config/sources.yaml",
        format!("objects: {{o: {{}}}}\nsources:\n{sources}"),
    );
    dir.write("a.csv", ROWS);
    dir.write("b.csv", "id,v\n1,b\n");
    dir
}

/// The spec `s`, committed and bound at seq 1, which holds if the file `v` says 1.
fn spec_that_wants_one(value: &str) -> Dir {
    let dir = Dir::ledger();
    dir.write(
        "s.guard.yaml",
        "name: s\ninvariantKind: equals\ninvariantExpected: 1\nrun: [cat, v]\n",
    );
    dir.write("v", value);
    dir.commit_all("a spec");
    dir.meta(&["guard", "bind"]).ok();
    dir
}

pub fn hours_ago(hours: i64) -> String {
    let second = jiff::Timestamp::now().as_second() - hours * 3600;
    format!("{:.3}", jiff::Timestamp::from_second(second).unwrap())
}

/// The payloads of two real checks: a coherent one, and one that is two records off.
pub fn real_verdicts(object: Value) -> [Value; 2] {
    let dir = project(object);
    [(5, 0), (3, 1)].map(|(count, code)| {
        hold(&dir, 5, count);
        dir.meta(&["check"]).exits(code);
        dir.meta(&["log", "-n1", "--json"]).ok().json()["payload"].take()
    })
}

/// A project with a verdict so many hours ago for each, and whether it was coherent.
pub fn checked(object: Value, past: &[(i64, bool)]) -> Dir {
    let [coherent, divergent] = real_verdicts(object.clone());
    let mut chain = Chain::with_claims(0);
    for &(hours, agreed) in past {
        let verdict = if agreed { &coherent } else { &divergent };
        chain.push_at(&hours_ago(hours), "verdict", verdict.clone());
    }
    let dir = imported(&chain);
    declare(&dir, object);
    dir
}

pub fn imported(chain: &Chain) -> Dir {
    let dir = Dir::repo();
    dir.meta_with_input(&["import", "-"], chain.json_lines())
        .ok();
    dir
}

/// Turns the last verdict from divergent to coherent, and leaves its hash.
pub fn forge_agreement(dir: &Dir) {
    let mut chain = Chain::read(dir);
    let last = chain.commits.last_mut().unwrap();
    last.edit(|entry| {
        entry["payload"]["status"] = "coherent".into();
        entry["payload"]["outcome"] = "holds".into();
    });
    chain.write(dir);
}

/// A project with hostile text wherever an entry can carry some.
pub fn hostile() -> Dir {
    let [_, mut verdict] = real_verdicts(json!({}));
    for member in ["object", "env", "summary"] {
        verdict[member] = HOSTILE.into();
    }
    verdict["sources"][0]["name"] = HOSTILE.into();
    let mut chain = Chain::with_claims(3);
    chain.push_at(&hours_ago(300), "verdict", verdict.clone());
    verdict["status"] = HOSTILE.into();
    chain.push_at(&hours_ago(30), "verdict", verdict);
    chain.push("guard-retired", json!({"name": HOSTILE, "reason": HOSTILE}));
    chain.push(
        "claim",
        json!({"summary": format!("needle {HOSTILE}"), HOSTILE: "w".repeat(900)}),
    );
    let dir = imported(&chain);
    dir.meta(&["retract", "1", "--reason", HOSTILE]).ok();
    dir
}

#[track_caller]
pub fn assert_inert(output: &str) {
    assert!(output.contains(r"\u001b[2J\u202e"), "{output}");
    assert!(!output.contains(['\u{1b}', '\u{202e}']) && !output.contains("##["));
    assert!(
        output
            .lines()
            .all(|line| !line.trim_start().starts_with("::"))
    );
}
