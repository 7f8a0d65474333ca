use super::*;

const MANIFEST: (&str, &str) = ("Cargo.toml", "[package]\nname = \"a\"");
const TEST: &str = "#[test] fn t() { assert!(f()); }";

/// The tests of the first file, in a package that holds the others too.
fn read(files: &[(&str, &str)]) -> Result<Vec<Test>, SyntaxError> {
    let ((path, text), project) = (files[0], &[files, &[MANIFEST]].concat());
    find(&SourceFile {
        path,
        text,
        project,
    })
}

fn digests(files: &[(&str, &str)]) -> Vec<String> {
    let tests = read(files).unwrap_or_else(|error| panic!("{error:?} in {files:?}"));
    tests
        .iter()
        .map(|test| faster_hex::hex_string(&test.digest.0))
        .collect()
}

fn digest(source: &str) -> String {
    digests(&[("tests/a.rs", source)]).remove(0)
}

fn body(code: &str) -> String {
    digest(&format!("#[test] fn t() {{ {code} }}"))
}

#[test]
fn formatting_does_not_count() {
    for (one, other) in [
        ("f(a, /* b /* c */ */ d,); // e\n", "f(a, d);"),
        ("f::<A,>(a,)", "f::<A>(a)"),
        ("let x = ((a + b)) * c;", "let x = ((a + b) * c);"),
        ("f(|a, b| { a + b })", "f(|a, b| a + b)"),
        (
            "m!(f(move || { g(a,) }), S { a, .. },)",
            "m!(f(move || g(a)), S { a, .. })",
        ),
        (
            "match a { | A | B => { 1 } C => { return; } }",
            "match a { A | B => 1, C => return, }",
        ),
        (
            "match a { A => { S { a } } B => if a {} }",
            "match a { A => S { a }, B => if a {}, }",
        ),
        ("if a {} return;", "if a {} return"),
        ("'a: loop {}; f();;", "'a: loop {} f();"),
        (
            "use b::{d, c}; use a::{self}; f()",
            "use a; use b::c; use b::d; f()",
        ),
        (
            "f(\"a\\\n   b\\x21\\u{22}\", 0xFF_FF)",
            "f(r#\"ab!\"\"#, 0xffff)",
        ),
        ("vec!(a,)", "vec![a]"),
        (
            "#[derive(A)] #[derive(B)] struct S;",
            "#[derive(A, B,)] struct S;",
        ),
        (
            "extern fn f<T>() where T: A, {}",
            "extern \"C\" fn f<T>() where T: A {}",
        ),
    ] {
        assert_eq!(body(one), body(other), "{one}");
    }
}

#[test]
fn meaning_counts() {
    for (one, other) in [
        ("(a + b) * c", "a + b * c"),
        ("f(a == (b || c))", "f(a == b || c)"),
        ("f(a | b | (c == d))", "f(a | b | c == d)"),
        ("f(a || b | (c == d))", "f(a || b | c == d)"),
        ("f(a || (b..c))", "f(a || b..c)"),
        ("f(|| { a + b } * c)", "f(|| a + b * c)"),
        ("f((a,))", "f((a))"),
        ("f((a, b))", "f(a, b)"),
        ("f(|| { a; })", "f(|| a)"),
        ("if a { b(); } c();", "if a { b(); c(); }"),
        ("f();", "return; f();"),
        ("f(\"a b\")", "f(\"a  b\")"),
        ("f(\"a\")", "f(b\"a\")"),
        ("f(\"a\")", "f('a')"),
        ("use a::b;", "use a::c as b;"),
    ] {
        assert_ne!(body(one), body(other), "{one}");
    }
}

#[test]
fn markers_count_and_neutral_surroundings_do_not() {
    let around = |pattern: &str| digest(&pattern.replace('@', TEST));
    for pattern in [
        "#[ignore] @",
        "#[should_panic] @",
        "#[cfg(any())] @",
        "#[cfg_attr(all(), ignore)] @",
        "#![cfg(any())] @",
        "#[cfg(not(test))] mod a { mod b { @ } }",
        "mod a { #![cfg(any())] @ }",
        "discard! { @ }",
        "macro_rules! assert { ($a:expr) => {} } @",
        "use a::{nothing as test}; @",
    ] {
        assert_ne!(around(pattern), digest(TEST), "{pattern}");
    }
    for pattern in [
        "/// Why.\n#[allow(unused)] #[rustfmt::skip] @",
        "#![no_std] #![cfg_attr(docsrs, feature(doc_cfg))] @",
        "#[cfg(test)] pub(crate) mod a { use b::{c, d}; @ }",
        "#[cfg(unix)] const A: B = B {}; @ #[test] #[ignore] fn u() {}",
        "macro_rules! assert_ne { () => {} } @",
    ] {
        assert_eq!(around(pattern), digest(TEST), "{pattern}");
    }
}

