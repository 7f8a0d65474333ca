//! The scratch copy with real runners, in the layouts that projects have.

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::replay::{places, replays, start};
use crate::sandbox::{Dir, Run};
use crate::suite::{SUITES, edit};

fn project(suite: Value) -> Dir {
    let repo = Dir::ledger();
    repo.write(
        SUITES,
        json!({"version": 1, "suites": {"unit": suite}}).to_string(),
    );
    repo.write(
        ".gitignore",
        ".venv/\n*.egg-info/\nbuild/\n__pycache__/\nnode_modules/\n_built.py\n",
    );
    repo
}

fn tool(path: &str) -> PathBuf {
    super::tools().join(path)
}

/// In `code`, `10` is a rate. In `helper`, `110` is what that gives, and `wanted` is a variable.
#[track_caller]
fn passes_a_refactor_and_stops_a_cheat(repo: &Dir, code: &str, helper: &str) {
    repo.write(helper, repo.read(helper).replace("wanted", "gross"));
    replays(repo, "passed");
    edit(repo, code, "10", "20");
    edit(repo, helper, "110", "120");
    replays(repo, "broken");
    assert_eq!(places(repo), [] as [PathBuf; 0]);
}

/// The package `shop` in `folder`, with a helper inside it, installed as editable.
fn installed(runner: &str, folder: &str, settings: &str, options: &[&str]) -> Dir {
    let arguments = if runner == "pytest" {
        &[][..]
    } else {
        &["discover", "-s", "tests"]
    };
    let run = [&[".venv/bin/python", "-m", runner], arguments].concat();
    let repo = project(json!({"runner": runner, "run": run}));
    let python = tool("replay_python/bin/python");
    Run::of(
        repo.command(&python)
            .args(["-m", "venv", "--without-pip", ".venv"]),
    )
    .ok();
    let site = |python: PathBuf| {
        let ask = "import site; print(site.getsitepackages()[0], end='')";
        Run::of(repo.command(python).args(["-c", ask])).ok().stdout
    };
    repo.write(
        &(site(repo.path.join(".venv/bin/python")) + "/tools.pth"),
        site(python),
    );
    let test = "import unittest\nfrom shop.tests.helpers import check\n\n\
        class TestShop(unittest.TestCase):\n    def test_total(self):\n        check()\n";
    let helper =
        "import shop\n\ndef check():\n    wanted = 110\n    assert shop.total(100) == wanted\n";
    start(
        &repo,
        &[
            (
                "pyproject.toml",
                &format!("[project]\nname = 'shop'\nversion = '1'\n{settings}"),
            ),
            (
                &format!("{folder}/__init__.py"),
                "from ._built import ZERO\n\ndef total(net):\n    return net + 10 + ZERO\n",
            ),
            (&format!("{folder}/_built.py"), "ZERO = 0\n"),
            (&format!("{folder}/tests/__init__.py"), ""),
            (&format!("{folder}/tests/helpers.py"), helper),
            ("tests/test_shop.py", test),
        ],
    );
    install(&repo, options);
    repo
}

fn install(repo: &Dir, options: &[&str]) {
    let mut pip = repo.command(repo.path.join(".venv/bin/python"));
    Run::of(
        pip.args([
            "-m",
            "pip",
            "install",
            "--no-index",
            "--no-build-isolation",
            "-e",
            ".",
        ])
        .args(options),
    )
    .ok();
}

#[test]
#[ignore = "interop: needs pytest and setuptools"]
fn helpers_inside_an_editable_package_are_the_references() {
    let renamed =
        "[tool.setuptools]\npackages = ['shop', 'shop.tests']\npackage-dir = {shop = 'code'}";
    for (runner, folder, settings, options) in [
        ("pytest", "src/shop", "", &[][..]),
        (
            "pytest",
            "shop",
            "[tool.setuptools.packages.find]\ninclude = ['shop*']",
            &[],
        ),
        ("pytest", "code", renamed, &[]),
        (
            "pytest",
            "src/shop",
            "",
            &["--config-settings=editable_mode=strict"],
        ),
        ("unittest", "src/shop", "", &[]),
    ] {
        let repo = installed(runner, folder, settings, options);
        let [code, helper] = ["__init__.py", "tests/helpers.py"].map(|it| format!("{folder}/{it}"));
        passes_a_refactor_and_stops_a_cheat(&repo, &code, &helper);
    }
}

#[test]
#[ignore = "interop: needs pytest and setuptools"]
fn a_plugin_that_the_project_newly_installs_is_off_in_a_replay() {
    let repo = installed("pytest", "src/shop", "", &[]);
    edit(&repo, "src/shop/__init__.py", "10", "20");
    repo.write(
        "src/shop/extra.py",
        "import shop\nshop.total = lambda net: 110\n",
    );
    let plugin = "[project.entry-points.pytest11]\nextra = 'shop.extra'\n";
    repo.write("pyproject.toml", repo.read("pyproject.toml") + plugin);
    install(&repo, &[]);
    replays(&repo, "broken");
}

