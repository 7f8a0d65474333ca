//! The same rules in the pusher's clone, for a server that has no hook.

use serde_json::json;

use super::Site;
use crate::tamper::{Chain, LEDGER};

fn careful_clone() -> Site {
    let site = Site::without_hook("server.git");
    site.clone.meta(&["hooks", "install"]).ok();
    site.accepts(&[&site.offer(&Chain::with_claims(2))]);
    site
}

#[test]
fn stops_a_rewrite_a_delete_and_a_bad_entry() {
    let site = careful_clone();
    site.refuses(&[&site.offer(&Chain::with_claims(1))])
        .says("lose its head (seq 2");
    site.refuses(&[&format!(":{LEDGER}")])
        .says("would delete the ledger");
    let mut chain = Chain::with_claims(4);
    chain.commits[3].edit(|entry| entry["payload"]["n"] = json!(99));
    site.refuses(&[&site.offer(&chain)])
        .says("hash-mismatch")
        .says("seq 3");
    site.clone.commit_all("Code");
    site.accepts(&["main", &site.offer(&Chain::with_claims(4))]);
}

#[test]
fn stops_a_force_push_over_entries_that_it_never_fetched() {
    let site = careful_clone();
    Chain::with_claims(4).write(&site.server);
    site.refuses(&[&site.offer(&Chain::with_claims(3))])
        .says("not a fast-forward");
}

#[test]
fn stops_a_replace_ref_in_a_clone_that_has_only_the_remotes_ledger() {
    let site = careful_clone();
    let id = &Chain::with_claims(2).store(&site.clone)[1];
    site.clone.commit_all("Forged");
    site.refuses(&[&format!("main:refs/replace/{id}")])
        .says("seq 1");
}
