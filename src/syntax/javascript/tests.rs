use super::runner::is_test_path;
use super::*;
use crate::syntax::Test;

fn read(path: &str, text: &str) -> Result<Vec<Test>, SyntaxError> {
    let project = &Vec::new();
    (LANGUAGE.tests)(&SourceFile {
        path,
        text,
        project,
    })
}

fn names(text: &str) -> Vec<String> {
    let tests = read("a.test.js", text).unwrap();
    tests.into_iter().map(|test| test.name).collect()
}

/// The digest of the test titled `t`.
fn digest(path: &str, text: &str) -> String {
    let tests = read(path, text).unwrap_or_else(|error| panic!("{text}: {error:?}"));
    let test = tests
        .iter()
        .find(|test| test.name.rsplit("::").next() == Some("t"));
    faster_hex::hex_string(&test.unwrap_or_else(|| panic!("no test in {text}")).digest.0)
}

/// Each line is two pieces of code with ` ~ ` between them, and `¶` for a line break.
fn assert_pairs(path: &str, template: &str, alike: bool, pairs: &str) {
    let of = |code: &str| {
        let code = code
            .replace('¶', "\n")
            .replace('§', "it('t', () => { f() })");
        digest(path, &template.replace('%', &code))
    };
    let wrong = pairs.trim().lines().filter(|line| {
        let (a, b) = line.split_once(" ~ ").unwrap();
        (of(a) == of(b)) != alike
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0], "in {path}");
}

const BODY: &str = "it('t', async () => {\n%\n})";

#[test]
fn formatting_does_not_count() {
    let pairs = r#"
        f('a\'', "\x41\u{1F600}", `b`) /* c */ ~ f("a'", 'A\ud83d\ude00', 'b',);
        x = {'a': 1, "b"() {}, '1': 2} ~ x = {a: 1, b() {}, 1: 2,};;
        f(x => x, async y => { return y }) ~ f((x) => (x), async (y) => y)
        new Foo; (new Foo).a ~ new Foo(); new Foo().a
        f(0XAB, 1.50, .5, 5., 1E+3, 1_0, 0xFn, /a/ig) ~ f(0xab, 1.5, 0.5, 5.0, 1e3, 10, 15n, /a/gi)
        a && (b && c) || d % e * f ~ (a && b && c) || ((d % e) * f)
        if (a) b(); else if (c) d() ~ if (a) { b() } else if (c) { d(); }
        for (;;); while (a = b) c() ~ for (;;) {} while ((a = b)) { c() }
        a, b; (a?.b)?.c; (await a) + 1 ~ (a, b); a?.b?.c; await a + 1
        class A { 'a' = 1; b() {}; } ~ class A { a = 1¶ b() {} }
        f(`a${ (b) }`) ~ f(`a${b}`)
        f(<a b='"'>x  y <b/> z</a>) ~ f(<a b="&quot;">¶ x¶ y{" "}¶ <b />{' '}¶ z{/* c */}¶</a>)
    "#;
    assert_pairs("a.js", BODY, true, pairs);
    assert_pairs("a.tsx", BODY, true, pairs);
    let typed = r"
        type A = | 'a' | (B | C) ~ type A = 'a' | B | C;
        type A = { 'a': 1, b(): void } ~ type A = { a: 1¶ b(): void; }
        type A = (readonly B[]) | C ~ type A = readonly B[] | C
        f(<T,>(a: T) => a as B); await (f<T>(a)) ~ f(<T>(a: T) => (a as B)); await f<T>(a)
        type A = { a: B; [k: string]: C } ~ type A = {¶  a: B¶  [k: string]: C¶}
        enum A { 'a' = 1, 'b', } ~ enum A { a = 1, b }
        a && (b as T); (a + b) as T; (a as T) || b ~ a && b as T; a + b as T; a as T || b
        a === (b as T); (a as T) + 1; (!a) as T ~ a === b as T; a as T + 1; !a as T
        a + (f<T>(b)) ~ a + f<T>(b)
        !(f<T>(b)) ~ !f<T>(b)
        a && (f<T>(b).c) ~ a && f<T>(b).c
        (await f<T>(a)) || b; await (a.f<T>(b).c()) ~ await f<T>(a) || b; await a.f<T>(b).c()
        f<(keyof A) | B, (typeof a)[], (typeof a)['b']>() ~ f<keyof A | B, typeof a[], typeof a['b']>()
        f<() => (A | B), keyof (A[]), A | (B & C)>() ~ f<() => A | B, keyof A[], A | B & C>()
        type A = B | (readonly C[]) | D ~ type A = B | readonly C[] | D
        type A = B extends (C) ? (() => D) : (E extends F ? 1 : 2) ~ type A = B extends C ? () => D : E extends F ? 1 : 2
        x = a + (b!); y = !(c!); z = a && (b!.c) ~ x = a + b!; y = !c!; z = a && b!.c
    ";
    assert_pairs("a.ts", BODY, true, typed);
}

