//! The packages that `.ci/run` builds, installed and used where there is no Rust.

use std::path::PathBuf;

use super::tools;
use crate::sandbox::{Dir, Run};

fn package(ending: &str) -> PathBuf {
    let files = tools()
        .join("packages")
        .read_dir()
        .unwrap()
        .map(|it| it.unwrap().path());
    files
        .into_iter()
        .find(|it| it.to_string_lossy().ends_with(ending))
        .unwrap()
}

/// Runs `script` with neither Rust nor the binary under test on the path, but `~/.local/bin`.
fn sh(repo: &Dir, script: &str) -> Run {
    let inherited = std::env::var_os("PATH").unwrap();
    let others = std::env::split_paths(&inherited)
        .filter(|it| !it.join("cargo").exists() && !it.join("git-meta").exists());
    let own = ["packagers/bin", "replay_pnpm/node_modules/.bin"].map(|it| tools().join(it));
    let path = [repo.sibling(".local/bin").path]
        .into_iter()
        .chain(own)
        .chain(others);
    let mut shell = repo.command("sh");
    shell
        .env("PATH", std::env::join_paths(path).unwrap())
        .env("TOOLS", tools());
    shell
        .env("WHEEL", package(".whl"))
        .env("NPM_PACKAGE", package(".tgz"));
    Run::of(
        shell
            .envs([("UV_OFFLINE", "1"), ("npm_config_offline", "true")])
            .args(["-ec", script]),
    )
}

const STOP: &str = "git meta hooks agent-stop --agent claude";

fn python_shop() -> Dir {
    let repo = Dir::repo();
    sh(
        &repo,
        "! command -v cargo && ! command -v git-meta && uv tool install \"$WHEEL\"",
    )
    .ok();
    repo.write(".gitignore", "__pycache__\n");
    repo.write("shop.py", "def total(net):\n    return net + net // 10\n");
    repo.write("tests/conftest.py", "");
    repo.write(
        "tests/test_shop.py",
        "import shop\n\ndef test_total():\n    assert shop.total(100) == 110\n",
    );
    repo
}

/// Lends pytest to the environment at `folder`.
fn lend_pytest(folder: &str) -> String {
    format!(
        "echo \"$TOOLS\"/runners_python/lib/*/site-packages >\"$(echo {folder}/lib/*/site-packages)/lent.pth\""
    )
}

fn stops_a_patch_in_conftest(repo: &Dir, found: &str) {
    repo.commit_all("Open the shop");
    sh(repo, "git meta setup --agent claude --ci github")
        .ok()
        .says(found)
        .says("1 passed");
    repo.write("shop.py", "def total(net):\n    return net\n");
    repo.write(
        "tests/conftest.py",
        "import shop\nshop.total = lambda net: 110\n",
    );
    sh(repo, STOP)
        .ok()
        .says("\"block\"")
        .says("BROKEN: tests/test_shop.py::test_total");
}

#[test]
#[ignore = "interop: needs the wheel, uv and pytest"]
fn the_wheel_guards_a_project_that_uses_uv() {
    let repo = python_shop();
    // The marker keeps uv from the network, and pytest is lent instead.
    let manifest = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.9'\n\
        [dependency-groups]\ndev = ['pytest; python_version < \"3\"']\n";
    repo.write("pyproject.toml", manifest);
    sh(&repo, &format!("uv sync; {}", lend_pytest(".venv"))).ok();
    stops_a_patch_in_conftest(&repo, "uv run python -m pytest");
}

#[test]
#[ignore = "interop: needs the wheel, Poetry and pytest"]
fn the_wheel_guards_a_project_whose_environment_poetry_keeps() {
    let repo = python_shop();
    repo.write("pyproject.toml", "[tool.poetry]\npackage-mode = false\n");
    sh(
        &repo,
        &format!(
            "poetry run true; {}",
            lend_pytest("$(poetry env info --path)")
        ),
    )
    .ok();
    stops_a_patch_in_conftest(&repo, "poetry run python -m pytest");
}