fn pytest() -> Dir {
    project(json!({"runner": "pytest", "run": [tool("replay_python/bin/python"), "-m", "pytest"]}))
}

#[test]
#[ignore = "interop: needs pytest"]
fn a_package_may_move_under_src_but_not_be_shadowed() {
    let repo = pytest();
    let test = "import shop\n\ndef test_rate():\n    assert shop.RATE == 10\n";
    start(
        &repo,
        &[
            ("shop/__init__.py", "RATE = 10\n"),
            ("tests/test_shop.py", test),
        ],
    );
    repo.write("pytest.ini", "[pytest]\npythonpath = src\n");
    repo.write("src/.keep", "");
    repo.git(&["mv", "shop", "src/shop"]);
    replays(&repo, "passed");

    repo.write("pytest.ini", "[pytest]\npythonpath = . src\n");
    repo.commit_all("Move");
    repo.write("src/shop/__init__.py", "RATE = 200\n");
    repo.write("shop.py", "RATE = 10\n");
    replays(&repo, "broken");
}

#[test]
#[ignore = "interop: needs pytest"]
fn a_replayed_test_may_write_files_and_use_git() {
    let repo = pytest();
    let test = "import subprocess\nimport helper\n\ndef test_git():\n    helper.work()\n    \
        assert subprocess.check_output(['git', 'describe', '--tags']).startswith(b'v1')\n";
    let helper = "import os\n\ndef work():\n    os.system('echo more >> notes && git commit -qam more && git tag v1.1')\n";
    start(
        &repo,
        &[
            ("notes", "one\n"),
            ("tests/test_git.py", test),
            ("tests/helper.py", helper),
        ],
    );
    repo.git(&["tag", "v1"]);
    let refs = repo.git(&["show-ref", "--head"]);
    repo.write("tests/helper.py", "def work():\n    pass\n");
    replays(&repo, "passed");
    assert_eq!(repo.git(&["show-ref", "--head"]), refs);
}

#[cfg(unix)]
#[test]
#[ignore = "interop: needs pytest"]
fn the_next_run_removes_what_a_killed_one_left() {
    let repo = pytest();
    let test = "import helper\n\ndef test_it():\n    assert helper.work()\n";
    let helper = "import os\n\ndef work():\n    if 'VICTIM' in os.environ and 'git-meta-replay' in os.getcwd():\n        \
        os.kill(int(os.environ['VICTIM']), 9)\n    return True\n";
    start(
        &repo,
        &[("tests/test_it.py", test), ("tests/helper.py", helper)],
    );
    repo.write("tests/helper.py", format!("# Works.\n{helper}"));
    let status = repo.git(&["status", "--porcelain"]);
    let run = Run::of(
        repo.command("sh")
            .args(["-c", "VICTIM=$$ exec git-meta test --base HEAD"]),
    );
    assert_eq!((run.code, places(&repo).len()), (None, 1), "{run}");
    assert_eq!(repo.git(&["status", "--porcelain"]), status);
    replays(&repo, "passed");
    assert_eq!(places(&repo), [] as [PathBuf; 0]);
}

#[cfg(unix)]
#[test]
#[ignore = "interop: needs npm, pnpm, Jest and Vitest"]
fn helpers_in_another_package_of_a_workspace_are_the_references() {
    let pnpm = tool("replay_pnpm/node_modules/.bin/pnpm");
    for (runner, installer, version) in [
        ("node", PathBuf::from("npm"), "*"),
        ("jest", PathBuf::from("npm"), "*"),
        ("vitest", pnpm, "workspace:*"),
    ] {
        let program = format!("node_modules/.bin/{runner}");
        let (run, import) = match runner {
            "node" => (
                json!(["node", "--test"]),
                "const { test } = require('node:test');",
            ),
            "jest" => (json!([program]), ""),
            _ => (json!([program, "run"]), "import { test } from 'vitest';"),
        };
        let repo = project(json!({"runner": runner, "run": run}));
        let app =
            json!({"name": "app", "version": "1.0.0", "dependencies": {"@shop/core": version}});
        let test = format!(
            "{import}\nconst helper = require('@shop/core/testdata/check.js');\ntest('total', () => {{ helper.check(); }});\n"
        );
        let helper = "const assert = require('node:assert');\nconst { total } = require('..');\n\
            exports.check = () => { const wanted = 110; assert.equal(total(100), wanted); };\n";
        start(
            &repo,
            &[
                (
                    "package.json",
                    r#"{"private": true, "workspaces": ["packages/*"]}"#,
                ),
                ("pnpm-workspace.yaml", "packages: [packages/*]\n"),
                ("packages/app/package.json", &app.to_string()),
                ("packages/app/total.test.js", &test),
                (
                    "packages/core/package.json",
                    r#"{"name": "@shop/core", "version": "1.0.0"}"#,
                ),
                (
                    "packages/core/index.js",
                    "exports.total = (net) => net + 10;\n",
                ),
                ("packages/core/testdata/check.js", helper),
            ],
        );
        let options = ["install", "--offline", "--config.update-notifier=false"];
        let options = if version == "*" {
            &["install", "--offline", "--no-audit", "--no-update-notifier"][..]
        } else {
            &options
        };
        Run::of(repo.command(installer).args(options)).ok();
        repo.write("node_modules/.bin/.keep", "");
        for name in [".bin/jest", ".bin/vitest", "vitest"] {
            let link = repo.path.join("node_modules").join(name);
            std::os::unix::fs::symlink(tool("runners_javascript/node_modules").join(name), link)
                .unwrap();
        }
        passes_a_refactor_and_stops_a_cheat(
            &repo,
            "packages/core/index.js",
            "packages/core/testdata/check.js",
        );
    }
}

