//! Installing, inspecting and removing hooks.

use std::fs;

use crate::sandbox::{BINARY, Dir, Run};

const INSTALL: &[&str] = &["hooks", "install", "--server"];
const UNINSTALL: &[&str] = &["hooks", "uninstall"];
const STATUS: &[&str] = &["hooks", "status"];

/// A clone with a ledger, and its bare origin, which has the ledger too.
fn clone_and_server(name: &str) -> (Dir, Dir) {
    let clone = Dir::ledger();
    clone.commit_all("start");
    let server = clone.sibling(name);
    server.git(&["init", "-q", "--bare", "-b", "main"]);
    clone.git(&["remote", "add", "origin", &server.url()]);
    clone.git(&["push", "-q", "origin", "meta-ledger"]);
    (clone, server)
}

fn script(dir: &Dir, file: &str, body: &str) {
    dir.write(file, format!("#!/bin/sh\n{body}\n"));
    chmod(dir, "+x", file);
}

fn chmod(dir: &Dir, mode: &str, file: &str) {
    Run::of(dir.command("chmod").args([mode, file])).ok();
}

fn push(clone: &Dir, refspec: &str) -> Run {
    clone.try_git(&["push", "origin", refspec])
}

#[track_caller]
fn assert_refuses_deletion(clone: &Dir) {
    push(clone, ":meta-ledger")
        .exits(1)
        .says("refused: refs/heads/meta-ledger")
        .says("would delete the ledger");
}

#[test]
fn a_server_is_protected_from_install_to_uninstall() {
    let (clone, server) = clone_and_server("server");
    server.meta(STATUS).exits(3).says("NOT PROTECTED");
    server.meta(INSTALL).ok();
    let again = server.meta(&[INSTALL, &["--json"]].concat()).ok().json();
    assert_eq!(again["changed"], false);
    assert!(again["kept"].is_null());
    assert_eq!(
        server.meta(&["hooks", "status", "--json"]).ok().json()["protected"],
        true
    );
    assert_refuses_deletion(&clone);
    push(&clone, "main").ok();

    let removed = server.meta(&["hooks", "uninstall", "--json"]).ok().json();
    assert_eq!(removed["removed"][0]["hook"], "pre-receive");
    server.meta(UNINSTALL).ok().says("nothing changed");
    server.meta(STATUS).exits(3);
    push(&clone, ":meta-ledger").ok();
}

#[test]
fn an_earlier_hook_gets_the_same_input_and_is_restored() {
    let (clone, server) = clone_and_server("server");
    let hook = ".git/hooks/pre-push";
    script(
        &clone,
        hook,
        r#"{ printf '[%s]' "$@"; cat; } > seen; test ! -e veto"#,
    );
    let original = clone.read(hook);
    clone.git(&["push", "--dry-run", "origin", "main", "main:other"]);
    let expected = clone.read("seen");
    assert!(expected.starts_with(&format!("[origin][{}]refs/heads/main", server.url())));
    clone.write("seen", "");

    clone.meta(&["hooks", "install"]).ok().says("earlier hook");
    clone
        .meta(&["hooks", "install"])
        .ok()
        .says("nothing changed");
    clone.git(&["push", "origin", "main", "main:other"]);
    assert_eq!(clone.read("seen"), expected);
    assert_refuses_deletion(&clone);
    clone.meta(STATUS).exits(3).says("advice, not protection");
    clone.write("veto", "");
    push(&clone, "main:third").exits(1);

    clone.meta(UNINSTALL).ok().says("restored");
    assert_eq!(clone.read(hook), original);
    push(&clone, "main:third").exits(1);
}

#[test]
fn an_earlier_hook_still_finds_its_name_and_its_neighbours() {
    let (clone, server) = clone_and_server("server");
    script(
        &server,
        "hooks/pre-receive",
        r#"exec "$(dirname "$0")/$(basename "$0")-policy""#,
    );
    script(
        &server,
        "hooks/pre-receive-policy",
        "echo policy saw $(cat)",
    );
    server.meta(INSTALL).ok();
    push(&clone, "main").ok().says("policy saw 0000");
    assert_refuses_deletion(&clone);
    server.meta(UNINSTALL).ok();
    assert!(!server.path.join("hooks.kept-pre-receive").exists());
    push(&clone, "main:other").ok().says("policy saw 0000");
}

#[test]
fn a_kept_hook_is_never_overwritten() {
    let (_, server) = clone_and_server("server");
    script(&server, "hooks/pre-receive", "echo first");
    server.meta(INSTALL).ok();
    script(&server, "hooks/pre-receive", "echo second");
    server.meta(STATUS).exits(3);
    server.meta(INSTALL).exits(2).says("two other hooks");
    server.meta(UNINSTALL).ok().says("nothing changed");
    assert!(server.read("hooks/pre-receive").contains("second"));
    assert!(
        server
            .read("hooks/pre-receive.before-git-meta")
            .contains("first")
    );
}

