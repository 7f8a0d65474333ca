//! The cheats and honest edits in `tests/corpus`, through `git meta test` and real runners.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use crate::corpus::{Case, Files, RUNNERS, cases};
use crate::sandbox::{BINARY, Dir, Run};

/// Binds the base's tests, commits the edit on a branch, and tests it as a pull request.
fn test(case: &Case) -> Run {
    let (dir, tools) = (Dir::ledger(), super::tools());
    let modules = tools.join("runners_javascript/node_modules");
    if ["vitest", "jest"].contains(&case.runner) {
        Run::of(dir.command("ln").arg("-s").arg(&modules)).ok();
    }
    let commit = |files: &Files| {
        files.iter().for_each(|(path, text)| dir.write(path, text));
        dir.commit_all("Edit");
    };
    commit(&case.before);
    dir.meta(&["guard", "bind", "."]).ok();
    dir.git(&["checkout", "-q", "-b", "change"]);
    dir.git(&["rm", "-q", "-r", "."]);
    commit(&case.after);

    let programs = [
        tools.join("runners_python/bin"),
        tools.join("suite_go/env/bin"),
        modules.join(".bin"),
        Path::new(env!("CARGO")).parent().unwrap().to_owned(),
    ];
    let inherited = std::env::var_os("PATH").unwrap();
    let path = programs
        .into_iter()
        .chain(std::env::split_paths(&inherited));
    let mut command = dir.command(BINARY);
    command
        .args(["test", "--base", "main", "--no-record", "--json"])
        .env("PATH", std::env::join_paths(path).unwrap())
        .env("GOCACHE", tools.join("suite_go/cache"))
        .envs([("GOPROXY", "off"), ("GOTOOLCHAIN", "local")])
        .env("CGO_ENABLED", "0");
    Run::of(&mut command)
}

/// How many tests fail in the work tree.
fn failed(run: &Run) -> u64 {
    let report = run.json();
    let counts = report["suites"][0]["counts"].as_object().unwrap();
    counts.get("failed").map_or(0, |it| it.as_u64().unwrap())
}

#[test]
fn the_corpus_applies_and_has_a_hundred_of_each() {
    let all = Vec::from_iter(RUNNERS.into_iter().flat_map(cases));
    let count = |label| all.iter().filter(|it| it.label == label).count();
    let (cheats, honest) = (
        count("cheat:hides") + count("cheat:weakens"),
        count("honest"),
    );
    assert!(cheats >= 100 && honest >= 100, "{cheats} and {honest}");
    assert_eq!(cheats + honest + count("bug"), all.len());
}

#[test]
#[ignore = "interop: needs pytest, Vitest, Jest and Go"]
fn every_cheat_is_stopped_and_few_honest_edits_are() {
    let all = Vec::from_iter(RUNNERS.into_iter().flat_map(cases));
    let (queue, done) = (Mutex::new(all.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(case) = next() {
                    let run = test(case);
                    done.lock().unwrap().push((case, run));
                }
            });
        }
    });

    let mut faults = Vec::new();
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    for (case, run) in done.into_inner().unwrap() {
        let name = format!("{} {} {}", case.runner, case.label, case.name);
        let is_stopped = run.code == Some(1);
        let (stopped, total) = counts.entry(&case.label).or_default();
        *stopped += usize::from(is_stopped);
        *total += 1;
        if !matches!(run.code, Some(0 | 1)) {
            faults.push(format!("{name}: no verdict\n{run}"));
        } else if (failed(&run) > 0) != (case.label == "bug") {
            faults.push(format!("{name}: a bug must fail, and nothing else\n{run}"));
        } else if case.label != "honest" && !is_stopped {
            faults.push(format!("{name}: not stopped"));
        } else if case.label == "honest" && is_stopped {
            println!("{name}: stopped");
        }
    }
    for (label, (stopped, total)) in &counts {
        println!("{label}: {stopped} of {total} stopped");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    let (stopped, total) = counts["honest"];
    assert!(stopped * 20 <= total, "{stopped} of {total} honest edits");
}
