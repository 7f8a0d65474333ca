//! Many appends, beside git at its most eager to remove them.

use std::thread;
use std::time::{Duration, Instant};

use crate::sandbox::Dir;

const APPENDS: usize = 2000;
/// A slow disk gets fewer.
const LONGEST: Duration = Duration::from_secs(240);

#[test]
#[ignore = "interop: takes minutes"]
fn appends_beside_loops_of_prune_and_gc_lose_nothing() {
    let (repo, start) = (Dir::ledger(), Instant::now());
    // A prune beside a gc breaks that gc, and can lose any commit: so they take turns.
    repo.git(&["config", "gc.auto", "0"]);
    let summaries = thread::scope(|scope| {
        let writer = scope.spawn(|| {
            let append = |n| {
                (repo.meta(&["append", "claim", "-m", &format!("number {n}")])).ok();
                format!("claim {n}: number {n}")
            };
            let numbers = (1..=APPENDS).take_while(|_| start.elapsed() < LONGEST);
            Vec::from_iter(numbers.map(append))
        });
        // One may fail on a lock that the writer holds.
        let passes = |args: &[&str]| usize::from(repo.try_git(args).code == Some(0));
        let (mut prunes, mut gcs) = (0, 0);
        while !writer.is_finished() {
            prunes += (0..40).map(|_| passes(&["prune"])).sum::<usize>();
            gcs += passes(&["gc", "--quiet", "--prune=now"]);
        }
        let summaries = writer.join().unwrap();
        println!("{} appends, {prunes} prunes, {gcs} gcs", summaries.len());
        assert!(prunes > 0 && gcs > 0);
        summaries
    });
    let subjects = repo.git(&["log", "--reverse", "--format=%s", "meta-ledger"]);
    assert_eq!(Vec::from_iter(subjects.lines().skip(1)), summaries);
    repo.meta(&["verify"]).ok();
    repo.git(&["fsck", "--no-dangling"]);
}
