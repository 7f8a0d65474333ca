//! Witnesses, policies and attestations.

pub mod attest;
mod offline;
pub mod stand_in;

use serde_json::json;

use self::stand_in::{ED25519, Key, ML_DSA, PLAIN, StandIn};
use crate::proofs::write_key;
use crate::sandbox::{Dir, Run};

pub const POLICY: &str = "config/ledger.policy";

/// A clone whose ledger of three entries is on a server.
pub struct Project {
    pub repo: Dir,
    pub server: Dir,
    pub log: String,
}

impl Project {
    pub fn new() -> Self {
        let repo = Dir::ledger();
        let server = repo.sibling("server.git");
        server.git(&["init", "-q", "--bare", "-b", "main"]);
        repo.git(&["remote", "add", "origin", &server.url()]);
        write_key(&repo.sibling("keys"), 1);
        grow(&repo, &["one", "two"]);
        let made = repo
            .meta(&["checkpoint", "--key", KEY, "--json"])
            .ok()
            .json();
        let log = made["verifierKey"].as_str().unwrap().to_owned();
        Self { repo, server, log }
    }

    /// Commits and pushes a policy.
    pub fn trusts(&self, lines: &str) {
        self.repo
            .write(POLICY, format!("log {}\n{lines}\n", self.log));
        self.repo.commit_all("Name the witnesses");
        self.repo.git(&["push", "-q", "origin", "main"]);
    }

    fn with(witnesses: &[&StandIn], rest: &str) -> Self {
        let project = Self::new();
        project.trusts(&(String::from_iter(witnesses.iter().map(|it| it.line())) + rest));
        project
    }

    /// Whoever controls the server drops the last `cut` entries, and adds `claims`.
    /// Gives a fresh clone, which `verify` passes.
    pub fn rewritten(&self, name: &str, cut: usize, claims: &[&str]) -> Dir {
        let start = self.repo.git(&["rev-parse", &format!("meta-ledger~{cut}")]);
        (self.server).git(&["update-ref", "refs/heads/meta-ledger", &start]);
        grow(
            &self.server.clone_to(&format!("{name}-forger"), &[]),
            claims,
        );
        let fresh = self.server.clone_to(name, &[]);
        fresh.meta(&["verify"]).ok();
        fresh
    }
}

pub const KEY: &str = "../keys/key";

pub fn grow(repo: &Dir, claims: &[&str]) {
    for claim in claims {
        repo.meta(&["append", "claim", "-m", claim]).ok();
    }
    repo.meta(&["push"]).ok();
}

pub fn witness(repo: &Dir, options: &[&str]) -> Run {
    repo.meta(&[&["witness", "--key", KEY], options].concat())
}

/// The stories that any witness must tell. `project` has been witnessed at three entries.
pub fn a_fresh_clone_sees_each_rewrite(project: &Project) {
    for (name, cut, claims, why) in [
        (
            "cut",
            1,
            &[][..],
            "has seen 3 entries, and the ledger has only 2",
        ),
        (
            "equal",
            2,
            &["a", "b"],
            "has seen another history of 3 entries",
        ),
        (
            "longer",
            2,
            &["a", "b", "c", "d"],
            "has seen another history of 3 entries",
        ),
    ] {
        let fresh = project.rewritten(name, cut, claims);
        fresh.write("kept", "as it was");
        let run = witness(&fresh, &["-o", "kept"]).exits(1);
        run.says("history-rewritten").says(why);
        assert_eq!(fresh.read("kept"), "as it was");
    }
}

#[test]
#[ignore = "slow"]
fn a_cut_or_a_rewrite_shows_in_a_fresh_clone_and_misleads_no_new_witness() {
    let (old, new) = (
        StandIn::start("old", ED25519),
        StandIn::start("new", ED25519),
    );
    let project = Project::with(&[&old], "quorum old");
    witness(&project.repo, &[]).ok();
    project.trusts(&format!(
        "{}{}group g any old new\nquorum g",
        new.line(),
        old.line()
    ));
    a_fresh_clone_sees_each_rewrite(&project);
    assert_eq!((old.size(), new.size()), (3, 0));
    let cut = project.rewritten("refilled", 1, &[]);
    cut.meta(&["append", "claim", "-m", "unpushed"]).ok();
    witness(&cut, &[]).exits(1);

    old.state().is_early = true;
    let run = witness(&project.rewritten("early", 1, &["a"]), &["--json"]).exits(1);
    assert_eq!(run.json()["violations"][0]["type"], "history-rewritten");
    assert_eq!(run.json()["witnesses"][0]["status"], "not-asked");
    assert_eq!(run.json()["text"], json!(null));
}

