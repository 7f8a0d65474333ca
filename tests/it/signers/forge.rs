//! Signs commits with no code of the product's, whatever the policy says.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use ssh_key::private::Ed25519Keypair;
use ssh_key::{HashAlg, LineEnding, PrivateKey};

use crate::sandbox::Dir;
use crate::tamper::{self, Commit};

/// The same key for the same name, every time.
pub fn key(name: &str) -> PrivateKey {
    Ed25519Keypair::from_seed(&Sha256::digest(name).into()).into()
}

pub fn public(name: &str) -> String {
    key(name).public_key().to_openssh().unwrap()
}

/// A rightly hashed entry that follows the ledger's tip, and is not stored yet.
pub struct Draft {
    repo: Dir,
    parent: String,
    tree: String,
    commit: Commit,
}

impl Draft {
    pub fn new(repo: &Dir, kind: &str, payload: Value) -> Self {
        Self::dated(repo, tamper::TIME, kind, payload)
    }

    pub fn claim(repo: &Dir, summary: &str) -> Self {
        Self::new(repo, "claim", json!({"summary": summary}))
    }

    pub fn dated(repo: &Dir, time: &str, kind: &str, payload: Value) -> Self {
        let parent = repo.tip();
        let body = repo.git(&["log", "-1", "--format=%b", &parent]);
        let last: Value = serde_json::from_str(&body).unwrap();
        let mut entry = json!({
            "seq": last["seq"].as_u64().unwrap() + 1,
            "timestamp": time,
            "kind": kind,
            "payload": payload,
            "prevHash": last["hash"],
        });
        entry["hash"] = json!(tamper::hash(&entry));
        let mut commit = Commit::of(&entry);
        if let Some(name) = payload["name"].as_str() {
            let summary = payload["summary"].as_str();
            match payload["status"].as_str().zip(summary) {
                Some((status, summary)) => commit.replace(
                    &format!(": {summary}\n"),
                    &format!(": {name} {status} {summary}\n"),
                ),
                None => commit.replace("\n\n", &format!(": {name}\n\n")),
            }
        }
        Self {
            repo: repo.clone(),
            parent,
            tree: repo.git(&["mktree"]),
            commit,
        }
    }

    /// The armoured signature of this commit by `name`. Git's namespace is `git`.
    pub fn signature(&self, name: &str, namespace: &str) -> String {
        let (tree, parent, headers) = (&self.tree, &self.parent, &self.commit.headers);
        let start = format!("tree {tree}\nparent {parent}\n{headers}\n\n");
        let signed = [start.as_bytes(), &self.commit.message].concat();
        let signature = key(name).sign(namespace, HashAlg::Sha512, &signed);
        signature.unwrap().to_pem(LineEnding::LF).unwrap()
    }

    /// Each of these stores the commit, moves no ref, and returns its id.
    pub fn unsigned(self) -> String {
        self.commit
            .store(&self.repo, Some(&self.parent), &self.tree)
    }

    pub fn signed_by(self, name: &str) -> String {
        let signature = self.signature(name, "git");
        self.carrying(&signature)
    }

    pub fn carrying(mut self, signature: &str) -> String {
        let folded = signature.trim_end().replace('\n', "\n ");
        self.commit.headers += &format!("\ngpgsig {folded}");
        self.unsigned()
    }
}
