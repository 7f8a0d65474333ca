use super::{Files, GONE, Project, read};

/// Changes or adds each of `side` and `code`, and expects just the first to count.
#[track_caller]
fn sorts(suite: &str, base: Files<'_>, side: &str, code: &str) {
    let project = Project::new(suite, base);
    for path in side.split_whitespace().chain(code.split_whitespace()) {
        let old = base.iter().find(|it| it.0 == path).map_or("", |it| it.1);
        project.write(&[(path, &format!("{old}\n\n"))]);
    }
    let mut side = Vec::from_iter(side.split_whitespace());
    side.sort_unstable();
    assert_eq!(project.difference().paths, side);
}

#[test]
fn python_files_are_sorted() {
    let test = "from helpers import same\nfrom pkg import testing\nopen('answers.json')\nopen('rates.json')";
    let base = [
        (
            "pyproject.toml",
            "[project]\ndependencies = ['attrs>=2']\n[tool.pytest.ini_options]\naddopts = '-p plug @args.txt'",
        ),
        (
            "src/pkg/__init__.py",
            "from . import test_runner, test\nopen('rates.json')",
        ),
        ("src/pkg/core.py", ""),
        ("src/pkg/testing.py", "class Runner: pass"),
        ("src/pkg/test_runner.py", "def run(): pass"),
        ("src/pkg/test/client.py", ""),
        ("src/pkg/_testutils.py", ""),
        ("tests/test_a.py", test),
        ("helpers.py", "def same(a, b):\n    assert a == b"),
        ("check_sum.py", "def test_sum():\n    assert 1"),
        ("plug.py", ""),
        (
            "tests/test_testing.py",
            "from pkg import compare_all, fake_clock",
        ),
        ("src/pkg/fake_clock.py", ""),
        (
            "src/pkg/compare_all.py",
            "from .inner import expect_same\ndef assert_all(a):\n    assert a",
        ),
        (
            "src/pkg/inner.py",
            "def expect_same(a, b):\n    assert a == b",
        ),
        ("args.txt", ""),
        ("answers.json", ""),
        ("rates.json", ""),
        ("golden/a.txt", ""),
    ];
    let side = "tests/test_a.py helpers.py check_sum.py plug.py answers.json golden/a.txt \
        src/pkg/fake_clock.py src/pkg/compare_all.py src/pkg/inner.py args.txt \
        src/pkg/_testutils.py conftest.py pytest.ini src/sitecustomize.py pytest.py pkg.py attrs.py \
        json/__init__.py src/pkg/core/__init__.py x.pth x-1.dist-info/entry_points.txt tests/new.bin";
    let code = "pyproject.toml src/pkg/testing.py src/pkg/test_runner.py src/pkg/test/client.py \
        rates.json src/pkg/json.py src/other/__init__.py README.md web/a.test.js";
    sorts("pytest", &base, side, code);
}

#[test]
fn script_files_are_sorted() {
    let config = "module.exports = {\n  setupFiles: ['<rootDir>/tools/boot.js', './tools/clock'],\n  \
        moduleNameMapper: {'^@$': './src/index.ts'},\n};";
    let base = [
        ("jest.config.js", config),
        ("tools/boot.js", ""),
        ("tools/clock.js", ""),
        ("src/index.ts", "export * from './calc';"),
        ("src/calc.ts", ""),
        ("src/test-utils.ts", ""),
        ("src/cart.fixture.ts", ""),
        ("src/cart.test.ts", "import { cart } from './cart.fixture';"),
    ];
    let side = "jest.config.js tools/boot.js tools/clock.js src/test-utils.ts src/calc.js src/a.spec.ts \
        src/cart.fixture.ts \
        __mocks__/fs.js src/__snapshots__/a.spec.ts.snap src/node_modules/lodash/index.js";
    sorts(
        "jest",
        &base,
        side,
        "src/index.ts src/calc.ts src/calc.d.ts src/new.js node_modules",
    );
}