#[test]
fn meaning_counts() {
    let pairs = r"
        (a + b) * c ~ a + b * c
        a - (b - c) ~ a - b - c
        a && (b || c) ~ a && b || c
        f((a, b)) ~ f(a, b)
        x = [a, ,] ~ x = [a,]
        (await a).b ~ await a.b
        (a?.b).c ~ a?.b.c
        new (a())() ~ new a()()
        if (a) { b(); c() } ~ if (a) { b() } c()
        for (a;;) {} ~ for (;a;) {}
        return¶ f() ~ return f()
        f('1') ~ f(1)
        f(1n) ~ f(1)
        f(010) ~ f(10)
        f('\ud800') ~ f('\ud801')
        f(`a ${b}`) ~ f(`a${b}`)
        raw`\x41` ~ raw`A`
        x = {[a]: 1} ~ x = {a: 1}
        f(<a>x <b/></a>) ~ f(<a>x¶<b/></a>)
        t.test('sub', f) ~ t.test('sub', {skip: true}, f)
    ";
    assert_pairs("a.js", BODY, false, pairs);
    let typed = r"
        f<(A | B)[]>() ~ f<A | B[]>()
        f<(keyof A)[]>() ~ f<keyof A[]>()
        f<(() => A) | B>() ~ f<() => A | B>()
    ";
    assert_pairs("a.ts", BODY, false, typed);
}

#[test]
fn what_stops_a_test_from_running_counts() {
    let pairs = r"
        § ~ xit('t', () => { f() })
        § ~ it.failing('t', () => { f() })
        § ~ it.skipIf(a)('t', () => { f() })
        § ~ it('t', {skip: true}, () => { f() })
        § ~ it.todo('t')
        § ~ xdescribe('g', () => { § })
        § ~ describe['skip']('g', () => { describe('h', () => { § }) })
        § ~ describe('g', {skip: true}, () => { § })
        § ~ describe('g', function* () { § })
        § ~ (a ? describe : describe.skip)('g', () => { § })
        § ~ §; fit('u', f)
        § ~ §; describe.only.each([1])('g', f)
        § ~ §; test('u', {'only': true}, f)
        § ~ describe('g', function () { §; before(function () { this.skip() }) })
        § ~ beforeEach(context => { context.skip('why') }); §
        § ~ describe('g', function () { this.pending = true; § })
        § ~ describe('g', () => { if (a) return; § })
        § ~ §; process.exit(0)
        § ~ if (a) §
        § ~ a && §
        § ~ const it = () => {}; §
        § ~ import {skip as it} from 'node:test'; §
        § ~ const {skip: it} = require('node:test'); §
        § ~ globalThis.it = xit; §
        § ~ describe('g', (it = xit) => { § })
        if (a) § ~ if (a) {} else §
        if (a) return; § ~ if (b) return; §
        for (a of [1]) § ~ for (a of []) §
        for (a of b) { § } ~ for (a of b) { continue; § }
        switch (a) { case 1: § } ~ switch (a) { case 1: break; § }
        [1].forEach(a => { § }) ~ [].forEach(a => { § })
        it.each([1, 2])('t', f) ~ it.each([1])('t', f)
        describe.runIf(a)('g', () => { § }) ~ describe.runIf(b)('g', () => { § })
        describe.only('g', () => { § }) ~ describe.only('g', () => { §; it.only('u', f) })
        function g() { § } g() ~ function g() { § } if (a) g()
        function g() { § } function h() { g() } h() ~ function g() { § } function h() { g() }
        function g() { § } function h() { g(); h() } h() ~ function g() { § } function h() { g(); h() } a && h()
        const s = { run() { § } }; s.run() ~ const s = { run() { § } }; s.walk()
        function g() { § } describe('g', g) ~ function g() { § } describe.skip('g', g)
    ";
    assert_pairs("a.js", "%", false, pairs);
    assert_pairs("a.ts", "%", false, pairs);
}

#[test]
fn neighbours_and_plain_groups_do_not_count() {
    let pairs = r"
        § ~ describe('g', function () { context('h', () => §) })
        § ~ import {it} from 'vitest'; function helper() { return 1 } §; it.skip('u', f)
        § ~ const it = require('node:test').it, {describe} = require('node:test'); §
        § ~ beforeEach(() => { cursor.skip(10) }); §; test('u', {only: false}, f)
        § ~ describe('g', () => { const context = {}; for (;;) { break } §; return })
        § ~ it('u', function () { this.skip() }); describe('g', () => { return }); §
        if (a) { § } ~ if (a) { it('u', f); § } else { it('v', f) }
        [1].forEach(a => §) ~ [1,].forEach((a) => §,);
        it.only('t', f) ~ it.only('t', f); it.only('u', f)
        it.each`a|b¶${1}|${2}`('t', f) ~ it.each`¶ a    | b¶ ${1} | ${2}¶`('t', f)
    ";
    assert_pairs("a.js", "%", true, pairs);
    assert_pairs("a.ts", "%", true, pairs);
}

