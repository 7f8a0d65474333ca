//! A table or view in an SQLite file, read in one snapshot and never written.

mod math;
mod snapshot;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode};

use self::snapshot::Snapshot;
use super::file::ensure_file;
use super::relation::{Relation, Rows, distinct};
use super::rows::{self, Answer, Columns, Feed, Selection, Table, quoted};
use super::{Full, Kind, Probe, Rules, Source, Template, read_timeout};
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
    relation: Relation,
    selection: Selection,
    timeout: Duration,
}

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Full(Sqlite {
        path: Template::require(config, "path")?,
        relation: Relation::read(config, Some("theories"))?,
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    })))
}

impl Table for Sqlite {
    fn types(&self) -> rows::Types {
        rows::Types::Sqlite
    }

    fn place(&self, probe: &Probe) -> Option<String> {
        let file = self.path.path(probe.base).ok()?.canonicalize().ok()?;
        let rows = self.relation.rows(probe).ok()?;
        Some(format!(
            "{:?}",
            (
                file,
                rows.table.map(|it| it.to_ascii_lowercase()),
                rows.choice
            )
        ))
    }

    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        let rows = self.relation.rows(probe)?;
        self.with_database(probe, |database| {
            let from = rows.from(rows.table.as_deref().map(quoted).as_deref());
            let columns = self.columns(database, &rows, &from, probe)?;
            stream(database, &from, &columns, feed)?;
            Ok(columns)
        })
    }

    fn ask(&self, probe: &Probe, query: &str) -> Result<Answer, Failure> {
        self.with_database(probe, |it| {
            Ok(names(it, query, &[])?
                .into_iter()
                .map(|it| vec![Some(it)])
                .collect())
        })
    }

    fn listing(&self) -> Option<&'static str> {
        Some(
            "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'",
        )
    }
}

fn names(database: &Connection, query: &str, parameters: &[&str]) -> rusqlite::Result<Vec<String>> {
    let mut statement = database.prepare(query)?;
    statement
        .query_map(rusqlite::params_from_iter(parameters), |row| row.get(0))?
        .collect()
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

impl From<Failure> for Stop {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl Sqlite {
    fn with_database<T>(
        &self,
        probe: &Probe,
        work: impl FnOnce(&Connection) -> Result<T, Stop>,
    ) -> Result<T, Failure> {
        let path = self.path.path(probe.base)?;
        ensure_file(&path, "database")?;
        let read = || {
            let snapshot = Snapshot::open(&path, LOCK_WAIT.min(self.timeout), probe.cancel)?;
            let database = &snapshot.database;
            database.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_MIB << 20)?;
            // Otherwise a misspelt "name" is text, and a `where` with it chooses all rows or none.
            database.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, self.relation.is_plain())?;
            math::add_to(database)?;
            let result = interruptible(database, self.timeout, probe.cancel, || work(database));
            if snapshot.is_spoiled() {
                let failure = Failure::new("the database file changed while it was read");
                return Err(Stop::Failed(failure.with_detail("run the check again")));
            }
            result
        };
        read().map_err(|stop| match stop {
            _ if probe.cancel.is_cancelled() => Failure::new("interrupted"),
            Stop::Failed(failure) => failure,
            Stop::Sqlite(error) => {
                Failure::new(self.cause(&error)).with_detail(format!("{}: {error}", path.display()))
            }
        })
    }

    fn columns(
        &self,
        database: &Connection,
        rows: &Rows,
        from: &str,
        probe: &Probe,
    ) -> Result<Columns, Stop> {
        let table = rows.table.as_deref().unwrap_or_default();
        let of_table = |condition: &str| {
            names(
                database,
                &format!("SELECT name FROM pragma_table_xinfo(?1) WHERE {condition}"),
                &[table],
            )
        };
        if rows.table.is_some() && of_table("1")?.is_empty() {
            let query = "SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') LIMIT 50";
            let tables = names(database, query, &[])?;
            return Err(self
                .relation
                .missing()
                .with_detail(format!("it has {tables:?}"))
                .into());
        }
        let everything = database.prepare(&format!("SELECT * FROM {from}"))?;
        let available = distinct(everything.column_names().map(str::to_owned))?;
        let mut columns = self.selection.resolve(&available, probe)?;
        // SQLite's rule for TEXT affinity. `LIKE` ignores case.
        let is_text = "type NOT LIKE '%INT%' AND (type LIKE '%CHAR%' OR type LIKE '%CLOB%' OR type LIKE '%TEXT%')";
        columns.declared_text = columns.called(&of_table(is_text)?);
        columns.primary_key = columns.all_called(&of_table("pk > 0 ORDER BY pk")?);
        columns.is_filtered = rows.is_filtered;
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
            _ if !self.relation.is_plain() => "the database refused 'query' or 'where'",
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
    from: &str,
    columns: &Columns,
    feed: &mut Feed,
) -> Result<(), Stop> {
    feed.open(columns)?;
    // Qualified, because SQLite reads a lone unknown "name" as text.
    let list = Vec::from_iter(
        columns
            .wanted()
            .iter()
            .map(|name| format!("t.{}", quoted(name))),
    );
    let mut statement = database.prepare(&format!(
        "SELECT {} FROM (SELECT * FROM {from}) AS t",
        list.join(", ")
    ))?;
    let mut results = statement.query([])?;
    while let Some(result) = results.next()? {
        for index in 0..list.len() {
            feed.push(result.get_ref(index)?.into())?;
        }
    }
    Ok(())
}
