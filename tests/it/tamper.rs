//! Forges and rewrites ledger commits with plain git.
//!
//! It shares no code with the product, so a fault in the product's hashing
//! cannot cancel out here. Its canonical JSON is serde_json's, which equals
//! RFC 8785 for ASCII keys and everyday numbers.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::sandbox::{Dir, Run};

pub const LEDGER: &str = "refs/heads/meta-ledger";
pub const TIME: &str = "2026-08-31T15:23:02.105Z";
const IDENTITY: &str = "git-meta <git-meta@localhost>";

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    faster_hex::hex_string(&Sha256::digest(bytes))
}

fn text<'a>(entry: &'a Value, member: &str) -> &'a str {
    entry[member].as_str().unwrap()
}

fn claim_text(entry: &Value) -> String {
    let (time, kind) = (text(entry, "timestamp"), text(entry, "kind"));
    format!("{time}{kind}{}", entry["payload"])
}

pub fn claim_id(entry: &Value) -> String {
    sha256(claim_text(entry))
}

/// The hash that `entry` ought to have.
pub fn hash(entry: &Value) -> String {
    let (seq, previous) = (&entry["seq"], text(entry, "prevHash"));
    sha256(format!("{seq}{}{previous}", claim_text(entry)))
}

/// Right for payloads whose only text for the subject is a short, plain `summary`.
fn subject(entry: &Value) -> String {
    let start = format!("{} {}", text(entry, "kind"), entry["seq"]);
    match entry["payload"]["summary"].as_str() {
        Some(summary) => format!("{start}: {summary}"),
        None => start,
    }
}

/// A commit, less its first parent, which its place in a [`Chain`] gives.
#[derive(Clone)]
pub struct Commit {
    /// `None` is the empty tree.
    pub tree: Option<String>,
    pub second_parent: Option<String>,
    /// The header lines from `author` on.
    pub headers: String,
    pub message: Vec<u8>,
}

impl Commit {
    /// The well-formed commit for `entry`, whose hash is taken as it stands.
    pub fn of(entry: &Value) -> Self {
        let time: jiff::Timestamp = text(entry, "timestamp").parse().unwrap();
        let who = format!("{IDENTITY} {} +0000", time.as_second());
        Self {
            tree: None,
            second_parent: None,
            headers: format!("author {who}\ncommitter {who}"),
            message: format!("{}\n\n{entry}\n", subject(entry)).into_bytes(),
        }
    }

    pub fn entry(&self) -> Value {
        let message = std::str::from_utf8(&self.message).unwrap();
        serde_json::from_str(message.split_once("\n\n").unwrap().1).unwrap()
    }

    /// Changes the entry and derives the subject again, but keeps the hash.
    pub fn edit(&mut self, change: impl FnOnce(&mut Value)) {
        let mut entry = self.entry();
        change(&mut entry);
        self.message = Self::of(&entry).message;
    }

    /// Replaces the first `from` in the message.
    #[track_caller]
    pub fn replace(&mut self, from: &str, to: &str) {
        let message = std::str::from_utf8(&self.message).unwrap();
        assert!(message.contains(from), "no {from:?} in {message}");
        self.message = message.replacen(from, to, 1).into_bytes();
    }

    /// Stores the commit byte for byte, and returns its id.
    pub fn store(&self, repo: &Dir, parent: Option<&String>, empty_tree: &str) -> String {
        let mut raw = format!("tree {}\n", self.tree.as_deref().unwrap_or(empty_tree));
        for parent in parent.into_iter().chain(&self.second_parent) {
            raw += &format!("parent {parent}\n");
        }
        raw += &format!("{}\n\n", self.headers);
        let mut git = repo.command("git");
        git.args(["hash-object", "-tcommit", "-w", "--literally", "--stdin"]);
        let run = Run::with_input(&mut git, &[raw.as_bytes(), &self.message].concat());
        run.ok().stdout.trim().to_owned()
    }
}

/// A ledger's commits, oldest first, to be changed and written back.
#[derive(Clone, Default)]
pub struct Chain {
    pub commits: Vec<Commit>,
}

impl Chain {
    /// A genesis, and the claims `entry 1` to `entry <claims>`.
    pub fn with_claims(claims: u64) -> Self {
        let mut chain = Self::default();
        chain.push("genesis", json!({"format": 1, "ledgerId": "ab".repeat(16)}));
        for n in 1..=claims {
            chain.push("claim", json!({"n": n, "summary": format!("entry {n}")}));
        }
        chain
    }

    pub fn read(repo: &Dir) -> Self {
        let ids = repo.git(&["rev-list", "--reverse", "--first-parent", LEDGER]);
        let commits = ids.lines().map(|id| {
            let raw = repo.try_git(&["cat-file", "commit", id]).ok().stdout;
            let (headers, message) = raw.split_once("\n\n").unwrap();
            Commit {
                tree: None,
                second_parent: None,
                headers: headers[headers.find("author ").unwrap()..].to_owned(),
                message: message.into(),
            }
        });
        let commits = commits.collect();
        Self { commits }
    }

    /// Adds a rightly hashed entry of any kind, reserved or not.
    pub fn push(&mut self, kind: &str, payload: Value) {
        self.push_at(TIME, kind, payload);
    }

    pub fn push_at(&mut self, time: &str, kind: &str, payload: Value) {
        let entry = json!({"seq": 0, "timestamp": time, "kind": kind, "payload": payload});
        self.commits.push(Commit::of(&entry));
        self.rehash_from(self.commits.len() - 1);
    }

    /// Numbers, links and hashes the entries from `start` on, as a careful forger would.
    pub fn rehash_from(&mut self, start: usize) {
        for seq in start..self.commits.len() {
            let previous = match seq {
                0 => json!("0".repeat(64)),
                _ => self.commits[seq - 1].entry()["hash"].clone(),
            };
            self.commits[seq].edit(|entry| {
                entry["seq"] = json!(seq);
                entry["prevHash"] = previous;
                entry["hash"] = json!(hash(entry));
            });
        }
    }

    /// Stores the commits, moves no ref, and returns their ids.
    pub fn store(&self, repo: &Dir) -> Vec<String> {
        let empty_tree = repo.git(&["mktree"]);
        let mut ids = Vec::new();
        for commit in &self.commits {
            ids.push(commit.store(repo, ids.last(), &empty_tree));
        }
        ids
    }

    /// Stores the commits, forces the ledger's branch to the last, and returns their ids.
    pub fn write(&self, repo: &Dir) -> Vec<String> {
        let ids = self.store(repo);
        repo.git(&["update-ref", LEDGER, ids.last().unwrap()]);
        ids
    }

    /// A new repository that holds this chain and remembers no head.
    pub fn repo(&self) -> Dir {
        let repo = Dir::repo();
        self.write(&repo);
        repo
    }

    /// The chain in the form that `export` writes.
    pub fn json_lines(&self) -> String {
        let entries = self.commits.iter().map(Commit::entry);
        entries.map(|entry| format!("{entry}\n")).collect()
    }
}