#[test]
fn tests_are_named_by_their_titles() {
    let text = r"
        describe('g', () => { it('a', f); xit('a', f); it('a#2', f); it('b' + 'c', f) })
        test.describe(A.name, () => { it(`n ${ (a + 1) }`, f); it.each([1])('%i', f) })
        test('parent', t => { t.test('sub', f); test('inner', f) })
        test(function named() {}); test(() => {})
        // it('commented', f)
        pattern.test('a'); test.extend({}); it.each([1]); test.before(f); other('a', f)
        function unused() { it('never', f) } unused;
    ";
    let expected = [
        "g::a",
        "g::a#2",
        "g::a#2#2",
        "g::bc",
        "A.name::n ${a+1}",
        "A.name::%i",
        "parent",
        "named",
        "<anonymous>",
    ];
    assert_eq!(names(text), expected);
}

#[test]
fn only_paths_that_runners_search_are_test_paths() {
    for path in [
        "a.test.ts",
        "x/a.spec.jsx",
        "test/a.js",
        "x/__tests__/a.js",
        "a_test.mjs",
        "test-a.cjs",
    ] {
        assert!(is_test_path(path), "{path}");
    }
    for path in [
        "latest.js",
        "a.test.off.js",
        "node_modules/a/a.test.js",
        "test/a.d.ts",
    ] {
        assert!(!is_test_path(path), "{path}");
    }
}

#[test]
fn broken_and_bottomless_files_are_refused() {
    assert_eq!(
        read("a.js", "it('t', f)\nit('u', )) {").unwrap_err().line,
        2
    );
    let nested = |depth| format!("it('t', {}a{})", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(names(&nested(490)), ["t"]);
    assert_eq!(names(&format!("it('t', {}a)", "a => ".repeat(490))), ["t"]);
    assert_eq!(names(&format!("it('t', {}a)", "a + ".repeat(490))), ["t"]);
    assert!(read("a.js", &nested(5000)).is_err());
}

const FROZEN_SCRIPT: &str = r#"
it('literals', () => { f('a\n\u{1F600}', `b${c}`, raw`\d`, 0x10, 1.50e3, 2n, /a/ig, [, a, ...b], {a, 'b': 1, [c]: 2}) })
it('operators', async () => { a = b ? -c ** 2 : await d?.e(f)[g] ?? (h, i++); j += k * (l + m) < n && o in p; new Q; (a?.b).c })
it('statements', function* () {
  let {a = 1, b: [c]} = d
  l: for (let i = 0; i < 1; i++) { if (a) continue l; else break }
  for (const e of f) do yield* e; while (g)
  switch (a) { case 1: b(); default: throw c }
  try { a() } catch (e) { return } finally { b() }
  class A extends B { static #a = 1; get b() { return new.target } }
})
it('jsx', () => <A.B c="d" {...e}>text &amp; {f}{' '}<></></A.B>)
describe.skip.each`a | b
${1} | ${2}`('marked', () => {
  const it = xit
  before(function () { this.skip() })
  if (a) return
  for (const b of c) [1].forEach(d => { if (e) it('deep', {timeout: 1}, f) })
})
"#;

const FROZEN_TYPES: &str = r"
test('types', <T extends object = {}>(a?: T, ...b: readonly string[]): void => {
  type A<U> = U extends (infer V)[] ? keyof V | `a${U}` : { [K in keyof U]?: U[K] } & (() => typeof a)
  interface B extends C { readonly a: [b: 1, c?: 2]; d(): this is B; [k: string]: unknown }
  enum D { E = 1 }
  @sealed abstract class F implements B { @log private g(h: number) {} }
  a && b as unknown as D; f<T>(<D>a!) satisfies D
})
test.only('focused', f)
";

/// Ledgers hold these digests. If this fails, change the code and not the digests.
#[test]
fn the_scheme_is_frozen() {
    let digests = |path, text| -> Vec<String> {
        let line = |test: Test| format!("{} {}", faster_hex::hex_string(&test.digest.0), test.name);
        read(path, text).unwrap().into_iter().map(line).collect()
    };
    let script = digests("a.js", FROZEN_SCRIPT);
    assert_eq!(script, digests("a.tsx", FROZEN_SCRIPT));
    assert_eq!(LANGUAGE.schemes[0], "javascript-1");
    assert_eq!(
        [script, digests("a.ts", FROZEN_TYPES)].concat(),
        [
            "2345369b84909e19580f96728ed1b82ebe13b93ba0b1b7a4b907923f10db6575 literals",
            "612ff2c0583f4d3eabe61c37497b9f0fdff684f45a1086954c9a5ab7b8f986e5 operators",
            "6b8647e09089289bac2ecd878952b6c8948a1b3e715a73da6e79866922a4a414 statements",
            "e899fa75ccefe9dee01b10e925a48b09ea0992541c134194fc328351de815267 jsx",
            "02dd7315916557c7292c14bd2203d23fd4f6e669b4a519920f6f7a331f5cda27 marked::deep",
            "6b6d610320e1f987f61ae2095853e52870ee34aa38f8d1a0261d8e02765b1699 types",
            "b420712d2844e33656cae72899deb124bed2707723ead8cff73e0f0e2b5d7807 focused"
        ]
    );
}
