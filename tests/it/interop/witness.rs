//! siglog's witness, and the in-toto project's readers.

use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use serde_json::json;

use super::tools;
use crate::sandbox::{Dir, Run};
use crate::witness::attest::{attested, public_key, shop_with_key};
use crate::witness::stand_in::{Key, PLAIN};
use crate::witness::{POLICY, Project, a_fresh_clone_sees_each_rewrite, grow, witness};

struct Siglog(Child);

impl Siglog {
    /// Starts one that knows the log with the key `log`, and gives its line for a policy.
    fn start(dir: &Dir, log: &str) -> (Self, String) {
        let address = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap();
        let (key, origin) = (Key::new("siglog", PLAIN), log.split('+').next().unwrap());
        let mut command = dir.command(tools().join("siglog/bin/witness"));
        command.args(["--database-url", "sqlite:witness.db?mode=rwc"]);
        command.args([
            "--private-key",
            &key.private(),
            "--listen",
            &address.to_string(),
        ]);
        command.args(["--log", &format!("{origin}={log}")]);
        let server = Self(command.stdout(Stdio::null()).spawn().unwrap());
        let mut waits = (0..600).map(|_| std::thread::sleep(Duration::from_millis(100)));
        assert!(waits.any(|()| TcpStream::connect(address).is_ok()));
        (
            server,
            format!(
                "witness siglog {} http://{address}\nquorum siglog",
                key.verifier()
            ),
        )
    }
}

impl Drop for Siglog {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "interop: needs siglog"]
fn siglog_shows_a_fresh_clone_each_rewrite() {
    let project = Project::new();
    let (_server, lines) = Siglog::start(&project.repo.sibling("siglog"), &project.log);
    project.trusts(&lines);
    witness(&project.repo, &[]).ok();
    a_fresh_clone_sees_each_rewrite(&project);
}

#[test]
#[ignore = "interop: needs siglog"]
fn siglog_cosigns_a_growing_ledger_and_says_when_it_lacks_one() {
    let (project, stranger) = (Project::new(), Project::new());
    let (server, lines) = Siglog::start(&project.repo.sibling("siglog"), &project.log);
    stranger.trusts(&lines);
    witness(&stranger.repo, &[])
        .exits(3)
        .says(&format!("vkey {}", stranger.log));
    project.trusts(&lines);
    let repo = &project.repo;
    for step in [0, 0, 1, 1, 1, 2, 1, 4, 3, 1, 6] {
        grow(repo, &vec!["more"; step]);
        witness(repo, &["-o", "config/ledger.checkpoint"]).ok();
    }
    drop(server);
    witness(repo, &[]).exits(3).says("did not answer");
    repo.meta(&["verify", "--policy", POLICY])
        .ok()
        .says("23 entries, at no stated time");
    repo.meta(&[
        "prove",
        "7",
        "--checkpoint",
        "config/ledger.checkpoint",
        "-o",
        "proof",
    ])
    .ok();
    repo.meta(&["verify-proof", "proof", "--policy", POLICY])
        .ok();
}

/// Takes the public key as its argument, and prints the result. Protobuf refuses unknown fields.
const READER: &str = r#"
import json, sys
from cryptography.hazmat.primitives.serialization import load_pem_public_key
from google.protobuf import json_format
from in_toto_attestation.predicates.test_result.v0.test_result_pb2 import TestResult
from in_toto_attestation.v1 import statement_pb2
from in_toto_attestation.v1.resource_descriptor import ResourceDescriptor
from in_toto_attestation.v1.statement import Statement
from securesystemslib.dsse import Envelope
from securesystemslib.signer import SSlibKey

envelope = Envelope.from_dict(json.load(sys.stdin))
pem = f"-----BEGIN PUBLIC KEY-----\n{sys.argv[1]}\n-----END PUBLIC KEY-----\n"
keyid = next(iter(envelope.signatures))
envelope.verify([SSlibKey.from_crypto(load_pem_public_key(pem.encode()), keyid)], 1)
Statement.copy_from_pb(json_format.Parse(envelope.payload, statement_pb2.Statement())).validate()
result = json_format.ParseDict(json.loads(envelope.payload)["predicate"], TestResult())
ResourceDescriptor.copy_from_pb(result.configuration[0]).validate()
print(result.result)
"#;

#[test]
#[ignore = "interop: needs in-toto-attestation and securesystemslib"]
fn in_toto_accepts_a_statement_and_no_edited_one() {
    let repo = shop_with_key();
    let passed = attested(&repo).ok();
    let read = |envelope: &str| {
        let mut python = repo.command(tools().join("in_toto/bin/python"));
        Run::with_input(
            python.args(["-c", READER, public_key(&passed)]),
            envelope.as_bytes(),
        )
    };
    read(&passed.stdout).ok().says("PASSED");
    crate::suite::raise_tax(&repo);
    let failed = attested(&repo).ok();
    read(&failed.stdout).ok().says("FAILED");

    let mut edited = failed.json();
    let payload = BASE64_STANDARD
        .decode(edited["payload"].as_str().unwrap())
        .unwrap();
    let payload = String::from_utf8(payload)
        .unwrap()
        .replace("FAILED", "PASSED");
    edited["payload"] = json!(BASE64_STANDARD.encode(payload));
    read(&edited.to_string()).exits(1).says("VerificationError");
}
