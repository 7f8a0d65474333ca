//! `verify` against a checkpoint, given or committed.

use serde_json::json;

use super::CHECKPOINT;
use crate::sandbox::Dir;
use crate::tamper::Chain;

const COMMITTED: &str = "config/ledger.checkpoint";

/// Sound chains that do not extend the checkpoint.
fn forgeries() -> [Chain; 3] {
    let rehashed = |seq: usize, member: &str| {
        let mut chain = Chain::with_claims(8);
        chain.commits[seq].edit(|entry| entry["payload"][member] = json!("cd".repeat(16)));
        chain.rehash_from(seq);
        chain
    };
    [
        Chain::with_claims(5),
        rehashed(6, "n"),
        rehashed(0, "ledgerId"),
    ]
}

fn committed(chain: &Chain, checkpoint: &str) -> Dir {
    let repo = chain.repo();
    repo.write(COMMITTED, checkpoint);
    repo.commit_all("Add a checkpoint");
    repo
}

fn marks(repo: &Dir) -> String {
    repo.git(&["for-each-ref", "refs/git-meta"])
}

#[test]
fn a_fresh_clone_of_a_truncated_or_rehashed_ledger_fails() {
    for chain in forgeries() {
        let clone = chain.repo().clone_to("clone", &[]);
        clone.write("kept", CHECKPOINT);
        let report = clone
            .meta(&["verify", "--checkpoint", "kept", "--json"])
            .exits(1)
            .json();
        assert_eq!(
            report["chain"]["violations"][0]["type"],
            "history-rewritten"
        );
        assert_eq!(report["chain"]["checkpoint"]["source"], "kept");
        assert_eq!(marks(&clone), "");
        // Nothing else shows it, and a head verified that way does not hide it.
        clone.meta(&["verify"]).ok();
        clone
            .meta(&["verify", "--quick", "--checkpoint", "kept"])
            .exits(1);
        let outside = clone.sibling("outside");
        let args = ["verify", "--file", "-", "--checkpoint", "../clone/kept"];
        outside
            .meta_with_input(&args, chain.json_lines())
            .exits(1)
            .says("history-rewritten");
    }
}

#[test]
fn the_committed_checkpoint_is_read_in_every_kind_of_clone() {
    let [truncated, rehashed, _] = forgeries();
    for (chain, code) in [(Chain::with_claims(8), 0), (truncated, 1), (rehashed, 1)] {
        let repo = committed(&chain, CHECKPOINT);
        let line = format!(
            "checkpoint: {}, 7 entries (",
            if code == 0 { "holds" } else { "NOT MET" }
        );
        for (name, option) in [
            ("plain", "--no-tags"),
            ("bare", "--bare"),
            ("sparse", "--sparse"),
            ("crlf", "--config=core.autocrlf=true"),
        ] {
            let clone = repo.clone_to(name, &[option]);
            clone
                .meta(&["verify"])
                .exits(code)
                .says(&line)
                .says(COMMITTED);
            assert_eq!(marks(&clone).is_empty(), code == 1);
        }
        let run = repo.meta_with_input(&["verify", "--file", "-"], chain.json_lines());
        run.exits(code).says(&line);
    }
}

#[test]
fn rev_chooses_the_checkpoint_and_a_new_one_cannot_cover_up_a_loss() {
    let repo = committed(&Chain::with_claims(5), CHECKPOINT);
    repo.git(&["rm", "-q", COMMITTED]);
    repo.meta(&["checkpoint", "--unsigned"])
        .exits(1)
        .says("commit the removal");
    repo.commit_all("Give up the lost entry");
    repo.meta(&["checkpoint", "--unsigned"]).ok();
    repo.meta(&["verify", "--rev", "HEAD"])
        .ok()
        .never_says("checkpoint:");
    repo.meta(&["verify", "--rev", "HEAD~"])
        .exits(1)
        .says("HEAD~:config/");
}

#[test]
fn a_branch_cannot_shed_the_checkpoint_of_its_base() {
    for (claims, code) in [(5, 1), (6, 0)] {
        let chain = Chain::with_claims(claims);
        let repo = committed(&chain, CHECKPOINT);
        repo.git(&["tag", "base"]);
        let is_held = || {
            let from_file = ["verify", "--base", "base", "--file", "-"];
            repo.meta_with_input(&from_file, chain.json_lines())
                .exits(code);
            repo.meta(&["verify", "--base", "base"])
                .exits(code)
                .says(", 7 entries (base:config/");
        };
        repo.git(&["rm", "-q", COMMITTED]);
        repo.commit_all("Remove the checkpoint");
        is_held();

        let shorter = Chain::with_claims(3).repo();
        let shorter = shorter.meta(&["checkpoint", "--unsigned"]).ok();
        repo.write(COMMITTED, &shorter.stdout);
        is_held();
        repo.meta(&["verify"]).ok().says(", 4 entries (config/");
    }
}

#[test]
fn a_file_is_verified_beside_a_ledger_that_cannot_be_opened() {
    let chain = Chain::with_claims(5);
    let repo = committed(&chain, CHECKPOINT);
    repo.git(&["config", "meta.ref", "no..ref"]);
    repo.meta_with_input(&["verify", "--file", "-"], chain.json_lines())
        .ok()
        .says("warning: no guard or checkpoint was read");
}

#[test]
fn an_unreadable_checkpoint_never_passes() {
    let covers_nothing = CHECKPOINT.replace("\n7\n", "\n0\n");
    let conflicted = format!("{CHECKPOINT}=======\n");
    for text in ["", &CHECKPOINT[..60], &covers_nothing, &conflicted] {
        let repo = committed(&Chain::with_claims(6), text);
        repo.meta(&["verify"]).exits(3).says("not a checkpoint");
        repo.meta(&["verify", "--rev", "HEAD"]).exits(3);
        repo.meta(&["verify", "--checkpoint", COMMITTED]).exits(2);
        repo.meta(&["verify", "--checkpoint", "absent"]).exits(2);
        repo.meta(&["checkpoint", "--unsigned"]).exits(3);
        repo.meta(&["--ref", "meta-ledger", "checkpoint", "--unsigned"])
            .exits(3);
        assert_eq!(marks(&repo), "");
    }
    let repo = Chain::with_claims(6).repo();
    repo.at(COMMITTED);
    repo.meta(&["verify"]).exits(3).says("not a regular file");
}

#[test]
fn a_shallow_clone_is_not_taken_for_a_truncation() {
    let repo = committed(&Chain::with_claims(6), CHECKPOINT);
    let clone = repo.clone_to("clone", &["--depth=2", "--no-single-branch"]);
    clone.meta(&["verify"]).exits(3).says("shallow");
}

#[test]
fn accepted_damage_is_no_leaf() {
    let mut chain = Chain::with_claims(6);
    let mut stray = chain.commits[6].clone();
    stray.message = b"not an entry\n".to_vec();
    chain.commits.push(stray);
    let repo = committed(&chain, CHECKPOINT);
    repo.meta(&["accept-damage", &repo.tip(), "--reason", "a stray commit"])
        .ok();
    let report = repo
        .meta(&["checkpoint", "--unsigned", "--json"])
        .ok()
        .json();
    assert_eq!(report["size"], 8);
    repo.write(COMMITTED, report["text"].as_str().unwrap());
    let exported = repo.meta(&["export"]).ok().stdout;
    let run = repo.meta_with_input(&["verify", "--file", "-"], exported);
    run.ok().says("checkpoint: holds, 8 entries");
}
