//! Signals at random moments of a write. `GIT_META_TEST_KILLS` says how many
//! must land in each test.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::*;
use crate::sandbox::BINARY;

/// Returns once start-up is over, where a signal would show nothing.
fn start(scene: &Scene, repo: &Dir) -> Child {
    let mut command = repo.command(BINARY);
    command.args(scene.args).process_group(0);
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    // SAFETY: both calls are allowed after a fork.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            // Each git inherits this copy, so the output ends with the last orphan.
            libc::dup(1);
            Ok(())
        })
    };
    let mut child = command.spawn().unwrap();
    while !repo.path.join(LOCK).exists() && child.try_wait().unwrap().is_none() {
        sleep(Duration::from_micros(100));
    }
    child
}

/// Checks each run that the signal ended, first with `expect`.
fn disturb(work: Work, send: fn(Pid), expect: fn(&Dir, &Run)) {
    let wanted: u32 =
        std::env::var("GIT_META_TEST_KILLS").map_or(6, |count| count.parse().unwrap());
    let (scene, mut rng) = (Scene::new(work), fastrand::Rng::with_seed(9));
    let mut undisturbed = start(&scene, &scene.trial());
    let began = Instant::now();
    assert!(undisturbed.wait().unwrap().success());
    let (mut span, mut hits, mut done, mut misses) = (began.elapsed(), 0, 0, 0);
    while hits < wanted {
        let repo = scene.trial();
        let mut child = start(&scene, &repo);
        sleep(span.mul_f64(rng.f64()));
        // Until it is waited for, its id cannot pass to another process.
        if child.try_wait().unwrap().is_none() {
            send(Pid::from_child(&child));
        }
        let output = child.wait_with_output().unwrap();
        if output.status.signal().is_none() {
            (span, misses) = (span.mul_f64(0.75), misses + 1);
            assert!(misses < 100 + 10 * wanted, "no signal lands");
            Run::from(output).ok();
            continue;
        }
        // The span grows until signals miss, so they reach the very end.
        (span, hits) = (span.mul_f64(1.1), hits + 1);
        let run = Run::from(output);
        expect(&repo, &run);
        done += u32::from(scene.check(&repo, &run));
    }
    println!("{work:?}: {hits} signals landed, {done} after the ref moved; {misses} came too late");
}

fn kill(work: Work) {
    let send = |id| kill_process(id, Signal::KILL).unwrap();
    disturb(work, send, |_, _| ());
}

#[test]
fn sigkill_during_append() {
    kill(Work::Append);
}

#[test]
fn sigkill_during_a_loose_batch() {
    kill(Work::LooseBatch);
}

#[test]
fn sigkill_during_a_packed_batch() {
    kill(Work::PackedBatch);
}

#[test]
fn sigkill_during_import() {
    kill(Work::Import);
}

#[test]
#[ignore = "slow"]
fn sigkill_during_push() {
    kill(Work::Push);
}

#[test]
#[ignore = "slow"]
fn sigkill_during_push_with_its_git_and_the_server() {
    // macOS refuses to signal a group that has just ended.
    let send = |id| kill_process_group(id, Signal::KILL).unwrap_or(());
    disturb(Work::Push, send, |_, _| ());
}

#[test]
#[ignore = "slow"]
fn ctrl_c_leaves_no_lock_and_no_entry_without_its_receipt() {
    let send = |id| kill_process(id, Signal::INT).unwrap();
    for work in [Work::Append, Work::PackedBatch] {
        disturb(work, send, |repo, run| {
            assert!(!repo.path.join(".git/refs/heads/meta-ledger.lock").exists());
            assert_eq!(claims(repo) == ["first"], run.stdout.is_empty(), "{run}");
        });
    }
}

#[test]
fn the_next_writer_removes_our_pack_files_and_nobody_elses() {
    let repo = Dir::ledger();
    let ours = ["git-meta-x1", "pack-1.pack", "pack-1.keep"];
    let theirs = ["tmp_pack_1", "pack-2.pack", "pack-2.keep"];
    let path = |name| format!(".git/objects/pack/{name}");
    ours.iter()
        .for_each(|name| repo.write(&path(name), "git meta is writing\n"));
    theirs
        .iter()
        .for_each(|name| repo.write(&path(name), "fetch-pack 1 on host\n"));
    claim(&repo, "next");
    let exists = |name| repo.path.join(path(name)).exists();
    assert_eq!(ours.each_ref().map(exists), [false; 3]);
    assert_eq!(theirs.each_ref().map(exists), [true; 3]);
}
