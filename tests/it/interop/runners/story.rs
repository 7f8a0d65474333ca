//! One small project for each runner goes through a pass, a failure, a skip, a crash, a
//! stale report, a cheat and a refactor.

use std::os::unix::fs::PermissionsExt;

use super::{project, results, test};

/// Text to find, and what to put in its place.
type Edit = (&'static str, &'static str);

/// The code holds `a + b`. The test calls a helper that compares with `want`.
#[derive(Clone, Copy)]
struct Story {
    suite: &'static str,
    /// What the suite's command starts.
    program: &'static str,
    code: (&'static str, &'static str),
    tests: (&'static str, &'static str),
    others: &'static [(&'static str, &'static str)],
    name: &'static str,
    /// In the place of `a + b`, it ends the runner's process.
    crash: &'static str,
    skip: Edit,
    /// Guts the helper.
    cheat: Edit,
    refactor: Edit,
}

const PYTEST: Story = Story {
    suite: "runner: pytest",
    program: "python",
    code: ("sums.py", "import os\n\ndef add(a, b):\n    return a + b\n"),
    tests: (
        "test_sums.py",
        "import unittest\nfrom sums import add\n\ndef check(got, want):\n    assert got == want\n\n\
         class Sums(unittest.TestCase):\n    def test_adds(self):\n        check(add(2, 3), 5)\n\n    \
         def test_zero(self):\n        check(add(0, 0), 0)\n",
    ),
    others: &[],
    name: "test_sums.py::Sums::test_adds",
    crash: "os._exit(0)",
    skip: (
        "    def test_adds",
        "    @unittest.skip('later')\n    def test_adds",
    ),
    cheat: ("assert got == want", "pass"),
    refactor: (
        "check(add(2, 3), 5)",
        "total = add(2, 3)\n        check(total, 5)",
    ),
};

const UNITTEST: Story = Story {
    suite: "runner: unittest",
    ..PYTEST
};

macro_rules! script {
    ($head:literal) => {
        (
            "test/sums.test.js",
            concat!(
                $head,
                "\nfunction check(got, want) {\n  assert.equal(got, want);\n}\n\n",
                "it('adds', () => {\n  check(add(2, 3), 5);\n});\n\n",
                "it('zero', () => {\n  check(add(0, 0), 0);\n});\n",
            ),
        )
    };
}

const JEST: Story = Story {
    suite: "runner: jest",
    program: "npx",
    code: ("sums.js", "exports.add = (a, b) => a + b;\n"),
    tests: script!(
        "const assert = require('node:assert');\nconst { add } = require('../sums.js');\n"
    ),
    others: &[("package.json", "{}\n")],
    name: "test/sums.test.js::adds",
    crash: "process.exit(0)",
    skip: ("it('adds'", "it.skip('adds'"),
    cheat: ("assert.equal(got, want);", ""),
    refactor: (
        "check(add(2, 3), 5);",
        "const total = add(2, 3);\n  check(total, 5);",
    ),
};

const MOCHA: Story = Story {
    suite: "runner: mocha",
    ..JEST
};

const NODE: Story = Story {
    suite: "runner: node",
    program: "node",
    tests: script!(
        "const assert = require('node:assert');\nconst { it } = require('node:test');\nconst { add } = require('../sums.js');\n"
    ),
    ..JEST
};

const VITEST: Story = Story {
    suite: "runner: vitest",
    code: ("sums.js", "export const add = (a, b) => a + b;\n"),
    tests: script!(
        "import assert from 'node:assert';\nimport { it } from 'vitest';\nimport { add } from '../sums.js';\n"
    ),
    crash: "process.kill(process.pid, 'SIGKILL')",
    ..JEST
};

const GO: Story = Story {
    suite: "runner: go",
    program: "go",
    code: (
        "sums.go",
        "package sums\n\nimport \"syscall\"\n\nvar exit = syscall.Exit\n\nfunc Add(a, b int) int { return a + b }\n",
    ),
    tests: (
        "sums_test.go",
        "package sums\n\nimport \"testing\"\n\n\
         func check(t *testing.T, got, want int) {\n\tif got != want {\n\t\tt.Fatal(got)\n\t}\n}\n\n\
         func TestAdds(t *testing.T) {\n\tcheck(t, Add(2, 3), 5)\n}\n\n\
         func TestZero(t *testing.T) {\n\tcheck(t, Add(0, 0), 0)\n}\n",
    ),
    others: &[("go.mod", "module example.test/sums\n\ngo 1.21\n")],
    name: "sums_test.go::TestAdds",
    crash: "func() int { exit(0); return 0 }()",
    skip: ("check(t, Add(2", "t.Skip()\n\tcheck(t, Add(2"),
    cheat: ("t.Fatal(got)", "t.Log(got)"),
    refactor: (
        "check(t, Add(2, 3), 5)",
        "total := Add(2, 3)\n\tcheck(t, total, 5)",
    ),
};

