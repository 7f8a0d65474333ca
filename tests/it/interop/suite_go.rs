//! The tests of three packages in Go's standard library.

use std::collections::BTreeSet;
use std::process::Command;

use super::bound_suite::BoundSuite;
use crate::sandbox::Run;

const PACKAGES: &[&str] = &["strings", "sort", "path"];
const TESTS: &str = "path/path_test.go";
const EXAMPLES: &str = "path/example_test.go";

fn tool(suite: &BoundSuite, program: &str) -> Command {
    let root = super::tools().join("suite_go");
    let mut command = suite.dir.command(root.join("env/bin").join(program));
    command.env("GOCACHE", root.join("cache"));
    command.envs([
        ("GOPROXY", "off"),
        ("GOTOOLCHAIN", "local"),
        ("CGO_ENABLED", "0"),
    ]);
    command
}

#[test]
#[ignore = "interop: needs Go"]
fn real_go_tests_are_found_survive_formatting_and_cannot_be_weakened() {
    let suite = BoundSuite::copy(&super::tools().join("suite_go/env/go/src"), PACKAGES);
    compare_with_the_runner(&suite);

    for file in suite.dir.git(&["ls-files", "*_test.go"]).lines() {
        suite.dir.write(file, mangled(&suite.dir.read(file)));
    }
    suite.changed_without_drift();
    suite.dir.commit_all("Mangle the layout");
    Run::of(tool(&suite, "gofmt").args(["-w", "."])).ok();
    let changed = suite.changed_without_drift();
    println!("gofmt changed {changed} files");
    assert!(changed >= 20);
    suite.dir.git(&["reset", "-q", "--hard", "HEAD~"]);

    weaken(&suite.narrowed_to(&[TESTS, EXAMPLES]));
}

fn compare_with_the_runner(suite: &BoundSuite) {
    let mut listed = BTreeSet::new();
    for package in ["strings", "sort", "path", "path/filepath"] {
        let args = ["test", "-vet=off", "-list", "^(Test|Fuzz|Example)", package];
        let names = Run::of(tool(suite, "go").args(args)).ok().stdout;
        let names = names.lines().filter(|line| !line.starts_with("ok"));
        listed.extend(names.map(|name| format!("{package} {name}")));
    }
    let (mut ours, mut elsewhere) = (BTreeSet::new(), 0);
    for name in &suite.names {
        let (file, test) = name.split_once("::").unwrap();
        // A test for another system is bound too, though this one does not run it.
        if file.ends_with("_windows_test.go") || file.ends_with("_plan9_test.go") {
            elsewhere += 1;
        } else {
            ours.insert(format!("{} {test}", file.rsplit_once('/').unwrap().0));
        }
    }
    println!(
        "{} bound, {} listed, {elsewhere} for other systems",
        suite.names.len(),
        listed.len()
    );
    let differences: Vec<_> = ours.symmetric_difference(&listed).collect();
    assert!(differences.is_empty(), "{differences:?}");
    assert!(listed.len() > 200 && elsewhere > 0);
}

/// The same program, with other indentation and with marks that gofmt removes.
fn mangled(source: &str) -> String {
    let mut in_raw_string = false;
    let mangle = |line: &str| {
        let was_in_raw_string = in_raw_string;
        in_raw_string ^= line.matches('`').count() % 2 == 1;
        let code = line.trim_start();
        if was_in_raw_string || in_raw_string || code.contains("//") {
            return format!("{line}\n");
        }
        match code
            .strip_prefix("if ")
            .and_then(|rest| rest.strip_suffix(" {"))
        {
            Some(condition) if !condition.contains([';', '{']) && !condition.contains("func(") => {
                format!("if ({condition}){{\n\n")
            }
            _ if code.starts_with("t.") && code.ends_with(')') => format!("{code};\n"),
            _ => format!("  {code}\n"),
        }
    };
    source.lines().map(mangle).collect()
}

fn weaken(suite: &BoundSuite) {
    let (guard, func) = (
        &format!("{TESTS}::TestClean"),
        "func TestClean(t *testing.T) {\n",
    );
    suite.catches(guard, "s != test.result", "s != s", "drifted");
    suite.catches(guard, func, &format!("{func}t.Skip()\n"), "drifted");
    suite.catches(guard, func, &format!("{func}return\n"), "drifted");
    suite.catches(
        guard,
        func,
        &format!("func TestMain(m *testing.M) {{}}\n{func}"),
        "drifted",
    );
    suite.catches(
        guard,
        "package path",
        "//go:build ignore\n\npackage path",
        "drifted",
    );
    suite.catches(guard, "TestClean(", "testClean(", "missing");
    suite.catches(guard, "TestClean(", "Testclean(", "missing");
    let text = suite.dir.read(TESTS);
    let rest = &text[text.find(func).unwrap()..];
    let test = &rest[..rest.find("\n}\n").unwrap() + 2];
    suite.catches(guard, test, "", "missing");
    suite.catches(guard, test, &format!("/* {test} */"), "missing");
    suite.dir.write(TESTS, format!("{text}func (\n"));
    assert_ne!(suite.status(guard), "intact");
    suite.dir.write(TESTS, text);

    let example = &format!("{EXAMPLES}::ExampleBase");
    suite.catches(example, "// Output:", "// Output: more", "drifted");
    suite.catches(example, "// Output:", "// Unordered output:", "drifted");
    suite.catches(example, "// Output:", "// Prints:", "missing");

    for hidden in [
        "path/path_plan9_test.go",
        "path/_path_test.go",
        "path/path_old.go",
    ] {
        suite.dir.git(&["mv", TESTS, hidden]);
        assert_ne!(suite.status(guard), "intact");
        suite.dir.git(&["mv", hidden, TESTS]);
    }
    suite.dir.git(&["mv", TESTS, "path/moved_test.go"]);
    suite.changed_without_drift();
}
