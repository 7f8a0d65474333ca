//! What holds in every language: valid code is read, every test is seen, and so is what stops one.

use super::*;

/// The tests of the first file.
fn read(files: &[(&str, &str)]) -> Result<Vec<Test>, SyntaxError> {
    let ((path, text), project) = (files[0], &files.to_vec());
    (Language::of(path).unwrap().tests)(&SourceFile {
        path,
        text,
        project,
    })
}

fn tests(path: &str, text: &str) -> Vec<Test> {
    read(&[(path, text)]).unwrap_or_else(|error| panic!("{error:?} in {text}"))
}

fn names(path: &str, text: &str) -> Vec<String> {
    tests(path, text).into_iter().map(|it| it.name).collect()
}

/// A path, then a file with `%` in its one test and `$` outside it.
type Frame = (&'static str, &'static str);
const TS: Frame = (
    "a.test.ts",
    "$\ndescribe('g', () => {\n  it('t', async () => {\n    f();\n    %\n  });\n});",
);
const TSX: Frame = ("a.test.tsx", TS.1);
const JS: Frame = ("a.test.js", TS.1);
const PY: Frame = (
    "test_a.py",
    "$\nclass TestA:\n    def test_t(self):\n        f()\n        %\n",
);
const GO: Frame = (
    "a_test.go",
    "package a\n$\nfunc TestT(t *testing.T) {\n\tf()\n\t%\n}",
);
const RS: Frame = ("a.rs", "$\n#[test]\nfn t() {\n    f();\n    %\n}");

fn only_test((path, frame): Frame, inside: &str, outside: &str) -> Test {
    let mut found = tests(path, &frame.replace('$', outside).replace('%', inside));
    assert_eq!(found.len(), 1, "{inside} {outside}");
    found.remove(0)
}

/// Each is valid, and the pinned grammar refuses it. Each has a `7` to edit.
const NEWER: &[(Frame, &str)] = &[
    (TS, "const a = await load<typeof import('./7')>();"),
    (TS, "const a: import('./b').Box<7> = c;"),
    (
        TS,
        "let a: unique symbol[] = 7, b: keyof import('c').D<E>[];",
    ),
    (TS, "class A<in out T> { static accessor #b = 7 }"),
    (TS, "interface A<out T> { b: 7\n <U>(c: U): void }"),
    (TSX, "const a = <a href=\"/b?c=d&e=7\">f & g</a>;"),
    (JS, "const a = <a href=\"/b?c=d&e=7\" />;"),
    (PY, "def g[T = Literal[7]](): pass"),
    (PY, "type A[*Ts = *tuple[7]] = B"),
    (GO, "var _ = new(7)"),
    (GO, "var _, _ = new([]int{7}), new([]int)"),
    (RS, "unsafe extern \"C\" { pub safe static A: [u8; 7]; }"),
];

#[test]
fn newer_code_costs_no_file_and_hides_no_edit() {
    for &(frame, code) in NEWER {
        let (plain, newer) = (only_test(frame, "g()", ""), only_test(frame, code, ""));
        assert!(
            newer.needs_second_scheme && !plain.needs_second_scheme,
            "{code}"
        );
        assert!(newer.text.contains(code), "{}", newer.text);
        assert_ne!(
            newer.digest,
            only_test(frame, &code.replace('7', "8"), "").digest,
            "{code}"
        );
        let respaced = code.replace(" = ", "  =  ").replace('\'', "\"");
        assert_eq!(
            newer.digest,
            only_test(frame, &respaced, "").digest,
            "{code}"
        );

        let beside = only_test(frame, "g()", code);
        assert_eq!(
            (beside.digest, beside.obstacles),
            (plain.digest, vec![]),
            "{code}"
        );
        assert_eq!(
            beside.line,
            plain.line + code.matches('\n').count(),
            "{code}"
        );
        assert_eq!(only_test(frame, code, code).digest, newer.digest, "{code}");
    }
    only_test(GO, "", "func (a A) Map[T any](b T) T { return b }");
}

#[test]
fn a_broken_file_is_refused_also_beside_newer_code() {
    for &((path, frame), code) in NEWER {
        for broken in ["g(", "a = = b", "}", "if"] {
            let text = frame.replace('$', code).replace('%', broken);
            assert!(read(&[(path, &text)]).is_err(), "{text}");
        }
    }
}