#[test]
fn a_drop_in_folder_is_used_only_if_something_runs_it() {
    let (clone, server) = clone_and_server("server");
    server.at("hooks/pre-receive.d");
    server.meta(INSTALL).ok().never_says("pre-receive.d");
    assert_refuses_deletion(&clone);
    server.meta(UNINSTALL).ok();

    let dispatcher =
        r#"refs=$(cat); for one in "$0".d/*; do echo "$refs" | "$one" || exit 1; done"#;
    script(&server, "hooks/pre-receive", dispatcher);
    server
        .meta(INSTALL)
        .ok()
        .says("hooks/pre-receive.d/git-meta");
    assert!(server.read("hooks/pre-receive").contains(dispatcher));
    assert_refuses_deletion(&clone);
    push(&clone, "main").ok();
    chmod(&server, "-x", "hooks/pre-receive");
    server.meta(STATUS).exits(3).says("not where git looks");
    server.meta(UNINSTALL).ok().says("pre-receive.d/git-meta");
}

#[test]
fn gitlabs_folder_counts_only_in_gitlabs_storage() {
    let (clone, server) = clone_and_server("@hashed");
    server
        .meta(INSTALL)
        .ok()
        .says("custom_hooks/pre-receive.d/git-meta");
    script(
        &server,
        "hooks/pre-receive",
        "exec custom_hooks/pre-receive.d/git-meta",
    );
    assert_refuses_deletion(&clone);

    let (_, plain) = clone_and_server("server");
    plain.at("custom_hooks");
    plain.meta(INSTALL).exits(3).says("only GitLab");
    plain.meta(STATUS).exits(3);
}

#[test]
fn a_shared_hooks_path_is_changed_only_when_told() {
    let (clone, server) = clone_and_server("server");
    server.meta(INSTALL).ok();
    server.git(&["config", "--global", "core.hooksPath", "~/shared"]);
    server.meta(STATUS).exits(3).says("not where git looks");
    server.meta(INSTALL).exits(2).says("--shared-hooks-path");
    assert!(!server.path.with_file_name("shared").exists());
    server
        .meta(&[INSTALL, &["--shared-hooks-path"]].concat())
        .ok();
    assert_refuses_deletion(&clone);
    server.meta(UNINSTALL).exits(2).says("--shared-hooks-path");
    server
        .meta(&[UNINSTALL, &["--shared-hooks-path"]].concat())
        .ok();
    push(&clone, ":meta-ledger").ok();
}

#[test]
fn a_relative_hooks_path_starts_where_git_runs_the_hook() {
    let clone = Dir::ledger();
    let server = clone.sibling("server");
    server.git(&["init", "-q"]);
    server.git(&["config", "core.hooksPath", "own"]);
    server
        .at("sub")
        .meta(INSTALL)
        .ok()
        .says(".git/own/pre-receive");
    clone.git(&["remote", "add", "origin", &server.url()]);
    push(&clone, "meta-ledger").ok();
    assert_refuses_deletion(&clone);
}

#[test]
fn a_damaged_hook_is_reported_and_mended() {
    let (clone, server) = clone_and_server("server");
    server.meta(INSTALL).ok();
    chmod(&server, "-x", "hooks/pre-receive");
    server.meta(STATUS).exits(3).says("not executable");
    server.meta(INSTALL).ok();
    let edited = server.read("hooks/pre-receive").replace("|| exit 1", "");
    server.write("hooks/pre-receive", &edited);
    server.meta(STATUS).exits(3).says("modified");
    server.meta(INSTALL).ok().says("a copy is at");
    assert_eq!(server.read("hooks/pre-receive.edited"), edited);
    assert_refuses_deletion(&clone);
}

#[test]
fn the_program_is_called_by_its_path_and_missed_when_gone() {
    let (clone, server) = clone_and_server("server");
    let odd = clone.sibling("it's a $folder");
    Run::of(odd.command("cp").args([BINARY, "git-meta"])).ok();
    let program = odd.path.join("git-meta");
    Run::of(server.command(&program).args(INSTALL)).ok();
    assert_refuses_deletion(&clone);
    push(&clone, "main").ok();

    fs::remove_file(&program).unwrap();
    push(&clone, "main:other").exits(1).says("is gone");
    server.meta(STATUS).exits(3).says("not found");
    script(&odd, "git-meta", "exit 0");
    server.meta(STATUS).exits(3).says("another program");
}

#[test]
fn the_hook_protects_the_ledger_that_was_named() {
    let (clone, server) = clone_and_server("server");
    push(&clone, "meta-ledger:audit").ok();
    server.meta(&[INSTALL, &["--ref", "audit"]].concat()).ok();
    push(&clone, ":audit")
        .exits(1)
        .says("would delete the ledger");
    server
        .meta(STATUS)
        .exits(3)
        .says("protects refs/heads/audit");
    server
        .meta(INSTALL)
        .exits(2)
        .says("protects refs/heads/audit");

    server.meta(UNINSTALL).ok();
    server.meta(INSTALL).ok();
    server.git(&["config", "meta.ref", "audit"]);
    server.meta(STATUS).ok().says("PROTECTED: refs/heads/audit");
    push(&clone, ":audit")
        .exits(1)
        .says("would delete the ledger");
}

#[test]
fn a_push_that_cannot_be_checked_is_refused() {
    let (clone, server) = clone_and_server("server");
    server.meta(INSTALL).ok();
    server.git(&["config", "meta.ref", "not..valid"]);
    push(&clone, "main").exits(1).says("could not be checked");
}