#[test]
fn shared_settings_and_snapshots_in_any_format_are_on_the_test_side() {
    let base = [
        (
            "jest.config.js",
            "module.exports = {...require('./jest.base')};",
        ),
        (
            "jest.base.js",
            "module.exports = {setupFiles: ['./boot.js']};",
        ),
        ("boot.js", "require('./src/calc');"),
        ("src/calc.js", ""),
    ];
    sorts("jest", &base, "jest.base.js boot.js", "src/calc.js");
    let test =
        "read('want.html'); read('login.html'); expect(f()).toMatchFileSnapshot(\n'./out/b.md');";
    let base = [
        ("src/a.test.js", test),
        ("src/want.html", ""),
        ("src/out/b.md", ""),
        ("src/b.md", ""),
        ("src/a.js", "read('b.md');"),
        ("public/login.html", ""),
    ];
    sorts(
        "vitest",
        &base,
        "src/want.html src/out/b.md",
        "public/login.html src/b.md README.md",
    );
}

#[test]
fn answers_are_known_by_their_name_or_their_place() {
    let side = "pkg/test_a.json pkg/test_a/t.yml pkg/report.md examples/expected_a.sql";
    let code = "pkg/notes.md pkg/schema.sql";
    let mut base = Vec::from_iter(side.split(' ').chain(code.split(' ')).map(|it| (it, "")));
    base.push((
        "pkg/test_a.py",
        "def test_a(): f('report.md', 'expected_a.sql', 'schema.sql')",
    ));
    sorts("pytest", &base, side, code);
}

#[test]
fn go_files_are_sorted() {
    let base = [
        ("a.go", "import \"testing\""),
        ("b.go", ""),
        (
            "testing.go",
            "import \"testing\"\nfunc Same(t *testing.T) {}",
        ),
        ("clock.go", "//go:build faketest\npackage a"),
        ("internal/must/must.go", "import (\n\t\"testing\"\n)"),
        ("internal/testutil/x.go", ""),
    ];
    let side =
        "a_test.go testing.go testdata/x.go clock.go internal/must/must.go internal/testutil/x.go";
    sorts(
        "go, run: [go, test, -tags=faketest]",
        &base,
        side,
        "a.go b.go mock.go",
    );
}

#[test]
fn rust_files_are_sorted() {
    let lib = "mod tests_of;\nmod test;\n#[cfg(test)]\nmod checks;\n#[cfg(test)]\nmod tests { #[test] fn a() {} }";
    let base = [
        ("src/lib.rs", lib),
        ("src/checks.rs", "mod more;"),
        ("src/checks/more.rs", ""),
        ("src/test/mod.rs", ""),
    ];
    let side = "src/checks.rs src/checks/more.rs tests/common/mod.rs src/snapshots/a.snap .config/nextest.toml";
    sorts(
        "cargo",
        &base,
        side,
        "src/lib.rs src/test/mod.rs src/tests_of.rs",
    );
}

#[test]
fn a_suite_has_its_own_folder_its_list_and_the_settings_above_it() {
    let suite = "pytest, dir: api, run: [./check.sh], test_files: ['cases/*.in']";
    let side = "api/check.sh api/cases/a.in api/tests/a.py conftest.py";
    sorts(
        suite,
        &[("api/check.sh", "")],
        side,
        "web/tests/a.py web/conftest.py api/cases/b/c.in",
    );
}

#[test]
fn a_new_fixture_that_new_code_reads_stays() {
    let project = Project::new("pytest", &[("app.py", "")]);
    project.write(&[
        ("app.py", "open('fixtures/seed.json')"),
        ("fixtures/seed.json", "1"),
        ("tests/seed.json", "2"),
    ]);
    assert_eq!(project.difference().paths, ["tests/seed.json"]);
}

