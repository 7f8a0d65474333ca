//! A table or view in PostgreSQL, streamed from one read-only snapshot.

mod certificate;
mod connection;
mod conninfo;
mod encryption;
mod errors;
mod server;
mod settings;
mod types;
mod wire;

use std::collections::HashMap;
use std::pin::pin;
use std::time::Duration;

use futures_util::TryStreamExt;
use tokio_postgres::{Client, IsolationLevel, Row, Transaction};

use self::errors::failure;
use self::settings::Settings;
use self::types::{Raw, Rule};
use self::wire::Limit;
use super::relation::{Relation, distinct};
use super::rows::{Answer, Columns, Dialect, Feed, Form, Selection, Sql, Table, quoted};
use super::{Full, Kind, Probe, Rules, Source, Template, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure, block_on};
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "postgres",
    configure,
};

static DIALECT: Dialect = Dialect {
    join: |texts| format!("({})", texts.join(" || ")),
    or_null: |_, text| format!("COALESCE({text}, 'n')"),
    hash: |text| format!("('x' || md5(convert_to({text}, 'UTF8')))::bit(60)::bigint"),
    no_hash: "NULL", // No text of its own is too long for it.
    divide: "/",
};

struct Postgres {
    url: Template,
    password: Option<Template>,
    relation: Relation,
    hashes_itself: bool,
    selection: Selection,
    timeout: Duration,
}

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Full(Postgres {
        url: Template::require(config, "url")?,
        password: Template::read(config, "password")?,
        relation: Relation::read(config, None)?,
        hashes_itself: config.flag("hash_in_database")?,
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    })))
}

impl Table for Postgres {
    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        self.in_snapshot(probe, async |snapshot| {
            self.stream(snapshot, probe, feed).await
        })
    }

    fn hashes_itself(&self) -> bool {
        self.hashes_itself
    }

    fn ask(&self, probe: &Probe, query: &str) -> Result<Answer, Failure> {
        self.in_snapshot(probe, async |snapshot| {
            // The planner cannot know that there are few groups, and would sort every row.
            snapshot
                .batch_execute("SET LOCAL enable_sort = off; SET LOCAL jit = off")
                .await
                .map_err(failure)?;
            let rows = snapshot.query(query, &[]).await.map_err(failure)?;
            let texts = |row: &Row| {
                (0..row.len())
                    .map(|at| row.try_get(at).map_err(failure))
                    .collect()
            };
            rows.iter().map(texts).collect()
        })
    }

    fn listing(&self) -> Option<&'static str> {
        Some(
            "SELECT CASE WHEN pg_table_is_visible(oid) THEN relname::text ELSE oid::regclass::text END
             FROM pg_class WHERE relkind IN ('r', 'p') AND NOT relispartition AND relpersistence <> 't'
             AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'information_schema'::regnamespace)",
        )
    }
}

