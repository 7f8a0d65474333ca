//! The rules for the ledger's own branch.

use serde_json::json;

use super::Site;
use crate::tamper::{Chain, LEDGER};

fn with_bad_hash(claims: u64, seq: usize) -> Chain {
    let mut chain = Chain::with_claims(claims);
    chain.commits[seq].edit(|entry| entry["payload"]["n"] = json!(99));
    chain
}

#[test]
fn honest_entries_and_other_refs_pass() {
    let site = Site::with_ledger();
    site.accepts(&[&site.offer(&Chain::with_claims(5))]);
    site.clone.commit_all("One");
    site.clone.commit_all("Two");
    site.accepts(&["main", "main:topic", "main:refs/tags/v1"]);
    site.accepts(&["+main~1:topic"]);
    site.accepts(&[":topic", ":refs/tags/v1"]);
    let code = site.clone.git(&["rev-parse", "main"]);
    site.accepts(&[&format!("main~1:refs/replace/{code}")]);
}

#[test]
fn a_force_push_is_refused_even_if_its_chain_is_whole() {
    let site = Site::with_ledger();
    let mut rewritten = with_bad_hash(4, 1);
    rewritten.rehash_from(1);
    for chain in [rewritten, Chain::with_claims(1)] {
        site.refuses(&[&site.offer(&chain)])
            .says("not a fast-forward")
            .says("seq 2")
            .says("git meta push");
    }
}

#[test]
fn a_delete_is_refused() {
    let push = Site::with_ledger().refuses(&[&format!(":{LEDGER}")]);
    push.says("would delete the ledger");
}

#[test]
fn a_bad_hash_is_refused_with_the_rest_of_its_push() {
    let site = Site::with_ledger();
    site.clone.commit_all("Innocent");
    let push = site.refuses(&["main", &site.offer(&with_bad_hash(3, 3))]);
    push.says("hash-mismatch").says("seq 3");
}

#[test]
fn a_bad_entry_among_good_ones_is_refused_every_time() {
    let site = Site::with_ledger();
    for _ in 0..2 {
        let push = site.refuses(&[&site.offer(&with_bad_hash(7, 5))]);
        push.says("hash-mismatch").says("seq 5").never_says("seq 7");
    }
    site.accepts(&[&site.offer(&Chain::with_claims(7))]);
}

#[test]
fn a_bad_entry_is_refused_though_another_branch_brought_it() {
    let site = Site::with_ledger();
    let refspec = site.offer(&with_bad_hash(4, 3));
    site.accepts(&[&refspec.replace(LEDGER, "refs/heads/side")]);
    site.refuses(&[&refspec])
        .says("hash-mismatch")
        .says("seq 3");
}

#[test]
fn a_gap_is_refused() {
    let site = Site::with_ledger();
    let mut chain = Chain::with_claims(4);
    chain.commits.remove(3);
    site.refuses(&[&site.offer(&chain)])
        .says("gap")
        .says("seq 4");
}

#[test]
fn a_merge_commit_is_refused() {
    let site = Site::with_ledger();
    let mut chain = Chain::with_claims(3);
    chain.commits[3].second_parent = Some(site.clone.commit_all("Code"));
    site.refuses(&[&site.offer(&chain)])
        .says("parent")
        .says("seq 3");
}

#[test]
fn a_second_genesis_is_refused() {
    let site = Site::with_ledger();
    let mut chain = Chain::with_claims(2);
    chain.push("genesis", json!({"format": 1, "ledgerId": "cd".repeat(16)}));
    site.refuses(&[&site.offer(&chain)])
        .says("genesis")
        .says("seq 3");
}

#[test]
fn a_bad_first_push_is_refused() {
    let site = Site::empty();
    let push = site.refuses(&[&site.offer(&with_bad_hash(3, 1))]);
    push.says("hash-mismatch").says("seq 1");
    let code = site.clone.commit_all("Not an entry");
    site.refuses(&[&format!("main:{LEDGER}")]).says(&code[..7]);
}

#[test]
fn a_replace_ref_is_refused_under_every_name_that_git_obeys() {
    let site = Site::with_ledger();
    let id = &Chain::with_claims(2).store(&site.clone)[1];
    let forged = site.clone.commit_all("Forged");
    for name in [
        id.clone(),
        id.to_uppercase(),
        format!("a/{id}"),
        format!("{id}-x"),
    ] {
        let name = format!("refs/replace/{name}");
        site.clone.git(&["update-ref", &name, &forged]);
        assert_eq!(site.clone.git(&["log", "-1", "--format=%s", id]), "Forged");
        site.clone.git(&["update-ref", "-d", &name]);
        let push = site.refuses(&[&format!("{forged}:{name}")]);
        push.says("something else for seq 1");
    }
}

#[test]
fn a_replace_ref_cannot_come_with_its_entry_or_before_it() {
    for suffix in ["", "-x"] {
        let site = Site::with_ledger();
        let chain = Chain::with_claims(3);
        let id = &chain.store(&site.clone)[3];
        site.clone.commit_all("Forged");
        let replace = format!("main:refs/replace/{id}{suffix}");
        site.refuses(&[&replace, &site.offer(&chain)]).says("seq 3");
        site.accepts(&[&replace]);
        site.refuses(&[&site.offer(&chain)]).says("a replace ref");
    }
}

#[test]
fn a_replace_ref_for_a_stray_commit_in_the_ledger_is_refused() {
    let site = Site::without_hook("server.git");
    let mut chain = Chain::with_claims(2);
    chain.commits[2].message = b"Edited on the web\n".to_vec();
    let stray = &chain.write(&site.clone)[2];
    site.accepts(&[LEDGER]);
    site.server.meta(&["hooks", "install", "--server"]).ok();
    site.clone.commit_all("Hides every earlier entry");
    let push = site.refuses(&[&format!("main:refs/replace/{stray}")]);
    push.says("something else for commit");
}

#[test]
fn another_name_for_the_ledger_is_no_way_round() {
    let site = Site::with_ledger();
    let rewind = site.offer(&Chain::with_claims(1));
    site.refuses(&[&rewind.replace("meta-ledger", "Meta-Ledger")])
        .says("only in case");
    site.server.git(&["symbolic-ref", "refs/heads/old", LEDGER]);
    site.refuses(&[&rewind.replace("meta-ledger", "old")])
        .says("not a fast-forward");
}

#[test]
fn the_servers_path_may_hold_a_colon_and_a_space() {
    let site = Site::named("our team: shop.git");
    site.accepts(&[&site.offer(&Chain::with_claims(2))]);
    let push = site.refuses(&[&site.offer(&with_bad_hash(4, 3))]);
    push.says("hash-mismatch").says("seq 3");
    site.accepts(&[&site.offer(&Chain::with_claims(4))]);
}
