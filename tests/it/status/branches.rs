//! A verdict counts for the code and the files that it looked at.

use super::*;

#[track_caller]
fn run(dir: &Dir, code: i32) {
    dir.meta(&["guard", "run"]).exits(code);
}

#[track_caller]
fn status(dir: &Dir, code: i32) -> crate::sandbox::Run {
    dir.meta(&["status"]).exits(code)
}

fn commit(dir: &Dir, file: &str, content: &str) {
    dir.write(file, content);
    dir.commit_all(file);
}

fn switch(dir: &Dir, args: &[&str]) {
    dir.git(&[&["checkout", "-q"], args].concat());
}

/// The bug is on main, and found. It is mended on `fix`, and main is checked out.
fn mended_on_a_branch() -> Dir {
    let dir = spec_that_wants_one("2");
    run(&dir, 1);
    switch(&dir, &["-b", "fix"]);
    commit(&dir, "v", "1");
    run(&dir, 0);
    status(&dir, 0);
    switch(&dir, &["main"]);
    dir
}

fn shallow(dir: &Dir, name: &str) -> Dir {
    let clone = dir.clone_to(name, &["--depth=1"]);
    clone.meta(&["fetch"]).ok();
    clone
}

#[test]
fn a_pass_on_a_branch_clears_main_only_once_it_is_merged() {
    let dir = mended_on_a_branch();
    status(&dir, 1).says("1 later verdict looked at other code");
    dir.meta(&["report"]).says("Failing: a guard was violated");
    let run = dir.meta(&["status", "--json"]).json()["runs"][0].take();
    assert_eq!(
        json!([run["elsewhere"], run["verdict"]["seq"]]),
        json!([1, 2])
    );
    commit(&dir, "notes", "main moves on");
    dir.git(&["merge", "-q", "--no-edit", "fix"]);
    status(&dir, 0);
}

#[test]
fn a_squash_keeps_the_pass_in_a_clone_that_never_saw_the_branch() {
    let dir = mended_on_a_branch();
    dir.git(&["merge", "-q", "--squash", "fix"]);
    dir.commit_all("squashed");
    dir.git(&["branch", "-D", "fix"]);
    status(&shallow(&dir, "ci"), 0);
    commit(&dir, "notes", "later");
    status(&dir.clone_to("clone", &[]), 0);
}

#[test]
fn a_merged_pass_does_not_clear_what_was_found_on_code_that_it_lacked() {
    let dir = spec_that_wants_one("1");
    dir.git(&["branch", "side"]);
    commit(&dir, "v", "2");
    run(&dir, 1);
    switch(&dir, &["side"]);
    commit(&dir, "notes", "unrelated");
    run(&dir, 0);
    switch(&dir, &["main"]);
    dir.git(&["merge", "-q", "--no-edit", "side"]);
    status(&dir, 1);
    commit(&dir, "v", "1");
    run(&dir, 0);
    status(&dir, 0);
}

#[test]
fn a_run_on_an_older_commit_neither_clears_nor_accuses() {
    for (old, new, then, now) in [("1", "2", 0, 1), ("2", "1", 1, 0)] {
        let dir = spec_that_wants_one(old);
        commit(&dir, "v", new);
        run(&dir, now);
        switch(&dir, &["HEAD~"]);
        run(&dir, then);
        status(&dir, then);
        switch(&dir, &["main"]);
        status(&dir, now);
    }
}

#[test]
fn a_finding_on_a_branch_stays_there_through_edits_and_an_amend() {
    let dir = spec_that_wants_one("1");
    run(&dir, 0);
    switch(&dir, &["-b", "try"]);
    dir.write("v", "2");
    run(&dir, 1);
    dir.write("v", "3");
    status(&dir, 1);
    commit(&dir, "v", "2");
    status(&dir, 1);
    run(&dir, 1);
    dir.write("v", "3");
    dir.git(&["commit", "-qam", "again", "--amend"]);
    status(&dir, 1);
    switch(&dir, &["main"]);
    status(&dir, 0);
}

#[test]
fn a_pass_on_uncommitted_work_counts_while_that_work_is_kept() {
    let dir = spec_that_wants_one("2");
    run(&dir, 1);
    dir.write("v", "1");
    run(&dir, 0);
    status(&dir, 0);
    dir.git(&["stash", "-q"]);
    status(&dir, 1);
    dir.git(&["stash", "pop", "-q"]);
    commit(&dir, "notes", "committed with the fix");
    status(&dir, 0);
    commit(&dir, "v", "1\n");
    status(&dir.clone_to("clone", &[]), 0);
}

#[test]
fn a_pass_on_an_orphan_branch_clears_nothing() {
    let dir = spec_that_wants_one("2");
    run(&dir, 1);
    switch(&dir, &["--orphan", "new"]);
    dir.write("v", "1");
    run(&dir, 0);
    switch(&dir, &["-f", "main"]);
    status(&dir, 1);
}

#[test]
fn a_shallow_clone_goes_by_branch_and_says_what_it_cannot_tell() {
    let dir = mended_on_a_branch();
    status(&shallow(&dir, "at-the-finding"), 1);
    commit(&dir, "notes", "later");
    let ci = shallow(&dir, "past-it");
    status(&ci, 3).says("git fetch --unshallow");
    ci.git(&["fetch", "-q", "--unshallow"]);
    status(&ci, 1);
    commit(&dir, "v", "1");
    run(&dir, 0);
    switch(&dir, &["-b", "try"]);
    commit(&dir, "v", "3");
    run(&dir, 1);
    switch(&dir, &["main"]);
    commit(&dir, "notes", "later still");
    status(&shallow(&dir, "mended"), 0);
}

