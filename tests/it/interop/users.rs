//! Repositories that belong to another account, or to several.
#![cfg(target_os = "linux")]

use crate::repositories::layouts::project;
use crate::repositories::{Shell, Story};
use crate::sandbox::{BINARY, Run};

const ANN: &str = "61001";
const BOB: &str = "61002";
const TEAM: &str = "61000";

/// Fails unless the tests run as root.
fn give(shell: &Shell, user: &str) {
    let owner = format!("{user}:{TEAM}");
    Run::of(shell.dir.command("chown").args(["-R", &owner, "."])).ok();
}

#[test]
#[ignore = "interop: needs root"]
fn someone_elses_repository_is_used_only_where_git_would_use_it() {
    let project = project(Shell::new(None), &[]);
    let clone = project.clone_to("clone", &[]);
    give(&clone, ANN);
    let refused = clone.meta(&["init"]).exits(2);
    refused.says("safe.directory").never_says("git init");
    let named = clone.clone().with_flags(&["--git-dir=.git"]);
    named.meta(&["--ref", "named", "init"]).ok();
    let allowed = format!("safe.directory={}", clone.dir.path.display());
    let mut story = Story::at(&project, clone.clone().with_flags(&["-c", &allowed]));
    (story.user, story.tests) = (story.user.cd("tests"), ".");
    story.tell();
    project.configure_globally("safe.directory", clone.dir.path.to_str().unwrap());
    clone.meta(&["verify"]).ok();
}

#[test]
#[ignore = "interop: needs root and setpriv"]
fn two_accounts_take_turns_in_a_shared_repository() {
    let project = project(Shell::new(None), &[]);
    project.configure_globally("safe.directory", "*");
    // The build folder may be closed to other accounts.
    let bin = project.outside.cd("bin");
    std::fs::copy(BINARY, bin.path("git-meta")).unwrap();
    Run::of(bin.dir.command("chmod").args(["-R", "a+rX", "../.."])).ok();
    let path = format!("{}:{}", bin.path(""), std::env::var("PATH").unwrap());
    let team = project.outside.cd("team.git").set("PATH", path);
    let team = team.set("TMPDIR", std::env::temp_dir());
    give(&team, ANN);
    let account = |user| {
        let become_user = [
            "setpriv", "--reuid", user, "--regid", user, "--groups", TEAM,
        ];
        let umask = ["sh", "-c", r#"umask 077 && exec "$@""#, "sh"];
        team.clone().under(&[&become_user[..], &umask].concat())
    };
    let (ann, bob) = (account(ANN), account(BOB));
    Run::of(team.dir.command("chmod").args(["2770", "."])).ok();
    ann.git(&["init", "-q", "--bare", "--shared=group"]);
    ann.meta(&["init"]).ok();
    ann.meta(&["hooks", "install", "--server"]).ok();
    let batch = "{\"kind\": \"note\", \"payload\": {}}\n".repeat(20);
    for user in [&bob, &ann, &bob] {
        user.meta(&["append", "note", "{}"]).ok();
        user.meta_with_input(&["append", "--batch", "-"], &batch)
            .ok();
        user.meta(&["verify", "--quick"]).ok();
        user.meta(&["hooks", "status"]).ok();
        user.git(&["gc", "-q"]);
    }
    ann.meta(&["verify"]).ok().says(", 64 entries");
    ann.git(&["fsck", "--strict"]);

    let clone = team.cd("../bob");
    give(&clone, BOB);
    let bob = bob.cd("../bob");
    bob.git(&["clone", "-q", &team.dir.url(), "."]);
    bob.meta(&["append", "note", "{}"]).ok();
    bob.meta(&["push"]).ok();
    let rewrite = "+meta-ledger~1:refs/heads/meta-ledger";
    let refused = bob.try_git(&["push", "origin", rewrite]).exits(1);
    refused.says("would lose");
    ann.meta(&["verify"]).ok().says(", 65 entries");
}

#[test]
#[ignore = "interop: needs root and setpriv"]
fn another_accounts_wal_database_is_read_in_full_and_gets_no_files() {
    use crate::check::{database, declare, with};

    let dir = crate::sandbox::Dir::empty();
    let sql = "PRAGMA journal_mode = WAL; CREATE TABLE theories AS SELECT 1 AS id, 2 AS body";
    let object = serde_json::json!({"min_sources": 1});
    let source = with(database(&dir, "a", sql), "path", "../a.db");
    declare(&dir, object, &[source]);
    std::fs::copy(BINARY, dir.path.join("git-meta")).unwrap();
    let chmod = |args: &[&str]| Run::of(dir.command("chmod").args(args)).ok();
    chmod(&["-R", "a+rX", ".."]);
    let count = || {
        let mut bob = dir.command("setpriv");
        bob.args(["--reuid", BOB, "--regid", BOB, "--clear-groups"]);
        bob.args(["./git-meta", "check", "--no-record", "--json"]);
        Run::of(&mut bob).ok().json()["sources"][0]["fingerprint"]["record_count"].take()
    };
    for folder_mode in ["777", "555"] {
        chmod(&[folder_mode, "."]);
        assert_eq!(count(), 1);
        assert!(!dir.path.join("a.db-wal").exists() && !dir.path.join("a.db-shm").exists());
    }
    let owner = rusqlite::Connection::open(dir.path.join("a.db")).unwrap();
    for id in [2, 3] {
        owner
            .execute("INSERT INTO theories VALUES (?1, 0)", [id])
            .unwrap();
        assert_eq!(count(), id);
    }
}
