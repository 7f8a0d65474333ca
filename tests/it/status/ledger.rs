use super::*;

#[test]
fn without_a_ledger_nothing_is_established() {
    let run = Dir::repo().meta(&["status"]).exits(3);
    run.says("there is no ledger").says("git meta init");
    Dir::empty().meta(&["status"]).exits(2);
}

#[test]
fn a_forged_verdict_is_never_shown() {
    let dir = checked(json!({}), &[(1, false)]);
    forge_agreement(&dir);
    let run = dir
        .meta(&["status"])
        .exits(1)
        .says("hash-mismatch at seq 1");
    run.says("guards and objects: unknown")
        .never_says("count only");
}

#[test]
fn it_counts_what_is_unpushed_and_distrusts_a_ledger_with_entries_unread() {
    let dir = Dir::ledger();
    dir.meta(&["status"]).ok().says("remote:  none");
    let server = dir.sibling("server");
    server.git(&["init", "-q", "--bare"]);
    dir.git(&["remote", "add", "origin", &server.url()]);
    dir.meta(&["status"])
        .ok()
        .says("1 entry not pushed to origin");
    dir.meta(&["push"]).ok();
    dir.meta(&["status"]).ok().says("nothing to push to origin");

    let other = server.clone_to("other", &[]);
    other.meta(&["append", "claim", "-m", "theirs"]).ok();
    other.meta(&["push"]).ok();
    for summary in ["one", "two"] {
        dir.meta(&["append", "claim", "-m", summary]).ok();
    }
    dir.git(&["fetch", "-q"]);
    dir.meta(&["status"])
        .exits(3)
        .says("2 entries not pushed to origin, 1 unread");
}
