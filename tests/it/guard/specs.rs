//! Reading specs: one digest in every format, and no guess where code would run.

use serde_json::{Value, json};

use crate::sandbox::{Dir, Run};

const NAME: &str = "retry-window-follows-retention";
/// Ledgers hold digests like this one, so it must never change.
const DIGEST: &str = "e592834537081df77d7bbc979a10521952b364b7f7f445b6ef53fe35f0656aac";

const YAML: &str = "\
name: retry-window-follows-retention
stepOrigin: 1624
invariantKind: equals-sweep
sweepVariable: RETENTION_DAYS
sweepValues: [7, 30, 90]
pathologyShape: window stays 30
correctShape: window equals retention
run: [python3, scripts/window.py]
extract: /window
";

const TYPESCRIPT: &str = r#"
import type { Guard } from "./types";

const DAYS = [7, 3 * 10] as const;
const stepOrigin: number = 1_624;
const SHAPES = Object.freeze({
  pathologyShape: `window\x20stays ${15 + 15}`,
  correctShape: ["window", 'equals', "ret\u{65}ntion"].join(" "),
});
const words = { kind: "equals" };

export const guard: Guard<number> = {
  // The comment is not part of it.
  name: "retry-window-" + 'follows-' + `retention`,
  stepOrigin,
  "invariantKind": (words.kind + "-sweep") as Kind,
  invariantExpected: undefined,
  ["sweep" + "Variable"]: <string>"RETENTION_DAYS",
  sweepValues: [...DAYS, /* a quarter */ 0x5a,],
  ...SHAPES,
  description: describe(),
  async run(days: number) { const DAYS = []; DAYS.push(days); return DAYS; },
  extract: (result) => result.window,
} satisfies Guard<number>;

export function describe() { return "text"; }
export default guard;
"#;

fn example() -> Value {
    json!({
        "name": NAME,
        "stepOrigin": 1624,
        "invariantKind": "equals-sweep",
        "sweepVariable": "RETENTION_DAYS",
        "sweepValues": [7, 30, 90],
        "pathologyShape": "window stays 30",
        "correctShape": "window equals retention",
    })
}

fn bind(file: &str, text: &str) -> (Dir, Run) {
    let repo = Dir::ledger();
    repo.write(file, text);
    let run = repo.meta(&["guard", "bind"]);
    (repo, run)
}

#[track_caller]
fn assert_binds_the_example(file: &str, text: &str) {
    let (repo, run) = bind(file, text);
    let run = run.ok().never_says("warning");
    run.says("1 new binding, 0 already present");
    let entry = repo.meta(&["log", "-n", "1", "--json"]).ok().json();
    assert_eq!(entry["payload"]["specDigest"], DIGEST, "{text}");
    let again = repo.meta(&["guard", "bind"]).ok();
    again.says("0 new bindings, 1 already present");
}

#[test]
fn the_example_has_one_digest_in_every_format() {
    assert_binds_the_example("a.guard.yaml", YAML);
    assert_binds_the_example("a.guard.yml", &YAML.replace('\n', "\r\n"));
    assert_binds_the_example("a.guard.json", &format!("{:#}", example()));
    assert_binds_the_example("a.guard.ts", TYPESCRIPT);
}

#[test]
fn every_way_of_exporting_is_read() {
    for module in [
        "export default SPEC;",
        "export default [SPEC];",
        "const a = SPEC; export { a as guard };",
        "module.exports = SPEC;",
        "exports.guard = Object.freeze(SPEC);",
        "const guard = SPEC; module.exports = { guard, helper() {} };",
        "export const a = SPEC; a.run = () => 1; export const b = compute();",
    ] {
        let module = module.replace("SPEC", &example().to_string());
        assert_binds_the_example("a.guard.js", &module);
    }
}

#[test]
fn what_needs_running_code_is_an_error_that_names_its_line() {
    let spec = |value: &str| format!("export const g = {{ name: 'a', sweepValues: {value} }};");
    let second_line_is_at_fault = [
        format!("\n{}", spec("range(3)")),
        format!("\n{}", spec("[1, `${process.env.N}`]")),
        format!("\n{}", spec("[9007199254740993]")),
        format!("\n{}", spec("['\\ud800']")),
        format!("\n{}", spec("[1], ...imported")),
        format!("\n{}", spec("[1], [key()]: 2")),
        format!("\n{}", spec("[1], get stepOrigin() { return 1 }")),
        format!("\n{}", spec("[1")),
        format!("import {{ V }} from './v';\n{}", spec("V")),
        format!("let V = [1];\n{}", spec("V")),
        format!("const V = W;\nconst W = V; {}", spec("V")),
        format!("const V = [1, 2];\nV.pop(); {}", spec("V")),
        format!("const V = [1, 2], W = V;\nW.length = 1; {}", spec("V")),
        format!("{}\ng.sweepValues = [];", spec("[1]")),
        format!("{}\ng.sweepValues[0]++;", spec("[1]")),
        format!("{}\ndelete (g as any).sweepValues;", spec("[1]")),
        format!("{}\nObject.assign(g, other);", spec("[1]")),
        format!(
            "{}\nexport const h = define({{ stepOrigin: 2 }});",
            spec("[1]")
        ),
        "\nmodule.exports = {}; module.exports = { name: 'a' };".to_owned(),
        "module.exports = { name: 'a', stepOrigin: 1 };\nmodule.exports.stepOrigin = 2;".to_owned(),
    ];
    let repo = Dir::ledger();
    for module in second_line_is_at_fault {
        repo.write("a.guard.ts", &module);
        let run = repo.meta(&["guard", "bind"]);
        assert!(
            run.stderr.contains("a.guard.ts: line 2:"),
            "{module}\n{run}"
        );
        run.exits(2);
    }
}

