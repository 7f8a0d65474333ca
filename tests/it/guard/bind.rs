//! Binding, and changing a binding on purpose, in one work tree.

use serde_json::json;

use super::*;

const BROKEN: &str = "def test_broken(:\n    assert (\n";

fn with_a_spec() -> Dir {
    let repo = Dir::ledger();
    repo.write(SPEC_FILE, SPEC);
    repo.commit_all("Add a spec");
    guard(&repo, &["bind"])
        .ok()
        .says("1 new binding, 0 already present");
    repo
}

#[test]
fn each_test_gets_an_entry_and_a_second_bind_adds_none() {
    let repo = shop();
    let bound = payloads(&repo, "test-bound");
    assert_eq!(bound.len(), 2);
    for payload in bound {
        assert_eq!(payload["sourceModulePath"], CART);
        assert_eq!(payload["digest"].as_str().unwrap().len(), 64);
        assert!(payload["scheme"].is_string() && payload["boundAt"].is_string());
    }
    let tip = repo.tip();
    guard(&repo, &["bind", CART])
        .ok()
        .says("0 new bindings, 2 already present");
    assert_eq!(repo.tip(), tip);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn adding_a_test_is_not_drift() {
    let repo = shop();
    repo.write(CART, python(&[("fee", 1), ("total", 10), ("tax", 2)]));
    expect(&repo, &[], 0, &[(TOTAL, "intact"), (TAX, "intact")]);
    guard(&repo, &["bind"]).ok().says("0 new bindings");
    guard(&repo, &["bind", "tests"])
        .ok()
        .says("1 new binding, 2 already present");
}

#[test]
fn drift_shows_the_change_and_a_rebind_keeps_its_reason() {
    let repo = shop();
    repo.write(CART, python(&[("total", 11), ("tax", 2)]));
    verify(&repo, &[])
        .exits(1)
        .says(&format!("DRIFTED: {TOTAL}"))
        .says("total() == 10")
        .says("total() == 11")
        .says("--rebind")
        .says("verdict: FAIL");

    let tip = repo.tip();
    guard(&repo, &["bind", "--rebind", TOTAL])
        .exits(2)
        .says("--reason");
    assert_eq!(repo.tip(), tip);
    guard(
        &repo,
        &["bind", "--rebind", TOTAL, "--reason", "prices rose"],
    )
    .ok();
    expect(&repo, &[], 0, &[(TOTAL, "intact"), (TAX, "intact")]);
    assert!(
        repo.git(&["log", "-1", "meta-ledger"])
            .contains("prices rose")
    );

    repo.git(&["checkout", "--", CART]);
    expect(&repo, &[], 1, &[(TOTAL, "drifted"), (TAX, "intact")]);
}

#[test]
fn a_spec_drifts_is_rebound_and_goes_missing() {
    let repo = with_a_spec();
    verify(&repo, &["--all"])
        .ok()
        .says("guards:  1 bound, 1 intact\n")
        .says(&format!(
            "INTACT: {WINDOW} (bound at seq 1, digest matches live spec)\n"
        ));

    repo.write(SPEC_FILE, SPEC.replace("[7, 30]", "[30]"));
    verify(&repo, &[])
        .exits(1)
        .says(&format!("DRIFTED: {WINDOW}"))
        .says("sweepValues");
    guard(
        &repo,
        &[
            "bind",
            "--rebind",
            WINDOW,
            "--reason",
            "a week is too short",
        ],
    )
    .ok();
    expect(&repo, &[], 0, &[(WINDOW, "intact")]);
    assert!(
        repo.git(&["log", "meta-ledger"])
            .contains("a week is too short")
    );

    delete(&repo, SPEC_FILE);
    verify(&repo, &[])
        .exits(1)
        .says(&format!("MISSING: {WINDOW}"));
    guard(&repo, &["retire", WINDOW, "--reason", "no more retries"]).ok();
    expect(&repo, &[], 0, &[]);
}

#[test]
fn bind_reports_drift_and_loss_but_binds_only_what_is_new() {
    let repo = shop();
    repo.write(CART, python(&[("total", 11), ("fee", 1)]));
    guard(&repo, &["bind", "tests"])
        .exits(1)
        .says(TOTAL)
        .says(TAX)
        .says("1 new binding,");
    let fee = "tests/test_cart.py::test_fee";
    expect(
        &repo,
        &[],
        1,
        &[(TOTAL, "drifted"), (TAX, "missing"), (fee, "intact")],
    );

    repo.write("other/test_other.py", python(&[("other", 1)]));
    guard(&repo, &["bind", "other"]).ok();
}

#[test]
fn a_missing_test_cannot_be_rebound_and_a_retraction_does_not_free_it() {
    let repo = shop();
    repo.write(CART, "");
    repo.meta(&["retract", "1", "--reason", "not needed"]).ok();
    let run = guard(&repo, &["bind", "--rebind", TAX, "--reason", "gone"]);
    run.exits(2).says("retire");
    expect(&repo, &[], 1, &[(TOTAL, "missing"), (TAX, "missing")]);
}

#[test]
fn a_path_stands_for_what_is_under_it_and_not_for_longer_names() {
    let repo = Dir::ledger();
    let class = |name| format!("class {name}:\n    def test_a(self):\n        assert {name}\n\n");
    repo.write("tests/test_a.py", class("TestA") + &class("TestAB"));
    repo.write("tests2/test_b.py", python(&[("b", 1)]));
    guard(&repo, &["bind", "tests/test_a.py::TestA"])
        .ok()
        .says("1 new binding,");
    guard(&repo, &["bind", "."])
        .ok()
        .says("2 new bindings, 1 already present");

    let other = ("tests2/test_b.py::test_b", "intact");
    guard(
        &repo,
        &["retire", "tests/test_a.py::TestA", "--reason", "r"],
    )
    .ok();
    expect(
        &repo,
        &[],
        0,
        &[("tests/test_a.py::TestAB::test_a", "intact"), other],
    );
    guard(&repo, &["retire", "tests/", "--reason", "r"]).ok();
    expect(&repo, &[], 0, &[other]);
}

#[test]
fn a_subfolder_reads_relative_names_and_verifies_everything() {
    let repo = Dir::ledger();
    repo.write(CART, python(&[("total", 10), ("tax", 2)]));
    let (tests, docs) = (repo.at("tests"), repo.at("docs"));
    guard(&tests, &["bind", "test_cart.py::test_tax"])
        .ok()
        .says("1 new binding,");
    guard(&docs, &["bind", "../tests"])
        .ok()
        .says("1 new binding, 1 already present");

    repo.write(CART, python(&[("total", 11), ("tax", 3)]));
    expect(&docs, &[], 1, &[(TOTAL, "drifted"), (TAX, "drifted")]);
    guard(
        &tests,
        &[
            "bind",
            "--rebind",
            "./test_cart.py::test_tax",
            "--reason",
            "r",
        ],
    )
    .ok();
    // A name is pasted as `verify` printed it, wherever one stands.
    guard(&docs, &["bind", "--rebind", TOTAL, "--reason", "r"]).ok();
    expect(&repo, &[], 0, &[(TOTAL, "intact"), (TAX, "intact")]);
}

#[test]
fn a_mistake_writes_nothing() {
    let repo = shop();
    repo.write("notes.txt", "words");
    repo.write("fresh/test_fresh.py", python(&[("fresh", 1)]));
    repo.sibling("outside")
        .write("test_out.py", python(&[("out", 1)]));
    let tip = repo.tip();
    for args in [
        &["bind", "fresh", "absent"][..],
        &["bind", "notes.txt"],
        &["bind", "../outside"],
        &["bind", "tests/test_cart.py::test_absent"],
        &["bind", "--rebind", "--reason", "r"],
        &["retire", TOTAL, "absent", "--reason", "r"],
        &["retire", TOTAL, "--reason", " "],
        &["retire", TOTAL],
        &["retire", "", "--reason", "r"],
        &["approve", "absent", "--reason", "r"],
    ] {
        let run = guard(&repo, args);
        assert_eq!(run.code, Some(2), "{args:?}\n{run}");
        assert_eq!(repo.tip(), tip, "{args:?}");
    }
}

#[test]
fn a_file_that_does_not_parse_is_never_fine() {
    let repo = shop();
    repo.write(CART, repo.read(CART) + BROKEN);
    expect(&repo, &[], 1, &[(TOTAL, "drifted"), (TAX, "drifted")]);
    let tip = repo.tip();
    for command in [&["approve"][..], &["bind", "--rebind"]] {
        let run = guard(&repo, &[command, &[TOTAL, "--reason", "r"]].concat());
        run.exits(2);
    }
    assert_eq!(repo.tip(), tip);

    repo.write("more/test_broken.py", BROKEN);
    repo.write("more/test_sound.py", python(&[("sound", 1)]));
    guard(&repo, &["bind", "more/test_broken.py"])
        .exits(2)
        .says("test_broken.py");
    guard(&repo, &["bind", "more"])
        .exits(3)
        .says("test_broken.py")
        .says("1 new binding,");
}

#[test]
fn ignored_files_are_not_bound() {
    let repo = Dir::ledger();
    repo.write(".gitignore", "vendor/\n");
    repo.write("vendor/test_theirs.py", python(&[("theirs", 1)]));
    repo.write("vendor/theirs.guard.yaml", SPEC);
    repo.write(CART, python(&[("total", 10)]));
    guard(&repo, &["bind", "."]).ok();
    guard(&repo, &["bind"]).ok();
    guard(&repo, &["bind", "vendor/test_theirs.py"]).exits(2);
    expect(&repo, &[], 0, &[(TOTAL, "intact")]);
}

#[test]
fn list_agrees_with_verify_and_names_unbound_specs() {
    let repo = Dir::ledger();
    repo.write(CART, python(&[("total", 10), ("tax", 2)]));
    guard(&repo, &["bind", TAX]).ok();
    repo.write(SPEC_FILE, SPEC);
    let list = guard(&repo, &["list", "--json"]).ok().json();
    assert_eq!(list["unbound"], json!([WINDOW]));
    let tax = &list["guards"][0];
    assert_eq!(
        json!([tax["path"], tax["line"], tax["boundAtSeq"]]),
        json!([CART, 4, 1])
    );
    assert_eq!(
        expect(&repo, &[], 0, &[(TAX, "intact")])["guards"],
        list["guards"]
    );

    repo.write("broken.guard.yaml", "name: [");
    guard(&repo, &["list"]).says("broken.guard.yaml");

    delete(&repo, CART);
    guard(&repo, &["list"]).exits(1).says(TAX).says(WINDOW);
}

#[test]
fn a_second_spec_of_one_name_cannot_cover_for_the_first() {
    let repo = with_a_spec();
    repo.write("copy.guard.yaml", SPEC);
    repo.write(SPEC_FILE, SPEC.replace("[7, 30]", "[30]"));
    guard(&repo, &["bind"])
        .exits(2)
        .says("copy.guard.yaml")
        .says(SPEC_FILE);
    let run = verify(&repo, &[]).says("copy.guard.yaml").says(SPEC_FILE);
    run.exits(2);
}

#[test]
fn the_commands_on_the_guards_page_run() {
    let blocks = include_str!("../../../docs/guards.md").split("```");
    let blocks: Vec<_> = blocks
        .filter_map(|block| block.strip_prefix("sh\n"))
        .collect();
    let [binding, changing] = blocks[..] else {
        panic!("{blocks:?}")
    };
    let repo = Dir::ledger();
    for (script, total) in [(binding, 10), (changing, 12)] {
        repo.write(CART, python(&[("total", total)]));
        Run::of(repo.command("sh").args(["-exc", script])).ok();
    }
    assert_eq!(payloads(&repo, "test-bound").len(), 2);
    expect(&repo, &[], 0, &[]);
}
