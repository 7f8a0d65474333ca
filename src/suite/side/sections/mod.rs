//! Files of which one part configures the runner. Only that part is put back, so that a
//! new dependency or a new version stays.

mod json;
mod tables;
mod text;

use super::paths::name_of;
use crate::suite::config::Suite;

pub(super) use tables::pytest_plugins;

/// `now` with the runner's part of `old`, or `None` if that part is the same. A file that is
/// not there is empty. `is_for_code` tells whether the code imports a module by this name.
pub(super) fn put_back(
    suite: &Suite,
    path: &str,
    old: &str,
    now: &str,
    is_for_code: &dyn Fn(&str) -> bool,
) -> Option<String> {
    match name_of(path) {
        "pyproject.toml" => tables::pyproject(old, now),
        "Cargo.toml" => tables::manifest(old, now),
        "config" | "config.toml" => tables::cargo_config(old, now),
        "setup.cfg" => text::ini("[tool:pytest]", old, now),
        "tox.ini" => text::ini("[pytest]", old, now),
        "go.mod" | "go.work" => text::go_replacements(old, now, is_for_code),
        "pom.xml" => text::pom(old, now),
        "package.json" => json::package(suite, old, now),
        name if name.starts_with("vite.") => text::vite(old, now),
        _ => json::babel(old, now),
    }
}

/// The runner's part alone.
pub(super) fn text(suite: &Suite, path: &str, whole: &str) -> String {
    match name_of(path) {
        "package.json" => json::package(suite, whole, "{}"),
        name if name.starts_with("vite.") => {
            text::vite_section(whole).map(|it| whole[it].to_owned())
        }
        _ => put_back(suite, path, whole, "", &|_| true),
    }
    .unwrap_or_default()
}
