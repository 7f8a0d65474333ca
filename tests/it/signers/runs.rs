//! Who may clear a change, or move the reference.

use super::{add_signer, sign_as, signed_ledger};
use crate::sandbox::Dir;
use crate::suite::{LABEL, refactor, relabel, write_shop};
use crate::tamper::LEDGER;

fn shop() -> Dir {
    let repo = signed_ledger();
    add_signer(&repo, "bob", &[]).ok();
    add_signer(&repo, "cat", &["--ci"]).ok();
    write_shop(&repo);
    repo.commit_all("Open the shop");
    sign_as(&repo, "cat");
    repo.meta(&["test", "--bind"]).ok().says("receipt at seq 4");
    repo
}

#[test]
#[ignore = "slow"]
fn the_ci_key_records_what_a_run_cleared_and_nothing_else() {
    let repo = shop();
    repo.meta(&["signer", "list"]).ok().says("cat writer+ci");
    refactor(&repo);
    repo.commit_all("Refactor");
    sign_as(&repo, "bob");
    repo.meta(&["test", "--bind"])
        .exits(1)
        .says("only an admin");
    repo.meta(&["verify"]).exits(1);

    sign_as(&repo, "cat");
    repo.meta(&["guard", "approve", "tests", "--reason", "r"])
        .exits(1)
        .says("only an admin");
    repo.meta(&["guard", "retire", "tests", "--reason", "r"])
        .exits(1)
        .says("only an admin");
    add_signer(&repo, "eve", &[]).exits(1);
    repo.meta(&["test", "--bind"]).ok().says("1 rebound");
    repo.meta(&["verify"]).ok();
}

#[test]
#[ignore = "slow"]
fn a_writer_moves_the_reference_neither_by_a_receipt_nor_by_a_retraction() {
    let repo = shop();
    sign_as(&repo, "bob");
    repo.meta(&["retract", "4", "--reason", "in my way"]).ok();
    relabel(&repo, "Sum");
    repo.commit_all("Cheat");

    // In a ledger with no receipt, the cheat passes. Its receipt is then said again in the real one.
    repo.meta(&["--ref", "other", "init"]).ok();
    repo.meta(&["--ref", "other", "test"]).ok();
    let mut receipt = repo
        .meta(&["--ref", "other", "log", "--json", "-n", "1"])
        .json();
    assert_eq!(receipt["payload"]["testReceipt"]["isReference"], true);
    let forged = super::forge::Draft::new(&repo, "verdict", receipt["payload"].take());
    repo.git(&["update-ref", LEDGER, &forged.signed_by("bob")]);
    repo.meta(&["verify"]).ok();

    repo.meta(&["test"])
        .exits(1)
        .says(&format!("BROKEN: {LABEL}"));
}
