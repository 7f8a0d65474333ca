//! Many appends, beside git at its most eager to remove them.

use std::thread;

use crate::sandbox::Dir;

const APPENDS: usize = 2000;

#[test]
#[ignore = "interop: takes minutes"]
fn appends_beside_loops_of_prune_and_gc_lose_nothing() {
    let repo = Dir::ledger();
    let summaries = Vec::from_iter((1..=APPENDS).map(|n| format!("claim {n}: number {n}")));
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for n in 1..=APPENDS {
                (repo.meta(&["append", "claim", "-m", &format!("number {n}")])).ok();
            }
        });
        // One may fail on a lock that another holds, or on a file that another removed.
        let repeat = |args: &[&str], pause| {
            let mut passed = 0;
            while !writer.is_finished() {
                passed += usize::from(repo.try_git(args).code == Some(0));
                thread::sleep(std::time::Duration::from_millis(pause));
            }
            println!("{args:?} ran {passed} times");
            passed
        };
        thread::scope(|scope| {
            // Writers see a gc by its file, so between two of them a prune must run alone.
            let gc = scope.spawn(|| repeat(&["gc", "--quiet", "--prune=now"], 300));
            assert!(repeat(&["prune"], 0) > 0 && gc.join().unwrap() > 0);
        });
    });
    let subjects = repo.git(&["log", "--reverse", "--format=%s", "meta-ledger"]);
    assert_eq!(Vec::from_iter(subjects.lines().skip(1)), summaries);
    repo.meta(&["verify"]).ok();
    repo.git(&["fsck", "--no-dangling"]);
}
