//! Signed entries, and the policy that says who may write which.

mod breaches;
mod forge;
mod frozen;
mod keys;
mod recovery;
mod replays;
mod roles;
mod runs;
mod strictness;
mod transfer;
mod verdicts;

use serde_json::Value;

use crate::sandbox::{Dir, Run};
use crate::tamper::LEDGER;
use forge::{Draft, key};

const TESTS: &str = "tests/test_cart.py";
const GUARD: &str = "tests/test_cart.py::test_total";

/// A server without hooks, and the clones of an admin, ann, and a writer, bob.
/// Seq 1 and 2 add them, and seq 3 binds `GUARD`.
struct Team {
    server: Dir,
    ann: Dir,
    bob: Dir,
}

impl Team {
    fn new() -> Self {
        let ann = signed_ledger();
        add_signer(&ann, "bob", &[]).ok();
        expect_total(&ann, 40);
        ann.commit_all("Test the total");
        ann.meta(&["guard", "bind", "tests"]).ok();
        let server = ann.sibling("origin.git");
        server.git(&["init", "-q", "--bare", "-b", "main"]);
        ann.git(&["remote", "add", "origin", &server.url()]);
        ann.git(&["push", "-q", "origin", "main"]);
        ann.meta(&["push"]).ok();
        let bob = server.clone_to("bob", &[]);
        sign_as(&bob, "bob");
        bob.meta(&["fetch"]).ok();
        Self { server, ann, bob }
    }

    /// Runs a command in ann's clone, and brings the result to bob's.
    #[track_caller]
    fn ann_shares(&self, args: &[&str]) {
        self.ann.meta(args).ok();
        self.share();
    }

    #[track_caller]
    fn share(&self) {
        self.ann.meta(&["push"]).ok();
        self.bob.meta(&["fetch"]).ok();
    }
}

/// A ledger whose seq 1 makes ann its admin.
fn signed_ledger() -> Dir {
    let repo = Dir::ledger();
    sign_as(&repo, "ann");
    add_signer(&repo, "ann", &[]).ok();
    repo
}

/// Writes the key of `name` outside the work tree, and returns the private half's path.
fn key_file(repo: &Dir, name: &str) -> String {
    let keys = repo.sibling("keys");
    let path = keys.path.join(name);
    let written = key(name).write_openssh_file(&path, ssh_key::LineEnding::LF);
    written.unwrap();
    keys.write(&format!("{name}.pub"), forge::public(name) + "\n");
    path.to_str().unwrap().to_owned()
}

fn sign_as(repo: &Dir, name: &str) {
    repo.git(&["config", "user.signingKey", &key_file(repo, name)]);
}

fn add_signer(repo: &Dir, name: &str, options: &[&str]) -> Run {
    let public = key_file(repo, name) + ".pub";
    repo.meta(&[&["signer", "add", name, &public], options].concat())
}

fn revoke(repo: &Dir, name: &str) -> Run {
    repo.meta(&["signer", "revoke", name, "--reason", "left"])
}

fn claim(repo: &Dir, summary: &str) -> Run {
    repo.meta(&["append", "claim", "-m", summary])
}

fn expect_total(repo: &Dir, total: u32) {
    let test = format!("def test_total() -> None:\n    assert total() == {total}\n");
    repo.write(TESTS, test);
}

fn newest(repo: &Dir) -> Value {
    let log = repo.meta(&["log", "-n", "1", "--json"]).ok();
    log.json_lines().remove(0)
}

fn is_signed(repo: &Dir) -> bool {
    repo.git(&["cat-file", "commit", LEDGER])
        .contains("\ngpgsig")
}

fn set_tip(repo: &Dir, commit: &str) {
    repo.git(&["update-ref", LEDGER, commit]);
}

/// `command` must be exit 1, and leave the ledger and the objects as they were.
#[track_caller]
fn writes_nothing(repo: &Dir, command: impl FnOnce(&Dir) -> Run) -> Run {
    let objects = ["cat-file", "--batch-all-objects", "--batch-check"];
    let before = (repo.tip(), repo.git(&objects));
    let run = command(repo).exits(1);
    assert_eq!((repo.tip(), repo.git(&objects)), before, "{run}");
    run
}
