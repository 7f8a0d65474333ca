use super::*;

fn read(path: &str, text: &str) -> Result<Vec<Test>, SyntaxError> {
    let project = &Vec::new();
    tests(&SourceFile {
        path,
        text,
        project,
    })
}

fn digests(path: &str, text: &str) -> Vec<String> {
    let tests = read(path, text).unwrap_or_else(|error| panic!("{error:?} in {text}"));
    tests
        .iter()
        .filter(|test| !test.needs_second_scheme)
        .map(|test| format!("{} {}", test.name, test.digest))
        .collect()
}

fn file(header: &str, code: &str) -> Vec<String> {
    let text = format!("{header}\n\npackage a\nfunc TestA(t *testing.T) {{\n{code}\n}}");
    digests("a_test.go", &text)
}

#[test]
fn spelling_does_not_count() {
    for (a, b) in [
        ("a(); b(); // why", "a()\nb()"),
        ("if (a) { f(b,\n) }", "if a {\nf(b)\n}"),
        ("for ; a; {}", "for a {}"),
        ("for ;; {}", "for {}"),
        ("var f func() (int)", "var f func() int"),
        ("var f func() ()", "var f func()"),
        (
            "type A struct { a int; b int }",
            "type A struct {\na int\nb int\n}",
        ),
        (
            "f(0XFF, 1E3, 012i, `a\\`, '\\x41')",
            "f(0xFF, 1e3, 12i, \"a\\\\\", 'A')",
        ),
    ] {
        assert_eq!(file("", a), file("", b), "{a}");
    }
}

#[test]
fn meaning_counts() {
    for (a, b) in [
        ("x = (a + b) * c", "x = a + b*c"),
        ("x = (*a).b", "x = *a.b"),
        ("x = (*T)(a)", "x = *T(a)"),
        ("if a { b(); c() }", "if a { b() }; c()"),
        ("for a(); ; {}", "for ; ; a() {}"),
        ("switch a(); {}", "switch a() {}"),
        ("f(010)", "f(10)"),
        ("f(a...)", "f(a)"),
    ] {
        assert_ne!(file("", a), file("", b), "{a}");
    }
}

#[test]
fn a_build_constraint_counts_in_any_spelling() {
    let modern = file("//go:build ((a && !b) || c) && d", "");
    assert_eq!(modern, file("//go:build (a&&!b||c)&&(d)", ""));
    assert_eq!(modern, file("// +build a,!b c\n// +build d", ""));
    assert_ne!(modern, file("//go:build a && (!b || c) && d", ""));
    assert_eq!(file("// A licence.", ""), file("", ""));
}

#[test]
fn only_a_system_after_an_underscore_limits_a_file() {
    let named = |path| digests(path, "package a\nfunc Test(t *testing.T) {}");
    assert_eq!(named("a_test.go"), named("linux_test.go"));
    assert_ne!(named("a_test.go"), named("a_linux_test.go"));
    assert_ne!(named("a_arm_test.go"), named("a_linux_arm_test.go"));
    assert!(named("_a_test.go").is_empty() && named("a.go").is_empty());
}

#[test]
fn what_go_cannot_compile_is_refused() {
    let deep = format!("//go:build {}a\npackage a", "(".repeat(1990));
    for text in [
        "func A() {}",
        "package a\nf()",
        "package a\nfunc A() {}\nfunc A() {}",
        &deep,
    ] {
        assert!(read("a_test.go", text).is_err(), "{text}");
    }
}

/// Ledgers hold these digests. If this fails, mend the code and never the digests.
#[test]
fn the_scheme_is_frozen() {
    let expected: Vec<_> = include_str!("frozen.digests.txt").lines().collect();
    assert_eq!(
        digests(
            "a_linux_test.go",
            &include_str!("frozen.go.txt").replace("\r\n", "\n")
        ),
        expected
    );
}