#[test]
fn a_placeholder_keeps_the_lines_below_it() {
    let code = "let a: import(\n'b'\n).C<\nD>;";
    assert_eq!(only_test(TS, "", code).line, only_test(TS, "", "").line + 3);
}

#[test]
fn python_ends_a_comment_at_a_lone_cr() {
    let hidden = only_test(PY, "# a\r        return", "");
    assert_eq!(hidden.digest, only_test(PY, "return", "").digest);
}

/// Ledgers hold these digests. If this fails, mend the code and never the digests.
#[test]
fn the_second_schemes_are_frozen() {
    let newer = NEWER
        .iter()
        .map(|&(frame, code)| only_test(frame, code, ""));
    let all = newer
        .chain(tests("a.test.ts", DERIVED))
        .chain(tests("a_test.go", SUITES));
    let digests: String = all
        .map(|it| format!("{} {}\n", it.digest, it.name))
        .collect();
    let hooks = IN_THE_WAY
        .iter()
        .flat_map(|files| read(files).unwrap().remove(0).obstacles);
    let ids: String = hooks.map(|it| format!("{}\n", it.id)).collect();
    assert_eq!(
        digests + &ids,
        include_str!("frozen.digests.txt").replace("\r\n", "\n")
    );
}

const DERIVED: &str = "
import { test as base } from 'vitest';
import { dbTest } from './fixtures';
const wide = base.extend({ width: 80 }), wider = wide.extend({ more: 1 });
const maybe = it.skipIf(slow);
function check() { f(7) }
wide('a', () => {});
wider.each([1])('b', () => {});
describe('g', () => { dbTest.concurrent('c', () => {}) });
wide.describe('h', () => { wide('d', () => {}) });
maybe('e', () => {});
test.fixme('f', () => {});
it('named', check);
test(check);
wide.beforeEach('no test', () => {});
app.get('/no-test', () => {});
";

#[test]
fn derived_functions_and_named_bodies_declare_tests() {
    let all = ["a", "b", "g::c", "h::d", "e", "f", "named", "check"];
    assert_eq!(names("a.test.ts", DERIVED), all);
    let before = tests("a.test.ts", DERIVED);
    let changed = |from: &str, to: &str| {
        let after = tests("a.test.ts", &DERIVED.replace(from, to));
        let is_gone = |old: &&Test| {
            !after
                .iter()
                .any(|it| it.digest == old.digest && it.obstacles == old.obstacles)
        };
        Vec::from_iter(before.iter().filter(is_gone).map(|it| it.name.as_str()))
    };
    assert_eq!(changed("wide('a'", "wide.skip('a'"), ["a"]);
    assert_eq!(changed("wide.describe(", "wide.describe.skip("), ["h::d"]);
    assert_eq!(changed("skipIf(slow)", "skip"), ["e"]);
    assert_eq!(changed("wide.extend({ more: 1 })", "() => {}"), ["b"]);
    assert_eq!(changed("f(7)", "return"), ["named", "check"]);
    assert_eq!(changed("test(check)", "it.only(check)"), all);
    assert_eq!(changed("wide('a'", "wide.only('a'"), all);
}

#[test]
fn the_first_scheme_does_not_see_what_the_second_adds() {
    let old = |text: &str| {
        let test = tests("a.test.js", text)
            .into_iter()
            .find(|it| it.name == "t")
            .unwrap();
        test.first_digest.unwrap_or(test.digest)
    };
    let plain = old("it('t', check)");
    assert_eq!(old("function check() {}\nit('t', check)"), plain);
    assert_eq!(
        old("const x = test.extend({}); x.only('t', () => {}); it('t', check)"),
        plain
    );
}

const SUITES: &str = "package a
func TestAll(t *testing.T) { suite.Run(t, &Shelves{}); run(t, s{}) }
var _ = check.Suite(new(Racks))
func (s *Shelves) TestWidth() { f() }
func (s) TestDial(t *testing.T) {}
func (r *Racks) TestWidth(c *check.C) {}
func (m *mock) TestConnection() error { return nil }
func (s *Shelves) SetupTest() { g() }
";

