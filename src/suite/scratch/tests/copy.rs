use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use super::{GONE, Project, read};
use crate::Cancel;
use crate::suite::scratch::Scratch;

fn small() -> Project {
    Project::new(
        "pytest",
        &[("calc.py", "code"), ("tests/test_a.py", "old\n")],
    )
}

#[test]
fn a_change_is_seen_whatever_the_index_says_and_the_index_stays() {
    let files = ["assumed", "skipped", "touched", "removed", "sparse"].map(|it| (it, "1\n"));
    let project = Project::new("pytest", &files);
    project.git("update-index --assume-unchanged assumed");
    project.git("update-index --skip-worktree skipped sparse");
    project.git("config core.autocrlf true");
    project.write(&[("assumed", "22"), ("skipped", "22"), ("touched", "1\r\n")]);
    project.write(&[
        ("removed", GONE),
        ("sparse", GONE),
        ("new/é", ""),
        (".gitignore", "x"),
        ("x", ""),
    ]);
    let index = || fs::read(project.root.join(".git/index")).unwrap();
    let before = index();
    assert_eq!(
        project.changed(),
        [".gitignore", "assumed", "new/é", "removed", "skipped"]
    );
    drop(project.replay());
    assert_eq!(index(), before);
}

#[test]
fn two_commits_differ_in_both_names_of_a_renamed_file() {
    let project = small();
    project.git("mv calc.py sum.py");
    project.commit();
    let repo = project.repo();
    let [from, to] = ["HEAD~", "HEAD"].map(|it| repo.resolve(it).unwrap());
    assert_eq!(
        repo.changed_paths(from.unwrap(), to).unwrap(),
        ["calc.py", "sum.py"]
    );
}

#[test]
fn what_a_replay_writes_stays_in_the_copy_and_is_gone_for_the_control() {
    let project = small();
    project.write(&[
        ("tests/test_a.py", "new\n"),
        ("tests/more/conftest.py", "added"),
    ]);
    let mut scratch = project.replay();
    assert_eq!(read(&scratch, "tests/test_a.py"), "old\n");
    assert!(!scratch.root().join("tests/more").exists());
    fs::write(scratch.root().join("calc.py"), "edit").unwrap();
    fs::create_dir(scratch.root().join("tests/__pycache__")).unwrap();
    assert_eq!(
        fs::read_to_string(project.root.join("calc.py")).unwrap(),
        "code"
    );

    scratch.restore(&project.difference()).unwrap();
    let files = ["calc.py", "tests/test_a.py", "tests/more/conftest.py"];
    assert_eq!(
        files.map(|it| read(&scratch, it)),
        ["code", "new\n", "added"]
    );
    assert!(!scratch.root().join("tests/__pycache__").exists());
    let place = scratch.place.path().to_owned();
    drop(scratch);
    assert!(!place.exists());
}

#[test]
fn files_are_put_back_as_a_checkout_writes_them() {
    let project = Project::new(
        "pytest",
        &[(".gitattributes", "*.txt eol=crlf"), ("tests/a.txt", "1\n")],
    );
    project.write(&[("tests/a.txt", "2\r\n")]);
    assert_eq!(read(&project.replay(), "tests/a.txt"), "1\r\n");
}

#[test]
fn two_copies_at_once_are_apart_and_a_path_is_used_again() {
    let project = small();
    let (first, second) = (project.scratch(), project.scratch());
    assert_ne!(first.root(), second.root());
    let root = first.root().to_owned();
    drop(first);
    assert_eq!(read(&second, "calc.py"), "code");
    assert_eq!(project.scratch().root(), root);
}

#[test]
fn a_kept_copy_writes_only_what_differs_and_goes_with_its_work_tree() {
    let files = [
        ("src/a.rs", "a"),
        ("src/b.rs", "b"),
        ("src/c.rs", "c"),
        ("tests/d.rs", "d"),
    ];
    let project = Project::new("cargo", &files);
    project.write(&[("tests/d.rs", "D")]);
    let age = |path: &str| {
        let file = File::options()
            .write(true)
            .open(project.root.join(path))
            .unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(9))
            .unwrap();
    };
    files.iter().for_each(|it| age(it.0));
    let time = |it: &Scratch| {
        it.root()
            .join("src/a.rs")
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    let scratch = project.replay();
    let (before, place) = (time(&scratch), scratch.place.path().to_owned());
    fs::write(scratch.root().join("src/b.rs"), "damaged").unwrap();
    drop(scratch);
    std::thread::sleep(Duration::from_millis(20));
    project.write(&[("src/c.rs", "C")]);
    age("src/c.rs");

    let scratch = project.scratch();
    assert_eq!(files.map(|it| read(&scratch, it.0)), ["a", "b", "C", "D"]);
    assert_eq!(time(&scratch), before);
    drop((scratch, project));
    drop(small().scratch());
    assert!(!place.exists());
}

