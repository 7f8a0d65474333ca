//! Every layout of a repository, under Debian's git and under the newest.

use std::path::{Path, PathBuf};

use super::tools;
use crate::repositories::layouts::{self, Layout};
use crate::repositories::{LAYOUTS, Shell};

const NEWEST: &str = "2.56.0";
const AT_ONCE: usize = 6;

fn newest() -> PathBuf {
    tools().join("git_newest/env/bin")
}

fn tell_in(layouts: &[(&'static str, Layout)], git: &Path, version: &str) {
    // An alias runs the git that a command such as ours finds.
    let found = Shell::new(Some(git)).git(&["-c", "alias.inner=!git version", "inner"]);
    assert_eq!(found, format!("git version {version}"));
    let mut failed = Vec::new();
    for some in layouts.chunks(AT_ONCE) {
        let start = |&(name, layout): &(&'static str, Layout)| {
            let shell = Shell::new(Some(git));
            (name, std::thread::spawn(move || layout(shell)))
        };
        let started: Vec<_> = some.iter().map(start).collect();
        for (name, story) in started {
            failed.extend(story.join().is_err().then_some(name));
        }
    }
    assert!(failed.is_empty(), "under git {version}: {failed:?}");
}

#[test]
#[ignore = "interop: needs Debian's git"]
fn every_layout_works_with_debians_git() {
    let folder = tools().join("git_debian");
    let version = std::fs::read_to_string(folder.join("version")).unwrap();
    tell_in(LAYOUTS, &folder.join("bin"), &version);
}

#[test]
#[ignore = "interop: needs the newest git"]
fn every_layout_works_with_the_newest_git() {
    tell_in(LAYOUTS, &newest(), NEWEST);
}

#[test]
#[ignore = "interop: needs the newest git"]
fn the_layouts_that_only_a_new_git_has_work() {
    let layouts: [(&str, Layout); 2] = [
        ("reftable", layouts::reftable),
        ("newest_formats", layouts::newest_formats),
    ];
    tell_in(&layouts, &newest(), NEWEST);
}