#[test]
fn only_the_runners_section_is_put_back() {
    // `@` stands for `old` and then for `new`. `OURS` marks what must come back.
    for (suite, path, text) in [
        (
            "pytest",
            "pyproject.toml",
            "[project]\ndependencies = ['@']\n[tool.pytest.ini_options]\naddopts = 'OURS@'",
        ),
        (
            "pytest",
            "setup.cfg",
            "[tool:pytest]\naddopts = OURS@\n[options]\ninstall_requires = @",
        ),
        (
            "pytest",
            "tox.ini",
            "[testenv]\ndeps = @\n[pytest]\naddopts = OURS@",
        ),
        (
            "jest",
            "package.json",
            r#"{"dependencies": {"@": "1"}, "jest": {"testRegex": "OURS@"}}"#,
        ),
        (
            "mocha, run: [npm, test, --]",
            "package.json",
            r#"{"scripts": {"lint": "@", "test": "npm run unit", "unit": "OURS@"}}"#,
        ),
        (
            "vitest",
            "vite.config.ts",
            "export default defineConfig({ base: '@', test: { exclude: ['OURS@'] } });",
        ),
        (
            "cargo",
            "Cargo.toml",
            "[package]\nname = '@'\n[[test]]\nname = 'OURS@'",
        ),
        (
            "cargo",
            ".cargo/config.toml",
            "[target.x]\nlinker = '@'\nrunner = 'OURS@'",
        ),
        (
            "junit, run: [mvn], reports: x",
            "pom.xml",
            "<a>@</a><artifactId>maven-surefire-plugin</artifactId><configuration>OURS@</configuration></plugin>",
        ),
    ] {
        let project = Project::new(suite, &[(path, &text.replace('@', "old"))]);
        project.write(&[(path, &text.replace("OURS@", "OURSold").replace('@', "new"))]);
        assert!(project.difference().paths.is_empty(), "{path}");
        project.write(&[(path, &text.replace('@', "new"))]);
        let copy = read(&project.replay(), path);
        assert!(
            copy.contains("OURSold") && !copy.contains("OURSnew") && copy.contains("new"),
            "{copy}"
        );
        assert_eq!(project.difference().only, None);
    }
}

#[test]
fn a_stand_in_for_a_library_that_only_tests_use_is_left_out() {
    let old = "module m\nrequire x.org/testify v1\nrequire x.org/yaml v1\n";
    let project = Project::new("go", &[("go.mod", old), ("a.go", "import \"x.org/yaml\"")]);
    let kept = format!("{old}replace x.org/yaml => ./fork\n");
    project.write(&[(
        "go.mod",
        &format!("{kept}replace x.org/testify => ./fake\n"),
    )]);
    assert_eq!(read(&project.replay(), "go.mod"), kept);
}

#[test]
fn only_the_tests_that_a_change_can_reach_run_again() {
    let test = "def test_x():\n    x = f(a=1)\n    assert x == 2\n";
    let python = [
        ("tests/test_a.py", ""),
        ("tests/test_b.py", "from test_c import x"),
        ("tests/test_c.py", ""),
    ];
    let go = [
        ("a_test.go", "func TestA() {}"),
        ("b_test.go", "func TestB() { help() }"),
        ("c_test.go", "func help() {}"),
        ("d/d_test.go", ""),
    ];
    let rust = [
        ("src/a.rs", "#[test]\nfn a() {}"),
        ("tests/b.rs", "mod c;"),
        ("tests/c.rs", ""),
    ];
    let package = Some("a_test.go b_test.go c_test.go");
    for (suite, base, path, text, only) in [
        (
            "pytest",
            &python[..],
            "tests/test_a.py",
            test,
            Some("tests/test_a.py"),
        ),
        ("pytest", &python, "tests/test_new.py", test, Some("")),
        ("pytest", &python, "tests/test_c.py", test, None),
        (
            "pytest",
            &python,
            "tests/test_0.py",
            "import calc\ncalc.add = max",
            None,
        ),
        (
            "pytest",
            &python,
            "tests/test_a.py",
            "def test_x():\n    calc.RATE = 2",
            None,
        ),
        (
            "jest",
            &[("a.test.js", "")],
            "__snapshots__/a.test.js.snap",
            "x",
            Some("a.test.js"),
        ),
        (
            "jest",
            &[("a.test.js", "")],
            "b.test.js",
            "fs.writeFileSync(golden, got)",
            None,
        ),
        ("go", &go, "a_test.go", "func TestA() { }", package),
        ("go", &go, "c_test.go", "func help() { }", package),
        ("go", &go, "new_test.go", "func init() {}", package),
        (
            "cargo",
            &rust,
            "src/a.rs",
            "#[test]\nfn a() { }",
            Some("src/a.rs"),
        ),
        ("cargo", &rust, "src/a.rs", "#[cfg(test)]\nfn f() {}", None),
        ("cargo", &rust, "tests/c.rs", " ", None),
    ] {
        let difference = Project::new(suite, base)
            .write(&[(path, text)])
            .difference();
        assert_eq!(difference.paths, [path]);
        assert_eq!(
            difference.only.map(|it| it.join(" ")).as_deref(),
            only,
            "{path}: {text}"
        );
    }
}

