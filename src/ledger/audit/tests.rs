//! Threads and the pack shortcut must give what gix gives, one commit at a time.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::json;

use super::*;
use crate::chain::examine;
use crate::entry::commit::{self, People};
use crate::entry::{Digest, Entry, Payload, Timestamp};
use crate::ledger::history::parent_of;
use crate::repo::ObjectWriter;

fn git(repo: &Path, args: &[&str], input: &str) {
    let mut command = Command::new("git");
    command.current_dir(repo).args(args).stdin(Stdio::piped());
    command
        .env_clear()
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("GIT_CONFIG_NOSYSTEM", "1");
    let mut child = command.spawn().unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .unwrap();
    assert!(child.wait().unwrap().success(), "git {args:?}");
}

/// A chain of 200 commits, in which about one in `1 / harm` is tampered with.
fn forge(ledger: &Ledger, rng: &mut fastrand::Rng, harm: f32) -> CommitId {
    let mut objects = ObjectWriter::new(&ledger.repo);
    let (mut tip, mut seq, mut prev_hash, mut stray) = (None, 0, Digest::ZERO, None);
    for _ in 0..200 {
        let (kind, payload) = match (seq, stray.take_if(|_| rng.bool()), rng.usize(..10)) {
            (0, ..) => ("genesis", json!({})),
            (_, Some(commit), _) => ("damage-accepted", json!({"commit": commit, "reason": "r"})),
            (.., 0) => (
                "guard-retired",
                json!({"name": format!("g{}", rng.usize(..5)), "reason": "r"}),
            ),
            (.., 1) => {
                let name = format!("g{}", rng.usize(..5));
                (
                    "refactor-guard-bound",
                    json!({"name": name, "specDigest": prev_hash, "sourceModulePath": "p", "boundAt": "t"}),
                )
            }
            _ => (
                "claim",
                json!({"summary": "words ".repeat(rng.usize(..30)), "n": rng.u32(..)}),
            ),
        };
        let (time, payload) = (Timestamp::default(), Payload::from_value(&payload).unwrap());
        let entry = Entry::new(seq, time, &kind.parse().unwrap(), &payload, prev_hash).unwrap();
        let mut bytes = commit::encode(&entry, tip, &People::fallback(), ledger.repo.dialect());
        let tampering = (seq > 0 && rng.f32() < harm).then(|| rng.usize(..4));
        if let Some(0 | 1) = tampering {
            let at = bytes.len() - rng.usize(1..entry.json().len() + 8);
            bytes[at] = b'7';
        }
        if tampering != Some(2) {
            tip = Some(objects.add(bytes).unwrap());
        }
        match tampering {
            Some(1 | 3) => stray = tip,
            _ => (seq, prev_hash) = (seq + 1, entry.hash()),
        }
    }
    drop(objects.store(true).unwrap());
    tip.unwrap()
}

/// No runs, no threads, and a new reader for each commit, so no shortcut.
fn plain_walk(ledger: &Ledger, tip: CommitId) -> Verifier {
    let (mut steps, mut excuses, mut next) = (Vec::new(), Excuses::default(), Some(tip));
    while let Some(commit) = next {
        let mut objects = ledger.repo.objects().unwrap();
        let bytes = objects.commit(commit).unwrap().unwrap();
        let mut step = examine(commit, bytes, ledger.repo.dialect()).step;
        if let Some(excuse) = excuses.meet(&step) {
            step.excuse(excuse);
        }
        steps.push(step);
        next = parent_of(bytes);
    }
    let mut verifier = Verifier::resume(Default::default());
    steps
        .into_iter()
        .rev()
        .for_each(|step| verifier.feed(step).unwrap());
    verifier
}

#[test]
fn every_fast_path_agrees_with_the_plain_walk() {
    let (mut violations, mut left_out) = (0, 0);
    for seed in 0..6 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let folder = tempfile::tempdir().unwrap();
        let repo = folder.path();
        git(
            repo,
            &[
                "init",
                "-q",
                "--bare",
                ["--object-format=sha1", "--object-format=sha256"][seed as usize % 2],
            ],
            "",
        );
        let ledger = Ledger::open(repo, None).unwrap();
        let other = forge(&ledger, &mut rng, 0.0);
        let tip = forge(&ledger, &mut rng, [0.0, 0.02, 0.1][seed as usize % 3]);
        git(
            repo,
            &["update-ref", "--stdin"],
            &format!("create refs/heads/a {tip}\ncreate refs/heads/b {other}\n"),
        );
        let expected = plain_walk(&ledger, tip);
        violations += expected.violations.len();
        left_out += expected.state.left_out.len();

        let unpack =
            "mv objects/pack old; for pack in old/*.pack; do git unpack-objects -q <$pack; done";
        let layouts = [
            "true",
            "git repack -qadF",
            "git -c repack.useDeltaBaseOffset=false repack -qadF",
            unpack,
        ];
        for (number, layout) in layouts.into_iter().enumerate() {
            git(repo, &["-c", &format!("alias.lay=!{layout}"), "lay"], "");
            let pace = Pace {
                alone: rng.u64(1..20),
                stretch: rng.u64(2..20),
            };
            let found = Stretches(&ledger)
                .sampled(200, &[], &[], pace)
                .unwrap()
                .len();
            assert_eq!(found > 5, layout != unpack, "threads find work in packs");
            let audit = Auditor::of(&ledger)
                .audit(
                    tip,
                    Plan {
                        pace,
                        ..Plan::default()
                    },
                )
                .unwrap();
            assert_eq!(
                audit.violations, expected.violations,
                "seed {seed}, layout {number}"
            );
            assert_eq!(audit.state, expected.state, "seed {seed}, layout {number}");
        }
    }
    assert!(violations > 10 && left_out > 3, "{violations} {left_out}");
}

#[test]
fn a_flipped_byte_in_a_packed_commit_never_passes() {
    let mut rng = fastrand::Rng::with_seed(9);
    for repack in [false, true] {
        let folder = tempfile::tempdir().unwrap();
        let repo = folder.path();
        git(repo, &["init", "-q", "--bare"], "");
        let ledger = Ledger::open(repo, None).unwrap();
        let tip = forge(&ledger, &mut rng, 0.0);
        if repack {
            git(repo, &["update-ref", "refs/heads/a", &tip.to_string()], "");
            git(repo, &["repack", "-qadF"], "");
        }
        let files = std::fs::read_dir(repo.join("objects/pack"))
            .unwrap()
            .map(|file| file.unwrap().path());
        let pack = files
            .into_iter()
            .find(|path| path.extension().unwrap() == "pack")
            .unwrap();
        let whole = std::fs::read(&pack).unwrap();
        for _ in 0..25 {
            let mut bytes = whole.clone();
            bytes[rng.usize(12..whole.len() - 40)] ^= 0xff;
            std::fs::remove_file(&pack).unwrap();
            std::fs::write(&pack, bytes).unwrap();
            let pace = Pace {
                alone: 1,
                stretch: 8,
            };
            assert!(
                !Auditor::of(&ledger)
                    .audit(
                        tip,
                        Plan {
                            pace,
                            ..Plan::default()
                        }
                    )
                    .unwrap()
                    .violations
                    .is_empty()
            );
        }
    }
}