#[test]
fn a_cancelled_copy_is_an_error() {
    let (project, cancel) = (small(), Cancel::default());
    cancel.cancel();
    let error = Scratch::of(&project.repo(), &project.suite, &cancel)
        .err()
        .unwrap();
    assert_eq!(error.exit_code(), 3);
}

#[test]
fn a_submodule_of_test_data_is_put_back_to_its_commit() {
    let (project, vectors) = (small(), Project::new("pytest", &[("answer", "old")]));
    let add = format!("submodule add -q {} tests/vectors", vectors.root.display());
    project.git(&format!("-c protocol.file.allow=always {add}"));
    project.commit();
    project.write(&[("tests/vectors/answer", "new")]);
    assert_eq!(
        read(&project.replay(), "tests/vectors/answer"),
        "old",
        "not committed"
    );
    project.git("-C tests/vectors commit -qam new");
    assert_eq!(read(&project.scratch(), "tests/vectors/answer"), "new");
    assert_eq!(read(&project.replay(), "tests/vectors/answer"), "old");
}

#[cfg(unix)]
#[test]
fn no_link_leads_a_replay_into_the_work_tree() {
    use std::os::unix::fs::symlink;
    let project = Project::new("pytest", &[("calc.py", "code"), ("tests/data/a", "old")]);
    project.write(&[("../outside/a", "outside"), ("tests/data/a", GONE)]);
    fs::remove_dir(project.root.join("tests/data")).unwrap();
    symlink("../../outside", project.root.join("tests/data")).unwrap();
    symlink(project.root.join("calc.py"), project.root.join("absolute")).unwrap();
    assert_eq!(read(&project.scratch(), "tests/data/a"), "outside");
    let scratch = project.replay();
    assert_eq!(read(&scratch, "tests/data/a"), "old");
    fs::write(scratch.root().join("absolute"), "edit").unwrap();
    for (path, text) in [("calc.py", "code"), ("../outside/a", "outside")] {
        assert_eq!(fs::read_to_string(project.root.join(path)).unwrap(), text);
    }
}

#[test]
fn ignored_files_come_along_but_for_caches_and_builds() {
    let project = Project::new(
        "junit, run: [mvn], reports: x",
        &[("pom.xml", ""), (".gitignore", "*.so\ntarget\n.venv/")],
    );
    let files = [
        ("pkg/fast.so", "built"),
        (".venv/pyvenv.cfg", "home"),
        ("target/Test.class", "today's"),
    ];
    let scratch = project.write(&files).scratch();
    assert_eq!(
        files.map(|it| read(&scratch, it.0)),
        ["built", "home", GONE]
    );
    assert!(scratch.root().join(".venv").is_symlink());
}

#[test]
#[ignore = "a measurement"]
fn fifty_thousand_files() {
    let project = small();
    let paths = Vec::from_iter((0..50_000).map(|it| format!("src/{}/{it}.py", it / 100)));
    let text = "x = 1\n".repeat(200);
    project.write(&Vec::from_iter(paths.iter().map(|it| (&**it, &*text))));
    std::thread::sleep(Duration::from_secs(2));
    project.commit();
    project.write(&[("tests/test_a.py", "new\n")]);
    for round in ["first", "next", "next"] {
        let start = std::time::Instant::now();
        let difference = project.difference();
        let compared = start.elapsed();
        let mut scratch = project.scratch();
        scratch.put_back(&difference).unwrap();
        assert_eq!(read(&scratch, &paths[49_999]), text);
        drop(scratch);
        println!(
            "{round}: comparing {compared:?}, the copy {:?}",
            start.elapsed() - compared
        );
    }
    drop(project);
    drop(small().scratch());
}