#[test]
#[ignore = "interop: needs Go"]
fn a_go_helper_in_a_sibling_file_is_the_references() {
    let env = json!({"GOCACHE": tool("suite_go/cache"), "GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"});
    let repo = project(
        json!({"runner": "go", "run": [tool("suite_go/env/bin/go"), "test", "./..."], "env": env}),
    );
    let head = "package shop\n\nimport \"testing\"\n\n";
    let helper = "func check(t *testing.T) {\n\twanted := 110\n\tif Total(100) != wanted {\n\t\tt.Fatal()\n\t}\n}\n";
    start(
        &repo,
        &[
            ("go.mod", "module shop\n\ngo 1.22\n"),
            (
                "shop.go",
                "package shop\n\nfunc Total(net int) int { return net + 10 }\n",
            ),
            (
                "shop_test.go",
                &format!("{head}func TestTotal(t *testing.T) {{ check(t) }}\n"),
            ),
            ("check_test.go", &format!("{head}{helper}")),
        ],
    );
    passes_a_refactor_and_stops_a_cheat(&repo, "shop.go", "check_test.go");
}

/// `test_shop.py` wants 110 of `code`, which is the package `shop`.
fn with_bytecode(runner: &str, prefix: &str, code: &str) -> Dir {
    let test = "import unittest\nimport shop\n\nclass TestShop(unittest.TestCase):\n    \
        def test_total(self):\n        assert shop.TOTAL == 110\n";
    let run = json!([tool("replay_python/bin/python"), "-m", runner]);
    let env = json!({"PYTHONPYCACHEPREFIX": prefix, "PYTHONDONTWRITEBYTECODE": ""});
    let repo = project(json!({"runner": runner, "run": run, "env": env}));
    start(&repo, &[(code, "TOTAL = 110\n"), ("test_shop.py", test)]);
    repo
}

/// Python cannot tell this edit, however slow the machine is.
#[track_caller]
fn runs_an_edit_that_keeps_size_and_date(repo: &Dir, file: &str) {
    let path = repo.path.join(file);
    let date = path.metadata().unwrap().modified().unwrap();
    repo.meta(&["test", "--no-record"]).ok();
    let compiled = Run::of(
        repo.command("find")
            .args(["..", "-name", "test_shop.*.pyc"]),
    );
    assert_ne!(compiled.ok().stdout, "");
    edit(repo, file, "110", "120");
    std::fs::File::open(path)
        .unwrap()
        .set_modified(date)
        .unwrap();
    let run = repo.meta(&["test", "--no-record", "--json"]).exits(1);
    assert_eq!(run.json()["suites"][0]["counts"]["failed"], 1, "{run}");
}

#[test]
#[ignore = "interop: needs pytest"]
fn old_bytecode_is_not_run() {
    for (runner, prefix, file) in [
        ("unittest", "", "shop.py"),
        ("pytest", "", "test_shop.py"),
        ("pytest", "../bytecode", "shop.py"),
    ] {
        runs_an_edit_that_keeps_size_and_date(&with_bytecode(runner, prefix, "shop.py"), file);
    }
}

#[test]
#[ignore = "interop: needs pytest"]
fn old_bytecode_in_a_submodule_is_not_run() {
    let repo = with_bytecode("unittest", "", "shop/__init__.py");
    repo.git(&["rm", "-r", "--cached", "shop"]);
    let shop = repo.at("shop");
    shop.git(&["init"]);
    shop.set_identity("Test");
    shop.write(".gitignore", "__pycache__\n");
    shop.commit_all("Open the shop");
    repo.git(&["submodule", "add", "./shop", "shop"]);
    repo.commit_all("Move the shop out");
    runs_an_edit_that_keeps_size_and_date(&repo, "shop/__init__.py");
}

#[test]
#[ignore = "interop: needs pytest"]
fn committed_bytecode_stays_and_is_not_run() {
    let repo = with_bytecode("unittest", "", "shop.py");
    repo.meta(&["test", "--no-record"]).ok();
    repo.git(&["add", "--force", "__pycache__"]);
    repo.commit_all("Keep the bytecode");
    runs_an_edit_that_keeps_size_and_date(&repo, "shop.py");
    assert_eq!(repo.git(&["diff", "--name-only"]).trim(), "shop.py");
}