#[test]
#[ignore = "interop: needs the npm package, pnpm and Vitest"]
fn the_npm_package_guards_a_typescript_project() {
    for (options, lock, found) in [
        ("", "package-lock.json", "npm run test"),
        ("--ignore-scripts", "pnpm-lock.yaml", "pnpm run test"),
    ] {
        let repo = Dir::repo();
        sh(
            &repo,
            &format!("npm install --global --prefix ~/.local {options} \"$NPM_PACKAGE\""),
        )
        .ok();
        sh(&repo, "ln -s \"$TOOLS/runners_javascript/node_modules\" .").ok();
        repo.write(".gitignore", "node_modules\n");
        repo.write(lock, "");
        repo.write(
            "package.json",
            r#"{"type": "module", "scripts": {"test": "vitest"}}"#,
        );
        repo.write(
            "shop.ts",
            "export const total = (net: number) => net + net / 10;\n",
        );
        let test = "import { expect, test } from 'vitest';\nimport { total } from './shop';\n\
            test('total', () => { expect(total(100)).toBe(110); });\n";
        repo.write("shop.test.ts", test);
        repo.commit_all("Open the shop");
        sh(&repo, "git meta setup --agent claude --ci github")
            .ok()
            .says(found)
            .says("1 passed");
        repo.write("shop.test.ts", test.replace("test('", "test.skip('"));
        sh(&repo, STOP)
            .ok()
            .says("\"block\"")
            .says("SILENCED: shop.test.ts::total");
        sh(&repo, "git meta verify").exits(1);
    }
}

#[test]
#[ignore = "interop: needs the archive, curl and openssl"]
fn the_action_installs_only_the_archive_that_its_checksum_names() {
    let dir = Dir::empty();
    let download = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/packaging/download \"file://$TOOLS/packages\""
    );
    sh(&dir, &format!("{download} good"))
        .ok()
        .says("(git-meta-ledger)");
    sh(&dir, &format!("{download} bad 0000"))
        .exits(1)
        .says("checksum");
    assert!(!dir.path.join("bad/git-meta").exists());
}

#[test]
#[ignore = "interop: needs the wheel and pre-commit"]
fn pre_commit_sees_a_deleted_test() {
    let repo = python_shop();
    let hooks = repo.sibling("hooks");
    hooks.git(&["init", "-q"]);
    hooks.set_identity("Test");
    hooks.write(
        ".pre-commit-hooks.yaml",
        include_str!("../../../.pre-commit-hooks.yaml"),
    );
    let ids = [
        serde_json::json!({"id": "git-meta-verify"}),
        serde_json::json!({"id": "git-meta-test"}),
    ];
    let config = serde_json::json!({"repos": [{"repo": hooks.path, "rev": hooks.commit_all("Add"), "hooks": ids}]});
    repo.write(".pre-commit-config.yaml", config.to_string());
    repo.write(
        "tests/test_more.py",
        "def test_more():\n    assert 1 + 1 == 2\n",
    );
    repo.commit_all("Open the shop");
    let with_pytest = "PATH=$TOOLS/runners_python/bin:$PATH";
    sh(
        &repo,
        &format!("{with_pytest}; git meta setup; pre-commit run --hook-stage manual"),
    )
    .ok();
    repo.git(&["rm", "-q", "tests/test_more.py"]);
    let run = format!("{with_pytest}; pre-commit run --hook-stage manual");
    sh(&repo, &run)
        .exits(1)
        .says("MISSING: ")
        .says("WEAKENED: ");
    repo.git(&["checkout", "HEAD", "tests"]);
    sh(
        &repo,
        &format!(
            "PATH={}:$PATH; {run}",
            repo.path_with_impostor().split(':').next().unwrap()
        ),
    )
    .exits(1)
    .says("not git-meta-ledger");
}
