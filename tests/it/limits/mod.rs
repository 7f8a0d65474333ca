//! Goes just past and far past each limit in `docs/limits.md`, with 512 MB of
//! memory. Nothing here depends on time: `benches/limits` judges the times that
//! these tests print.

mod bombs;
mod table;

use std::time::Instant;

use crate::sandbox::{BINARY, Dir, Run};

/// Linux counts the heap and thread stacks against `-d`, but not mapped packs.
const CAP: &str = "ulimit -d 500000";

/// What the table's commands may use.
const FUNCTIONS: &str = r#"
meta() { "$PROGRAM" "$@"; }
repeat() { yes -- "$2" | head -n "$1" | tr -d '\n'; }
letters() { head -c "$1" /dev/zero | tr '\0' x; }
grow() { dd if=/dev/null of="$1" bs=1 seek="$2" 2>/dev/null; }
source_of() {
    echo "{objects: {o: {}}, sources: [{name: s, object: o, kind: $1, config: {$2}}]}" >r.yaml
}
check() { meta check --no-record --registry r.yaml; }
"#;

fn shell(repo: &Dir, size: u64, script: &str) -> Run {
    let program = std::env::var_os("GIT_META_TEST_PROGRAM").unwrap_or(BINARY.into());
    let mut command = repo.command("sh");
    command.args(["-c", &format!("{FUNCTIONS}{script}")]);
    command.env("PROGRAM", program);
    Run::of(command.env("N", size.to_string()))
}

/// How `script` differs from the refusal that is due, if it does.
fn fault(repo: &Dir, name: &str, size: u64, script: &str, due: (i32, &str)) -> Option<String> {
    let start = Instant::now();
    let run = shell(repo, size, &format!("{CAP} && {script}"));
    println!("\n{:.3} s  {name}, {size}", start.elapsed().as_secs_f64());
    let said = format!("{}{}", run.stdout, run.stderr);
    let is_due = run.code == Some(due.0) && said.contains(due.1);
    (!is_due).then(|| format!("{name}, {size}: {:?}, not {due:?}\n{said:.600}", run.code))
}

#[test]
#[ignore = "slow"]
fn input_past_a_limit_is_refused_in_bounded_memory() {
    let mut faults = Vec::new();
    for limit in table::LIMITS {
        for &size in limit.sizes {
            let repo = Dir::ledger();
            shell(&repo, size, limit.prepare).ok();
            faults.extend(fault(&repo, limit.name, size, limit.run, limit.refusal));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "slow"]
fn a_pipe_of_sound_lines_that_never_ends_is_refused_and_leaves_nothing() {
    let repo = Dir::ledger();
    let (tip, temporary) = (repo.tip(), repo.sibling("temporary"));
    let objects = repo.git(&["count-objects", "-v"]);
    // Should the limit fail, the shell's own ends the test before the disk is full.
    let script = r#"ulimit -f 3000000; export TMPDIR=../temporary
        yes '{"kind": "note", "payload": 1}' | meta append --batch -"#;
    (shell(&repo, 0, script).exits(2)).says("the limit of 1 GiB");
    assert_eq!(
        (repo.tip(), repo.git(&["count-objects", "-v"])),
        (tip, objects)
    );
    assert_eq!(temporary.path.read_dir().unwrap().count(), 0);
}

#[test]
fn a_value_in_sqlite_has_a_limit() {
    for size in [(64 << 20) + 1, 900_000_000] {
        let repo = Dir::empty();
        let database = rusqlite::Connection::open(repo.path.join("f")).unwrap();
        let view = format!("CREATE VIEW theories AS SELECT 1 AS id, zeroblob({size}) AS body");
        database.execute_batch(&view).unwrap();
        let (run, due) = (
            "source_of sqlite 'path: f'; check",
            (3, "the limit of 64 MiB"),
        );
        assert_eq!(fault(&repo, "SQLite value", size, run, due), None);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "only Linux enforces the cap")]
fn the_cap_stops_a_program_that_needs_more() {
    let allocate = format!("{CAP} && dd if=/dev/zero of=/dev/null count=1 bs=$N");
    shell(&Dir::empty(), 1 << 20, &allocate).ok();
    shell(&Dir::empty(), 520_000_000, &allocate).exits(1);
}
