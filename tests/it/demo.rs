//! `git meta demo`, as a new user meets it.

use std::fs;

use crate::sandbox::{BINARY, Dir, Run};

#[test]
#[ignore = "slow"]
fn tells_its_story_and_keeps_a_sound_repository() {
    let dir = Dir::empty();
    let run = dir.meta(&["demo"]).ok();
    let kept = dir.at(run.stdout.trim_end().rsplit(": ").next().unwrap());
    run.says("$ git meta check orders --detail")
        .says("order-0412")
        .says("CONTRACT: api")
        .says("hash-mismatch")
        .says("pre-receive hook declined")
        .says("CLEARED: tests/")
        .says("BROKEN: tests/");

    assert_eq!(fs::read_dir(&dir.path).unwrap().count(), 0);
    assert_eq!(kept.git(&["status", "--porcelain"]), "");
    kept.meta(&["verify"]).ok();
    kept.meta(&["check", "orders"]).exits(1).says("divergent");
}

#[test]
fn refuses_a_folder_that_is_not_empty() {
    let dir = Dir::empty();
    dir.write(".notes", "mine");
    dir.meta(&["demo", "."]).exits(2).says("not empty");
    dir.meta(&["demo", ".notes"]).exits(2).says(".notes");
    assert_eq!(fs::read_dir(&dir.path).unwrap().count(), 1);
    assert_eq!(dir.read(".notes"), "mine");
}

#[test]
#[ignore = "slow"]
fn is_sealed_from_the_users_repository_and_settings() {
    let theirs = Dir::repo();
    theirs.write("../.config/git/ignore", "*\n");
    let hooks = theirs.sibling("hooks");
    hooks.write("pre-commit", "#!/bin/sh\nexit 1\n");
    Run::of(hooks.command("chmod").args(["+x", "pre-commit"])).ok();
    for (key, value) in [
        ("commit.gpgsign", "true"),
        ("gpg.program", "false"),
        ("core.hooksPath", hooks.path.to_str().unwrap()),
        ("meta.ref", "refs/heads/elsewhere"),
        ("user.name", "Private"),
    ] {
        theirs.git(&["config", "--global", key, value]);
    }

    let mut demo = theirs.command(BINARY);
    demo.args(["demo", "../new/a demo"])
        .env("GIT_DIR", theirs.path.join(".git"))
        .env("GIT_AUTHOR_NAME", "Private")
        .env("GIT_META_REGISTRY", "absent.yaml");
    Run::of(&mut demo).ok();

    assert_eq!(theirs.git(&["for-each-ref"]), "");
    let kept = theirs.at("../new/a demo");
    let people = kept.git(&["log", "--branches", "--format=%an%n%cn"]);
    assert!(people.lines().all(|name| name == "Demo"), "{people}");
}

#[test]
#[ignore = "slow"]
fn fails_when_a_step_does_not_end_as_it_should() {
    for (log, complaint) in [("exit 9", "should exit with 0"), ("exit 0", "should print")] {
        let dir = Dir::empty();
        let bin = dir.sibling("bin");
        let script =
            format!("#!/bin/sh\n[ \"$1\" = log ] && {log}\nPATH=${{PATH#*:}} exec git \"$@\"\n");
        bin.write("git", script);
        Run::of(bin.command("chmod").args(["+x", "git"])).ok();
        let path = format!("{}:{}", bin.path.display(), std::env::var("PATH").unwrap());
        Run::of(dir.command(BINARY).arg("demo").env("PATH", path))
            .exits(2)
            .says(&format!("`git log --oneline meta-ledger` {complaint}"));
    }
}

#[test]
fn its_server_stays_out_of_the_help() {
    let help = Dir::empty().meta(&["-h"]).ok();
    help.says("demo").never_says("demo-server");
}
