use super::discovery::is_test_path;
use super::*;

fn read(path: &str, text: &str) -> Result<Vec<Test>, SyntaxError> {
    let project = &Vec::new();
    tests(&SourceFile {
        path,
        text,
        project,
    })
}

fn digests(text: &str) -> Vec<String> {
    let tests = read("test_a.py", text).unwrap_or_else(|error| panic!("{error:?} in {text}"));
    tests
        .iter()
        .map(|test| format!("{} {}", test.name, test.digest))
        .collect()
}

fn body(code: &str) -> Vec<String> {
    digests(&format!(
        "async def test_a():\n    {}\n",
        code.replace('\n', "\n    ")
    ))
}

#[test]
fn spelling_does_not_count() {
    for (a, b) in [
        ("a; b  # why", "a\nb"),
        ("assert (a and\n b), ('m')", "assert a and b, 'm'"),
        ("x = (a * b) + -(c ** d)", "x = a * b + -c ** d"),
        ("x = (a & b) ^ c", "x = a & b ^ c"),
        ("(a.b()).c", "a.b().c"),
        ("f(a, *b, c=(d if e else g),)", "f(a, *b, c=d if e else g)"),
        ("(a, b,) = x[(1, 2)]", "a, b = x[1, 2]"),
        (
            "for (x) in (1,): return (a, b)",
            "for x in 1,:\n  return a, b",
        ),
        ("with (a as b, c,): pass", "with a as b, c: pass"),
        ("with (a as b,): pass", "with a as b: pass"),
        ("del (a, b)", "del a, b"),
        ("del a,", "del a"),
        ("class A(): pass", "class A: pass"),
        (
            "from a import (c, b,)\nimport z",
            "import z\nfrom a import b, c",
        ),
        (r#"x = U'a\'' "\x41\d""#, r#"x = "a'A\\d""#),
        (r#"x = '{' F'{a+b!r:>{w}}'"#, r#"x = f"{{{a + b!r:>{w}}""#),
        (r"x = R'\\'", r"x = '\\\\'"),
        ("x = 0XFF, 1., .5E+3, 1J", "x = 0xff, 1.0, 0.5e3, 1j"),
        ("''' One\n    two '''", "\"\"\"One\ntwo\"\"\""),
        ("try: a\nexcept (A, B,): b", "try: a\nexcept A, B: b"),
    ] {
        assert_eq!(body(a), body(b), "{a}");
    }
}

#[test]
fn meaning_counts() {
    for (a, b) in [
        ("(a + b) * c", "a + b * c"),
        ("a - (b - c)", "a - b - c"),
        ("a & (b ^ c)", "a & b ^ c"),
        ("(a < b) < c", "a < b < c"),
        ("(a is b) is not c", "a is b is not c"),
        ("(not a) in b", "not a in b"),
        ("(-a) ** b", "-a ** b"),
        ("(await a).b", "await a.b"),
        ("(a or b)()", "a or b()"),
        ("(lambda: a) if b else c", "lambda: a if b else c"),
        ("assert (a, b)", "assert a, b"),
        ("x = (a,)", "x = (a)"),
        ("x[a,]", "x[a]"),
        ("f((a, b))", "f(a, b)"),
        ("if a:\n  b\n  c", "if a:\n  b\nc"),
        ("x = b'a'", "x = 'a'"),
        ("x = f'{a}'", "x = '{a}'"),
        (r"x = r'\n'", r"x = '\n'"),
        ("x = 'a b'", "x = 'a  b'"),
        ("x = 1", "x = 1.0"),
    ] {
        assert_ne!(body(a), body(b), "{a}");
    }
}

const CLASS: &str = "class Base:\n  def test_a(self): a\nclass TestA(Base):\n  pass\n";

#[test]
fn what_stops_a_test_from_elsewhere_in_its_file_counts() {
    for addition in [
        "  pytestmark = [skip]",
        "  test_a = None",
        "  test_a = 0",
        "  def __new__(cls): pass",
        "  def run(self, result): pass",
        "  def setup_method(self):\n    if x: pytest.skip()",
        "@pytest.fixture(autouse=True)\ndef off(): pytest.xfail()",
        "try: import x\nexcept ImportError: pytest.skip(allow_module_level=True)",
        "pytestmark.append(skip)",
        "def load_tests(*_): pass",
        "del Base.test_a",
        "TestA.__test__ = False",
        "setattr(TestA, 'test_a', None)",
        "globals().pop('TestA')",
        "from other import TestA",
        "if x:\n  class TestA: pass",
    ] {
        assert_ne!(
            digests(CLASS),
            digests(&format!("{CLASS}{addition}\n")),
            "{addition}"
        );
    }
}

#[test]
fn unrelated_code_does_not_count() {
    for addition in [
        "  limit = 3",
        "  def setUp(self): self.x = 1",
        "import os\nslow = pytest.mark.skip('slow')",
        "def helper(): pytest.skip()",
        "@pytest.fixture\ndef test_data(): pytest.skip()",
        "TestA.limit = 3",
        "if __name__ == '__main__': sys.exit(main())",
    ] {
        assert_eq!(
            digests(CLASS),
            digests(&format!("{CLASS}{addition}\n")),
            "{addition}"
        );
    }
}

#[test]
fn a_file_that_only_unittest_reads_hides_plain_functions() {
    let digest = |path, text| read(path, text).unwrap()[0].digest;
    let (plain, case) = (
        "def test_a(): a",
        "class A(TestCase):\n def test_a(self): a",
    );
    assert_eq!(digest("test_a.py", plain), digest("b/a_test.py", plain));
    assert_ne!(digest("test_a.py", plain), digest("tests.py", plain));
    assert_eq!(digest("test_a.py", case), digest("tests.py", case));
    assert!(!is_test_path(".old/test_a.py") && !is_test_path("a.py"));
}

#[test]
fn what_python_cannot_parse_is_refused() {
    for text in ["def (", "def test_a():\n", "a\n  b\n", "print 'a'\n"] {
        assert!(read("test_a.py", text).is_err(), "{text}");
    }
}

#[test]
fn a_deep_test_is_read_without_overflow() {
    assert_eq!(
        body(&format!("{}a{}", "[".repeat(480), "]".repeat(480))).len(),
        1
    );
}

/// Ledgers hold these digests. If this fails, mend the code and never the digests.
#[test]
fn the_scheme_is_frozen() {
    let expected: Vec<_> = include_str!("frozen.digests.txt").lines().collect();
    assert_eq!(
        digests(&include_str!("frozen.py.txt").replace("\r\n", "\n")),
        expected
    );
}

#[test]
fn the_return_that_keeps_a_skip_from_firing_counts() {
    let with = |set_up: &str| digests(&format!("{CLASS}  def setUp(self):\n    {set_up}\n"));
    let skip = "self.skipTest('x')";
    assert_ne!(with(&format!("if a: return\n    {skip}")), with(skip));
    assert_eq!(with("if a: return"), with("pass"));
}
