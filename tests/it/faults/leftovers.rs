//! SIGKILL at random moments of the commands that write users' files or start programs.
//! `GIT_META_TEST_KILLS` says how many must land in each test.

use std::collections::BTreeMap;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use super::*;
use crate::sandbox::BINARY;
use crate::witness::stand_in::{ED25519, StandIn};
use crate::witness::{KEY, Project};

/// The work tree's files, but for the runner's report.
fn contents(repo: &Dir) -> BTreeMap<PathBuf, Vec<u8>> {
    let own = files(&repo.path).into_iter().filter(|it| {
        [".git", "out"]
            .iter()
            .all(|name| !it.starts_with(repo.path.join(name)))
    });
    own.map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect()
}

fn commits(repo: &Dir) -> String {
    repo.try_git(&["rev-list", "--reverse", "meta-ledger"])
        .stdout
}

/// Waits for the end of each process that has `temporary` in its environment, and that `counts`
/// by its program.
fn await_children(temporary: &Path, counts: fn(&Path) -> bool) {
    let mark = format!("TMPDIR={}\0", temporary.display());
    let is_child = |it: &fs::DirEntry| {
        if !fs::read_link(it.path().join("exe")).is_ok_and(|program| counts(&program)) {
            return false;
        }
        let environment = fs::read(it.path().join("environ")).unwrap_or_default();
        memchr::memmem::find(&environment, mark.as_bytes()).is_some()
    };
    let began = Instant::now();
    while let Some(child) = fs::read_dir("/proc").unwrap().flatten().find(is_child) {
        let line = fs::read_to_string(child.path().join("cmdline"));
        assert!(
            began.elapsed() < Duration::from_secs(30),
            "{line:?} is left"
        );
        sleep(Duration::from_millis(20));
    }
}

/// `args` must pass in `stage`, and leave the same files each time.
fn kill_and_repeat(stage: &Dir, args: &[&str]) {
    let wanted: u32 = std::env::var("GIT_META_TEST_KILLS").map_or(4, |it| it.parse().unwrap());
    let temporary = stage.sibling("temporary").path;
    let command = |repo: &Dir| {
        let mut command = repo.command(BINARY);
        command.args(args).env("TMPDIR", &temporary);
        command
    };
    let repo = copy(stage, "trial");
    let (before, old_commits, began) = (contents(&repo), commits(&repo), Instant::now());
    Run::of(&mut command(&repo)).ok();
    let (mut span, after) = (began.elapsed(), contents(&repo));
    let scratch = || Vec::from_iter(std::collections::BTreeSet::from_iter(files(&temporary)));
    let (usual_scratch, mut rng, mut hits) = (scratch(), fastrand::Rng::with_seed(22), 0);
    while hits < wanted {
        let repo = copy(stage, "trial");
        let mut child = command(&repo)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        sleep(span.mul_f64(rng.f64()));
        child.kill().unwrap();
        let is_hit = child.wait().unwrap().signal().is_some();
        (span, hits) = (
            span.mul_f64(if is_hit { 1.02 } else { 0.8 }),
            hits + u32::from(is_hit),
        );

        // Until it has started its program, a child is a copy of ours, and holds its locks.
        await_children(&temporary, |program| program.ends_with("git-meta"));
        let now = contents(&repo);
        for path in after.keys() {
            assert!(
                [before.get(path), after.get(path)].contains(&now.get(path)),
                "{path:?} is half written"
            );
        }
        let kept = commits(&repo);
        assert!(kept.starts_with(&old_commits));
        Run::of(&mut command(&repo)).ok();
        assert!(commits(&repo).starts_with(&kept));
        assert_eq!(
            Vec::from_iter(contents(&repo).keys()),
            Vec::from_iter(after.keys())
        );
        assert!(contents(&repo) == after);
        assert_eq!(
            (scratch(), leftovers(&repo)),
            (usual_scratch.clone(), vec![])
        );
        repo.meta(&["verify"]).ok();
    }
    await_children(&temporary, |_| true);
    println!("{args:?}: {hits} kills landed");
}

/// A program that outlives us unless it is stopped. It ends at once while we run.
const LINGER: &str = "sleep 0.01; kill -0 $PPID || sleep 600";

/// A project with one test, and a runner that is a shell script.
fn project() -> Dir {
    let repo = Dir::repo();
    let case = "<testsuite><testcase classname='tests.test_a' name='test_a'/></testsuite>";
    let run = format!("mkdir -p out; echo \"{case}\" >out/report.xml; {LINGER}");
    let suite = json!({"runner": "junit", "run": ["sh", "-c", run], "reports": "out/*.xml"});
    repo.write(
        "config/suites.yaml",
        json!({"suites": {"unit": suite}}).to_string(),
    );
    repo.write(".gitignore", "out\n");
    repo.write(
        "tests/test_a.py",
        "def test_a():\n    assert total() == 1\n",
    );
    repo.commit_all("Start");
    repo
}

#[test]
#[ignore = "slow"]
fn sigkill_during_setup() {
    let repo = project();
    repo.write(".claude/settings.json", "{\n  \"model\": \"any\"\n}\n");
    repo.write(".gitlab-ci.yml", "build:\n  script: make\n");
    kill_and_repeat(&repo, &["setup", "--agent", "claude", "--ci", "gitlab"]);
}

#[test]
#[ignore = "slow"]
fn sigkill_during_a_replay_that_binds() {
    let repo = project();
    repo.meta(&["init"]).ok();
    repo.meta(&["test", "--bind"]).ok();
    repo.write(
        "tests/test_a.py",
        "def test_a():\n    found = total()\n    assert found == 1\n",
    );
    repo.commit_all("Name the value");
    kill_and_repeat(&repo, &["test", "--bind"]);
}

#[test]
#[ignore = "slow"]
fn sigkill_during_check() {
    let repo = Dir::ledger();
    repo.write("a.csv", "id,n\n1,2\n");
    let program =
        json!({"command": "sh", "args": ["-c", format!("cat a.csv; {LINGER}")], "rows": "csv"});
    let sources = [
        ("a", "csv", json!({"path": "a.csv"})),
        ("b", "command", program),
    ];
    crate::check::declare(
        &repo,
        json!({}),
        &sources.map(|it| crate::check::source(it.0, it.1, it.2)),
    );
    repo.commit_all("Start");
    kill_and_repeat(&repo, &["check", "--detail"]);
}

#[test]
#[ignore = "slow"]
fn sigkill_during_witness() {
    let (project, one) = (Project::new(), StandIn::start("one", ED25519));
    project.trusts(&(one.line() + "quorum one"));
    project.repo.write("checkpoint", "an earlier one");
    kill_and_repeat(
        &project.repo,
        &["witness", "--key", KEY, "--record", "-o", "checkpoint"],
    );
}
