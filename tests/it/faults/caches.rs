//! A damaged cache costs time, and changes no answer.

use std::fs::File;
use std::time::SystemTime;

use super::*;

fn set_time(path: &Path, time: SystemTime) {
    File::open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn an_index_that_sqlite_finds_sound_hides_no_entry_and_no_retraction() {
    let repo = Dir::ledger();
    add_batch(&repo, "old", 250);
    repo.meta(&["retract", "7", "--reason", "wrong"]).ok();
    let answer = || repo.meta(&["log", "--all", "--kind", "claim"]).ok().stdout;
    let right = answer();
    assert!(right.contains("RETRACTED"));
    let index = file_ending(&repo, ".sqlite");
    for harm in [
        "UPDATE entries SET kind = 'clail' WHERE seq = 9",
        "UPDATE entries SET retracts = NULL",
        "DELETE FROM entries WHERE seq = 9",
    ] {
        let written = index.metadata().unwrap().modified().unwrap();
        let db = rusqlite::Connection::open(&index).unwrap();
        assert!(db.execute(harm, []).unwrap() > 0);
        drop(db);
        // A disk changes no date, and takes its time.
        set_time(&index, written);
        set_time(&file_ending(&repo, ".seal"), SystemTime::UNIX_EPOCH);
        assert_eq!(answer(), right, "{harm}");
    }
}

#[test]
fn a_damaged_snapshot_vouches_for_nothing() {
    let repo = Dir::ledger();
    claim(&repo, "first");
    repo.meta(&["verify"]).ok();
    let snapshot = file_ending(&repo, &format!("snapshots/{}", repo.tip()));
    let sound = fs::read(&snapshot).unwrap();
    let mut altered = sound.clone();
    altered[memchr::memmem::find(&sound, b"\"entries\":2").unwrap() + 10] = b'3';
    for content in [&[][..], &sound[..sound.len() / 2], &altered] {
        replace(&snapshot, content);
        let run = repo.meta(&["verify", "--quick"]).ok();
        run.says(", 2 entries").says("every entry was checked");
    }
}

#[test]
fn damaged_or_missing_bindings_are_read_from_the_ledger_again() {
    let repo = Dir::ledger();
    repo.write("test_a.py", "def test_a():\n    assert 1 + 1 == 2\n");
    repo.commit_all("Add a test");
    repo.meta(&["guard", "bind", "test_a.py"]).ok();
    repo.write("test_a.py", "def test_a():\n    pass\n");
    let harms: [fn(&Path); 2] = [
        |it| fs::remove_file(it).unwrap(),
        |it| replace(it, fs::read(it).unwrap().to_ascii_uppercase().as_slice()),
    ];
    let quick = || repo.meta(&["verify", "--quick"]).exits(1);
    for harm in harms {
        claim(&repo, "it leaves the bindings as they are");
        quick();
        let snapshot = file_ending(&repo, &format!("snapshots/{}", repo.tip()));
        let folder = snapshot.parent().unwrap().with_file_name("bindings");
        let files = Vec::from_iter(folder.read_dir().unwrap().map(|it| it.unwrap().path()));
        assert!(!files.is_empty());
        files.iter().for_each(|it| harm(it));
        quick().says("test_a").says("every entry was checked");
        quick().says("test_a").says("were verified before");
    }
}
