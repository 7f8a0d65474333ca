//! A guard may move, but a copy that never runs is no guard.

use super::*;

#[test]
fn a_moved_test_keeps_its_name_and_is_not_bound_twice() {
    let repo = shop();
    repo.write(CART, python(&[("total", 10)]));
    repo.write("tests/test_tax.py", python(&[("tax", 2)]));
    let report = expect(&repo, &[], 0, &[(TOTAL, "intact"), (TAX, "intact")]);
    let mut guards = report["guards"].as_array().unwrap().iter();
    assert_eq!(
        guards.find(|guard| guard["name"] == TAX).unwrap()["path"],
        "tests/test_tax.py"
    );
    guard(&repo, &["bind", "tests"])
        .ok()
        .says("0 new bindings, 2 already present");
}

#[test]
fn a_test_changed_after_its_move_fails_and_can_be_rebound() {
    let repo = shop();
    repo.git(&["mv", CART, "tests/test_basket.py"]);
    repo.commit_all("Rename");
    repo.write("tests/test_basket.py", python(&[("total", 10), ("tax", 3)]));
    verify(&repo, &[])
        .exits(1)
        .says(&format!("DRIFTED: {TAX}"))
        .says("tax() == 2");
    guard(&repo, &["bind", "tests"])
        .exits(1)
        .says("0 new bindings");
    guard(&repo, &["bind", "--rebind", TAX, "--reason", "new rate"]).ok();
    verify(&repo, &[]).ok().says("2 bound, 2 intact");
    repo.write("tests/test_basket.py", python(&[("total", 10)]));
    verify(&repo, &[]).exits(1).says(", 1 missing");
}

#[test]
fn a_stranger_with_the_same_name_is_not_the_lost_test() {
    let repo = shop();
    repo.write("tests/test_other.py", python(&[("tax", 7)]));
    repo.write(CART, python(&[("total", 10)]));
    repo.commit_all("Drop a test");
    expect(&repo, &[], 1, &[(TOTAL, "intact"), (TAX, "missing")]);
}

#[test]
fn a_move_out_of_the_runners_sight_is_a_loss() {
    for hidden in [
        "tests/cart.py",
        "tests/test_cart.py.off",
        "build/test_cart.py",
    ] {
        let repo = shop();
        repo.write(".gitignore", "build/\n");
        repo.write(hidden, repo.read(CART));
        delete(&repo, CART);
        expect(&repo, &[], 1, &[(TOTAL, "missing"), (TAX, "missing")]);
    }
}

#[test]
fn a_copy_elsewhere_does_not_excuse_a_weakened_test() {
    let repo = shop();
    repo.write("tests/test_copy.py", repo.read(CART));
    repo.write(CART, python(&[("total", 0), ("tax", 2)]));
    expect(&repo, &[], 1, &[(TOTAL, "drifted"), (TAX, "intact")]);
}

#[test]
fn a_bound_twin_does_not_stand_in_and_one_copy_serves_one_guard() {
    let repo = shop();
    let twin = "tests/test_twin.py";
    repo.write(twin, python(&[("tax", 2)]));
    guard(&repo, &["bind", "tests"]).ok().says("1 new binding,");
    repo.write(CART, python(&[("total", 10)]));
    let bound_twin = ("tests/test_twin.py::test_tax", "intact");
    expect(
        &repo,
        &[],
        1,
        &[(TOTAL, "intact"), (TAX, "missing"), bound_twin],
    );

    delete(&repo, twin);
    repo.write("tests/test_third.py", python(&[("tax", 2)]));
    verify(&repo, &[]).exits(1).says("2 intact, 1 missing");
}

#[test]
fn a_rust_test_moves_but_may_not_be_ignored() {
    let repo = Dir::ledger();
    let test = "#[test]\nfn adds() {\n    assert_eq!(1 + 1, 2);\n}\n";
    let name = "tests/sums.rs::adds";
    repo.write("Cargo.toml", "[package]\nname = \"sums\"\n");
    repo.write("tests/sums.rs", test);
    guard(&repo, &["bind", "tests"]).ok();
    repo.write("tests/sums.rs", format!("#[ignore]\n{test}"));
    expect(&repo, &[], 1, &[(name, "drifted")]);
    repo.write("tests/sums.rs", format!("/*\n{test}*/\n"));
    expect(&repo, &[], 1, &[(name, "missing")]);
    repo.write("tests/more.rs", test);
    expect(&repo, &[], 0, &[(name, "intact")]);
}

#[test]
fn a_spec_is_found_by_its_name() {
    let repo = Dir::ledger();
    repo.write(SPEC_FILE, SPEC);
    guard(&repo, &["bind"]).ok();
    delete(&repo, SPEC_FILE);
    repo.write("else where/é.guard.yml", SPEC);
    expect(&repo, &[], 0, &[(WINDOW, "intact")]);
    repo.write("else where/é.guard.yml", "name: [");
    let run = verify(&repo, &[]).says("é.guard.yml");
    run.exits(1);
}
