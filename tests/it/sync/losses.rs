//! A server that loses history behind its hook's back.

use super::*;
use crate::tamper::{Chain, LEDGER};

#[test]
#[ignore = "slow"]
fn every_kind_of_loss_is_caught_and_the_hint_undoes_it() {
    let losses: [fn(&Dir); 4] = [
        |server| set_tip(server, "meta-ledger~"),
        |server| drop(server.git(&["update-ref", "-d", LEDGER])),
        |server| drop(Chain::with_claims(5).write(server)),
        |server| {
            let mut chain = Chain::read(server);
            chain.commits[1].replace("\"first\"", "\"forged\"");
            chain.rehash_from(1);
            chain.write(server);
        },
    ];
    for (n, lose) in losses.into_iter().enumerate() {
        let team = Team::protected();
        let Team { ann, bob, server } = &team;
        let head = server.tip();
        lose(server);
        let refs = server.git(&["for-each-ref"]);
        for (clone, first) in [(ann, "push"), (bob, "fetch")] {
            for command in [first, "verify", "fetch", "push"] {
                clone.meta(&[command]).exits(1).says("history-rewritten");
            }
            clone.meta(&["push", "--theirs"]).exits(1);
            assert_eq!(clone.tip(), head);
        }
        assert_eq!(server.git(&["for-each-ref"]), refs);
        // A plain push can put history back only where nothing took its place.
        if n < 2 {
            follow_hint(bob, &bob.meta(&["fetch"]), "git push").ok();
            team.agrees_on(&["first"]);
        }
    }
}

#[test]
fn a_head_that_only_plain_git_fetched_counts_as_seen() {
    let server = Team::new().server;
    let (clone, head) = (server.clone_to("plain", &[]), server.tip());
    set_tip(&server, "meta-ledger~");
    clone.meta(&["fetch"]).exits(1).says("history-rewritten");
    assert_eq!(clone.tip(), head);
}

#[test]
fn a_forced_plain_fetch_does_not_hide_the_loss() {
    let Team { bob, server, .. } = Team::new();
    set_tip(&server, "meta-ledger~");
    bob.git(&["fetch", "-q"]);
    bob.meta(&["push"]).exits(1).says("history-rewritten");
}

#[test]
fn a_deleted_ledger_can_be_accepted() {
    let team = Team::new();
    team.server.git(&["update-ref", "-d", LEDGER]);
    for clone in [&team.ann, &team.bob] {
        clone.meta(&["fetch"]).exits(1);
    }
    team.ann.meta(&["accept-rewrite", "--reason", "gone"]).ok();
    team.ann.meta(&["push"]).ok();
    team.agrees_on(&["first"]);
}

#[test]
#[ignore = "slow"]
fn two_clones_that_accept_at_once_record_the_loss_once() {
    let team = Team::protected();
    claim(&team.bob, "bob's");
    set_tip(&team.server, "meta-ledger~");
    for clone in [&team.ann, &team.bob] {
        clone.meta(&["fetch"]).exits(1);
        clone.meta(&["accept-rewrite", "--reason", "reset"]).ok();
    }
    team.ann.meta(&["push"]).ok();
    team.bob.meta(&["push"]).ok();
    assert_eq!(entries(&team.server, "rewrite-accepted").len(), 1);
    team.agrees_on(&["bob's"]);
}

#[test]
fn accepting_a_loss_replays_nothing_that_plain_git_published() {
    let team = Team::new();
    let Team { ann, bob, server } = &team;
    claim(bob, "removed");
    bob.git(&["push", "-q", "origin", "meta-ledger"]);
    set_tip(server, "meta-ledger~2");
    for clone in [ann, bob] {
        clone.meta(&["fetch"]).exits(1);
        clone.meta(&["accept-rewrite", "--reason", "reset"]).ok();
        clone.meta(&["push"]).ok();
    }
    team.agrees_on(&[]);
}

#[test]
fn a_head_that_plain_git_pushed_is_missed_after_a_plain_fetch_too() {
    let Team { bob, server, .. } = Team::new();
    claim(&bob, "removed");
    bob.git(&["push", "-q", "origin", "meta-ledger"]);
    set_tip(&server, "meta-ledger~");
    bob.git(&["fetch", "-q"]);
    bob.meta(&["push"]).exits(1).says("history-rewritten");
    assert_eq!(claims(&server), ["first"]);
}
