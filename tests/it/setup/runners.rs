//! The ways in which projects run their tests.

use crate::sandbox::Dir;

const PYTEST: &str = "def test_a():\n    assert 1\n";
const UNITTEST: &str = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n";
const SCRIPT: &str = "test('a', () => {});";

#[track_caller]
fn finds(files: &[(&str, &str)], suites: &[&str]) {
    let repo = Dir::repo();
    files.iter().for_each(|(path, text)| repo.write(path, text));
    let run = repo.meta(&["setup", "--dry-run"]).ok();
    let found = Vec::from_iter(
        run.stdout
            .lines()
            .filter_map(|it| it.strip_prefix("found: ")),
    );
    assert_eq!(found, suites, "{run}");
}

#[test]
fn python() {
    let test = ("tests/test_a.py", PYTEST);
    finds(&[test], &["pytest (python -m pytest)"]);
    finds(
        &[test, (".venv/pyvenv.cfg", "")],
        &["pytest (.venv/bin/python -m pytest)"],
    );
    finds(
        &[test, ("poetry.lock", "")],
        &["pytest (poetry run python -m pytest)"],
    );
    finds(
        &[test, ("Pipfile", "")],
        &["pytest (pipenv run python -m pytest)"],
    );
    for (manifest, options) in [
        ("[dependency-groups]\ndev = ['pytest']", ""),
        (
            "[dependency-groups]\ndev = ['ruff']\ntests = ['pytest>=8']",
            "--group tests ",
        ),
        (
            "[project.optional-dependencies]\ntest = ['pytest']",
            "--extra test ",
        ),
        ("", "--with pytest "),
    ] {
        let files = [test, ("uv.lock", ""), ("pyproject.toml", manifest)];
        finds(
            &files,
            &[&format!("pytest (uv run {options}python -m pytest)")],
        );
    }
    let test = ("tests/test_a.py", UNITTEST);
    finds(
        &[test],
        &["unittest (python -m unittest discover -s tests)"],
    );
    finds(
        &[test, ("tests/__init__.py", "")],
        &["unittest (python -m unittest)"],
    );
    finds(
        &[test, ("manage.py", "")],
        &["unittest (python manage.py test)"],
    );
    finds(
        &[test, ("requirements-dev.txt", "pytest")],
        &["pytest (python -m pytest)"],
    );
}

#[test]
fn javascript() {
    for (script, lock, suite) in [
        ("vitest", "package-lock.json", "vitest (npm run test)"),
        ("jest --ci", "yarn.lock", "jest (yarn run test)"),
        (
            "pnpm lint && vitest run --typecheck",
            "pnpm-lock.yaml",
            "vitest (pnpm exec vitest run)",
        ),
        ("jest --watch", "", "jest (npx --no-install jest)"),
        ("npm run lint && npm run unit", "", "mocha (npm run unit)"),
        ("c8 mocha test/", "", "mocha (npx --no-install mocha test/)"),
        (
            "tsc && node --import tsx --test",
            "",
            "node (node --import tsx --test)",
        ),
        ("exit 1", "", "jest (npx --no-install jest)"),
    ] {
        let package = serde_json::json!({
            "scripts": {"test": script, "lint": "eslint jest", "unit": "cross-env TZ=UTC mocha"},
            "devDependencies": {"jest": "30"},
        });
        let lock = if lock.is_empty() { "README.md" } else { lock };
        finds(
            &[
                ("package.json", &package.to_string()),
                (lock, ""),
                ("src/a.test.ts", SCRIPT),
            ],
            &[suite],
        );
    }
}

#[test]
fn workspaces_and_several_languages() {
    let member = r#"{"scripts": {"test": "vitest run"}}"#;
    let mut files = vec![
        ("pnpm-workspace.yaml", ""),
        ("packages/a/package.json", member),
        ("packages/a/a.test.ts", SCRIPT),
        ("packages/b/package.json", member),
        ("packages/b/b.test.ts", SCRIPT),
        ("examples/c/package.json", member),
        ("examples/c/c.test.ts", SCRIPT),
        ("package.json", r#"{"scripts": {"test": "pnpm -r test"}}"#),
    ];
    finds(
        &files,
        &[
            "packages-a (pnpm run test, in packages/a)",
            "packages-b (pnpm run test, in packages/b)",
        ],
    );
    files.push(("package.json", member));
    finds(&files, &["vitest (pnpm run test)"]);

    let files = [
        ("tests/test_a.py", PYTEST),
        ("api/pyproject.toml", ""),
        ("api/tests/test_a.py", PYTEST),
        ("api/go.mod", ""),
        ("api/a_test.go", ""),
        ("Cargo.toml", "[workspace]"),
        ("core/Cargo.toml", ""),
        ("core/src/lib.rs", "#[test] fn a() {}"),
        ("jvm/pom.xml", ""),
        ("jvm/src/test/java/ATest.java", ""),
    ];
    let suites = [
        "pytest (python -m pytest --ignore=api)",
        "api (python -m pytest, in api)",
        "api-go (go test ./..., in api)",
        "cargo (cargo test --workspace)",
        "jvm (mvn -q test, in jvm)",
    ];
    finds(&files, &suites);
}

#[test]
fn a_pattern_that_the_shell_expanded_still_is() {
    let package = r#"{"scripts": {"test": "eslint . && node --test test/*.test.js"}}"#;
    finds(
        &[("package.json", package), ("test/a.test.js", SCRIPT)],
        &["node (sh -c 'node --test test/*.test.js')"],
    );
}
