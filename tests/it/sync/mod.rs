//! Several clones share one ledger through a bare repository.

mod checkouts;
mod conflicts;
mod damage;
mod forks;
mod losses;
mod model;
mod recipes;
mod replays;
mod stale;
mod strictness;
mod urls;

use serde_json::Value;

use crate::sandbox::{Dir, Run};

const MARKS: &str = "refs/git-meta/heads/meta-ledger";

/// A server without hooks, and two clones that have seen its one claim, `first`.
struct Team {
    server: Dir,
    ann: Dir,
    bob: Dir,
}

impl Team {
    fn new() -> Self {
        let ann = Dir::ledger();
        ann.set_identity("ann");
        let server = add_remote(&ann, "origin");
        ann.commit_all("Start");
        ann.commit_all("Go on");
        ann.git(&["push", "-q", "origin", "main"]);
        publish(&ann, "first");
        let bob = server.clone_to("bob", &[]);
        bob.meta(&["fetch"]).ok();
        Self { server, ann, bob }
    }

    /// The same, with the server's hook installed.
    fn protected() -> Self {
        let team = Self::new();
        team.server.meta(&["hooks", "install", "--server"]).ok();
        team
    }

    /// Asserts that both clones, and a new one, verify and hold just these claims.
    #[track_caller]
    fn agrees_on(&self, expected: &[&str]) {
        let newcomer = self.server.clone_to("newcomer", &[]);
        for clone in [&self.ann, &self.bob, &newcomer] {
            clone.meta(&["fetch"]).ok();
            clone.meta(&["verify"]).ok();
            assert_eq!(clone.tip(), self.server.tip());
            assert_eq!(claims(clone), expected);
        }
    }
}

/// A new, empty server that `clone` knows as `name`.
fn add_remote(clone: &Dir, name: &str) -> Dir {
    let server = clone.sibling(&format!("{name}.git"));
    server.git(&["init", "-q", "--bare", "-b", "main"]);
    clone.git(&["remote", "add", name, &server.url()]);
    server
}

fn claim(clone: &Dir, summary: &str) -> Value {
    let args = ["append", "claim", "-m", summary, "--json"];
    clone.meta(&args).ok().json()
}

fn publish(clone: &Dir, summary: &str) {
    claim(clone, summary);
    clone.meta(&["push"]).ok();
}

/// Oldest first.
fn entries(repo: &Dir, kind: &str) -> Vec<Value> {
    let log = repo.meta(&["log", "--kind", kind, "--json"]).ok();
    log.json_lines().into_iter().rev().collect()
}

fn claims(repo: &Dir) -> Vec<String> {
    let summary = |entry: &Value| entry["payload"]["summary"].as_str().unwrap().to_owned();
    entries(repo, "claim").iter().map(summary).collect()
}

/// Puts a commit that is no entry on the ledger's branch, as a web editor would.
fn add_stray(repo: &Dir) -> String {
    let tree = repo.git(&["mktree"]);
    let who = ["-c", "user.name=web", "-c", "user.email=web@example.com"];
    let commit = ["commit-tree", &tree, "-p", &repo.tip(), "-m", "Edit"];
    let stray = repo.git(&[&who[..], &commit].concat());
    set_tip(repo, &stray);
    stray
}

fn set_tip(repo: &Dir, commit: &str) {
    repo.git(&["update-ref", crate::tamper::LEDGER, commit]);
}

/// Runs the command that `failure` suggests, from `start` to the end of its line.
#[track_caller]
fn follow_hint(clone: &Dir, failure: &Run, start: &str) -> Run {
    let text = failure.to_string();
    let at = text.find(start);
    let at = at.unwrap_or_else(|| panic!("no {start:?} in\n{text}"));
    let line = text[at..].lines().next().unwrap();
    Run::of(clone.command("sh").args(["-exc", line]))
}
