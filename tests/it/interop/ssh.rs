//! Git and OpenSSH accept our signatures, and we accept theirs.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Stdio};

use serde_json::json;

use crate::sandbox::{BINARY, Dir, Run};
use crate::tamper::{Chain, LEDGER, TIME};

/// Returns the path of the private half.
fn keygen(repo: &Dir, name: &str, options: &[&str]) -> String {
    let path = repo.sibling("keys").path.join(name);
    let mut keygen = repo.command("ssh-keygen");
    Run::of(keygen.args(["-q", "-N", "", "-f"]).arg(&path).args(options)).ok();
    path.to_str().unwrap().to_owned()
}

fn git_verifies_tip(repo: &Dir, name: &str) {
    let allowed = repo.meta(&["signer", "list", "--allowed-signers"]).ok();
    repo.write("allowed", allowed.stdout);
    repo.git(&["config", "gpg.ssh.allowedSignersFile", "allowed"]);
    let run = repo.try_git(&["verify-commit", LEDGER]).ok();
    run.says(&format!("Good \"git\" signature for {name} "));
}

/// Appends a claim with `git commit-tree -S`.
fn git_signs(repo: &Dir, key: &str) {
    let mut chain = Chain::read(repo);
    chain.push("claim", json!({"summary": "signed by git"}));
    let date = format!(
        "{} +0000",
        TIME.parse::<jiff::Timestamp>().unwrap().as_second()
    );
    let mut git = repo.command("git");
    git.args(["-c", "gpg.format=ssh", "commit-tree", &format!("-S{key}")])
        .args(["-p", LEDGER, &repo.git(&["mktree"])])
        .envs([("GIT_AUTHOR_DATE", &date), ("GIT_COMMITTER_DATE", &date)]);
    let commit = Run::with_input(&mut git, &chain.commits.last().unwrap().message);
    repo.git(&["update-ref", LEDGER, commit.ok().stdout.trim()]);
}

fn both_ways(repo: &Dir, options: &[&str]) {
    let key = keygen(repo, "ann", options);
    repo.git(&["config", "user.signingKey", &key]);
    let public = format!("{key}.pub");
    repo.meta(&["signer", "add", "ann", &public]).ok();
    git_verifies_tip(repo, "ann");
    repo.meta(&["append", "claim", "-m", "café"]).ok();
    git_verifies_tip(repo, "ann");

    git_signs(repo, &key);
    repo.meta(&["verify"]).ok().says(", 4 entries");
    repo.meta(&["log", "-n", "1"]).ok().says("[signed by ann]");
    git_signs(repo, &keygen(repo, "eve", &["-t", "ed25519"]));
    repo.meta(&["verify"]).exits(1).says("bad-signature");
}

#[test]
#[ignore = "interop: needs OpenSSH"]
fn ed25519() {
    both_ways(&Dir::ledger(), &["-t", "ed25519"]);
}

#[test]
#[ignore = "interop: needs OpenSSH"]
fn ecdsa() {
    for bits in ["256", "384", "521"] {
        both_ways(&Dir::ledger(), &["-t", "ecdsa", "-b", bits]);
    }
}

#[test]
#[ignore = "interop: needs OpenSSH"]
fn rsa() {
    both_ways(&Dir::ledger(), &["-t", "rsa", "-b", "3072"]);
    both_ways(&Dir::ledger(), &["-t", "rsa", "-b", "2048", "-m", "PEM"]);
}

#[test]
#[ignore = "interop: needs OpenSSH"]
fn a_sha256_repository() {
    let repo = Dir::empty();
    repo.git(&["init", "-q", "--object-format=sha256"]);
    repo.set_identity("Test");
    repo.meta(&["init"]).ok();
    both_ways(&repo, &["-t", "ed25519"]);
}

/// An ssh-agent that listens inside the sandbox, and ends with the test.
struct Agent {
    process: Child,
    socket: PathBuf,
}

impl Agent {
    fn start(repo: &Dir) -> Self {
        let socket = repo.path.with_file_name("agent");
        let mut command = repo.command("ssh-agent");
        command.args(["-D", "-a"]).arg(&socket);
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        // It names its socket once it listens.
        let mut output = BufReader::new(process.stdout.as_mut().unwrap());
        output.read_line(&mut String::new()).unwrap();
        Self { process, socket }
    }

    fn run(&self, repo: &Dir, program: &str, args: &[&str]) -> Run {
        let mut command = repo.command(program);
        Run::of(command.args(args).env("SSH_AUTH_SOCK", &self.socket))
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "interop: needs OpenSSH"]
fn a_key_that_only_the_agent_holds() {
    let repo = Dir::ledger();
    let agent = Agent::start(&repo);
    let key = keygen(&repo, "ann", &["-t", "ed25519"]);
    agent.run(&repo, "ssh-add", &[&key]).ok();
    std::fs::remove_file(&key).unwrap();

    let public = format!("{key}.pub");
    repo.git(&["config", "user.signingKey", &public]);
    let add = ["signer", "add", "ann", &public];
    agent.run(&repo, BINARY, &add).ok();
    git_verifies_tip(&repo, "ann");

    let literal = format!("key::{}", repo.read(&public).trim());
    repo.git(&["config", "user.signingKey", &literal]);
    let append = ["append", "claim", "-m", "through the agent"];
    agent.run(&repo, BINARY, &append).ok();
    git_verifies_tip(&repo, "ann");

    let tip = repo.tip();
    agent.run(&repo, "ssh-add", &["-D"]).ok();
    assert_ne!(agent.run(&repo, BINARY, &append).code, Some(0));
    assert_eq!(repo.tip(), tip);
    repo.meta(&["verify"]).ok();
}
