//! The scratch copy, through `git meta test` and cargo. Other runners are in `interop/replay.rs`.

use std::path::PathBuf;

use crate::sandbox::{Dir, Run};
use crate::suite::{SUITES, edit, suites};

/// Writes `files`, and commits them with their tests bound.
pub fn start(repo: &Dir, files: &[(&str, &str)]) {
    files.iter().for_each(|(path, text)| repo.write(path, text));
    repo.commit_all("Start");
    repo.meta(&["guard", "bind", "."]).ok();
}

/// Runs the suites against HEAD, and expects a replay with this result for some test.
#[track_caller]
pub fn replays(repo: &Dir, result: &str) -> Run {
    let index = || std::fs::read(repo.path.join(".git/index")).unwrap();
    let state = || {
        (
            index(),
            repo.git(&["--no-optional-locks", "diff-index", "-p", "HEAD"]),
        )
    };
    let before = state();
    let run = repo.meta(&["test", "--base", "HEAD", "--no-record", "--json"]);
    let suite = &run.json()["suites"][0];
    assert!(suite["counts"][result].as_u64() > Some(0), "{run}");
    assert!(suite["changedFiles"][0].is_string(), "{run}");
    assert!(before == state(), "the work tree or the index has changed");
    run.exits(i32::from(result == "broken"))
}

/// What replays have left in the sandbox's folder for temporary files.
pub fn places(repo: &Dir) -> Vec<PathBuf> {
    let folders = |above: PathBuf| above.read_dir().unwrap().map(|it| it.unwrap().path());
    let all = folders(repo.path.with_file_name(""));
    let ours = all.filter(|it| it.to_string_lossy().contains("git-meta-replay"));
    ours.flat_map(folders).filter(|it| it.is_dir()).collect()
}

const LIBRARY: &str = "pub fn total(net: u32) -> u32 {
    net + rates::tax(net)
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds_tax() {
        assert_eq!(super::total(100), 110);
    }
}
";

#[test]
#[ignore = "slow"]
fn inline_tests_are_replayed_without_rebuilding_dependencies_or_spoiling_the_target() {
    let repo = Dir::ledger();
    let rates = repo.sibling("rates");
    let built = rates.path.join("built");
    rates.git(&["init", "-q"]);
    rates.set_identity("Test");
    rates.write(
        "Cargo.toml",
        "[package]\nname = 'rates'\nedition = '2021'\n",
    );
    rates.write("src/lib.rs", "pub fn tax(net: u32) -> u32 { net / 10 }");
    let count = format!("let old = std::fs::read_to_string({built:?}).unwrap_or_default();");
    rates.write(
        "build.rs",
        format!("fn main() {{ {count} std::fs::write({built:?}, old + \"x\").unwrap(); }}"),
    );
    rates.commit_all("Rates");
    repo.write(
        "../beside/Cargo.toml",
        "[package]\nname = 'beside'\nedition = '2021'\n",
    );
    repo.write("../beside/src/lib.rs", "");
    let manifest = format!(
        "[package]\nname = 'shop'\nedition = '2021'\n[lib]\ndoctest = false\n[dependencies]\n\
         rates.git = '{}'\nbeside.path = '../beside'\n",
        rates.url()
    );
    let suite = suites(&[]).replace(",\"--offline\"", "");
    let ignored = "target\nCargo.lock\n";
    start(
        &repo,
        &[
            ("Cargo.toml", &manifest),
            ("src/lib.rs", LIBRARY),
            (".gitignore", ignored),
            (SUITES, &suite),
        ],
    );

    edit(
        &repo,
        "src/lib.rs",
        "assert_eq!(super::total(100),",
        "let gross = super::total(100);\nassert_eq!(gross,",
    );
    replays(&repo, "cleared");
    edit(&repo, "src/lib.rs", "net + rates", "1 + net + rates");
    edit(&repo, "src/lib.rs", "110", "111");
    // The second run would fail in the work tree if that had been left with the earlier test.
    replays(&repo, "broken");
    replays(&repo, "broken");
    assert_eq!(rates.read("built"), "x");
    assert_eq!(places(&repo).len(), 1);
}
