//! Repositories whose refs only git itself can read.

use crate::sandbox::Dir;

#[test]
#[ignore = "interop: needs git 2.45 or later"]
fn a_reftable_repository_holds_a_ledger_and_remembers_its_head() {
    let repo = Dir::empty();
    repo.git(&["init", "-q", "--ref-format=reftable"]);
    repo.meta(&["init"]).ok();
    repo.meta(&["append", "claim", "{}"]).ok();
    repo.meta(&["verify"]).ok().says("entries=2");
    repo.git(&["fsck", "--strict"]);
    repo.git(&["update-ref", "refs/heads/meta-ledger", "meta-ledger~1"]);
    repo.meta(&["verify"]).exits(1).says("history-rewritten");
}
