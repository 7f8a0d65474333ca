//! Writes that the system refuses.

use std::os::unix::process::CommandExt;

use super::*;
use crate::sandbox::BINARY;

const NOBODY: u32 = 65534;

/// Runs `script`, in which `"$@"` is the scene's command.
fn in_shell(scene: &Scene, repo: &Dir, script: &str) -> Run {
    Run::of(
        repo.command("sh")
            .args(["-c", script, "sh", BINARY])
            .args(scene.args),
    )
}

#[test]
fn a_file_size_limit_is_an_error_and_no_crash() {
    for (work, blocks) in [(Work::Append, 0), (Work::PackedBatch, 2), (Work::Import, 2)] {
        let scene = Scene::new(work);
        let repo = scene.trial();
        let run = in_shell(&scene, &repo, &format!("ulimit -f {blocks}; exec \"$@\""));
        assert_eq!(leftovers(&repo), [""; 0]);
        assert!(!scene.check(&repo, &run.exits(2).says("too large").says("hint:")));
    }
}

#[test]
fn a_receipt_that_cannot_be_written_does_not_fail_the_write() {
    for work in [Work::Append, Work::LooseBatch, Work::Import] {
        let scene = Scene::new(work);
        let repo = scene.trial();
        repo.write("log", vec![b'.'; 1 << 20]);
        let run = in_shell(&scene, &repo, "ulimit -f 512; exec \"$@\" >>log");
        assert!(scene.check(&repo, &run.ok().says("written all the same")));
    }
}

#[test]
fn a_result_that_cannot_be_written_fails() {
    let repo = Dir::ledger();
    let script = "ulimit -f 0; exec git-meta export >out";
    let run = Run::of(repo.command("sh").args(["-c", script]));
    run.exits(2)
        .says("cannot write the output")
        .never_says("all the same");
}

#[test]
fn a_closed_pipe_changes_no_outcome() {
    let scene = Scene::new(Work::Append);
    let repo = scene.trial();
    let into_closed_pipe = |args: &[&str]| {
        let (_, pipe) = std::io::pipe().unwrap();
        let mut command = repo.command(BINARY);
        command.args(args).stdout(pipe.try_clone().unwrap());
        Run::of(command.stderr(pipe))
    };
    assert!(scene.check(&repo, &into_closed_pipe(scene.args).ok()));
    into_closed_pipe(&["log"]).ok();
    repo.git(&["update-ref", "refs/heads/meta-ledger", "meta-ledger~"]);
    into_closed_pipe(&["verify"]).exits(1);
}

#[test]
#[ignore = "slow"]
fn a_read_only_folder_is_named_and_can_still_be_verified() {
    let scene = Scene::new(Work::Append);
    // Root ignores permissions, and another user may be unable to reach the build.
    let is_root = rustix::process::geteuid().is_root();
    let home = scene.stage.sibling("bin");
    Run::of(home.command("cp").args([BINARY, "."])).ok();
    for (folder, code) in [
        (".", 2),
        ("git-meta", 2),
        ("objects", 2),
        ("refs/heads", 2),
        ("refs/git-meta", 0),
    ] {
        let repo = scene.trial();
        let shell = |script: String| Run::of(repo.command("sh").args(["-ec", &script])).ok();
        let meta = |args: &[&str]| {
            let mut command = repo.command(home.path.join("git-meta"));
            if is_root {
                command.uid(NOBODY).gid(NOBODY);
            }
            Run::of(command.args(args))
        };
        let give_to = |user| is_root.then(|| shell(format!("chown -R {user} \"$HOME\"")));
        give_to(NOBODY);
        shell(format!("chmod -R a-w .git/{folder}"));
        let (run, verify) = (meta(scene.args), meta(&["verify"]));
        shell("chmod -R u+w .git".to_owned());
        give_to(0);
        verify.ok();
        let run = match code {
            0 => run.ok(),
            _ => run.exits(code).says("Permission denied").says("/.git/"),
        };
        scene.check(&repo, &run);
    }
}
