//! A table or view in MySQL or MariaDB, streamed from one read-only transaction.

mod connection;
mod types;

use std::collections::HashMap;
use std::time::Duration;

use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Row, Value};

use self::connection::{Address, failure};
use self::types::Rule;
use super::relation::{Relation, distinct};
use super::rows::{Answer, Columns, Dialect, Feed, Selection, Sql, Table};
use super::{Full, Kind, Probe, Rules, Source, Template, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure, block_on};
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "mysql",
    configure,
};

static DIALECT: Dialect = Dialect {
    join: |texts| format!("CONCAT({})", texts.join(", ")),
    // A text that is too long is null too. With `<=>`, a zero date is not.
    or_null: |column, text| format!("IF({column} <=> NULL, 'n', {text})"),
    hash: |text| format!("CAST(CONV(LEFT(MD5({text}), 15), 16, 10) AS SIGNED)"),
    no_hash: "-1000000000000000000000000000000000000000",
    divide: "DIV",
};

/// A server's own defaults may cut a result short, pad text, or shift times.
const SESSION: [&str; 5] = [
    "SET NAMES utf8mb4",
    "SET time_zone = '+00:00', lock_wait_timeout = 10, net_write_timeout = 600, sql_select_limit = 18446744073709551615",
    "SET sql_mode = REPLACE(@@sql_mode, 'PAD_CHAR_TO_FULL_LENGTH', '')",
    "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
    "START TRANSACTION",
];

struct Mysql {
    url: Template,
    password: Option<Template>,
    relation: Relation,
    hashes_itself: bool,
    selection: Selection,
    timeout: Duration,
}

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Full(Mysql {
        url: Template::require(config, "url")?,
        password: Template::read(config, "password")?,
        relation: Relation::read(config, None)?,
        hashes_itself: config.flag("hash_in_database")?,
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    })))
}

fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

impl Table for Mysql {
    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        self.in_session(probe, async |session| {
            self.stream(session, probe, feed).await
        })
    }

    fn hashes_itself(&self) -> bool {
        self.hashes_itself
    }

    fn ask(&self, probe: &Probe, query: &str) -> Result<Answer, Failure> {
        self.in_session(probe, async |session| texts(session, query, &[]).await)
    }

    fn listing(&self) -> Option<&'static str> {
        Some(
            "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type NOT IN ('VIEW', 'SEQUENCE')",
        )
    }
}

/// Prepared, so that it is one statement.
async fn texts(session: &mut Conn, query: &str, parameters: &[&str]) -> Result<Answer, Failure> {
    let rows: Vec<Row> = session
        .exec(query, parameters.to_vec())
        .await
        .map_err(failure)?;
    let text = |value| match value {
        Value::Bytes(bytes) => Some(String::from_utf8_lossy(&bytes).into_owned()),
        _ => None,
    };
    Ok(rows
        .into_iter()
        .map(|row| row.unwrap().into_iter().map(text).collect())
        .collect())
}

impl Mysql {
    fn in_session<T>(
        &self,
        probe: &Probe,
        work: impl AsyncFnOnce(&mut Conn) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let password = self.password.as_ref().map(Template::expand).transpose()?;
        let address = Address::read(&self.url.expand()?, password, probe.base)?;
        let deadline = Deadline::new(self.timeout, probe.cancel);
        let read = async {
            let mut session = address.connect().await?;
            for statement in SESSION {
                session.query_drop(statement).await.map_err(failure)?;
            }
            // The server stops too, soon after we give up. Each engine knows one of these.
            let seconds = self.timeout.as_secs() + 2;
            for limit in [
                format!("max_execution_time = {seconds}000"),
                format!("max_statement_time = {seconds}"),
            ] {
                let _ = session.query_drop(format!("SET {limit}")).await;
            }
            let result = work(&mut session).await?;
            let _ = session.disconnect().await;
            Ok(result)
        };
        block_on(async {
            tokio::select! {
                result = read => result,
                failure = deadline.passed() => Err(failure),
            }
        })
    }

    /// The schema and the name of exactly this table, or else of `schema.table`.
    async fn find(&self, session: &mut Conn, table: &str) -> Result<[String; 2], Failure> {
        let query = "SELECT table_schema, table_name FROM information_schema.tables
            WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ?";
        let split = table
            .split_once('.')
            .map(|(a, b)| [a, b].map(|it| it.trim_matches('`')));
        for name in [["", table]].into_iter().chain(split) {
            let mut found = texts(session, query, &name).await?;
            found.sort_by_key(|it| it.get(1).and_then(Option::as_deref) != Some(name[1]));
            if let Some([Some(schema), Some(table)]) = found.first().map(Vec::as_slice) {
                return Ok([schema.clone(), table.clone()]);
            }
        }
        Err(self.relation.missing())
    }

    async fn stream(
        &self,
        session: &mut Conn,
        probe: &Probe<'_>,
        feed: &mut Feed<'_>,
    ) -> Result<Columns, Failure> {
        let rows = self.relation.rows(probe)?;
        let (mut table, mut key) = (None, Vec::new());
        if let Some(written) = &rows.table {
            let [schema, name] = self.find(session, written).await?;
            let query = "SELECT column_name FROM information_schema.statistics
                WHERE table_schema = ? AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index";
            key.extend(
                texts(session, query, &[&schema, &name])
                    .await?
                    .into_iter()
                    .flatten()
                    .flatten(),
            );
            table = Some(format!("{}.{}", quoted(&schema), quoted(&name)));
        }
        let server = texts(
            session,
            "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, DATABASE())",
            &[],
        )
        .await?;
        let from = rows.from(table.as_deref());
        let everything = session
            .prep(format!("SELECT * FROM {from}"))
            .await
            .map_err(failure)?;
        let available = everything.columns();
        let names = distinct(available.iter().map(|it| it.name_str().into_owned()))?;
        let mut columns = self.selection.resolve(&names, probe)?;
        let rules = HashMap::<_, _>::from_iter(
            names
                .iter()
                .map(String::as_str)
                .zip(available.iter().map(Rule::of)),
        );
        let spelled = rules
            .iter()
            .filter_map(|(name, rule)| Some(((*name).to_owned(), rule.spelled(&quoted(name))?)));
        columns.sql = Some(Sql {
            dialect: &DIALECT,
            from: from.clone(),
            columns: spelled.collect(),
        });
        columns.origin = Some(format!("{server:?} {table:?} {}", rows.choice));
        (columns.primary_key, columns.is_filtered) = (columns.all_called(&key), rows.is_filtered);
        feed.open(&columns)?;

        let wanted = Vec::from_iter(
            columns
                .wanted()
                .into_iter()
                .filter_map(|it| Some((quoted(it), *rules.get(it)?))),
        );
        let list = Vec::from_iter(wanted.iter().map(|it| &*it.0));
        let query = format!("SELECT {} FROM {from}", list.join(", "));
        let mut results = session.exec_iter(query, ()).await.map_err(failure)?;
        let mut room = Vec::new();
        while let Some(row) = results.next().await.map_err(failure)? {
            for (index, (_, rule)) in wanted.iter().enumerate() {
                rule.push(row.as_ref(index).unwrap_or(&Value::NULL), feed, &mut room)?;
            }
        }
        Ok(columns)
    }
}
