//! Writes as the kernel sees them: their order, and a fault at each in turn.

use std::collections::HashMap;

use crate::faults::{Scene, Work};
use crate::sandbox::{BINARY, Dir, Run};

/// Every call by which we change a file. With `?`, a machine may lack one.
const CHANGES: &str = "trace=?open,openat,write,fsync,fchmod,?chmod,ftruncate,flock,\
    ?mkdir,mkdirat,?link,linkat,?rename,?renameat,renameat2,?unlink,unlinkat,?rmdir,exit_group";

/// Runs the scene's command under strace, and returns the trace too.
fn traced(scene: &Scene, repo: &Dir, options: &[&str]) -> (Run, String) {
    let mut command = repo.command(super::tools().join("strace/bin/strace"));
    command
        .args(["-o", "trace", "-y", "-e", CHANGES])
        .args(options);
    (
        Run::of(command.arg(BINARY).args(scene.args)),
        repo.read("trace"),
    )
}

/// A call that succeeded, and the lines of the trace where it began and ended.
struct Call {
    text: String,
    began: usize,
    ended: usize,
}

fn calls(trace: &str) -> Vec<Call> {
    let (mut unfinished, mut calls) = (HashMap::new(), Vec::new());
    for (ended, line) in trace.lines().enumerate() {
        let (thread, text) = line.split_once(' ').unwrap();
        let text = text.trim_start();
        if text.ends_with("<unfinished ...>") {
            unfinished.insert(thread, (ended, text));
        } else if !text.contains(" = -1 ") {
            let (began, text) = unfinished.remove(thread).unwrap_or((ended, text));
            calls.push(Call {
                text: text.to_owned(),
                began,
                ended,
            });
        } else {
            unfinished.remove(thread);
        }
    }
    calls
}

/// Asserts that each step, a call's name and a part of its arguments, ended
/// before the next began.
#[track_caller]
fn assert_order(trace: &str, steps: &[(&str, &str)]) {
    let (calls, mut after) = (calls(trace), None);
    for (name, part) in steps {
        let found = calls.iter().find(|call| {
            Some(call.began) > after && call.text.starts_with(name) && call.text.contains(part)
        });
        after = Some(
            found
                .unwrap_or_else(|| panic!("no {name} of {part} in time:\n{trace}"))
                .ended,
        );
    }
}

#[test]
#[ignore = "interop: needs strace"]
fn objects_are_durable_before_the_ref_moves_and_the_ref_before_we_say_so() {
    const MOVE: (&str, &str) = ("rename", "refs/heads/meta-ledger\"");
    for (work, files) in [
        (Work::Append, 1),
        (Work::LooseBatch, 3),
        (Work::PackedBatch, 2),
    ] {
        let scene = Scene::new(work);
        let repo = scene.trial();
        let (run, trace) = traced(&scene, &repo, &["-f"]);
        run.ok();
        let mut checked = 0;
        for call in calls(&trace) {
            match call.text.split('"').collect::<Vec<_>>()[..] {
                [_, from, _, to, _]
                    if call.text.starts_with("rename")
                        && to.contains("/objects/")
                        && !to.ends_with(".keep") =>
                {
                    let folder = format!("{}>", to.rsplit_once('/').unwrap().0);
                    assert_order(
                        &trace,
                        &[("fsync", from), ("rename", to), ("fsync", &folder), MOVE],
                    );
                    checked += 1;
                }
                [_, folder, _]
                    if call.text.starts_with("mkdir") && folder.contains("/objects/") =>
                {
                    assert_order(&trace, &[("mkdir", folder), ("fsync", "/objects>"), MOVE]);
                }
                _ => {}
            }
        }
        // Another test's prune may add a pack.
        assert!(checked == files || checked == files + 2, "{trace}");
        let ref_steps = [
            ("write", "tip-value>"),
            ("fsync", "tip-value>"),
            ("link", "refs/heads/meta-ledger.lock"),
            MOVE,
            ("fsync", "refs/heads>"),
            ("write(1<", ""),
            ("exit_group(0", ""),
        ];
        assert_order(&trace, &ref_steps);
    }
}

