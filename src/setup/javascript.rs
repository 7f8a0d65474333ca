//! How a JavaScript or TypeScript project runs its tests.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::found::Found;
use super::project::{Project, parent};
use crate::text::shell_word;

/// Programs that start the rest of their line.
const WRAPPERS: [&str; 6] = ["cross-env", "c8", "nyc", "npx", "exec", "pnpm"];

/// They would keep a runner from ending, or fail a part of the tests for its coverage.
const DROPPED: [&str; 5] = [
    "--watch",
    "--watchAll",
    "watch",
    "--coverage",
    "--typecheck",
];

/// A runner's line in a package's script.
struct Line {
    runner: &'static str,
    env: Vec<(String, String)>,
    words: Vec<String>,
    has_bare_pattern: bool,
    /// The script, if this line is all of it, and it ends by itself.
    script: Option<String>,
}

/// The suites, and the test files that none of them runs.
pub(super) fn suites(project: &Project<'_>, tests: &[&str]) -> (Vec<Found>, Vec<String>) {
    let (mut lines, mut chosen, mut missed) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
    for &test in tests {
        let packages = project.above(parent(test), &["package.json"]);
        for &dir in &packages {
            lines.entry(dir).or_insert_with(|| {
                let package =
                    serde_json::from_str(&project.text(dir, "package.json")).unwrap_or_default();
                (in_scripts(&package), in_dependencies(&package))
            });
        }
        // A workspace's own script runs its members, unless one of them has another runner.
        let mut scripted = packages
            .iter()
            .filter_map(|it| Some((*it, lines[it].0.as_ref()?.runner)));
        let nearest = scripted.clone().next();
        let outermost = scripted.rfind(|it| Some(it.1) == nearest.map(|it| it.1));
        let by_dependency = || packages.iter().copied().find(|it| lines[it].1.is_some());
        let text = || project.text("", test);
        match outermost.map(|it| it.0).or_else(by_dependency) {
            Some(dir) => _ = chosen.insert(dir),
            None if text().contains("node:test") => {
                _ = chosen.insert(packages.first().copied().unwrap_or_default())
            }
            None if text().contains("test(") || text().contains("it(") => {
                missed.push(test.to_owned())
            }
            None => {}
        }
    }
    let suite = |dir| {
        let line = lines
            .remove(dir)
            .and_then(|(scripted, plain)| scripted.or(plain));
        suite(project, dir, line.or_else(|| Line::of("node --test")))
    };
    (chosen.into_iter().filter_map(suite).collect(), missed)
}

fn is_pattern(word: &str) -> bool {
    word.contains('*') && (word.chars()).all(|it| it.is_alphanumeric() || "*./_-".contains(it))
}

fn in_dependencies(package: &Value) -> Option<Line> {
    let has = |name: &&str| {
        ["devDependencies", "dependencies"]
            .iter()
            .any(|it| package[it][name].is_string())
    };
    Line::of(["vitest", "jest", "mocha"].into_iter().find(has)?)
}

/// The first runner in the script `test`, or in those that it calls.
fn in_scripts(package: &Value) -> Option<Line> {
    let (mut waiting, mut seen) = (vec!["test:unit", "test"], BTreeSet::new());
    while let Some(name) = waiting.pop() {
        let Some(script) = package["scripts"][name]
            .as_str()
            .filter(|_| seen.insert(name))
        else {
            continue;
        };
        let parts = Vec::from_iter(
            script
                .split(['&', ';', '|'])
                .filter(|it| !it.trim().is_empty()),
        );
        if let Some(mut line) = parts.iter().find_map(|it| Line::of(it)) {
            let is_plain = !script
                .split(' ')
                .any(|it| DROPPED.contains(&it) || ["c8", "nyc"].contains(&it));
            line.script = (parts.len() == 1 && is_plain).then(|| name.to_owned());
            return Some(line);
        }
        waiting.extend(
            parts
                .iter()
                .rev()
                .flat_map(|it| it.split_whitespace().skip(1)),
        );
    }
    None
}

