//! The kinds of place that hold a copy, and how each is read.
//!
//! A *full* source streams its rows ([`rows`]). A *summary* source describes
//! itself in a JSON payload ([`summary`]). A new kind is one module, and one line
//! in [`KINDS`].
//!
//! A [`Failure`]'s cause is recorded in the ledger. It never holds a path, an
//! expanded variable or a message from the store: those go in its detail.

mod command;
mod csv;
mod doubts;
mod file;
mod fingerprint;
#[cfg(fuzzing)]
pub(crate) mod fuzzing;
mod header;
mod input;
mod json;
mod mcp_http;
mod mcp_stdio;
mod mysql;
mod parquet;
mod partition;
mod placeholder;
mod postgres;
mod program;
mod relation;
pub(crate) mod rows;
mod rpc;
pub(crate) mod secrets;
mod sqlite;
mod summary;
mod template;
mod tool_call;
mod xlsx;

use std::path::Path;
use std::time::Duration;

use serde_json::Value;

pub(crate) use crate::process::{cores, side_by_side};
pub use fingerprint::Fingerprint;
pub(crate) use fingerprint::{MAX_LISTED, bounded};
pub(crate) use rows::Rules;
pub(crate) use template::Template;

use crate::Result;
use crate::process::{Cancel, Failure};
use crate::yaml::Fields;

pub(crate) const KINDS: &[Kind] = &[
    sqlite::KIND,
    postgres::KIND,
    mysql::KIND,
    csv::KIND,
    json::KIND,
    parquet::KIND,
    xlsx::KIND,
    mcp_stdio::KIND,
    mcp_http::KIND,
    command::KIND,
    placeholder::KIND,
];

/// A value of `kind` in the registry.
pub(crate) struct Kind {
    pub(crate) name: &'static str,
    /// Validates a source's `config`, given its object's rules.
    pub(crate) configure: fn(&mut Fields, &Rules) -> Result<Box<dyn Source>>,
}

/// A configured source.
pub(crate) trait Source: Send + Sync {
    /// Reads the source once. It must end in bounded time, and soon after a cancel.
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure>;

    /// Equal for two sources that are known to read the very same table or answer.
    fn place(&self, _: &Probe) -> Option<String> {
        None
    }

    /// The server of an MCP source.
    fn server(&self) -> Option<&dyn ToolList> {
        None
    }

    /// The rows of a full source.
    fn table(&self) -> Option<&dyn rows::Table> {
        None
    }
}

/// An MCP server, asked only for its tools.
pub(crate) trait ToolList {
    fn tools(&self, probe: &Probe) -> Result<Vec<Value>, Failure>;
}

/// What the readings of one object share.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a> {
    /// Where relative paths start.
    pub(crate) base: &'a Path,
    pub(crate) cancel: &'a Cancel,
    /// Whether the rows will be held against each other afterwards.
    pub(crate) keeps_rows: bool,
    /// Whether the values that differ are wanted.
    pub(crate) shows_values: bool,
    pub(crate) form: rows::Form,
    pub(crate) scope: &'a Scope,
}

/// The part of a table that is read, as far as that depends on the other copies.
#[derive(Clone, Default)]
pub(crate) struct Scope {
    /// The columns that every copy has, if only those count.
    pub(crate) shared: Option<Vec<String>>,
    /// SQL that chooses the rows that may differ.
    pub(crate) condition: Option<String>,
    /// How many other rows there are, which are the same in every copy.
    pub(crate) unread: u64,
}

static WHOLE: Scope = Scope {
    shared: None,
    condition: None,
    unread: 0,
};

impl<'a> Probe<'a> {
    pub(crate) fn new(base: &'a Path, cancel: &'a Cancel) -> Self {
        Self {
            base,
            cancel,
            keeps_rows: false,
            shows_values: false,
            scope: &WHOLE,
            form: rows::Form::default(),
        }
    }
}

/// What a source answered.
pub(crate) struct Reading {
    pub(crate) fingerprint: Fingerprint,
    pub(crate) evidence: Evidence,
    /// Parts of the answer that could not be used. Safe for the ledger.
    pub(crate) gaps: Vec<String>,
}

/// What lies behind a fingerprint.
pub(crate) enum Evidence {
    Rows {
        columns: Box<rows::Columns>,
        spool: Option<rows::Spool>,
        spellings: rows::Spellings,
    },
    Payload {
        payload: Value,
        /// What an MCP server says that this payload looks like.
        schema: Option<Value>,
        /// All the tools of an MCP server.
        tools: Vec<Value>,
    },
}

/// A source that is nothing but its rows.
struct Full<T>(T);

impl<T: rows::Table + Send> Source for Full<T> {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        rows::fingerprint(&self.0, probe)
    }

    fn place(&self, probe: &Probe) -> Option<String> {
        self.0.place(probe)
    }

    fn table(&self) -> Option<&dyn rows::Table> {
        Some(&self.0)
    }
}

fn read_timeout(config: &mut Fields, default_seconds: u64) -> Result<Duration> {
    let wanted = "a number of seconds above 0, up to 86400";
    let given = config.read("timeout_sec", wanted, |node| {
        let seconds: f64 = node.as_text()?.parse().ok()?;
        (seconds > 0.0 && seconds <= 86_400.0).then(|| Duration::from_secs_f64(seconds))
    })?;
    Ok(given.unwrap_or(Duration::from_secs(default_seconds)))
}

fn read_pointer(config: &mut Fields, key: &'static str) -> Result<Option<String>> {
    config.read(key, "a JSON Pointer such as /stats/total", |node| {
        let text = node.as_text()?;
        (text.is_empty() || text.starts_with('/')).then(|| text.to_owned())
    })
}