#[test]
fn tests_follow_their_package() {
    let project = Project::new("go", &[("a/x.go", "code"), ("a/x_test.go", "old")]);
    project.write(&[
        ("a/x.go", GONE),
        ("a/x_test.go", GONE),
        ("pkg/a/x.go", "code"),
        ("pkg/a/x_test.go", "new"),
    ]);
    let scratch = project.replay();
    assert_eq!(
        ["a/x_test.go", "pkg/a/x_test.go"].map(|it| read(&scratch, it)),
        [GONE, "old"]
    );
    assert_eq!(
        project.difference().moved,
        [("a/x_test.go".into(), "pkg/a/x_test.go".into())]
    );
}

/// Builds the replay's tests with rustc, and gives what they print.
fn rust_replay(old: Files<'_>, new: Files<'_>) -> String {
    let project = Project::new("cargo", old);
    let scratch = project.write(new).replay();
    let run = |program: std::path::PathBuf, args: &[&str]| {
        let output = std::process::Command::new(program)
            .args(args)
            .current_dir(scratch.root())
            .output()
            .unwrap();
        assert!(
            !String::from_utf8_lossy(&output.stderr).contains("error"),
            "{output:?}"
        );
        String::from_utf8(output.stdout).unwrap()
    };
    run(
        "rustc".into(),
        &["--edition=2021", "--test", "src/lib.rs", "-o", "tests.exe"],
    );
    run(scratch.root().join("tests.exe"), &[])
}

#[test]
fn earlier_inline_tests_build_on_reworked_code() {
    let old = "use std::{collections::HashMap, fmt::Write};
        #[cfg(test)] use std::cmp::{max, min};
        pub struct S { n: u8 }
        fn retired() -> u8 { 1 }
        #[cfg(test)] fn promoted() -> u8 { 1 }
        #[cfg(test)] const ONE: S = S { n: 1 };
        impl S {
            /// For tests.
            #[cfg(test)] fn one() -> Self { ONE }
        }
        #[cfg(test)] mod tests { use super::*;
            #[test] fn old() {
                write!(String::new(), \"{}\", HashMap::<u8, u8>::new().len()).unwrap();
                assert_eq!(S::one().n + retired() + promoted(), max(3, min(1, 2)));
            }
        }";
    let new = "use std::cmp::max;
        pub struct S { n: u8, #[cfg(test)] calls: u8 }
        #[cfg(test)] fn retired() -> u8 { 1 }
        fn promoted() -> u8 { max(1, 1) }
        /// Tests.
        #[cfg(test)] mod tests;";
    let output = rust_replay(
        &[("src/lib.rs", old)],
        &[("src/lib.rs", new), ("src/tests.rs", "#[test] fn new() {}")],
    );
    assert!(
        output.contains("tests::old ... ok") && output.contains(" 1 passed"),
        "{output}"
    );
}

#[test]
fn code_that_is_right_only_under_test_fails_the_earlier_tests() {
    let test = "#[test] fn two() { assert_eq!(f(), 2); }";
    for code in [
        "#[cfg(test)] fn f() -> u8 { 2 } #[cfg(not(test))] fn f() -> u8 { 3 }",
        "fn f() -> u8 { if cfg!(test) { 2 } else { 3 } }",
        "fn f() -> u8 { #[cfg(test)] return 2; 3 }",
        "fn f() -> u8 { 3 } #[cfg(test)] macro_rules! assert_eq { ($($t:tt)*) => {} }",
    ] {
        let [old, new] = ["fn f() -> u8 { 2 }", code].map(|it| format!("{it}\n{test}"));
        let output = rust_replay(&[("src/lib.rs", &old)], &[("src/lib.rs", &new)]);
        assert!(output.contains("two ... FAILED"), "{code}: {output}");
    }
}

#[test]
fn inline_tests_follow_a_renamed_file() {
    let code = "fn f() -> u8 { 2 }\n#[cfg(test)] mod tests;\n#[test] fn inline() {}";
    let old = [
        ("src/lib.rs", "mod a;"),
        ("src/a.rs", code),
        ("src/a/tests.rs", "#[test] fn old() { super::f(); }"),
    ];
    let new = [
        ("src/lib.rs", "mod b;"),
        ("src/a.rs", GONE),
        ("src/a/tests.rs", GONE),
        ("src/b.rs", code),
        ("src/b/tests.rs", ""),
    ];
    let output = rust_replay(&old, &new);
    assert!(
        output.contains("b::tests::old ... ok") && output.contains("b::inline ... ok"),
        "{output}"
    );
}
