//! The runner's part of a TOML file. One that does not parse fails today's run, or was never read.

use toml::{Table, Value};

fn rewrite(old: &str, now: &str, edit: impl Fn(&Table, &mut Table)) -> Option<String> {
    let (old, now): (Table, Table) = (old.parse().unwrap_or_default(), now.parse().ok()?);
    let mut edited = now.clone();
    edit(&old, &mut edited);
    (edited != now).then(|| edited.to_string())
}

fn get<'t>(table: &'t Table, keys: &[&str]) -> Option<&'t Value> {
    let (first, rest) = keys.split_first()?;
    rest.iter()
        .try_fold(table.get(*first)?, |value, key| value.get(key))
}

/// Makes what stands at `keys` the same as in `old`.
fn copy(old: &Table, now: &mut Table, keys: &[&str]) {
    let value = get(old, keys);
    let Some((last, above)) = keys.split_last().filter(|_| value != get(now, keys)) else {
        return;
    };
    let table = above.iter().try_fold(now, |table, key| {
        table
            .entry(*key)
            .or_insert(Table::new().into())
            .as_table_mut()
    });
    match (table, value) {
        (Some(table), Some(value)) => drop(table.insert((*last).to_owned(), value.clone())),
        (Some(table), None) => drop(table.remove(*last)),
        (None, _) => {}
    }
}

fn keys(table: &Table, at: &[&str]) -> Vec<String> {
    let inner = get(table, at).and_then(Value::as_table);
    inner.into_iter().flat_map(Table::keys).cloned().collect()
}

pub(super) fn pyproject(old: &str, now: &str) -> Option<String> {
    rewrite(old, now, |old, now| copy(old, now, &["tool", "pytest"]))
}

/// The plugins that pytest loads by itself once the project is installed.
pub(in crate::suite::side) fn pytest_plugins(pyproject: &str) -> Vec<String> {
    let table = pyproject.parse().unwrap_or_default();
    let places = [
        &["project", "entry-points", "pytest11"][..],
        &["tool", "poetry", "plugins", "pytest11"],
    ];
    places.iter().flat_map(|it| keys(&table, it)).collect()
}

pub(super) fn cargo_config(old: &str, now: &str) -> Option<String> {
    rewrite(old, now, |old, now| {
        for target in [keys(old, &["target"]), keys(now, &["target"])].concat() {
            copy(old, now, &["target", &target, "runner"]);
        }
        for program in [
            "rustc",
            "rustdoc",
            "rustc-wrapper",
            "rustc-workspace-wrapper",
        ] {
            copy(old, now, &["build", program]);
        }
        for place in [&["env"][..], &["alias"], &["profile", "test"]] {
            copy(old, now, place);
        }
    })
}

pub(super) fn manifest(old: &str, now: &str) -> Option<String> {
    rewrite(old, now, |old, now| {
        copy(old, now, &["profile", "test"]);
        if !now.contains_key("package") {
            return;
        }
        copy(old, now, &["test"]);
        copy(old, now, &["package", "autotests"]);
        for flag in ["test", "doctest", "harness"] {
            // A new crate has no tests to hide.
            if !old.is_empty() {
                copy(old, now, &["lib", flag]);
            }
            let programs = now.get_mut("bin").and_then(Value::as_array_mut);
            for program in programs
                .into_iter()
                .flatten()
                .filter_map(Value::as_table_mut)
            {
                let mut former = old
                    .get("bin")
                    .and_then(Value::as_array)
                    .into_iter()
                    .flatten();
                let former = former.find(|it| it.get("name") == program.get("name"));
                copy(
                    former.and_then(Value::as_table).unwrap_or(&Table::new()),
                    program,
                    &[flag],
                );
            }
        }
        dev_dependencies(old, now, &[]);
        for target in keys(old, &["target"]) {
            dev_dependencies(old, now, &["target", &target]);
        }
    })
}

/// Brings back one that is gone or that now stands for another crate. A new version stays.
fn dev_dependencies(old: &Table, now: &mut Table, above: &[&str]) {
    for name in keys(old, &[above, &["dev-dependencies"]].concat()) {
        let place = [above, &["dev-dependencies", &name]].concat();
        let origin = |it: &Value| {
            (
                it.get("package").cloned(),
                it.get("git").cloned(),
                it.get("path").is_some(),
            )
        };
        let today = get(now, &place).or(get(now, &["dependencies", &name]));
        let is_inherited = |it: &Value| it.get("workspace").is_some();
        if !today
            .is_some_and(|it| is_inherited(it) || Some(origin(it)) == get(old, &place).map(origin))
        {
            copy(old, now, &place);
        }
    }
}