#[test]
fn a_ledger_with_a_new_genesis_is_not_the_policys() {
    let one = StandIn::start("one", ED25519);
    let project = Project::with(&[&one], "quorum one");
    project
        .server
        .git(&["update-ref", "-d", "refs/heads/meta-ledger"]);
    project.server.meta(&["init"]).ok();
    let fresh = project.server.clone_to("fresh", &[]);
    witness(&fresh, &[])
        .exits(1)
        .says("history-rewritten")
        .says("the policy is for the ledger");
    assert_eq!(one.state().requests, 0);
    fresh
        .meta(&["status"])
        .exits(1)
        .says("the policy is for the ledger");
}

#[test]
#[ignore = "slow"]
fn each_kind_of_witness_follows_a_growing_ledger_as_far_as_it_is_pushed() {
    let all = [("a", PLAIN), ("b", ED25519), ("c", ML_DSA)].map(|it| StandIn::start(it.0, it.1));
    let project = Project::with(&all.each_ref(), "group g all a b c\nquorum g");
    let repo = &project.repo;
    repo.meta(&["append", "claim", "-m", "unpushed"]).ok();
    for size in [3, 3, 5] {
        let run = witness(repo, &[]).ok().says("cosigned by a, b, c");
        assert_eq!(run.stdout.matches("\n— ").count(), 4, "{run}");
        assert_eq!(all.each_ref().map(StandIn::size), [size; 3]);
        if all[0].state().requests == 3 {
            grow(repo, &["more"]);
        }
    }
}

#[test]
#[ignore = "slow"]
fn a_clone_that_is_only_behind_raises_no_alarm() {
    let one = StandIn::start("one", ED25519);
    let project = Project::with(&[&one], "quorum one");
    let [stale, diverged, offline] =
        ["stale", "diverged", "offline"].map(|it| project.server.clone_to(it, &[]));
    let (pulled, fork) = (
        project.server.clone_to("pulled", &[]),
        project.server.clone_to("fork.git", &["--bare"]),
    );
    diverged.meta(&["append", "claim", "-m", "mine"]).ok();
    grow(&project.repo, &["three", "four"]);
    witness(&project.repo, &[]).ok();
    for clone in [stale, diverged] {
        witness(&clone, &[]).ok().says("5 entries cosigned");
    }
    witness(&project.repo, &["-o", "config/ledger.checkpoint"]).ok();
    project.trusts(&(one.line() + "quorum one"));
    pulled.git(&["pull", "-q", "origin", "main"]);
    witness(&pulled, &[]).ok().says("5 entries cosigned");
    let of_fork = fork.clone_to("of-fork", &[]);
    of_fork.git(&["remote", "add", "upstream", &project.server.url()]);
    of_fork.meta(&["fetch", "upstream"]).ok();
    witness(&of_fork, &[])
        .exits(3)
        .says("its remote lacks some");
    std::fs::rename(
        &project.server.path,
        project.server.path.with_extension("gone"),
    )
    .unwrap();
    witness(&offline, &[])
        .exits(3)
        .says("may only be behind")
        .never_says("history-rewritten");
}

#[test]
#[ignore = "slow"]
fn no_other_reply_passes_or_accuses() {
    let one = StandIn::start("one", ED25519);
    let project = Project::with(&[&one], "quorum one");
    let text = project.repo.meta(&["checkpoint", "--key", KEY]).ok().stdout;
    let foreign = one.key.cosign(&text.replacen("git-meta/", "other/", 1), 1);
    let unknown = Key::new("two", ED25519).cosign(&text, 1);
    for (status, body, words) in [
        (404, "", &*format!("vkey {}", project.log)),
        (403, "", "has another key for this ledger"),
        (400, "bad \x1b[2J", "answered 400 \"bad \\u001b[2J\""),
        (429, "", "answered 429"),
        (500, "", "answered 500"),
        (302, "", "answered 302"),
        (409, "-1\n", "answered 409"),
        (409, "99999999999999999999\n", "answered 409"),
        (200, "<html>", "answered 200"),
        (200, "", "answered 200"),
        (200, &foreign, "no cosignature that its key"),
        (200, &unknown, "no cosignature that its key"),
        (200, &"x".repeat(70_000), "past the limit"),
        (0, "", "timed out after 1 s"),
    ] {
        one.will_say(status, body);
        let timeout = if status == 0 { "1" } else { "60" };
        let run = witness(&project.repo, &["--timeout", timeout])
            .exits(3)
            .says(words);
        assert_eq!(run.says("no quorum").stdout, "");
    }
    (0..6).for_each(|turn| one.will_say(409, ["1\n", "2\n"][turn % 2]));
    witness(&project.repo, &[])
        .exits(3)
        .says("another size each time");
    // Another client moves it between two requests.
    ["3\n", "1\n"]
        .iter()
        .for_each(|size| one.will_say(409, size));
    witness(&project.repo, &[]).ok();
}

