//! Go's `sumdb/note` and `sumdb/tlog` read our checkpoints and proofs.

use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::sandbox::{Dir, Run};

/// Enough for full trees, ragged ones and a lone leaf on the right.
const ENTRIES: usize = 7;

/// A ledger, and scripts/tlog-check built beside it.
struct Audit {
    repo: Dir,
    checker: PathBuf,
}

impl Audit {
    fn new() -> Self {
        let repo = Dir::ledger();
        let checker = repo.path.with_file_name("tlog-check");
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/tlog-check");
        let mut build = Command::new(source.join("go"));
        build.args(["build", "-o"]).arg(&checker);
        Run::of(build.arg(source.join("main.go"))).ok();
        Self { repo, checker }
    }

    fn go(&self, args: &[&str]) -> Run {
        Run::of(self.repo.command(&self.checker).args(args))
    }

    fn make_ssh_key(&self, file: &str) {
        let options = ["-q", "-t", "ed25519", "-N", "", "-f", file];
        Run::of(self.repo.command("ssh-keygen").args(options)).ok();
    }

    /// Writes a checkpoint signed with the file `key`, and returns the verifier key.
    fn checkpoint(&self, key: &str, file: &str) -> String {
        let run = self.repo.meta(&["checkpoint", "--key", key]).ok();
        self.repo.write(file, &run.stdout);
        let (_, rest) = run.stderr.split_once("verifier key: ").unwrap();
        rest.split_whitespace().next().unwrap().to_owned()
    }

    fn append(&self, n: usize) {
        let summary = format!("naïve \"claim\" {n} 🦀");
        self.repo.meta(&["append", "claim", "-m", &summary]).ok();
    }

    /// Writes the file `proof`, signed with the file `key`.
    fn prove(&self, what: &[&str]) {
        let args = [&["prove", "--key", "key", "-o", "proof"], what].concat();
        self.repo.meta(&args).ok();
    }

    fn export(&self) -> String {
        let export = self.repo.meta(&["export"]).ok().stdout;
        self.repo.write("export", &export);
        export
    }
}

#[test]
#[ignore = "interop: needs Go and golang.org/x/mod"]
fn go_accepts_every_checkpoint_and_proof_of_a_growing_ledger() {
    let audit = Audit::new();
    audit.make_ssh_key("key");
    let genesis = audit.repo.meta(&["show", "0", "--json"]).ok().json();
    let id = genesis["payload"]["ledgerId"].as_str().unwrap();
    for size in 1..=ENTRIES {
        let file = format!("checkpoint-{size}");
        let key = audit.checkpoint("key", &file);
        let export = audit.export();
        let read = audit.go(&["checkpoint", &key, &file, "export"]).ok();
        assert_eq!(read.stdout, format!("git-meta/{id} {size}\n"));

        for (seq, entry) in export.lines().enumerate() {
            audit.prove(&[&seq.to_string()]);
            let read = audit.go(&["inclusion", &key, "proof"]).ok();
            assert_eq!(read.stdout, format!("{entry}\n"));

            let old = seq + 1;
            audit.prove(&["--from", &format!("checkpoint-{old}")]);
            let read = audit.go(&["consistency", &key, "proof"]).ok();
            assert_eq!(read.stdout, format!("{old} {size}\n"));
        }
        audit.append(size);
    }
}

#[test]
#[ignore = "interop: needs Go and golang.org/x/mod"]
fn a_key_made_by_go_signs_our_checkpoints() {
    let audit = Audit::new();
    let keys = audit.go(&["keygen", "example.org/log"]).ok().stdout;
    let (signer, verifier) = keys.trim().split_once('\n').unwrap();
    audit.repo.write("key", format!("{signer}\n"));
    assert_eq!(audit.checkpoint("key", "checkpoint"), verifier);
    audit.export();
    audit
        .go(&["checkpoint", verifier, "checkpoint", "export"])
        .ok();
    audit.prove(&["0"]);
    audit
        .repo
        .meta(&["verify-proof", "proof", "--key", verifier])
        .ok();
}

#[test]
#[ignore = "interop: needs Go and golang.org/x/mod"]
fn go_and_we_refuse_another_key_and_an_altered_hash() {
    let audit = Audit::new();
    audit.make_ssh_key("key");
    audit.make_ssh_key("other");
    let stranger = audit.checkpoint("other", "old");
    let key = audit.checkpoint("key", "old");
    audit.export();
    (1..4).for_each(|n| audit.append(n));
    audit.checkpoint("key", "new");
    audit.go(&["checkpoint", &key, "new", "export"]).exits(1);

    for (kind, what, first_hash) in [
        ("inclusion", &["2"][..], 3),
        ("consistency", &["--from", "old"], 2),
    ] {
        let both_exit = |key: &str, code| {
            audit.go(&[kind, key, "proof"]).exits(code);
            let ours = audit.repo.meta(&["verify-proof", "proof", "--key", key]);
            ours.exits(code);
        };
        audit.prove(what);
        both_exit(&key, 0);
        both_exit(&stranger, 1);

        let proof = audit.repo.read("proof");
        let line = proof.lines().nth(first_hash).unwrap();
        let mut hash = BASE64_STANDARD.decode(line).unwrap();
        hash[0] ^= 1;
        let altered = proof.replace(line, &BASE64_STANDARD.encode(hash));
        audit.repo.write("proof", altered);
        both_exit(&key, 1);
    }
}