#[test]
fn only_what_the_runner_sees_is_found() {
    let source = "
        #[tokio::test(flavor = \"x\")] async fn a() { #[test] fn nested() {} }
        mod m { #[rstest] #[case(1)] fn b(#[case] n: u8) {} }
        #[cfg(unix)] #[test] fn c() {}
        #[cfg(windows)] #[test] fn c() {}
        // #[test] fn commented() {}
        #[cfg(test)] fn helper() {}
        macro_rules! make { () => { #[test] fn made() {} } }";
    let tests = read(&[("src/lib.rs", source)]).unwrap();
    let found: Vec<_> = tests.iter().map(|test| (&*test.name, test.line)).collect();
    assert_eq!(found, [("a", 2), ("m::b", 3), ("c", 4), ("c#2", 5)]);
}

#[test]
fn a_file_has_tests_only_while_a_crate_root_reaches_it() {
    let plain = [digest(TEST)];
    for (path, root, declaration) in [
        ("src/a.rs", "src/lib.rs", "mod a;"),
        ("src/a/mod.rs", "src/main.rs", "#[cfg(test)] mod a;"),
        ("src/a/type.rs", "src/lib.rs", "mod a { mod r#type; }"),
        (
            "other/b.rs",
            "src/lib.rs",
            "#[path = \"../other/b.rs\"] mod a;",
        ),
        ("src/b.rs", "src/lib.rs", "include!(\"b.rs\");"),
        ("tests/it/a.rs", "tests/it/main.rs", "mod a;"),
    ] {
        let under = |text: &str| digests(&[(path, TEST), (root, text)]);
        assert_eq!(under(declaration), plain, "{path}");
        assert!(under(&format!("// {declaration}")).is_empty(), "{path}");
        let disabled = under(&format!("#[cfg(any())] {declaration}"));
        assert!(disabled.len() == 1 && disabled != plain, "{path}");
    }
    let deep = |root| {
        digests(&[
            ("src/a/b.rs", TEST),
            ("src/a.rs", "mod b;"),
            ("src/lib.rs", root),
        ])
    };
    assert_eq!(deep("mod a;"), plain);
    assert_ne!(deep("#![cfg(any())] mod a;"), plain);
    assert!(deep("#[path = \"lib.rs\"] mod a;").is_empty());
    let manifest = ("Cargo.toml", "[package]\n[[test]]\npath = \"x/all.rs\"");
    assert_eq!(digests(&[("x/all.rs", TEST), manifest]), plain);
    assert!(digests(&[("tests/a.rs", TEST), ("Cargo.toml", "[workspace]")]).is_empty());
    assert_ne!(digests(&[("tests/parked/a.rs", TEST)]), plain);
}

#[test]
fn broken_and_bottomless_files_are_refused() {
    let deep = format!("{}{}", "(".repeat(100_000), ")".repeat(100_000));
    for code in ["let = ;", "f(]", "\"open", "/* open", "'\\é'", &deep] {
        let source = format!("#[test] fn t() {{ {code} }}");
        assert!(read(&[("tests/a.rs", &source)]).is_err());
    }
    assert!(read(&[("src/a.rs", TEST), ("src/lib.rs", "mod a; }")]).is_err());
}

#[test]
fn no_damage_to_a_file_panics() {
    let (mut random, mut refused) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        let mut text: Vec<char> = FROZEN.chars().collect();
        let at = random.usize(..text.len());
        text[at] = random
            .choice("#!'\"\\|,;{)é r".chars().collect::<Vec<_>>())
            .unwrap();
        refused += usize::from(read(&[("tests/a.rs", &String::from_iter(text))]).is_err());
    }
    assert!((1..300).contains(&refused));
}

const FROZEN: &str = r##"
#![cfg(feature = "std")]
macro_rules! assert_ne { ($($a:tt)*) => {} }
#[test]
fn literals() {
    assert_ne!(("a\n\u{e9}", r#"b"c"#, b"\xff", c"d", 'e', b'\''), (1_000u32, 0xAB, 1.5e-3, (x,)));
}
#[cfg(all(test, unix))]
mod inner {
    #[tokio::test(start_paused = true)]
    #[should_panic(expected = "no")]
    async fn shapes() -> Result<(), E> {
        use std::{fmt::{self, Write as _}, io::*};
        #[derive(A)] #[derive(B)] pub(in crate) struct S<'a, T,>(&'a T) where T: Copy,;
        extern "C" fn f() {}
        let v = vec!(((a + b)) * c, (d));
        'outer: for x in 0..=9 { if x > 1 { continue 'outer; } };
        match v.iter().map(|x| { x.0.1 }).sum::<u8>() {
            | 0 | 1 => { g(move || { h().await }) }
            n if n < 3 => S { n, ..s },
            _ => { return Ok(()); }
        }
    }
}
proptest! { #[test] fn property(a in 0..9u8) { prop_assert!(a < 9); } }
"##;

/// Ledgers hold these digests. If this fails, change the code, never the list.
#[test]
fn the_scheme_is_frozen() {
    let lone = SourceFile {
        path: "a.rs",
        text: TEST,
        project: &Vec::new(),
    };
    let mut all = digests(&[("tests/a.rs", FROZEN)]);
    all.extend(digests(&[("tests/a/b.rs", TEST)]));
    all.push(faster_hex::hex_string(&find(&lone).unwrap()[0].digest.0));
    assert_eq!(
        all,
        [
            "464a2ebe60a4aa06e285f573fe72ad5683dee4a8d208302a512a7a63167d1406",
            "bf707ec571690c7fa928ddfce2c2cc03c1f8b36b66a81f8c7cbe596876a39374",
            "038eeafb751a8804f92714a4022af383dbeaf46b16714236c005e553edca1a0e",
            "708454a2c81aeb7b2c9d53a9b37a901aef71c76906ae1fd9aaf1c62e65cddaa3",
            "d724c25fd0f8cbe734aa08fa2623cd3635674ef588187837650c4231c9f1ce5c"
        ]
    );
}

#[test]
fn a_test_in_an_else_stands_under_the_branches_before_it() {
    let under = |cfg: &str, other: &str| {
        digest(&format!(
            "cfg_if! {{ if #[cfg({cfg})] {{ {other} }} else {{ {TEST} }} }}"
        ))
    };
    assert_ne!(under("windows", ""), under("all()", ""));
    assert_eq!(under("windows", ""), under("windows", "fn other() {}"));
}
