//! Finds entries in a long ledger without walking it.
//!
//! The index is a cache that says only where to look: every entry is then read
//! from git, and must be the one that its row promised. Verification never uses
//! it. Whatever goes wrong here, the caller falls back on the walk.
//!
//! Its rows are one whole chain. So if the row at the tip's seq names the tip,
//! every row below is right, however the ledger has moved since.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, OptionalExtension, TransactionBehavior, named_params, params};

use super::seal::Seal;
use crate::entry::{CommitId, Digest, Seq};
use crate::ledger::Ledger;
use crate::ledger::history::{History, Query, Record, Retraction, Walk};

/// With fewer entries, walking the ledger is as quick, so no index is made.
const FEWEST_ENTRIES: Seq = 200;
const PAGE_ROWS: i64 = 256;
const PREFIX_BYTES: usize = 8;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS entries (
        seq INTEGER PRIMARY KEY, id BLOB, kind TEXT, time INTEGER,
        hash BLOB, claim BLOB, retracts BLOB);
    CREATE INDEX IF NOT EXISTS by_kind ON entries (kind);
    CREATE INDEX IF NOT EXISTS by_retracted ON entries (retracts) WHERE retracts NOT NULL;";

/// The index cannot answer.
pub(crate) struct Unusable {
    is_damaged: bool,
}

const DAMAGED: Unusable = Unusable { is_damaged: true };
const OUT_OF_REACH: Unusable = Unusable { is_damaged: false };

impl From<rusqlite::Error> for Unusable {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, ReadOnly};
        match error.sqlite_error_code() {
            Some(CannotOpen | DatabaseBusy | DiskFull | ReadOnly) => OUT_OF_REACH,
            _ => DAMAGED,
        }
    }
}

impl From<crate::Error> for Unusable {
    fn from(_: crate::Error) -> Self {
        OUT_OF_REACH
    }
}

pub(crate) struct Index<'l> {
    db: Connection,
    walk: Walk<'l>,
    /// The tip's seq. Rows above it belong to another tip.
    top: i64,
}

