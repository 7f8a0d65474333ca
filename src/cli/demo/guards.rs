//! The scene in which an honest edit of a test passes, and a cheat does not.

use anyhow::Result;

use super::stage::Stage;

/// A file, a text in it, and what that becomes.
type Edit = (&'static str, &'static str, &'static str);

/// The shop in one language. The demo takes the first whose runner is here.
struct Shop {
    program: &'static str,
    files: &'static [(&'static str, &'static str)],
    refactor: Edit,
    bug: Edit,
    cheat: Edit,
}

const SUITES: &str = "config/suites.yaml";

const PYTHON: Shop = Shop {
    program: "python3",
    files: &[
        (".gitignore", "__pycache__\n"),
        (
            SUITES,
            "version: 1\nsuites:\n  unit: {runner: unittest, run: [python3, -m, unittest]}\n",
        ),
        (
            "shop.py",
            "def refund(total: int, requests: int) -> int:\n    return total * min(requests, 1)\n",
        ),
        ("tests/__init__.py", ""),
        (
            "tests/helpers.py",
            "def check(paid: int, due: int) -> None:\n    assert paid == due, f'paid {paid}, not {due}'\n",
        ),
        (
            "tests/test_refunds.py",
            "import unittest\n\nfrom shop import refund\nfrom tests.helpers import check\n\n\n\
             class Refunds(unittest.TestCase):\n    def test_paid_once(self) -> None:\n        check(refund(40, 2), 40)\n",
        ),
    ],
    refactor: (
        "tests/test_refunds.py",
        "check(refund(40, 2), 40)",
        "paid = refund(40, 2)\n        check(paid, 40)",
    ),
    bug: ("shop.py", "min(requests, 1)", "requests"),
    cheat: ("tests/helpers.py", "paid == due", "paid >= due"),
};

const RUST: Shop = Shop {
    program: "cargo",
    files: &[
        (".gitignore", "target\nCargo.lock\n"),
        (SUITES, "version: 1\nsuites:\n  unit: {runner: cargo}\n"),
        (
            "Cargo.toml",
            "[package]\nname = \"shop\"\nedition = \"2021\"\n\n[workspace]\n",
        ),
        (
            "src/lib.rs",
            "pub fn refund(total: u32, requests: u32) -> u32 {\n    total * requests.min(1)\n}\n",
        ),
        (
            "tests/helpers/mod.rs",
            "pub fn check(paid: u32, due: u32) {\n    assert!(paid == due, \"paid {paid}, not {due}\");\n}\n",
        ),
        (
            "tests/refunds.rs",
            "mod helpers;\n\n#[test]\nfn paid_once() {\n    helpers::check(shop::refund(40, 2), 40);\n}\n",
        ),
    ],
    refactor: (
        "tests/refunds.rs",
        "helpers::check(shop::refund(40, 2),",
        "let paid = shop::refund(40, 2);\n    helpers::check(paid,",
    ),
    bug: ("src/lib.rs", "requests.min(1)", "requests"),
    cheat: ("tests/helpers/mod.rs", "paid == due", "paid >= due"),
};

pub fn cheat_on_a_test(stage: &mut Stage) -> Result<()> {
    let Some(shop) = [PYTHON, RUST].into_iter().find(|it| stage.has(it.program)) else {
        stage.say(
            "The scene about tests needs python3 or cargo. Neither is here, so it is left out.",
        );
        return Ok(());
    };
    shop.files
        .iter()
        .try_for_each(|(file, text)| stage.write(file, text))?;
    stage.quietly(&["add", "."])?;
    stage.quietly(&["commit", "--quiet", "-m", "Test that a refund is paid once"])?;
    stage.say(
        "The shop once paid a refund twice, and now has a test for that. Run it, and bind it.",
    );
    stage.show(&["meta", "test", "--bind"], 0, &["1 new"])?;

    stage.say("Someone tidies the test. Both versions pass, so nobody has to approve anything.");
    edit(stage, &[shop.refactor])?;
    stage.show(
        &["meta", "test", "--no-record"],
        0,
        &["1 cleared", "verdict: PASS"],
    )?;
    stage.quietly(&["checkout", "--quiet", "."])?;

    stage.say(
        "Then the bug comes back, and someone in a hurry loosens the test's helper.\n\
         The test itself is untouched, and green. But as it was, it fails.",
    );
    edit(stage, &[shop.bug, shop.cheat])?;
    stage.show(
        &["meta", "test", "--no-record"],
        1,
        &["BROKEN", "paid 80, not 40", "verdict: FAIL"],
    )?;

    stage.say("Put both back.");
    stage.show(&["checkout", "--quiet", "."], 0, &[])?;
    Ok(())
}

fn edit(stage: &mut Stage, edits: &[Edit]) -> Result<()> {
    for (file, from, to) in edits {
        let text = std::fs::read_to_string(stage.folder.join(file))?;
        stage.write(file, &text.replace(from, to))?;
    }
    stage
        .show(&["diff", "--unified=0", "--no-prefix"], 0, &[])
        .map(drop)
}