#[test]
fn a_verdict_names_its_commit_or_its_changes_and_looking_leaves_no_trace() {
    let dir = spec_that_wants_one("1");
    let looked_at = || dir.meta(&["log", "-n1", "--json"]).json()["payload"]["lookedAt"].take();
    let id = |name| dir.git(&["rev-parse", name]);
    let head = id("HEAD");
    dir.write("untracked.xml", "a report");
    run(&dir, 0);
    let clean = json!({"commit": head, "tree": id("HEAD^{tree}"), "branch": "main"});
    assert_eq!(looked_at(), json!({"folder": ["."], "checkout": clean}));

    dir.write("v", "1\n");
    run(&dir, 0);
    dir.git(&["config", "filter.spy.clean", "touch ran; cat"]);
    dir.write(".git/info/attributes", "v filter=spy");
    let state = || {
        let index = std::fs::read(dir.path.join(".git/index")).unwrap();
        (index, dir.git(&["count-objects"]))
    };
    let before = state();
    status(&dir, 0).says("1 held when last run");
    assert!(state() == before && !dir.path.join("ran").exists());
    dir.git(&["commit", "-qam", "as it was run"]);
    let changes = json!({"v": id("HEAD:v")});
    let dirty =
        json!({"base": head, "changes": changes, "tree": id("HEAD^{tree}"), "branch": "main"});
    assert_eq!(looked_at()["checkout"], dirty);
}

#[test]
fn deleted_moved_and_conflicted_files_are_work_like_any_other() {
    let dir = spec_that_wants_one("2");
    dir.write("folder/file", "");
    commit(&dir, "notes", "base");
    switch(&dir, &["-b", "side"]);
    commit(&dir, "notes", "theirs");
    switch(&dir, &["main"]);
    commit(&dir, "notes", "ours");
    run(&dir, 1);
    dir.try_git(&["merge", "side"]).exits(1);
    std::fs::rename(dir.path.join("folder"), dir.path.join("moved")).unwrap();
    std::os::unix::fs::symlink("moved", dir.path.join("folder")).unwrap();
    dir.write("v", "1");
    run(&dir, 0);
    status(&dir, 0);
    dir.git(&["reset", "-q", "--hard"]);
    status(&dir, 1);
}

#[test]
fn a_check_of_tracked_files_counts_on_its_own_branch() {
    let dir = two_files_that_differ();
    commit(&dir, "notes", "");
    dir.meta(&["check"]).exits(1);
    switch(&dir, &["-b", "fix"]);
    commit(&dir, "b.csv", ROWS);
    dir.meta(&["check"]).ok();
    switch(&dir, &["main"]);
    status(&dir, 1);

    // An edit to a file that no source reads does not matter.
    dir.git(&["merge", "-q", "fix"]);
    commit(&dir, "b.csv", "id,v\n1,c\n");
    dir.meta(&["check"]).exits(1);
    commit(&dir, "b.csv", "id,v\n1,\"a\"\n");
    dir.write("notes", "scribble");
    dir.meta(&["check"]).ok();
    switch(&dir, &["notes"]);
    status(&dir, 0);
}

#[test]
fn a_check_of_data_outside_git_counts_on_every_branch_that_defines_it_alike() {
    let dir = two_files_that_differ();
    commit(&dir, ".gitignore", "*.csv");
    switch(&dir, &["-b", "side"]);
    commit(&dir, "notes", "");
    dir.meta(&["check"]).exits(1);
    let loose = dir
        .read("config/sources.yaml")
        .replace("{o: {}}", "{o: {max_age: 1d}}");
    commit(&dir, "config/sources.yaml", &loose);
    dir.write("b.csv", ROWS);
    dir.meta(&["check"]).ok();
    switch(&dir, &["main"]);
    status(&dir, 1);
}

#[test]
fn an_environments_finding_reaches_a_clone_that_is_behind() {
    let dir = project(json!({}));
    commit(&dir, ".gitignore", "?.json\nprobed");
    dir.meta(&["check", "--env", "production"]).ok();
    let behind = dir.clone_to("behind", &[]);
    commit(&dir, "notes", "later");
    for (count, code) in [(3, 1), (5, 0)] {
        hold(&dir, 5, count);
        dir.meta(&["check", "--env", "production"]).exits(code);
        behind.meta(&["fetch"]).ok();
        status(&behind, code);
    }
    behind.git(&["fetch", "-q"]);
    status(&behind, 0).never_says("other code");
}

#[test]
fn a_copy_of_the_registry_speaks_only_of_its_own_files() {
    let dir = two_files_that_differ();
    dir.meta(&["check"]).exits(1);
    let other = dir.sibling("elsewhere");
    other.write("sources.yaml", dir.read("config/sources.yaml"));
    other.write("a.csv", ROWS);
    other.write("b.csv", ROWS);
    let copy = "--registry=../elsewhere/sources.yaml";
    dir.meta(&["status", copy]).exits(3).says("never checked");
    dir.meta(&["check", copy]).ok();
    status(&dir, 1);
    dir.meta(&["status", copy]).ok();
    dir.meta(&["export"]).never_says("elsewhere");

    // Within the work tree, a copy names the same files.
    dir.write("docs/copy.yaml", dir.read("config/sources.yaml"));
    dir.write("b.csv", ROWS);
    dir.meta(&["check", "--registry=docs/copy.yaml"]).ok();
    status(&dir, 0);
}
