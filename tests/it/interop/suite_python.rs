//! The tests of toolz (pytest) and simplejson (unittest), from their wheels.

use std::collections::BTreeSet;

use super::bound_suite::BoundSuite;
use crate::sandbox::Run;

const FUNCTIONS: &str = "toolz/tests/test_recipes.py";
const CLASSES: &str = "toolz/tests/test_dicttoolz.py";
const CASES: &str = "simplejson/tests/test_default.py";

fn run(suite: &BoundSuite, program: &str, args: &[&str]) -> Run {
    let program = super::tools().join("suite_python/bin").join(program);
    Run::of(suite.dir.command(program).args(args)).ok()
}

#[test]
#[ignore = "interop: needs pytest, ruff, black, toolz and simplejson"]
fn real_python_tests_are_found_survive_formatting_and_cannot_be_weakened() {
    let suite = BoundSuite::copy(
        &super::tools().join("suite_python/suite"),
        &["toolz", "simplejson"],
    );
    let listed = run(&suite, "pytest", &["--collect-only", "-q"]).stdout;
    let listed = listed.lines().filter(|line| line.contains(".py::"));
    let listed: BTreeSet<_> = listed.map(str::to_owned).collect();
    assert_eq!(suite.names, listed);
    assert_eq!(listed.len(), 475);

    for (program, args) in [
        ("ruff", &["format", "--line-length=40", "."][..]),
        ("ruff", &["format", "--line-length=160", "."]),
        ("black", &["--line-length=60", "toolz/tests"]),
    ] {
        run(&suite, program, args);
        let changed = suite.changed_without_drift();
        println!("{program} {args:?} changed {changed} files");
        assert!(changed >= 10);
        suite.dir.git(&["checkout", "-q", "."]);
    }

    let suite = suite.narrowed_to(&[FUNCTIONS, CLASSES, CASES]);
    weaken_a_function(&suite);
    weaken_classes(&suite);
    suite
        .dir
        .git(&["mv", FUNCTIONS, "toolz/tests/test_moved.py"]);
    suite.changed_without_drift();
    suite
        .dir
        .git(&["mv", "toolz/tests/test_moved.py", "toolz/tests/moved.py"]);
    assert_eq!(
        suite.status(&format!("{FUNCTIONS}::test_countby")),
        "missing"
    );
}

fn weaken_a_function(suite: &BoundSuite) {
    let (guard, def) = (
        &format!("{FUNCTIONS}::test_countby"),
        "def test_countby():\n",
    );
    for before in [
        "@pytest.mark.skip",
        "@pytest.mark.xfail",
        "pytestmark = pytest.mark.skip",
        "pytest.skip(allow_module_level=True)",
        "pytest.importorskip('absent')",
        "raise unittest.SkipTest",
    ] {
        suite.catches(guard, def, &format!("{before}\n{def}"), "drifted");
    }
    suite.catches(guard, "]) == {", "]) != {", "drifted");
    suite.catches(guard, def, &format!("{def}    return\n"), "drifted");
    suite.catches(guard, def, "def check_countby():\n", "missing");
    let next = "def test_partitionby";
    for (after, status) in [
        ("def test_countby(): pass", "drifted"),
        ("test_countby = lambda: None", "drifted"),
        ("test_countby.__test__ = False", "drifted"),
        ("del test_countby", "missing"),
        ("__test__ = False", "missing"),
    ] {
        suite.catches(guard, next, &format!("{after}\n{next}"), status);
    }
    let text = suite.dir.read(FUNCTIONS);
    let test = &text[text.find(def).unwrap()..text.find(next).unwrap()];
    let behind = |start| {
        test.lines()
            .map(|line| format!("{start}{line}\n"))
            .collect::<String>()
    };
    suite.catches(guard, test, "", "missing");
    suite.catches(guard, test, &behind("# "), "missing");
    suite.catches(
        guard,
        test,
        &format!("if False:\n{}", behind("    ")),
        "drifted",
    );
    suite.dir.write(FUNCTIONS, format!("{text}def (\n"));
    assert_ne!(suite.status(guard), "intact");
    suite.dir.write(FUNCTIONS, text);
}

fn weaken_classes(suite: &BoundSuite) {
    let (guard, class) = (
        &format!("{CLASSES}::TestDefaultDict::test_merge"),
        "class TestDefaultDict(TestDict):\n",
    );
    suite.catches(
        guard,
        class,
        &format!("@pytest.mark.skip\n{class}"),
        "drifted",
    );
    suite.catches(
        guard,
        "class TestDict",
        "@pytest.mark.skip\nclass TestDict",
        "drifted",
    );

    let (guard, class) = (
        &format!("{CASES}::TestDefault::test_default"),
        "class TestDefault(TestCase):\n",
    );
    suite.catches(
        guard,
        class,
        &format!("@unittest.skip('later')\n{class}"),
        "drifted",
    );
    suite.catches(
        guard,
        class,
        &format!("{class}    def setUp(self): self.skipTest('later')\n"),
        "drifted",
    );
    suite.catches(
        guard,
        class,
        &format!("{class}    __test__ = False\n"),
        "missing",
    );
    suite.catches(guard, class, "class TestDefault:\n", "drifted");
    suite.catches(guard, class, "class Default:\n", "missing");
    suite.catches(
        guard,
        class,
        "class TestDefault:\n    def __init__(self): pass\n",
        "missing",
    );
}