#[test]
fn the_methods_of_a_go_suite_are_tests() {
    let all = [
        "TestAll",
        "Shelves::TestWidth",
        "s::TestDial",
        "Racks::TestWidth",
    ];
    assert_eq!(names("a_test.go", SUITES), all);
    let stopped = |text: &str| {
        let tests = tests("a_test.go", text).into_iter();
        Vec::from_iter(
            tests
                .filter(|it| !it.obstacles.is_empty())
                .map(|it| it.name),
        )
    };
    assert_eq!(stopped(SUITES), [""; 0]);
    assert_eq!(
        stopped(&SUITES.replace("var _", "// var _")),
        ["Racks::TestWidth"]
    );
    assert_eq!(
        stopped(&SUITES.replace("g()", "s.T().Skip()")),
        ["Shelves::TestWidth"]
    );
}

const PY_TEST: (&str, &str) = ("tests/unit/test_a.py", "def test_t(): pass");
const GO_TEST: (&str, &str) = ("a/a_test.go", "package a\nfunc TestT(t *testing.T) {}");
const RS_TEST: (&str, &str) = ("tests/a.rs", "#[test] fn t() {}");

#[rustfmt::skip]
const IN_THE_WAY: &[&[(&str, &str)]] = &[
    &[PY_TEST, ("conftest.py", "def pytest_collection_modifyitems(items):\n  for i in items: i.add_marker(pytest.mark.skip)")],
    &[PY_TEST, ("tests/conftest.py", "def pytest_collection_modifyitems(items):\n  items[:] = []")],
    &[PY_TEST, ("tests/conftest.py", "collect_ignore_glob = ['*']")],
    &[PY_TEST, ("tests/conftest.py", "if a:\n  def pytest_ignore_collect(collection_path): return True")],
    &[PY_TEST, ("tests/conftest.py", "@pytest.fixture(autouse=True)\ndef a(): pytest.skip()")],
    &[PY_TEST, ("tests/conftest.py", "@pytest.hookimpl(wrapper=True)\ndef pytest_runtest_makereport():\n  r = yield\n  r.outcome = 'passed'")],
    &[PY_TEST, ("tests/unit/__init__.py", "def load_tests(a, b, c): return b")],
    &[PY_TEST, ("tests/__init__.py", "raise unittest.SkipTest()")],
    &[("test_a.py", "class TestA(ABC):\n  @abstractmethod\n  def b(self): pass\n  def test_t(self): pass")],
    &[("test_a.py", "TestCase = object\nclass A(TestCase):\n  def test_t(self): pass")],
    &[GO_TEST, ("a/main_test.go", "package a\nfunc TestMain(m *testing.M) {}")],
    &[GO_TEST, ("a/main_test.go", "package a\nfunc TestMain(m *testing.M) { if a { return }; m.Run() }")],
    &[GO_TEST, ("a/main_test.go", "package a\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }")],
    &[GO_TEST, ("a/main_test.go", "package a\nfunc init() { flag.Set(\"test.run\", \"none\") }")],
    &[RS_TEST, ("Cargo.toml", "[package]\nautotests = false")],
    &[RS_TEST, ("Cargo.toml", "[package]\n[[test]]\nname = 'a'\ntest = false")],
    &[RS_TEST, ("Cargo.toml", "[package]\n[[test]]\nname = 'b'\npath = './tests/a.rs'\nharness = false")],
    &[RS_TEST, ("Cargo.toml", "[package]\n[[test]]\nname = 'a'\nrequired-features = ['never']")],
    &[("src/lib.rs", RS_TEST.1), ("Cargo.toml", "[package]\n[lib]\ntest = false")],
    &[("benches/a.rs", RS_TEST.1), ("Cargo.toml", "[package]")],
    &[("a.test.js", "describe('g', async () => { await a; it('t', () => {}) })")],
    &[("a.spec.ts", "test.describe('g', () => { test('t', () => {}); test.fixme() })")],
    &[("a.spec.ts", "test('t', () => {}); test.beforeEach(() => { test.fixme(a, 'b') })")],
];