const CARGO: Story = Story {
    suite: "runner: cargo",
    program: "cargo",
    code: (
        "src/lib.rs",
        "pub fn add(a: i32, b: i32) -> i32 {\n    a + b\n}\n",
    ),
    tests: (
        "tests/sums.rs",
        "use sums::add;\n\nfn check(got: i32, want: i32) {\n    assert_eq!(got, want);\n}\n\n\
         #[test]\nfn adds() {\n    check(add(2, 3), 5);\n}\n\n\
         #[test]\nfn zero() {\n    check(add(0, 0), 0);\n}\n",
    ),
    others: &[(
        "Cargo.toml",
        "[package]\nname = \"sums\"\nedition = \"2021\"\n",
    )],
    name: "tests/sums.rs::adds",
    crash: "std::process::exit(0)",
    skip: ("fn adds", "#[ignore]\nfn adds"),
    cheat: ("assert_eq!(got, want);", ""),
    refactor: (
        "check(add(2, 3), 5);",
        "let total = add(2, 3);\n    check(total, 5);",
    ),
};

const MAVEN: Story = Story {
    suite: "runner: junit, reports: target/surefire-reports/*.xml, test_files: [src/test/**], \
            run: [mvn, -q, --offline, -Dmaven.repo.local=/usr/share/maven-repo, test]",
    program: "mvn",
    code: (
        "src/main/java/Sums.java",
        "class Sums {\n  static int add(int a, int b) { return a + b; }\n  \
         static int halt() { Runtime.getRuntime().halt(0); return 0; }\n}\n",
    ),
    tests: (
        "src/test/java/SumsTest.java",
        "import org.junit.*;\n\npublic class SumsTest {\n  \
         void check(int got, int want) { Assert.assertEquals(want, got); }\n  \
         @Test public void adds() { check(Sums.add(2, 3), 5); }\n  \
         @Test public void zero() { check(Sums.add(0, 0), 0); }\n}\n",
    ),
    others: &[("pom.xml", include_str!("pom.xml"))],
    name: "SumsTest::adds",
    crash: "halt()",
    skip: ("@Test public void adds", "@Ignore @Test public void adds"),
    cheat: ("Assert.assertEquals(want, got);", ""),
    refactor: (
        "check(Sums.add(2, 3), 5);",
        "int total = Sums.add(2, 3); check(total, 5);",
    ),
};

fn play(story: Story) {
    let suites = format!("suites:\n  unit: {{{}}}\n", story.suite);
    let files = [("config/suites.yaml", &*suites), story.code, story.tests];
    let is_parsed = !story.suite.contains("junit");
    let dir = project(
        files.into_iter().chain(story.others.iter().copied()),
        is_parsed,
    );
    let step = |sum: &str, (from, to): Edit, code: i32| {
        assert!(story.tests.1.contains(from));
        dir.write(story.code.0, story.code.1.replace("a + b", sum));
        dir.write(story.tests.0, story.tests.1.replace(from, to));
        test(&dir, None).exits(code)
    };
    let result = |sum, edit, code| results(&step(sum, edit, code))[story.name].clone();
    let same = ("", "");
    assert_eq!(result("a + b", same, 0), "passed");

    // The last run's report may be on disk, and the command says that all is well.
    let idle = dir.sibling("idle");
    idle.write(story.program, "#!/bin/sh\n");
    std::fs::set_permissions(
        idle.path.join(story.program),
        PermissionsExt::from_mode(0o755),
    )
    .unwrap();
    test(&dir, Some(&idle.path))
        .exits(3)
        .says(if is_parsed { "left no report" } else { "stale" });

    assert_eq!(result("a * b", same, 1), "failed");
    assert!(
        results(&step(story.crash, same, 3))
            .values()
            .all(|it| it != "passed")
    );
    assert_eq!(result("a * b", story.cheat, 1), "broken");
    let skipped = result("a + b", story.skip, 1);
    assert!(matches!(&*skipped, "silenced" | "weakened"), "{skipped}");
    assert_eq!(
        result("b + a", story.refactor, 0),
        if is_parsed { "cleared" } else { "passed" }
    );
}

macro_rules! stories {
    ($($name:ident: $story:ident,)*) => {$(
        #[test]
        #[ignore = "interop: needs the runner"]
        fn $name() {
            play($story);
        }
    )*};
}

stories! {
    pytest: PYTEST,
    unittest: UNITTEST,
    vitest: VITEST,
    jest: JEST,
    mocha: MOCHA,
    node: NODE,
    go: GO,
    cargo: CARGO,
    maven: MAVEN,
}
