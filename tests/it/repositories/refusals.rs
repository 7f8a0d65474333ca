//! Repositories that cannot answer, and settings that must not be ignored.

use super::Shell;
use super::layouts::project;
use crate::sandbox::Dir;

#[test]
fn a_partial_clone_without_its_remote_checks_what_it_has_and_no_more() {
    let project = project(Shell::new(None), &[]);
    project.source.meta(&["init"]).ok();
    project.source.meta(&["guard", "bind", "tests"]).ok();
    (project.source).git(&["push", "-q", &project.server.dir.url(), "meta-ledger"]);
    for (name, filter) in [
        ("blobs", "--filter=blob:none"),
        ("trees", "--filter=tree:0"),
    ] {
        let clone = project.clone_to(name, &[filter]);
        clone.git(&["remote", "set-url", "origin", &clone.path("gone")]);
        clone.meta(&["append", "note", "-m", "offline"]).ok();
        clone.meta(&["verify"]).ok().says(", 1 intact");
        let unknown = clone.meta(&["verify", "--rev", "origin/weak"]).exits(2);
        unknown.says("partial clone").never_says("PASS");
        clone.git(&["fsck", "--strict"]);
    }
}

#[test]
fn a_partial_clone_fetches_back_a_pushed_entry_that_it_has_lost() {
    let project = project(Shell::new(None), &[]);
    let clone = project.clone_to("clone", &["--filter=blob:none"]);
    clone.meta(&["init"]).ok();
    let genesis = clone.git(&["rev-parse", "meta-ledger"]);
    clone.meta(&["append", "note", "{}"]).ok();
    clone.meta(&["push"]).ok();
    let object = format!(".git/objects/{}/{}", &genesis[..2], &genesis[2..]);
    std::fs::remove_file(clone.path(&object)).unwrap();
    let gone = format!(
        "url.{}.insteadOf={}",
        clone.path("gone"),
        project.server.dir.url()
    );
    let offline = clone.clone().with_flags(&["-c", &gone]);
    offline.meta(&["verify"]).exits(1).says("missing");
    clone.meta(&["verify"]).ok().says(", 2 entries");
}

#[test]
fn an_unknown_extension_stops_every_command_before_it_writes() {
    let repo = Dir::ledger();
    let tip = repo.read(".git/refs/heads/meta-ledger");
    repo.git(&["config", "extensions.future", "yes"]);
    // Format 0 has no extensions, so git ignores the key.
    repo.meta(&["verify"]).ok();
    repo.git(&["config", "core.repositoryFormatVersion", "1"]);
    for command in [&["verify"][..], &["append", "note", "{}"]] {
        repo.meta(command).exits(2).says("extensions.future");
    }
    assert_eq!(repo.read(".git/refs/heads/meta-ledger"), tip);
}

#[test]
fn a_bare_repository_must_be_named_if_git_is_set_to_ask_for_that() {
    let project = project(Shell::new(None), &[]);
    let server = &project.server;
    server.meta(&["init"]).ok();
    server.git(&["config", "safe.bareRepository", "all"]);
    project.configure_globally("safe.bareRepository", "explicit");
    server
        .meta(&["verify"])
        .exits(2)
        .says("safe.bareRepository");
    let named = server.clone().with_flags(&["--git-dir=."]);
    for _ in 0..2 {
        named.meta(&["hooks", "install", "--server"]).ok();
    }
    named.meta(&["hooks", "status"]).ok();
    project.source.meta(&["init"]).ok();
}

#[test]
fn a_ledger_named_with_git_dash_c_is_the_one_that_is_used() {
    let repo = project(Shell::new(None), &[]).source;
    repo.meta(&["init"]).ok();
    repo.meta(&["hooks", "install", "--server"]).ok();
    let other = repo.clone().with_flags(&["-c", "meta.ref=other"]);
    other.meta(&["verify"]).never_says("PASS").says("other");
    other.meta(&["init"]).ok().says("refs/heads/other");
    let status = other.meta(&["hooks", "status"]).exits(3);
    status.says("it protects refs/heads/meta-ledger");
}

#[test]
fn the_users_way_of_reading_pathspecs_does_not_hide_a_diff() {
    let repo = project(Shell::new(None), &[]).source;
    repo.meta(&["init"]).ok();
    repo.meta(&["guard", "bind", "tests"]).ok();
    let literal = repo.with_flags(&["--literal-pathspecs"]);
    let run = literal.meta(&["verify", "--rev", "weak"]).exits(1);
    run.says("total() == 10");
}
