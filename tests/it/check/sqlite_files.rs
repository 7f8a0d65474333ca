//! A check creates no file beside an SQLite database, and misses no row in its WAL.

use std::fs;

use super::*;

const WAL: &str = "PRAGMA journal_mode = WAL";

fn count(dir: &Dir, path: &str) -> Value {
    let only = source("a", "sqlite", json!({"path": path}));
    declare(dir, json!({"min_sources": 1}), &[only]);
    check(dir, &[]).ok().json()["sources"][0]["fingerprint"]["record_count"].take()
}

fn files(dir: &Dir, name: &str) -> [Option<Vec<u8>>; 3] {
    ["", "-wal", "-shm"].map(|end| fs::read(dir.path.join(format!("{name}{end}"))).ok())
}

#[test]
fn an_idle_database_gets_no_files_beside_it() {
    let dir = Dir::repo();
    database(&dir, "a #%41 é", &theories(3, WAL));
    let before = files(&dir, "a #%41 é.db");
    assert_eq!(count(&dir, "a #%41 é.db"), 3);
    assert_eq!(files(&dir, "a #%41 é.db"), before);
}

#[test]
fn a_wal_that_was_copied_without_its_index_is_read_and_left_as_it_is() {
    let dir = Dir::repo();
    database(&dir, "a", &theories(3, WAL));
    let writer = Connection::open(dir.path.join("a.db")).unwrap();
    writer
        .execute("INSERT INTO theories VALUES (4, '')", [])
        .unwrap();
    let [main, wal, _] = files(&dir, "a.db");
    dir.write("copy.db", main.as_ref().unwrap());
    dir.write("copy.db-wal", wal.as_ref().unwrap());
    assert_eq!(count(&dir, "copy.db"), 4);
    assert_eq!(files(&dir, "copy.db"), [main, wal, None]);
}

#[test]
#[cfg(unix)]
fn the_wal_is_found_behind_a_link() {
    let dir = Dir::repo();
    database(&dir, "a", &theories(3, WAL));
    let writer = Connection::open(dir.path.join("a.db")).unwrap();
    writer
        .execute("INSERT INTO theories VALUES (4, '')", [])
        .unwrap();
    std::os::unix::fs::symlink("a.db", dir.path.join("link.db")).unwrap();
    assert_eq!(count(&dir, "link.db"), 4);
}
