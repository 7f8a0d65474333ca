//! What users' machines do to a ledger. After each fault, every acknowledged
//! entry is there, `verify` passes or names the damage, and writing goes on.

mod caches;
mod damage;
mod gc;
mod kills;
#[cfg(target_os = "linux")]
mod leftovers;
mod writes;

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{Dir, Run};

/// A command that writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    Append,
    LooseBatch,
    PackedBatch,
    Import,
    /// Someone else was first, so it fetches, replays and then pushes.
    Push,
}

/// A repository just before some [`Work`], to be copied for each trial.
pub struct Scene {
    pub work: Work,
    pub args: &'static [&'static str],
    stage: Dir,
    before: Vec<String>,
    after: Vec<String>,
}

impl Scene {
    pub fn new(work: Work) -> Self {
        let stage = Dir::empty();
        let repo = stage.at("repo");
        repo.git(&["init", "-q", "-b", "main"]);
        repo.meta(&["init"]).ok();
        claim(&repo, "first");
        let args: &[&str] = match work {
            Work::Append => &["append", "claim", "-m", "new"],
            Work::LooseBatch | Work::PackedBatch => {
                let count = if work == Work::LooseBatch { 3 } else { 20 };
                repo.write("input", batch("new", count));
                &["append", "--batch", "input"]
            }
            Work::Import => {
                let other = copy(&repo, "other");
                add_batch(&other, "new", 20);
                repo.write("input", other.meta(&["export"]).ok().stdout);
                &["import", "input"]
            }
            Work::Push => {
                stage.git(&["init", "-q", "--bare", "origin"]);
                repo.git(&["remote", "add", "origin", "../origin"]);
                repo.meta(&["push"]).ok();
                let other = copy(&repo, "other");
                claim(&other, "theirs");
                other.meta(&["push"]).ok();
                claim(&repo, "ours");
                &["push"]
            }
        };
        let _ = fs::remove_dir_all(stage.path.join("other"));
        fs::remove_dir_all(repo.path.join(".git/hooks")).ok();
        fs::remove_file(repo.path.join(LOCK)).unwrap();
        let undisturbed = copy(&stage, "trial").at("repo");
        undisturbed.meta(args).ok();
        let (before, after) = (claims(&repo), claims(&undisturbed));
        assert_ne!(before, after);
        Self {
            work,
            args,
            stage,
            before,
            after,
        }
    }

    /// A new copy of the repository, in place of the last.
    pub fn trial(&self) -> Dir {
        copy(&self.stage, "trial").at("repo")
    }

    /// Asserts all that is promised after `run`, and returns whether the work was done.
    pub fn check(&self, repo: &Dir, run: &Run) -> bool {
        let found = claims(repo);
        let is_done = found == self.after;
        assert!(is_done || found == self.before, "{found:?} after\n{run}");
        match run.code {
            None => {}
            Some(0) => assert!(is_done, "acknowledged, and lost:\n{run}"),
            // Repeating a push does no harm.
            Some(1..=3) if self.work == Work::Push => {}
            Some(2) => assert!(!is_done, "written, and reported as failed:\n{run}"),
            Some(3) => assert!(
                is_done && run.stderr.contains("do not write them again"),
                "{run}"
            ),
            _ => panic!("{run:?}"),
        }
        repo.meta(&["verify"]).ok();
        claim(repo, "next");
        if self.work == Work::Push {
            push_past_gits_locks(repo);
            let expected = [&self.after[..], &["next".to_owned()]].concat();
            assert_eq!(claims(&repo.sibling("origin")), expected);
        }
        repo.git(&["fsck", "--no-dangling"]);
        assert_eq!(leftovers(repo), [""; 0], "after\n{run}");
        is_done
    }
}

/// A write makes this when it begins.
const LOCK: &str = ".git/git-meta/lock";

/// A killed git leaves its own locks. The error must name each.
fn push_past_gits_locks(repo: &Dir) {
    for _ in 0..3 {
        let push = repo.meta(&["push"]);
        if push.code == Some(0) {
            return;
        }
        let mut words = push.stderr.split([' ', '\'', '\n']);
        let lock = words.find(|word| word.ends_with(".lock"));
        let lock = lock.unwrap_or_else(|| panic!("no lock is named in\n{push}"));
        fs::remove_file(lock).unwrap();
    }
    panic!("the push still fails");
}

/// The files of ours that should exist only during a write.
fn leftovers(repo: &Dir) -> Vec<String> {
    let ours = [
        "/pack/git-meta-",
        ".keep",
        "-value",
        "ref-name",
        "heads/meta-ledger.lock",
        "seen.lock",
        "verified.lock",
    ];
    let is_ours = |path: &PathBuf| {
        ours.iter()
            .any(|part| path.to_string_lossy().contains(part))
            || path.extension() == Some("pack".as_ref()) && !path.with_extension("idx").exists()
    };
    let found = files(&repo.path.join(".git")).into_iter().filter(is_ours);
    found.map(|path| path.display().to_string()).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let items = folder.read_dir().unwrap().map(|item| item.unwrap().path());
    items
        .flat_map(|path| {
            if path.is_dir() {
                files(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// The one file in the git directory whose name ends so.
fn file_ending(repo: &Dir, end: &str) -> PathBuf {
    let mut found = files(&repo.path.join(".git"));
    found.retain(|path| path.to_string_lossy().ends_with(end));
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0)
}

/// Works on a read-only file too.
fn replace(path: &Path, content: &[u8]) {
    fs::remove_file(path).unwrap();
    fs::write(path, content).unwrap();
}

/// Copies a folder to the sibling `name`, in place of what is there.
fn copy(folder: &Dir, name: &str) -> Dir {
    let target = folder.sibling(name);
    fs::remove_dir_all(&target.path).unwrap();
    Run::of(folder.command("cp").args(["-Rp", "."]).arg(&target.path)).ok();
    target
}

fn claim(repo: &Dir, summary: &str) {
    repo.meta(&["append", "claim", "-m", summary]).ok();
}

fn batch(name: &str, count: usize) -> String {
    let line = |n| format!("{{\"kind\":\"claim\",\"payload\":{{\"summary\":\"{name}-{n}\"}}}}\n");
    (0..count).map(line).collect()
}

fn add_batch(repo: &Dir, name: &str, count: usize) {
    repo.meta_with_input(&["append", "--batch", "-"], batch(name, count))
        .ok();
}

/// The summaries after the genesis, oldest first, as git reads them.
fn claims(repo: &Dir) -> Vec<String> {
    let subjects = repo.git(&["log", "--reverse", "--format=%s", "meta-ledger"]);
    let summary = |subject: &str| subject.split_once(": ").unwrap().1.to_owned();
    subjects.lines().skip(1).map(summary).collect()
}