impl Postgres {
    fn in_snapshot<T>(
        &self,
        probe: &Probe,
        work: impl AsyncFnOnce(&Transaction<'_>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let password = self.password.as_ref().map(Template::expand).transpose()?;
        let settings = Settings::read(&self.url.expand()?, password, probe.base)?;
        let (limit, deadline) = (Limit::default(), Deadline::new(self.timeout, probe.cancel));
        let read = async {
            let mut client = connection::connect(&settings, &limit).await?;
            let snapshot = self.begin(&mut client, probe.form).await?;
            work(&snapshot)
                .await
                .map_err(|failure| limit.failure().unwrap_or(failure))
        };
        block_on(async {
            tokio::select! {
                result = read => result,
                failure = deadline.passed() => Err(failure),
            }
        })
    }

    async fn begin<'c>(
        &self,
        client: &'c mut Client,
        form: Form,
    ) -> Result<Transaction<'c>, Failure> {
        // One statement reads all rows, and at this level its snapshot is taken after its locks.
        // An earlier snapshot would see a table that was truncated and refilled as empty.
        let snapshot = client.build_transaction().read_only(true);
        let snapshot = snapshot.isolation_level(IsolationLevel::ReadCommitted);
        let snapshot = snapshot.start().await.map_err(failure)?;
        // The server stops too, soon after we give up. With `row_security` off, a policy
        // that would hide rows is an error. The rest fixes how values are spelled.
        let mut settings = format!(
            "SET LOCAL statement_timeout = {}; SET LOCAL lock_timeout = '10s';
             SET LOCAL row_security = off; SET LOCAL DateStyle = ISO;
             SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3;",
            self.timeout.as_millis() + 1000
        );
        // Two servers must spell alike, but an export has the spelling of a `psql` session.
        if form == Form::Stored {
            settings += "SET LOCAL TimeZone = 'UTC'; SET LOCAL IntervalStyle = postgres";
        } else if let Some(zone) = settings::variable("PGTZ")?
            && !zone.eq_ignore_ascii_case("default")
        {
            let set = "SELECT set_config('TimeZone', $1, true)";
            snapshot.execute(set, &[&zone]).await.map_err(failure)?;
        }
        snapshot.batch_execute(&settings).await.map_err(failure)?;
        Ok(snapshot)
    }

    /// The table's name as SQL: of exactly this table, or else of `table` read by SQL's rules.
    /// With it come its primary key, and what is the same for it under any address and name.
    async fn describe(
        &self,
        snapshot: &Transaction<'_>,
        table: Option<&str>,
    ) -> Result<(Option<String>, Vec<String>, String), Failure> {
        // A primary key does not bind the tables that inherit, though their rows are read too.
        let query = "SELECT it::text,
                ARRAY(SELECT attname::text FROM pg_index JOIN pg_attribute ON attrelid = indrelid AND attnum = ANY(indkey)
                    WHERE indrelid = it AND indisprimary
                        AND NOT (SELECT relhassubclass AND relkind = 'r' FROM pg_class WHERE oid = it)
                    ORDER BY array_position(indkey::int2[], attnum)),
                concat_ws(' ', pg_postmaster_start_time(), inet_server_port(), current_database(), it::oid)
            FROM coalesce(to_regclass(quote_ident($1)), to_regclass($1)) AS it";
        let found = snapshot
            .query_one(query, &[&table])
            .await
            .map_err(failure)?;
        let name: Option<String> = found.try_get(0).map_err(failure)?;
        if table.is_some() && name.is_none() {
            return Err(self.relation.missing());
        }
        Ok((
            name,
            found.try_get(1).map_err(failure)?,
            found.try_get(2).map_err(failure)?,
        ))
    }

    async fn stream(
        &self,
        snapshot: &Transaction<'_>,
        probe: &Probe<'_>,
        feed: &mut Feed<'_>,
    ) -> Result<Columns, Failure> {
        let rows = self.relation.rows(probe)?;
        let (table, key, origin) = self.describe(snapshot, rows.table.as_deref()).await?;
        let from = rows.from(table.as_deref());
        let everything = snapshot.prepare(&format!("SELECT * FROM {from}")).await;
        let everything = everything.map_err(|error| {
            match error.code().is_some_and(|it| it.code().starts_with("42")) {
                true if rows.is_filtered => Failure {
                    cause: "the database refused 'query' or 'where'".to_owned(),
                    ..failure(error)
                },
                _ => failure(error),
            }
        })?;
        let available = everything.columns();
        let mut columns = self.selection.resolve(
            &distinct(available.iter().map(|it| it.name().to_owned()))?,
            probe,
        )?;
        let rules = HashMap::<_, _>::from_iter(
            available
                .iter()
                .map(|it| (it.name(), Rule::of(it.type_(), feed.form))),
        );
        let spelled = rules
            .iter()
            .map(|(name, rule)| ((*name).to_owned(), rule.spelled(&quoted(name), feed.form)));
        columns.sql = Some(Sql {
            dialect: &DIALECT,
            from: from.clone(),
            columns: spelled.collect(),
        });
        columns.origin = Some(format!("{origin} {}", rows.choice));
        (columns.primary_key, columns.is_filtered) = (columns.all_called(&key), rows.is_filtered);
        feed.open(&columns)?;

        let wanted = Vec::from_iter(
            columns
                .wanted()
                .into_iter()
                .filter_map(|it| Some((it, *rules.get(it)?))),
        );
        let list = Vec::from_iter(
            wanted
                .iter()
                .map(|(name, rule)| rule.select(&quoted(name), feed.form)),
        );
        let query = format!("SELECT {} FROM {from}", list.join(", "));
        let mut results = pin!(snapshot.query_raw(&query, [""; 0]).await.map_err(failure)?);
        while let Some(result) = results.try_next().await.map_err(failure)? {
            for (index, (_, rule)) in wanted.iter().enumerate() {
                let value: Option<Raw> = result.try_get(index).map_err(failure)?;
                rule.push(value, feed)?;
            }
        }
        Ok(columns)
    }
}
