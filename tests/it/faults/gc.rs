//! Git's housekeeping at its most eager, beside our work.

use std::thread;

use super::*;

#[test]
#[ignore = "slow"]
fn gc_and_pack_refs_in_a_loop_lose_nothing_and_look_like_nothing() {
    let rounds = std::env::var("GIT_META_TEST_ROUNDS").map_or(12, |count| count.parse().unwrap());
    let repo = Dir::ledger();
    // The longer gc walks, the more it can miss.
    add_batch(&repo, "old", 1500);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for round in 0..rounds {
                claim(&repo, &format!("single-{round}"));
                add_batch(&repo, &format!("batch-{round}"), [2, 20][round % 2]);
            }
        });
        let is_writing = || !writer.is_finished();
        // Each may fail on a lock that the other holds.
        let repeat = |args: &[&str]| {
            let runs = std::iter::from_fn(|| is_writing().then(|| repo.try_git(args)));
            let passed = runs.filter(|run| run.code == Some(0)).count();
            println!("{args:?} ran {passed} times");
            passed
        };
        thread::scope(|scope| {
            let gc = scope.spawn(|| repeat(&["gc", "--quiet", "--prune=now"]));
            let packer = scope.spawn(|| repeat(&["pack-refs", "--all"]));
            while is_writing() {
                repo.meta(&["verify"]).ok();
            }
            assert!(gc.join().unwrap() > 0 && packer.join().unwrap() > 0);
        });
    });
    let written: usize = (0..rounds).map(|round| [3, 21][round % 2]).sum();
    assert_eq!(claims(&repo).len(), 1500 + written);
    repo.meta(&["verify"]).ok();
    repo.git(&["fsck", "--no-dangling"]);
}

/// Does what a gc does that read the refs just before `work`.
fn with_a_gc_behind(repo: &Dir, work: impl FnOnce()) {
    let objects = repo.path.join(".git/objects");
    let reached = files(&objects);
    repo.write(".git/gc.pid", "1 elsewhere");
    work();
    for path in files(&objects) {
        if !reached.contains(&path) && !path.starts_with(objects.join("pack")) {
            fs::remove_file(path).unwrap();
        }
    }
    repo.meta(&["verify"]).ok();
    repo.git(&["fsck", "--no-dangling"]);
}

#[test]
fn a_gc_that_has_read_the_refs_takes_nothing_written_since() {
    let repo = Dir::repo();
    with_a_gc_behind(&repo, || drop(repo.meta(&["init"]).ok()));
    with_a_gc_behind(&repo, || claim(&repo, "new"));
    assert_eq!(claims(&repo), ["new"]);
}

#[test]
fn nor_anything_fetched_since() {
    let repo = Scene::new(Work::Push).trial();
    with_a_gc_behind(&repo, || drop(repo.meta(&["push"]).ok()));
    assert_eq!(claims(&repo), ["first", "theirs", "ours"]);
}

/// A real `git prune` that has read the refs, and is held up before it removes anything new.
#[cfg(target_os = "linux")]
#[test]
fn a_prune_that_has_read_the_refs_takes_nothing_written_since() {
    use std::io::Read;
    use std::process::Stdio;

    let repo = Dir::ledger();
    // Git starts with this folder, and names each object there before it removes it.
    // The names are more than a pipe holds.
    for n in 0..3000 {
        repo.write(&format!(".git/objects/00/{n:038}"), "");
    }
    let mut command = repo.command("git");
    let command = command.args(["prune", "-v"]).stdout(Stdio::piped());
    let mut prune = command.stderr(Stdio::null()).spawn().unwrap();
    let mut names = prune.stdout.take().unwrap();
    names.read_exact(&mut [0]).unwrap();
    repo.git(&["config", "gc.autoPackLimit", "1"]);
    repo.git(&["config", "gc.autoDetach", "false"]);
    claim(&repo, "single");
    add_batch(&repo, "batch", 2);
    let files = files(&repo.path.join(".git/objects/pack"));
    assert_eq!(files.len(), 4, "a gc ran beside the prune: {files:?}");
    assert!(prune.try_wait().unwrap().is_none());
    names.read_to_end(&mut Vec::new()).unwrap();
    assert!(prune.wait().unwrap().success());
    assert_eq!(claims(&repo), ["single", "batch-0", "batch-1"]);
    repo.meta(&["verify"]).ok();
    repo.git(&["fsck", "--no-dangling"]);
}
