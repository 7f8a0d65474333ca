//! The runner's part of a JSON file. The rest keeps its text: the order of `exports` counts.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use serde_json::value::RawValue;

use crate::suite::config::{Runner, Suite};

type Members = BTreeMap<String, Box<RawValue>>;

fn members(text: &str) -> Option<Members> {
    serde_json::from_str(text).ok()
}

fn inner(outer: &Members, key: &str) -> Members {
    outer
        .get(key)
        .and_then(|it| members(it.get()))
        .unwrap_or_default()
}

/// Says whether that changed anything.
fn copy(old: &Members, now: &mut Members, key: &str) -> bool {
    let value = |it: &Members| serde_json::from_str::<Value>(it.get(key)?.get()).ok();
    let differs = value(old) != value(now);
    match old.get(key) {
        Some(value) => now.insert(key.to_owned(), value.clone()),
        None => now.remove(key),
    };
    differs
}

fn copy_inside(old: &Members, now: &mut Members, outer: &str, keys: &BTreeSet<String>) -> bool {
    let (old, mut edited) = (inner(old, outer), inner(now, outer));
    let differs = keys
        .iter()
        .filter(|key| copy(&old, &mut edited, key))
        .count()
        > 0;
    if let Some(edited) = serde_json::value::to_raw_value(&edited)
        .ok()
        .filter(|_| differs)
    {
        now.insert(outer.to_owned(), edited);
    }
    differs
}

pub(super) fn package(suite: &Suite, old: &str, now: &str) -> Option<String> {
    let (old, mut now) = (members(old).unwrap_or_default(), members(now)?);
    let settings = match suite.runner {
        Runner::Jest => copy(&old, &mut now, "jest"),
        Runner::Mocha => copy(&old, &mut now, "mocha"),
        _ => false,
    };
    let scripts = scripts_run(suite, &inner(&old, "scripts"));
    let differs = copy_inside(&old, &mut now, "scripts", &scripts) || settings;
    serde_json::to_string_pretty(&now).ok().filter(|_| differs)
}

/// The scripts that the suite's command runs, with those before and after them. One that
/// builds the code is the code's.
fn scripts_run(suite: &Suite, scripts: &Members) -> BTreeSet<String> {
    let runs_scripts = |it: &String| {
        ["npm", "pnpm", "yarn", "bun", "--run"]
            .iter()
            .any(|name| it.ends_with(name))
    };
    let mut waiting = Vec::from_iter(suite.run.iter().skip_while(|it| !runs_scripts(it)).cloned());
    let mut found = BTreeSet::new();
    while let Some(name) = waiting.pop() {
        if let Some(script) = scripts.get(&name).filter(|_| !name.contains("build"))
            && found.insert(name.clone())
        {
            waiting.extend(script.get().split([' ', '"', '&', ';']).map(str::to_owned));
        }
    }
    let around = |name: String| [format!("pre{name}"), format!("post{name}"), name];
    found.into_iter().flat_map(around).collect()
}

pub(super) fn babel(old: &str, now: &str) -> Option<String> {
    let (old, mut now) = (members(old).unwrap_or_default(), members(now)?);
    let differs = copy_inside(&old, &mut now, "env", &BTreeSet::from(["test".to_owned()]));
    serde_json::to_string_pretty(&now).ok().filter(|_| differs)
}