#[test]
#[ignore = "slow"]
fn a_quorum_of_groups_outlasts_a_witness_that_is_down_or_slow() {
    let [a, b, c, d] = ["a", "b", "c", "d"].map(|name| StandIn::start(name, ED25519));
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let key = |name| Key::new(name, ED25519).verifier();
    let rest = format!(
        "witness down {} http://user:hunter2@{closed}\nwitness offline {}\n\
         group x 2 a b c\ngroup y any down offline d\ngroup both all x y\nquorum both",
        key("down"),
        key("offline"),
    );
    let project = Project::with(&[&a, &b, &c, &d], &rest);
    c.will_say(0, "");
    let run = witness(&project.repo, &["--timeout", "8"])
        .ok()
        .says("by a, b, d");
    run.says("the connection was refused")
        .says("has no URL")
        .never_says("hunter2");
    d.will_say(503, "");
    witness(&project.repo, &[])
        .exits(3)
        .says("cosigned by 3 of 6");
}

#[test]
fn it_says_what_is_missing_before_it_calls_anyone() {
    let project = Project::new();
    let (repo, line) = (&project.repo, format!("log {}", project.log));
    witness(repo, &[])
        .exits(2)
        .says("there is no config/ledger.policy")
        .says(&line);
    repo.write(POLICY, "quorum none");
    witness(repo, &[]).exits(2).says(&line);
    project.trusts("quorum none");
    witness(repo, &["-o", POLICY])
        .exits(2)
        .says("holds a policy");
    witness(repo, &["-o", KEY])
        .exits(2)
        .says("holds a private key");
    write_key(repo, 2);
    repo.meta(&["witness", "--key", "key"])
        .exits(2)
        .says("does not have this key");
    repo.git(&["remote", "set-url", "origin", &repo.sibling("empty").url()]);
    repo.git(&["update-ref", "-d", "refs/remotes/origin/meta-ledger"]);
    witness(repo, &[]).exits(3).says("git meta push");
}

#[test]
#[ignore = "slow"]
fn status_and_the_report_tell_the_last_cosignatures_that_hold() {
    let one = StandIn::start("one", ED25519);
    let project = Project::with(&[&one], "quorum one");
    let repo = &project.repo;
    repo.meta(&["status"])
        .ok()
        .says("witnessed: not that this clone knows");
    witness(repo, &[]).ok();
    std::fs::remove_dir_all(repo.path.join(".git/git-meta/cache")).unwrap();
    repo.meta(&["status"])
        .ok()
        .says("witnessed: 3 entries, ")
        .says("ago, by one; 0 came after");
    witness(repo, &["--record"]).ok().says("recorded at seq 3");

    // Anyone can write such an entry, and only the cosignatures count.
    grow(repo, &[]);
    let unwitnessed = repo.meta(&["checkpoint", "--key", KEY]).ok().stdout;
    repo.meta(&[
        "append",
        "witnessed",
        &json!({"checkpoint": unwitnessed}).to_string(),
    ])
    .ok();
    grow(repo, &[]);
    let other = project.server.clone_to("other", &[]);
    let found = other.meta(&["status", "--json"]).ok().json()["witnessed"].take();
    assert_eq!(
        (&found["entries"], &found["entriesAfter"]),
        (&json!(3), &json!(2))
    );
    assert_eq!(found["time"], "2026-01-01T00:00:00.000Z");
    other
        .meta(&["report"])
        .ok()
        .says("Witnessed: <bdi>3 entries");

    // A rewrite that keeps the record of the cosignatures convicts itself.
    let forged = project.server.sibling("forged");
    forged.git(&["init", "-q"]);
    forged.write(POLICY, repo.read(POLICY));
    forged.write(
        "edited",
        repo.meta(&["export"])
            .ok()
            .stdout
            .replace("\"two\"", "\"2\""),
    );
    forged.meta(&["import", "--rechain", "edited"]).ok();
    forged
        .meta(&["status"])
        .exits(1)
        .says("does not extend a witnessed checkpoint");

    other.write(POLICY, "quorum nobody");
    other
        .meta(&["status"])
        .exits(3)
        .says("config/ledger.policy: line 1");
    assert_eq!(one.state().requests, 3, "only `witness` may call one");
}
