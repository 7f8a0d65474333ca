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

use std::pin::pin;
use std::time::Duration;

use futures_util::TryStreamExt;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, IsolationLevel, Transaction};

use self::errors::failure;
use self::settings::Settings;
use self::types::{Raw, Rule};
use self::wire::Limit;
use super::rows::{self, Columns, Feed, Form, Selection, Table, quoted};
use super::{Kind, Probe, Reading, Rules, Source, Template, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure, block_on};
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
        let password = self.password.as_ref().map(Template::expand).transpose()?;
        let settings = Settings::read(&self.url.expand()?, password, probe.base)?;
        let (table, limit) = (self.table.expand()?, Limit::default());
        let deadline = Deadline::new(self.timeout, probe.cancel);
        let read = async {
            let mut client = connection::connect(&settings, &limit).await?;
            let snapshot = self.begin(&mut client, feed.form).await?;
            let read = self.stream(&snapshot, &table, feed).await;
            read.map_err(|failure| limit.failure().unwrap_or(failure))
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
            let column = column.ok_or_else(|| Failure::new("a column is not in the table"))?;
            let rule = Rule::of(column.type_(), feed.form);
            list.push(rule.select(&quoted(name), feed.form));
            rules.push(rule);
        }
        let mut query = format!("SELECT {} FROM {relation}", list.join(", "));
        // Ids of other types are not spelled here as the server spells them.
        let only = feed
            .only
            .filter(|_| matches!(rules[0], Rule::Integer | Rule::Text));
        let ids: Option<Vec<_>> = only.map(|ids| {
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
