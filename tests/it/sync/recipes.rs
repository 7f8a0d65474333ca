//! The recipes of docs/recovery.md, run as they are printed.

use super::*;

const PAGE: &str = include_str!("../../../docs/recovery.md");
const SECRET: &str = "hunter2-not-a-real-key";

/// Runs the block whose first line is `# <title>`.
#[track_caller]
fn recipe(repo: &Dir, title: &str, commit: &str) -> Run {
    let start = format!("sh\n# {title}\n");
    let script = PAGE
        .split("```")
        .find_map(|block| block.strip_prefix(&start));
    let mut shell = repo.command("sh");
    shell.env("COMMIT", commit).args(["-exc", script.unwrap()]);
    Run::of(&mut shell).ok()
}

/// Looks in every object, reachable or not, and in every other file of git's.
fn holds_secret(repo: &Dir) -> bool {
    let objects = repo.git(&["cat-file", "--batch-all-objects", "--batch"]);
    let mut folders = vec![repo.path.clone()];
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().unwrap().map(|item| item.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(SECRET) {
                return true;
            }
        }
    }
    objects.contains(SECRET)
}

#[test]
fn a_stray_commit() {
    let team = Team::protected();
    let stray = add_stray(&team.server);
    claim(&team.bob, "bob's");
    team.bob.meta(&["push"]).exits(1);
    team.ann.meta(&["fetch"]).exits(1).says(&stray[..7]);
    recipe(&team.ann, "In one clone: leave it out", &stray);
    team.bob.meta(&["push"]).ok();
    team.bob.meta(&["verify"]).ok().says(&stray[..7]);
    team.agrees_on(&["first", "bob's"]);
}

/// The server has lost `second`, which both clones saw, and Bob has an unpushed entry.
fn restored() -> (Team, String) {
    let team = Team::protected();
    publish(&team.ann, "second");
    team.bob.meta(&["fetch"]).ok();
    claim(&team.bob, "bob's");
    let head = team.server.tip();
    set_tip(&team.server, "meta-ledger~");
    team.server.git(&["gc", "-q", "--prune=now"]);
    for clone in [&team.ann, &team.bob] {
        clone.meta(&["fetch"]).exits(1).says(&head[..7]);
    }
    (team, head)
}

#[test]
fn a_restored_server_gets_its_history_back() {
    let (team, head) = restored();
    recipe(&team.ann, "In that clone: put the history back", &head);
    team.bob.meta(&["push"]).ok();
    team.agrees_on(&["first", "second", "bob's"]);
}

#[test]
#[ignore = "slow"]
fn a_restored_server_has_moved_on() {
    let (team, head) = restored();
    publish(&team.server.clone_to("carol", &[]), "carol's");
    for clone in [&team.ann, &team.bob] {
        recipe(clone, "In every clone: accept the loss", "");
        clone.git(&["rev-parse", "--verify", &format!("{MARKS}/lost/{head}")]);
    }
    assert_eq!(entries(&team.server, "rewrite-accepted").len(), 1);
    team.agrees_on(&["first", "carol's", "bob's"]);
}

#[test]
#[ignore = "slow"]
fn a_pushed_secret_is_gone_from_every_repository() {
    let team = Team::protected();
    let Team { ann, bob, server } = &team;
    // A replay leaves a second copy of it, under a backup ref.
    publish(bob, "second");
    publish(ann, SECRET);
    let secret = server.tip();
    // Enough for a pack and an index.
    let batch = "{\"kind\":\"note\",\"payload\":0}\n".repeat(250);
    ann.meta_with_input(&["append", "--batch", "-"], batch).ok();
    ann.meta(&["push"]).ok();
    bob.meta(&["fetch"]).ok();
    claim(bob, "bob's");
    for repo in [server, ann, bob] {
        repo.meta(&["verify"]).ok();
        repo.meta(&["log"]).ok();
        assert!(holds_secret(repo));
    }

    recipe(server, "On the server: cut the ledger", &secret);
    for clone in [ann, bob] {
        recipe(clone, "In every clone: accept the loss", "");
    }
    for repo in [server, ann, bob] {
        recipe(repo, "Everywhere: erase the old commits", "");
    }
    team.agrees_on(&["first", "second", "bob's"]);
    for repo in [server, ann, bob] {
        assert!(!holds_secret(repo), "in {}", repo.path.display());
    }
    server.meta(&["verify"]).ok();
    server.meta(&["hooks", "status"]).ok();
}

#[test]
fn a_secret_that_was_never_pushed() {
    let team = Team::protected();
    claim(&team.ann, SECRET);
    recipe(&team.ann, "In that clone: cut the ledger", &team.ann.tip());
    recipe(&team.ann, "Everywhere: erase the old commits", "");
    team.ann.meta(&["push"]).ok();
    assert!(!holds_secret(&team.ann) && !holds_secret(&team.server));
    team.agrees_on(&["first"]);
}
