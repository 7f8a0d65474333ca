//! A table or view in an SQLite file, read in one snapshot and never written.

mod math;
mod snapshot;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode};

use self::snapshot::Snapshot;
use super::file::ensure_file;
use super::rows::{self, Columns, Feed, Selection, Table, quoted};
use super::{Kind, Probe, Reading, Rules, Source, Template, read_timeout};
use crate::Result;
use crate::process::{Cancel, Failure};
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "sqlite",
    configure,
};

/// A value is held a few times over on its way to the hash.
const MAX_VALUE_MIB: i32 = 64;
const LOCK_WAIT: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(20);

struct Sqlite {
    path: Template,
    table: Template,
    selection: Selection,
    timeout: Duration,
}

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Sqlite {
        path: Template::require(config, "path")?,
        table: Template::read(config, "table")?.unwrap_or(Template::new("theories")),
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    }))
}

impl Source for Sqlite {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        rows::fingerprint(self, probe)
    }

    fn place(&self, probe: &Probe) -> Option<String> {
        let file = self.path.path(probe.base).ok()?.canonicalize().ok()?;
        let table = self.table.expand().ok()?.to_ascii_lowercase();
        Some(format!("{:?}", (file, table)))
    }

    fn table(&self) -> Option<&dyn Table> {
        Some(self)
    }
}

impl Table for Sqlite {
    fn types(&self) -> rows::Types {
        rows::Types::Sqlite
    }

    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        let path = self.path.path(probe.base)?;
        let table = self.table.expand()?;
        ensure_file(&path, "database")?;
        let mut read = || {
            let snapshot = Snapshot::open(&path, LOCK_WAIT.min(self.timeout), probe.cancel)?;
            let database = &snapshot.database;
            database.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_MIB << 20)?;
            math::add_to(database)?;
            let columns = interruptible(database, self.timeout, probe.cancel, || {
                let columns = self.columns(database, &table)?;
                stream(database, &table, &columns, feed)?;
                Ok(columns)
            });
            if snapshot.is_spoiled() {
                let failure = Failure::new("the database file changed while it was read");
                return Err(Stop::Failed(failure.with_detail("run the check again")));
            }
            columns
        };
        read().map_err(|stop| match stop {
            _ if probe.cancel.is_cancelled() => Failure::new("interrupted"),
            Stop::Failed(failure) => failure,
            Stop::Sqlite(error) => {
                Failure::new(self.cause(&error)).with_detail(format!("{}: {error}", path.display()))
            }
        })
    }
}

enum Stop {
    Sqlite(rusqlite::Error),
    Failed(Failure),
}

impl From<rusqlite::Error> for Stop {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl Sqlite {
    fn columns(&self, database: &Connection, table: &str) -> Result<Columns, Stop> {
        let names = |query: &str, parameters: &[&str]| -> rusqlite::Result<Vec<String>> {
            let parameters = rusqlite::params_from_iter(parameters);
            let mut statement = database.prepare(query)?;
            statement.query_map(parameters, |row| row.get(0))?.collect()
        };
        // Unlike `table_info`, this lists generated columns.
        let query = "SELECT name FROM pragma_table_xinfo(?1) WHERE hidden != 1";
        let available = names(query, &[table])?;
        if available.is_empty() {
            let query = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') LIMIT 50";
            let cause = format!("the database has no table '{}'", self.table);
            let tables = names(query, &[])?;
            return Err(Stop::Failed(
                Failure::new(cause).with_detail(format!("it has {tables:?}")),
            ));
        }
        let mut columns = self.selection.resolve(&available).map_err(Stop::Failed)?;
        // SQLite's rule for TEXT affinity. `LIKE` ignores case.
        let query = "SELECT name FROM pragma_table_xinfo(?1) WHERE type NOT LIKE '%INT%'
                     AND (type LIKE '%CHAR%' OR type LIKE '%CLOB%' OR type LIKE '%TEXT%')";
        columns.declared_text = names(query, &[table])?;
        Ok(columns)
    }

    fn cause(&self, error: &rusqlite::Error) -> String {
        match error.sqlite_error_code() {
            Some(ErrorCode::OperationInterrupted) => {
                return Failure::timed_out(self.timeout).cause;
            }
            Some(ErrorCode::TooBig) => {
                return format!("a value is longer than the limit of {MAX_VALUE_MIB} MiB");
            }
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => "the database is locked",
            Some(ErrorCode::NotADatabase) => "the file is not an SQLite database, or is encrypted",
            Some(ErrorCode::DatabaseCorrupt) => "the database is corrupt",
            Some(ErrorCode::CannotOpen) => "the database cannot be opened",
            Some(ErrorCode::ReadOnly) => "the database cannot be read without writing beside it",
            _ => "the database cannot be read",
        }
        .to_owned()
    }
}

/// A view can work for ever without yielding a row, so another thread watches.
fn interruptible<T>(
    database: &Connection,
    timeout: Duration,
    cancel: &Cancel,
    work: impl FnOnce() -> T,
) -> T {
    let (handle, deadline) = (database.get_interrupt_handle(), Instant::now() + timeout);
    thread::scope(|scope| {
        let (_working, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            while finished.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                if cancel.is_cancelled() || Instant::now() > deadline {
                    handle.interrupt();
                }
            }
        });
        work()
    })
}

fn stream(
    database: &Connection,
    table: &str,
    columns: &Columns,
    feed: &mut Feed,
) -> Result<(), Stop> {
    // Qualified, because SQLite reads a lone unknown "name" as text.
    let names = feed.open(columns).into_iter();
    let list: Vec<_> = names.map(|name| format!("t.{}", quoted(name))).collect();
    let mut query = format!("SELECT {} FROM {} AS t", list.join(", "), quoted(table));
    if let Some(ids) = feed.only {
        query += &format!(
            " WHERE {} IN ({})",
            list[0],
            vec!["?"; ids.len()].join(", ")
        );
    }
    let ids = feed
        .only
        .into_iter()
        .flatten()
        .map(|id| ValueRef::from(*id));
    let mut statement = database.prepare(&query)?;
    let mut results = statement.query(rusqlite::params_from_iter(ids))?;
    while let Some(result) = results.next()? {
        for index in 0..list.len() {
            feed.push(result.get_ref(index)?.into())
                .map_err(Stop::Failed)?;
        }
    }
    Ok(())
}
