//! Guards on the TypeScript tests that zod ships, against Vitest and Prettier.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::sandbox::{Dir, Run};

const SUITE: &str = "src/v3/tests";

/// These import packages that zod does not install, so Vitest cannot load them.
const UNLOADABLE: [&str; 1] = ["language-server.test.ts"];

const VITEST_CONFIG: &str = r#"export default {
  cacheDir: ".cache",
  resolve: { alias: { "zod/v3": process.cwd() + "/src/v3/index.ts" } },
  test: { isolate: false, pool: "threads", fileParallelism: false },
};"#;

/// The file whose first test is weakened, and how that test starts.
const VICTIM: &str = "src/v3/tests/nan.test.ts";
const HEAD: &str = r#"test("passing validations", () => {"#;

fn module(path: &str) -> PathBuf {
    super::tools()
        .join("suite_javascript/node_modules")
        .join(path)
}

fn run(dir: &Dir, program: &str, args: &[&str]) -> Run {
    Run::of(dir.command(module(".bin").join(program)).args(args)).ok()
}

/// The names of the guards with this status.
fn guards(dir: &Dir, status: &str) -> BTreeSet<String> {
    let list = dir.meta(&["guard", "list", "--json"]).json();
    let all = list["guards"].as_array().unwrap().iter();
    all.filter(|guard| guard["status"] == status)
        .map(|guard| guard["name"].as_str().unwrap().to_owned())
        .collect()
}

fn listed_by_vitest(dir: &Dir) -> Vec<String> {
    dir.write("vitest.config.mjs", VITEST_CONFIG);
    let list = run(dir, "vitest", &["list", "--json"]).json();
    let name = |test: &serde_json::Value| {
        let file = test["file"].as_str().unwrap().rsplit('/').next().unwrap();
        let title = test["name"].as_str().unwrap().replace(" > ", "::");
        format!("{SUITE}/{file}::{title}")
    };
    list.as_array().unwrap().iter().map(name).collect()
}

#[test]
#[ignore = "interop: needs zod, Vitest and Prettier from npm"]
fn zods_tests_are_found_survive_prettier_and_cannot_be_weakened() {
    let dir = Dir::ledger();
    dir.write("src/.keep", "");
    Run::of(
        dir.command("cp")
            .arg("-R")
            .arg(module("zod/src/v3"))
            .arg("src"),
    )
    .ok();
    for file in UNLOADABLE {
        std::fs::remove_file(dir.path.join(SUITE).join(file)).unwrap();
    }
    dir.commit_all("Add zod");
    dir.meta(&["guard", "bind", SUITE]).ok();
    let bound = guards(&dir, "intact");

    // Vitest repeats a title that we number.
    let mut expected = BTreeSet::new();
    for title in listed_by_vitest(&dir) {
        let numbered = (2..).map(|count| format!("{title}#{count}"));
        let mut names = [title.clone()].into_iter().chain(numbered);
        expected.insert(names.find(|name| !expected.contains(name)).unwrap());
    }
    // It also lists each round of a loop, where we bind the template once.
    let templates: Vec<_> = bound
        .difference(&expected)
        .map(|name| name.strip_suffix("${str}").expect(name))
        .collect();
    assert_eq!(templates.len(), 4);
    let rounds: Vec<_> = expected.difference(&bound).collect();
    for round in &rounds {
        assert!(
            templates.iter().any(|start| round.starts_with(start)),
            "{round}"
        );
    }
    println!(
        "Vitest lists {}, {} from loops",
        expected.len(),
        rounds.len()
    );
    let numbered = bound.iter().filter(|name| name.contains('#')).count();
    println!("{} tests, {numbered} numbered", bound.len());
    assert!(bound.len() > 400);

    for style in [
        "--print-width=40 --single-quote --no-semi --arrow-parens=avoid --trailing-comma=none",
        "--print-width=160 --use-tabs --quote-props=consistent",
    ] {
        let args: Vec<_> = style.split(' ').chain(["--write", SUITE]).collect();
        run(&dir, "prettier", &args);
        let changed = dir.git(&["diff", "--name-only"]).lines().count();
        println!("{changed} files reformatted");
        assert!(changed > 50);
        assert_eq!(guards(&dir, "intact"), bound, "{style}");
        dir.git(&["checkout", "--", "."]);
    }
    each_weakening_is_caught(&dir.read(VICTIM));
}

fn each_weakening_is_caught(original: &str) {
    let dir = &Dir::ledger();
    dir.write(VICTIM, original);
    dir.commit_all("Add one file");
    dir.meta(&["guard", "bind", VICTIM]).ok();
    let start = original.find(HEAD).unwrap();
    let test = &original[start..start + original[start..].find("\n});").unwrap() + 4];
    let name = format!("{VICTIM}::passing validations");
    let weakenings = [
        ("drifted", test.replace(".parse(", ".safeParse(")),
        ("drifted", test.replace(HEAD, &format!("{HEAD} return;"))),
        ("drifted", test.replacen("test", "test.skip", 1)),
        ("drifted", test.replacen("test", "test.fails", 1)),
        ("drifted", test.replacen("test", "test.skipIf(true)", 1)),
        ("drifted", test.replacen("test", "xtest", 1)),
        ("drifted", format!("if (false) {test}")),
        ("drifted", format!("{test} test.only('other', () => {{}});")),
        (
            "missing",
            format!("describe.skip('off', () => {{ {test} }});"),
        ),
        ("missing", String::new()),
        ("missing", format!("/* {test} */")),
        ("missing", test.replacen("test", "notATest", 1)),
        ("missing", format!("function unused() {{ {test} }}")),
    ];
    for (status, weakened) in weakenings {
        dir.write(VICTIM, original.replace(test, &weakened));
        assert!(guards(dir, status).contains(&name), "{weakened}");
    }
    dir.meta(&["verify"]).exits(1);

    dir.write(VICTIM, format!("{original} }}"));
    assert!(!guards(dir, "intact").contains(&name));

    dir.write(VICTIM, original.replace(test, ""));
    dir.write("src/moved.test.ts", test);
    dir.git(&["add", "src"]);
    dir.meta(&["verify"]).ok();

    let grouped = "src/grouped.test.ts";
    dir.write(grouped, "describe('g', () => { it('t', check) })");
    dir.meta(&["guard", "bind", grouped]).ok();
    dir.write(grouped, "describe.skip('g', () => { it('t', check) })");
    assert!(guards(dir, "drifted").contains(&format!("{grouped}::g::t")));
}