impl<'l> Index<'l> {
    /// Runs `work` on an index that is up to date with `tip`. After damage, the
    /// index is rebuilt and `work` runs once more.
    pub(crate) fn with<T>(
        ledger: &'l Ledger,
        tip: CommitId,
        mut work: impl FnMut(&mut Index<'_>) -> Result<T, Unusable>,
    ) -> Option<T> {
        let top = History::of(ledger).entry_at(tip).ok()??.seq();
        for _ in 0..2 {
            if top < FEWEST_ENTRIES {
                break;
            }
            match Self::open(ledger, tip, top).and_then(|mut index| work(&mut index)) {
                Ok(answer) => return Some(answer),
                Err(Unusable { is_damaged: true }) => std::fs::remove_file(path_of(ledger)).ok()?,
                Err(_) => break,
            }
        }
        None
    }

    fn open(ledger: &'l Ledger, tip: CommitId, top: Seq) -> Result<Self, Unusable> {
        let path = path_of(ledger);
        ledger
            .repo
            .create_folder(&super::Shelf(ledger).path(""))
            .map_err(|_| OUT_OF_REACH)?;
        let mut seal = Seal::lock(&ledger.repo, &path).map_err(|_| OUT_OF_REACH)?;
        seal.discard_unless_intact().map_err(|_| OUT_OF_REACH)?;
        let mut db = Connection::open(&path)?;
        db.busy_timeout(Duration::from_secs(2))?;
        if !holds(&db, top, tip).unwrap_or(false) {
            ledger.repo.share(&path).map_err(|_| OUT_OF_REACH)?;
            let caught_up = Self::catch_up(ledger, &mut db, tip, top);
            // If sealing fails, this answer is still right, and the next use rebuilds the index.
            let _ = seal.renew();
            caught_up?;
        }
        Ok(Index {
            db,
            walk: History::of(ledger).walk(tip)?,
            top: top as i64,
        })
    }

    /// Only a chain without a flaw is indexed: the walk shows flaws as it meets them.
    fn catch_up(
        ledger: &Ledger,
        db: &mut Connection,
        tip: CommitId,
        top: Seq,
    ) -> Result<(), Unusable> {
        let db = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        db.execute_batch(SCHEMA)?;
        db.execute("DELETE FROM entries WHERE seq > ?", [top as i64])?;
        let indexed: Option<i64> =
            db.query_row("SELECT max(seq) FROM entries", [], |row| row.get(0))?;
        let mut due = top;
        let mut step = |record: &Record| -> Result<bool, Unusable> {
            let seq = record.entry.seq();
            if !record.violations.is_empty() || seq != due {
                return Err(OUT_OF_REACH);
            }
            if indexed >= Some(seq as i64) && holds(&db, seq, record.commit)? {
                return Ok(true);
            }
            insert(&db, record)?;
            due = seq.saturating_sub(1);
            Ok(seq == 0)
        };
        let mut done = Ok(false);
        let broken = History::of(ledger).scan(tip, |record| {
            done = step(&record);
            if matches!(done, Ok(false)) {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })?;
        if !done? || !broken.is_empty() {
            return Err(OUT_OF_REACH);
        }
        Ok(db.commit()?)
    }
}

fn path_of(ledger: &Ledger) -> PathBuf {
    super::Shelf(ledger).path("index-1.sqlite")
}

fn holds(db: &Connection, seq: Seq, commit: CommitId) -> rusqlite::Result<bool> {
    db.prepare_cached("SELECT 1 FROM entries WHERE seq = ? AND id = ?")?
        .exists(params![seq as i64, commit.as_bytes()])
}

fn insert(db: &Connection, record: &Record) -> rusqlite::Result<usize> {
    let entry = &record.entry;
    db.prepare_cached("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?, ?, ?)")?
        .execute(params![
            entry.seq() as i64,
            record.commit.as_bytes(),
            entry.kind(),
            entry.timestamp().unix_millis(),
            &entry.hash().0[..PREFIX_BYTES],
            &entry.claim_id().0[..PREFIX_BYTES],
            record.retracts().map(|(claim, _)| claim.0),
        ])
}

impl Index<'_> {
    /// Some of the newest entries below `before` that may match `query`. None
    /// means that there are no more.
    pub(crate) fn page(&mut self, query: &Query, before: Seq) -> Result<Vec<Row>, Unusable> {
        let of_kind = if query.kind.is_some() {
            "kind = :kind"
        } else {
            ":kind IS NULL"
        };
        self.rows(
            &format!("{of_kind} AND seq < :before AND time BETWEEN :since AND :until ORDER BY seq DESC LIMIT {PAGE_ROWS}"),
            named_params! {
                ":kind": query.kind.as_ref().map(|kind| kind.as_str()),
                ":before": before.min(self.top as Seq + 1) as i64,
                ":since": query.since.unwrap_or(i64::MIN),
                ":until": query.until.unwrap_or(i64::MAX),
            },
        )
    }

    pub(crate) fn by_seq(&mut self, seq: Seq) -> Result<Option<Record>, Unusable> {
        if seq > self.top as Seq {
            return Ok(None);
        }
        let row = self.rows("seq = ?", [seq as i64])?.pop();
        self.read(row.ok_or(DAMAGED)?).map(Some)
    }

    /// The entries whose hash, claim id or commit id may start with these hex
    /// digits, newest first.
    pub(crate) fn by_prefix(&mut self, digits: &str) -> Result<Vec<Record>, Unusable> {
        let digits = &digits[..digits.len().min(2 * PREFIX_BYTES)];
        let low = format!("{digits:0<width$}", width = 2 * PREFIX_BYTES);
        let high = format!("{digits:f<66}");
        let between = "BETWEEN unhex(?1) AND unhex(?2)";
        let condition = format!(
            "seq <= ?3 AND (hash {between} OR claim {between} OR id {between}) ORDER BY seq DESC"
        );
        let rows = self.rows(&condition, params![low, high, self.top])?;
        rows.into_iter().map(|row| self.read(row)).collect()
    }

    /// The first retraction of a claim.
    pub(crate) fn retraction(&mut self, claim: Digest) -> Result<Option<Retraction>, Unusable> {
        let sql =
            "SELECT seq, id FROM entries WHERE retracts = ? AND seq <= ? ORDER BY seq LIMIT 1";
        let row = self
            .db
            .prepare_cached(sql)?
            .query_row(params![claim.0, self.top], Row::of)
            .optional()?;
        let Some(row) = row else { return Ok(None) };
        match self.read(row)?.retracts() {
            Some((named, retraction)) if named == claim => Ok(Some(retraction)),
            _ => Err(DAMAGED),
        }
    }

    fn rows(&self, condition: &str, values: impl rusqlite::Params) -> Result<Vec<Row>, Unusable> {
        let mut select = self
            .db
            .prepare_cached(&format!("SELECT seq, id FROM entries WHERE {condition}"))?;
        Ok(select
            .query_map(values, Row::of)?
            .collect::<Result<_, _>>()?)
    }

    pub(crate) fn read(&mut self, row: Row) -> Result<Record, Unusable> {
        self.walk.jump_to(row.commit.ok_or(DAMAGED)?);
        let found = self
            .walk
            .inspect_next()?
            .filter(|found| found.step.own_violations().is_empty());
        match found.map(|found| (found.entry, found.commit)) {
            Some((Some(entry), commit)) if entry.seq() == row.seq => Ok(Record::new(entry, commit)),
            _ => Err(DAMAGED),
        }
    }
}

/// Where the index says that an entry is.
#[derive(Clone, Copy)]
pub(crate) struct Row {
    pub seq: Seq,
    commit: Option<CommitId>,
}

impl Row {
    fn of(row: &rusqlite::Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            seq: row.get::<_, i64>(0)? as Seq,
            commit: CommitId::from_bytes(row.get_ref(1)?.as_blob()?),
        })
    }
}