#[test]
fn constants_cannot_grow_without_end() {
    for (next, limit) in [
        ("[cN, cN]", "8 MiB"),
        ("cN + cN", "8 MiB"),
        ("cN", "limit of 150"),
    ] {
        let count = if next == "cN" { 5000 } else { 50 };
        let line = |n: usize| {
            format!(
                "const c{} = {};\n",
                n + 1,
                next.replace('N', &n.to_string())
            )
        };
        let constants: String = (0..count).map(line).collect();
        let module = format!(
            "const c0 = 'x';{constants}export default {{ name: 'a', stepOrigin: c{count} }}"
        );
        bind("a.guard.js", &module).1.exits(2).says(limit);
    }
}

#[test]
fn a_spec_needs_a_name_in_kebab_case() {
    for (file, text, problem) in [
        (
            "a.guard.yaml",
            "\nname: My Guard",
            "line 2: 'name' must be text in kebab-case",
        ),
        (
            "a.guard.json",
            "{\n\"name\": \"a--b\"}",
            "line 2: 'name' must be text in kebab-case",
        ),
        ("a.guard.yaml", "nmae: a", "is 'nmae' meant to be 'name'?"),
        ("a.guard.json", "[]", "must be a JSON object"),
        ("a.guard.js", "const a = 1;", "exports no guard spec"),
    ] {
        bind(file, text).1.exits(2).says(file).says(problem);
    }
}

#[test]
fn likely_slips_are_warnings() {
    let text = "name: a\nsweepValue: [1]\nx-owner: me\ninvariantExpected: 3.10\n";
    let run = bind("a.guard.yaml", text).1.ok().never_says("x-owner");
    run.says("line 2: unknown key 'sweepValue'")
        .says("did you mean 'sweepValues'?")
        .says("line 4: a number in 'invariantExpected' loses its spelling");
}

#[test]
fn only_the_digested_fields_can_drift() {
    let (repo, _) = bind("a.guard.json", &example().to_string());
    let verify_with = |key: &str| {
        let mut spec = example();
        spec[key] = "changed".into();
        repo.write("a.guard.json", spec.to_string());
        repo.meta(&["verify"])
    };
    for key in [
        "stepOrigin",
        "invariantKind",
        "invariantExpected",
        "sweepVariable",
        "sweepValues",
        "pathologyShape",
        "correctShape",
    ] {
        verify_with(key).exits(1).says(&format!("DRIFTED: {NAME}"));
    }
    verify_with("name")
        .exits(1)
        .says(&format!("MISSING: {NAME}"));
    for key in ["run", "extract", "description", "timeout_sec"] {
        verify_with(key).ok().says("1 bound, 1 intact");
    }
}

#[test]
fn two_specs_cannot_share_a_name() {
    let (repo, _) = bind("a.guard.yaml", YAML);
    repo.write("b/b.guard.ts", TYPESCRIPT);
    for command in [&["guard", "bind"][..], &["guard", "run"], &["verify"]] {
        let run = repo.meta(command).exits(2);
        run.says("a.guard.yaml").says("b/b.guard.ts");
    }
}

#[test]
fn a_change_through_an_object_that_holds_the_value_is_seen() {
    for (holder, change) in [("{ v }", "all.v.pop()"), ("{ k: v }", "all.k[0] = 1")] {
        let spec = "export default { name: 'a', sweepValues: v }";
        let module = format!("const v = [7, 30];\nconst all = {holder};\n{change};\n{spec}");
        bind("a.guard.js", &module).1.exits(2).says("line 3");
    }
}

#[test]
fn yaml_alters_no_number_and_no_argument() {
    bind("a.guard.yaml", "name: a\nsweepValues: [1e-400]")
        .1
        .exits(2)
        .says("1e-400");
    let spec = "name: a\ninvariantKind: equals\ninvariantExpected: 'True'\nrun: [echo, True]";
    bind("a.guard.yaml", spec).0.meta(&["guard", "run"]).ok();
}
