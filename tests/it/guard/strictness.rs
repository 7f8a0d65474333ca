//! Guards that cannot be compared are never fine, and hide nothing.

use git_meta_ledger::guard::verify::{Options, repository};
use git_meta_ledger::ledger::{Depth, Ledger};

use super::*;
use crate::status::imported;
use crate::tamper::Chain;

#[test]
fn a_scheme_from_a_later_release_is_unverified() {
    let mut binding = payloads(&shop(), "test-bound").remove(0);
    binding["scheme"] = "python-99".into();
    let mut chain = Chain::with_claims(0);
    chain.push("test-bound", binding);
    verify(&imported(&chain), &[]).exits(3).says("upgrade");
}

#[test]
fn a_bare_repository_without_code_cannot_judge_its_guards() {
    let bare = shop().clone_to("bare.git", &["--bare"]);
    bare.git(&["update-ref", "-d", "refs/heads/main"]);
    verify(&bare, &[]).exits(3).says("--rev");
}

#[test]
fn a_mistyped_rev_does_not_hide_tampering() {
    let repo = shop();
    verify(&repo, &["--rev", "mian"]).exits(2);
    let mut chain = Chain::read(&repo);
    chain.commits[0].replace("\"format\":1", "\"format\":2");
    chain.write(&repo);
    verify(&repo, &["--rev", "mian"])
        .exits(1)
        .says("hash-mismatch");
}

#[test]
fn rebinding_a_path_still_fails_for_a_test_that_is_gone() {
    let repo = shop();
    repo.write(CART, python(&[("total", 11)]));
    guard(&repo, &["bind", "--rebind", CART, "--reason", "new price"])
        .exits(1)
        .says(TAX);
    expect(&repo, &[], 1, &[(TOTAL, "intact"), (TAX, "missing")]);
}

#[test]
fn an_edited_retirement_ends_no_guard() {
    let repo = shop();
    guard(&repo, &["retire", TAX, "--reason", "no tax"]).ok();
    let mut chain = Chain::read(&repo);
    chain.commits[3].replace("no tax", "approved");
    chain.write(&repo);
    let bindings = verify(&repo, &["--json"]).exits(1).json()["bindings"].take();
    assert_eq!(bindings["total"], 2);
    assert_eq!(bindings["ok"], false);
}

#[test]
fn quick_does_not_change_which_bindings_at_stands_for() {
    let repo = shop();
    verify(&repo, &[]).ok();
    let ledger = Ledger::open(&repo.path, None).unwrap();
    let mut options = Options::default();
    (options.depth, options.at) = (Depth::Quick, Some("1".to_owned()));
    assert_eq!(repository(&ledger, &options).unwrap().bindings.total, 1);
}

#[test]
fn a_mistyped_rev_is_an_error_even_without_guards() {
    verify(&Dir::ledger(), &["--rev", "mian"]).exits(2);
}

#[test]
fn a_rebind_needs_a_reason_and_a_test_that_can_be_read() {
    let repo = shop();
    let rebind = |name, reason| guard(&repo, &["bind", "--rebind", name, "--reason", reason]);
    let tip = repo.tip();
    repo.write(CART, python(&[("total", 11)]));
    rebind(TOTAL, " ").exits(2);
    rebind(TAX, "new price").exits(2).says("guard retire");
    repo.write(CART, "def test_total(:\n");
    rebind(CART, "new price").exits(2);
    assert_eq!(repo.tip(), tip);
}

#[test]
fn even_an_exact_copy_of_a_bound_spec_is_a_clash_of_names() {
    let repo = Dir::ledger();
    repo.write(SPEC_FILE, SPEC);
    guard(&repo, &["bind"]).ok();
    repo.write("guards/copy.guard.yaml", SPEC);
    verify(&repo, &[]).exits(2).says("copy.guard.yaml");
}
