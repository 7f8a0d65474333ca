//! A table or view in PostgreSQL, streamed from one read-only snapshot.

mod connection;
mod types;

use std::pin::pin;
use std::time::Duration;

use futures_util::TryStreamExt;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, IsolationLevel, Transaction};

use self::connection::{Address, failure};
use self::types::{Raw, Rule};
use super::rows::{self, Columns, Feed, Selection, Table, quoted};
use super::{Kind, Probe, Reading, Rules, Source, Template, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure, block_on};
use crate::text::excerpt;
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "postgres",
    configure,
};

struct Postgres {
    url: Template,
    password: Option<Template>,
    table: Template,
    selection: Selection,
    timeout: Duration,
}

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Postgres {
        url: Template::require(config, "url")?,
        password: Template::read(config, "password")?,
        table: Template::require(config, "table")?,
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    }))
}

impl Source for Postgres {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        rows::fingerprint(self, probe)
    }

    fn table(&self) -> Option<&dyn Table> {
        Some(self)
    }
}

impl Table for Postgres {
    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        let (address, table) = (self.address(probe)?, self.table.expand()?);
        let deadline = Deadline::new(self.timeout, probe.cancel);
        let read = async {
            let mut client = address.connect().await?;
            let snapshot = self.begin(&mut client).await.map_err(failure)?;
            self.stream(&snapshot, &table, feed).await
        };
        block_on(async {
            tokio::select! {
                result = read => result,
                failure = deadline.passed() => Err(failure),
            }
        })
    }
}

impl Postgres {
    fn address(&self, probe: &Probe) -> Result<Address, Failure> {
        let password = self.password.as_ref().map(Template::expand).transpose()?;
        Address::parse(&self.url.expand()?, password, probe.base)
    }

    async fn begin<'c>(
        &self,
        client: &'c mut Client,
    ) -> Result<Transaction<'c>, tokio_postgres::Error> {
        let snapshot = client.build_transaction().read_only(true);
        let snapshot = snapshot.isolation_level(IsolationLevel::RepeatableRead);
        let snapshot = snapshot.start().await?;
        // The server stops too, soon after we give up. With `row_security` off, a policy
        // that would hide rows is an error. The rest fixes how values are spelled.
        let settings = format!(
            "SET LOCAL statement_timeout = {}; SET LOCAL lock_timeout = '10s';
             SET LOCAL row_security = off; SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = ISO;
             SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3",
            self.timeout.as_millis() + 1000
        );
        snapshot.batch_execute(&settings).await?;
        Ok(snapshot)
    }

    /// The name as SQL, of exactly this table or else of `table` read by SQL's rules.
    /// With it comes what is the same for that table under any address and name.
    async fn relation(
        &self,
        snapshot: &Transaction<'_>,
        table: &str,
    ) -> Result<(String, String), Failure> {
        let query =
            "SELECT it::text, concat_ws(' ', pg_postmaster_start_time(), inet_server_port(),
                current_database(), it::oid)
            FROM coalesce(to_regclass(quote_ident($1)), to_regclass($1)) AS it";
        let found = snapshot
            .query_one(query, &[&table])
            .await
            .map_err(failure)?;
        let name: Option<String> = found.try_get(0).map_err(failure)?;
        let missing = || Failure::new(format!("the database has no table '{}'", self.table));
        Ok((
            name.ok_or_else(missing)?,
            found.try_get(1).map_err(failure)?,
        ))
    }

    async fn stream(
        &self,
        snapshot: &Transaction<'_>,
        table: &str,
        feed: &mut Feed<'_>,
    ) -> Result<Columns, Failure> {
        let (relation, origin) = self.relation(snapshot, table).await?;
        let everything = snapshot.prepare(&format!("SELECT * FROM {relation}")).await;
        let everything = everything.map_err(failure)?;
        let available = everything.columns();
        let names: Vec<_> = available.iter().map(|it| it.name().to_owned()).collect();
        let mut columns = self.selection.resolve(&names)?;
        columns.origin = Some(origin);

        let (mut rules, mut list) = (Vec::new(), Vec::new());
        for name in feed.open(&columns) {
            let column = available.iter().find(|column| column.name() == name);
            let kind = column.map(|column| column.type_());
            let rule = kind.and_then(|kind| Rule::of(kind, feed.form));
            let rule = rule.ok_or_else(|| no_rule(name, kind.map_or("", |it| it.name())))?;
            list.push(rule.select(&quoted(name)));
            rules.push(rule);
        }
        let mut query = format!("SELECT {} FROM {relation}", list.join(", "));
        let ids: Option<Vec<_>> = feed.only.map(|ids| {
            let texts = ids.iter().filter_map(|id| id.text());
            texts.filter(|id| !id.contains('\0')).collect()
        });
        if ids.is_some() {
            query += &format!(" WHERE {}::text = ANY($1)", quoted(&columns.id));
        }
        let parameters = ids.iter().map(|ids| ids as &dyn ToSql);
        let mut results = pin!(
            snapshot
                .query_raw(&query, parameters)
                .await
                .map_err(failure)?
        );
        while let Some(result) = results.try_next().await.map_err(failure)? {
            for (index, rule) in rules.iter().enumerate() {
                let value: Option<Raw> = result.try_get(index).map_err(failure)?;
                rule.push(value, feed)?;
            }
        }
        Ok(columns)
    }
}

fn no_rule(column: &str, kind: &str) -> Failure {
    let (column, kind) = (excerpt(column, 100), excerpt(kind, 100));
    Failure::new(format!(
        "the column '{column}' has the type {kind}, which has no rule"
    ))
    .with_detail("leave it out of 'columns', or read a view that casts it to text")
}