impl Line {
    fn of(text: &str) -> Option<Self> {
        let mut words = Vec::from_iter(
            text.split_whitespace()
                .map(|it| it.replace(['"', '\''], "")),
        );
        let has_test_flag = words.iter().any(|it| it == "--test");
        let runner_of = |word: &str| match word.rsplit('/').next()?.trim_end_matches(".js") {
            "vitest" => Some("vitest"),
            "jest" | "react-scripts" if !text.contains("build") => Some("jest"),
            "mocha" | "_mocha" => Some("mocha"),
            "node" | "tsx" if has_test_flag => Some("node"),
            _ => None,
        };
        let (at, runner) =
            (words.iter().enumerate()).find_map(|(at, it)| Some((at, runner_of(it)?)))?;
        let is_started = words[..at].iter().all(|it| {
            WRAPPERS.contains(&&**it) || it == "node" || it.contains('=') || it.starts_with('-')
        });
        let start = words[..at].iter().position(|it| it == "node").unwrap_or(at);
        let variable = |it: String| {
            Some((
                it.split_once('=')?.0.to_owned(),
                it.split_once('=')?.1.to_owned(),
            ))
        };
        let env = words
            .drain(..start)
            .filter(|it| !it.starts_with('-'))
            .filter_map(variable)
            .collect();
        words.retain(|it| !DROPPED.contains(&&**it));
        if runner == "vitest" && !words.iter().any(|it| it == "run" || it == "--run") {
            words.insert(1, "run".to_owned());
        }
        is_started.then_some(Self {
            runner,
            env,
            words,
            has_bare_pattern: text.split_whitespace().any(is_pattern),
            script: None,
        })
    }
}

fn suite(project: &Project<'_>, dir: &str, line: Option<Line>) -> Option<Found> {
    let line = line?;
    let locks = [
        "pnpm-lock.yaml",
        "pnpm-workspace.yaml",
        "yarn.lock",
        "package-lock.json",
    ];
    let top = project.above(dir, &locks).first().copied();
    let top = top.or(project.above(dir, &["package.json"]).pop());
    let has = |name: &str| top.is_some_and(|it| project.has_in(it, name));
    let package: Value =
        serde_json::from_str(&project.text(top.unwrap_or(dir), "package.json")).unwrap_or_default();
    let is_named = |name: &str| {
        package["packageManager"]
            .as_str()
            .is_some_and(|it| it.starts_with(name))
    };
    let (manager, exec, install) = if has(locks[0]) || has(locks[1]) || is_named("pnpm") {
        ("pnpm", "pnpm exec", "pnpm install")
    } else if has(locks[2]) || is_named("yarn") {
        ("yarn", "yarn run", "yarn install")
    } else {
        (
            "npm",
            "npx --no-install",
            if has(locks[3]) {
                "npm ci"
            } else {
                "npm install"
            },
        )
    };
    let mut suite = match (&line.script, &*line.words[0]) {
        (Some(script), _) => Found::new(line.runner, dir, &format!("{manager} run {script}")),
        (None, program) => {
            let mut suite = Found::new(line.runner, dir, if program == "node" { "" } else { exec });
            // Before version 21, Node.js leaves a pattern to the shell.
            match line.runner == "node" && line.has_bare_pattern {
                true => {
                    let word = |it: &String| {
                        if is_pattern(it) {
                            it.clone()
                        } else {
                            shell_word(it).to_string()
                        }
                    };
                    let command = Vec::from_iter(line.words.iter().map(word)).join(" ");
                    suite
                        .run
                        .extend(["sh".to_owned(), "-c".to_owned(), command]);
                }
                false => suite.run.extend(line.words),
            }
            suite.env = line.env;
            suite
        }
    };
    if manager != "npm" {
        suite
            .prepare
            .push("npm install --global --force corepack && corepack enable".to_owned());
    }
    if let Some(top) = top {
        suite.prepare_in(top, install);
    }
    Some(suite)
}