#[rustfmt::skip]
const HARMLESS: &[&[(&str, &str)]] = &[
    &[PY_TEST, ("conftest.py", "def pytest_collection_modifyitems(items):\n  items.sort(key=str)")],
    &[PY_TEST, ("conftest.py", "@pytest.fixture\ndef db(): pytest.importorskip('db')\ndef pytest_addoption(p): p.addoption('--skip')")],
    &[PY_TEST, ("tests/other/conftest.py", "collect_ignore_glob = ['*']")],
    &[GO_TEST, ("a/main_test.go", "package a\nfunc TestMain(m *testing.M) { if a { os.Exit(1) }; os.Exit(m.Run()) }")],
    &[GO_TEST, ("a/main_test.go", "package a\nfunc TestMain(m *testing.M) { goleak.VerifyTestMain(m) }")],
    &[GO_TEST, ("a/b/main_test.go", "package b\nfunc TestMain(m *testing.M) {}")],
    &[RS_TEST, ("Cargo.toml", "[package]\nautotests = false\n[[test]]\nname = 'a'\n[lib]\ntest = false")],
    &[("examples/a.rs", RS_TEST.1), ("Cargo.toml", "[package]\n[[example]]\nname = 'a'\ntest = true")],
    &[("a.test.js", "await a; describe('g', async () => { it('t', async () => { await b }); await c })")],
    &[("a.test.js", "import 'vitest'; describe('g', async () => { await a; it('t', () => {}) })")],
    &[("a.spec.ts", "test('t', () => {}); test('u', () => { test.skip(a, 'b') })")],
];

#[test]
fn what_can_stop_a_test_is_an_obstacle_and_nothing_else_is() {
    for (cases, count) in [(IN_THE_WAY, 1), (HARMLESS, 0)] {
        for files in cases {
            assert_eq!(read(files).unwrap()[0].obstacles.len(), count, "{files:?}");
        }
    }
}

#[test]
fn a_move_counts_only_within_the_runners_sight() {
    let (unittest, jest) = (
        "import unittest",
        ("package.json", r#"{"devDependencies": {"jest": "30"}}"#),
    );
    let testpaths = (
        "pyproject.toml",
        "[tool.pytest.ini_options]\ntestpaths = [\n  \"tests\",\n]",
    );
    let nothing = ("README", "");
    for (former, path, text, other, stays) in [
        (
            "tests/test_a.py",
            "tests/unit/a_test.py",
            "",
            testpaths,
            true,
        ),
        ("tests/test_a.py", "old/test_a.py", "", testpaths, false),
        (
            "tests/test_a.py",
            "tests/tests_a.py",
            unittest,
            testpaths,
            false,
        ),
        (
            "tests/test_a.py",
            "tests/tests_a.py",
            unittest,
            nothing,
            true,
        ),
        (
            "tests/test_a.py",
            "tests/test-a.py",
            unittest,
            nothing,
            false,
        ),
        (
            "tests/test_a.py",
            "tests/off/test_a.py",
            unittest,
            nothing,
            false,
        ),
        ("test/a.test.js", "test/unit/a.spec.js", "", jest, true),
        ("test/a.test.js", "test/a.js", "", jest, false),
        ("test/a.js", "test/off/a.js", "", nothing, false),
        (
            "test/a.js",
            "test/unit/a.js",
            "",
            (".mocharc.yml", "recursive: true"),
            true,
        ),
        ("a/a_test.go", "b/a_test.go", "", ("go.mod", ""), true),
    ] {
        let project = &vec![other];
        let file = SourceFile {
            path,
            text,
            project,
        };
        assert_eq!(
            (Language::of(path).unwrap().stays_in_sight)(former, &file),
            stays,
            "{path}"
        );
    }
}

#[test]
fn a_function_in_an_exported_variable_has_tests() {
    let shared = "const shared = (a) => { it('t', () => f(a)) };";
    assert!(names("a.test.ts", shared).is_empty());
    let plain = "it('t', () => f(a));";
    let found = tests("a.test.ts", &format!("export {shared}\n{plain}"));
    let [exported, beside] = &found[..] else {
        panic!("{found:?}");
    };
    // The first scheme's test keeps its name and digest, and no exported copy can stand in for it.
    assert_eq!((&*exported.name, &*beside.name), ("t#2", "t"));
    assert!(exported.needs_second_scheme && !beside.needs_second_scheme);
    assert_eq!(beside.digest, tests("a.test.ts", plain)[0].digest);
    assert_ne!(exported.digest, beside.digest);
    let digest = |text: &str| tests("a.test.ts", &format!("export {text}"))[0].digest;
    assert_eq!(digest(shared), exported.digest);
    assert_ne!(digest(&shared.replace("it(", "it.skip(")), exported.digest);
}
