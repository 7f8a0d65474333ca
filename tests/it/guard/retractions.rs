//! `retract` ends an approval, and nothing that the approval has led to.

use serde_json::json;

use super::*;

/// `TOTAL` is changed and `TAX` is gone, with approvals at seq 3 and 4.
fn approved() -> Dir {
    let repo = shop();
    repo.write(CART, python(&[("total", 11)]));
    repo.commit_all("Change the cart");
    for name in [TOTAL, TAX] {
        guard(&repo, &["approve", name, "--reason", "agreed"]).ok();
    }
    repo
}

fn retract(repo: &Dir, seq: &str) {
    repo.meta(&["retract", seq, "--reason", "closed"]).ok();
}

#[test]
#[ignore = "slow"]
fn it_ends_that_approval_only_with_or_without_a_cache() {
    let repo = approved();
    expect(&repo, &[], 0, &[(TOTAL, "approved"), (TAX, "approved")]);
    repo.meta(&["append", "note", "-m", "before"]).ok();
    retract(&repo, "3");
    repo.meta(&["append", "note", "-m", "after"]).ok();
    for options in [&["--quick"][..], &[], &["--quick"], &["--at", "6"]] {
        expect(&repo, options, 1, &[(TOTAL, "drifted"), (TAX, "approved")]);
    }
    for at in ["4", "5"] {
        expect(
            &repo,
            &["--at", at],
            0,
            &[(TOTAL, "approved"), (TAX, "approved")],
        );
    }
    let bind = guard(&repo, &["bind", "tests"]).exits(1);
    bind.says("1 retired").never_says("rebound");
    // Only a new approval brings it back.
    retract(&repo, "6");
    expect(&repo, &[], 1, &[(TOTAL, "drifted")]);
    guard(&repo, &["approve", TOTAL, "--reason", "reopened"]).ok();
    expect(&repo, &[], 0, &[(TOTAL, "approved")]);
}

#[test]
fn what_an_approval_allowed_stays() {
    let repo = approved();
    guard(&repo, &["bind", "tests"]).ok();
    retract(&repo, "3");
    retract(&repo, "4");
    expect(&repo, &[], 0, &[(TOTAL, "intact")]);
}

#[test]
fn open_approvals_are_listed_on_every_branch_until_they_end() {
    let repo = approved();
    repo.git(&["switch", "-q", "--detach", "HEAD~"]);
    let open = || {
        let list = guard(&repo, &["list", "--json"]).ok().json()["openApprovals"].clone();
        let status = repo.meta(&["status", "--json"]).ok().json();
        assert_eq!(status["bindings"]["openApprovals"], list);
        let brief =
            |it: &Value| json!([it["name"], it["seq"], it["digest"].is_null(), it["reason"]]);
        Vec::from_iter(list.as_array().unwrap().iter().map(brief))
    };
    let both = [
        json!([TOTAL, 3, false, "agreed"]),
        json!([TAX, 4, true, "agreed"]),
    ];
    assert_eq!(open(), both);
    retract(&repo, "3");
    assert_eq!(open(), both[1..]);
    for command in [&["guard", "list"][..], &["status"]] {
        (repo.meta(command).ok())
            .says(&format!("OPEN APPROVAL: {TAX} (removal approved at seq 4"))
            .says("; 1 open approval");
    }
    retract(&repo, "4");
    assert!(open().is_empty());
}

#[test]
fn a_clone_that_had_not_heard_of_it_cannot_push_the_rebinding() {
    let origin = approved();
    let ci = origin.clone_to("ci", &[]);
    guard(&ci, &["bind", "tests"]).ok().says("1 rebound");
    retract(&origin, "3");
    ci.meta(&["push"]).exits(1).says("retracted the approval");
    ci.meta(&["push", "--theirs"]).ok();
    expect(&origin, &[], 1, &[(TOTAL, "drifted")]);
}