/// Each call of the main thread that changes a file: its name, and which of that name it is.
fn changes(trace: &str) -> Vec<(&str, u32)> {
    let mut counts = HashMap::new();
    let change = |line| {
        let (name, arguments) = str::split_once(line, '(')?;
        let count = counts
            .entry(name)
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let changes = match name {
            "open" | "openat" => arguments.contains("O_CREAT"),
            _ => name != "exit_group" && !name.contains(' '),
        };
        changes.then_some((name, *count))
    };
    trace.lines().filter_map(change).collect()
}

fn fail_each_call(work: Work) {
    let scene = Scene::new(work);
    let (_, plan) = traced(&scene, &scene.trial(), &[]);
    for (fault, sign) in [
        ("signal=KILL", "killed by SIGKILL"),
        ("error=ENOSPC", "(INJECTED)"),
        ("error=EIO", "(INJECTED)"),
    ] {
        let mut outcomes = [0, 0];
        for (name, count) in changes(&plan) {
            let (repo, inject) = (scene.trial(), format!("inject={name}:{fault}:when={count}"));
            let (run, trace) = traced(&scene, &repo, &["-e", &inject]);
            // Ids are random, so a run may have fewer folders to make.
            if trace.contains(sign) {
                eprintln!("{inject}");
                let is_vital = |line: &str| {
                    line.starts_with("fsync")
                        && line.ends_with(sign)
                        && (line.contains("/objects") || line.contains("/refs/heads>"))
                };
                assert!(
                    run.code != Some(0) || !trace.lines().any(is_vital),
                    "{trace}"
                );
                outcomes[usize::from(scene.check(&repo, &run))] += 1;
            }
        }
        println!("{work:?}, {fault}: {outcomes:?} left undone and done");
        assert!(outcomes[0] > 5 && outcomes[1] > 0);
    }
}

#[test]
#[ignore = "interop: needs strace"]
fn a_failed_sync_on_another_thread_stops_the_write() {
    let scene = Scene::new(Work::Append);
    let repo = scene.trial();
    let value = repo.path.join(".git/git-meta/tip-value");
    let options = [
        "-f",
        "-P",
        value.to_str().unwrap(),
        "-e",
        "inject=fsync:error=EIO",
    ];
    scene.check(&repo, &traced(&scene, &repo, &options).0.exits(2));
}

/// `git prune` removes an object's temporary file too, and has time for that during each sync.
#[test]
#[ignore = "interop: needs strace"]
fn a_slow_disk_beside_a_loop_of_prune_fails_no_write() {
    for work in [Work::Append, Work::LooseBatch, Work::Import] {
        let scene = Scene::new(work);
        let repo = scene.trial();
        let slow = ["-f", "-e", "inject=fsync:delay_exit=200ms"];
        let run = std::thread::scope(|scope| {
            let writer = scope.spawn(|| traced(&scene, &repo, &slow).0);
            while !writer.is_finished() {
                repo.try_git(&["prune"]);
            }
            writer.join().unwrap()
        });
        assert!(scene.check(&repo, &run.ok()));
    }
}

#[test]
#[ignore = "interop: needs strace"]
fn a_fault_at_each_call_of_append() {
    fail_each_call(Work::Append);
}

#[test]
#[ignore = "interop: needs strace"]
fn a_fault_at_each_call_of_a_loose_batch() {
    fail_each_call(Work::LooseBatch);
}

#[test]
#[ignore = "interop: needs strace"]
fn a_fault_at_each_call_of_a_packed_batch() {
    fail_each_call(Work::PackedBatch);
}

#[test]
#[ignore = "interop: needs strace"]
fn a_fault_at_each_call_of_import() {
    fail_each_call(Work::Import);
}

#[test]
#[ignore = "interop: needs strace"]
fn a_fault_at_each_call_of_push() {
    fail_each_call(Work::Push);
}
