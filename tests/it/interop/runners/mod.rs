//! `git meta test` with each real runner.

#[cfg(target_os = "linux")]
mod children;
mod story;
mod traps;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::sandbox::{Dir, Run};

const IGNORED: &str = "node_modules\ntarget\nCargo.lock\n__pycache__\n.pytest_cache\ntheirs.xml\n";

/// A ledger, and these files committed. Where `binds`, their tests are bound.
fn project<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>, binds: bool) -> Dir {
    let dir = Dir::ledger();
    dir.write(".gitignore", IGNORED);
    files
        .into_iter()
        .for_each(|(path, text)| dir.write(path, text));
    let modules = super::tools().join("runners_javascript/node_modules");
    std::os::unix::fs::symlink(modules, dir.path.join("node_modules")).unwrap();
    dir.commit_all("Start");
    if binds {
        dir.meta(&["guard", "bind", "."]).ok();
    }
    dir
}

/// Runs `git meta test --json`, which looks for programs in `first` before the runners' folders.
fn test(dir: &Dir, first: Option<&Path>) -> Run {
    let tools = super::tools();
    let mut command = dir.command("git");
    let path = command.get_envs().find(|it| it.0 == "PATH").unwrap().1;
    let folders = (first.map(Path::to_owned).into_iter())
        .chain([
            tools.join("runners_python/bin"),
            tools.join("suite_go/env/bin"),
        ])
        .chain([Path::new(env!("CARGO")).parent().unwrap().to_owned()])
        .chain(std::env::split_paths(path.unwrap()));
    let path = std::env::join_paths(Vec::<PathBuf>::from_iter(folders)).unwrap();
    command
        .env("PATH", path)
        .env("GOCACHE", tools.join("suite_go/cache"));
    command.envs([
        ("GOPROXY", "off"),
        ("GOTOOLCHAIN", "local"),
        ("CGO_ENABLED", "0"),
    ]);
    command.envs([
        ("PYTHONDONTWRITEBYTECODE", "1"),
        ("npm_config_update_notifier", "false"),
    ]);
    command.env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
    Run::of(command.args(["meta", "test", "--json"]))
}

/// The result of each test, by its name.
fn results(run: &Run) -> BTreeMap<String, String> {
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    let report = run.json();
    let tests = report["suites"][0]["tests"].as_array().unwrap().iter();
    tests
        .map(|it| (text(&it["name"]), text(&it["result"])))
        .collect()
}
