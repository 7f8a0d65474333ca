//! How a value of each PostgreSQL type becomes a cell.

use std::error::Error;

use jiff::SignedDuration;
use tokio_postgres::types::{FromSql, Kind, Type};

use crate::process::Failure;
use crate::source::rows::{Cell, Feed, Form, Number, spell_time};

/// A value in the server's binary format.
pub(super) struct Raw<'a>(&'a [u8]);

impl<'a> FromSql<'a> for Raw<'a> {
    fn from_sql(_: &Type, raw: &'a [u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(raw))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

#[derive(Clone, Copy)]
pub(super) enum Rule {
    Integer,
    Float,
    /// As it prints: widening would turn 0.1 into 0.10000000149.
    Real,
    Decimal,
    Time,
    Bytes,
    Text,
    /// A cast would drop the padding, which every export keeps.
    Padded,
    Json,
    Array,
}

impl Rule {
    pub(super) fn of(kind: &Type, form: Form) -> Option<Self> {
        Some(match (kind.kind(), kind.name()) {
            (Kind::Domain(base), _) => Self::of(base, form)?,
            // A CSV export has an array as PostgreSQL spells it, and a JSON export as JSON.
            (Kind::Array(item), _) if form == Form::Text => {
                Self::of(item, form).map(|_| Self::Text)?
            }
            (Kind::Array(item), _) => Self::of(item, form).map(|_| Self::Array)?,
            (Kind::Enum(_), _) | (Kind::Simple, "citext") => Self::Text,
            _ if kind.schema() != "pg_catalog" => return None,
            (_, "bool" | "int2" | "int4" | "int8") => Self::Integer,
            (_, "float8") => Self::Float,
            (_, "float4") => Self::Real,
            (_, "bpchar") => Self::Padded,
            (_, "numeric") => Self::Decimal,
            (_, "timestamp" | "timestamptz") => Self::Time,
            (_, "bytea") => Self::Bytes,
            (_, "text" | "varchar" | "name" | "uuid" | "date" | "time") => Self::Text,
            (_, "json" | "jsonb") => Self::Json,
            _ => return None,
        })
    }

    /// The expression that reads `column`.
    pub(super) fn select(self, column: &str) -> String {
        match self {
            Self::Integer | Self::Float | Self::Time | Self::Bytes | Self::Padded => {
                column.to_owned()
            }
            Self::Real | Self::Decimal | Self::Text | Self::Json => format!("{column}::text"),
            Self::Array => format!("to_json({column})::text"),
        }
    }

    pub(super) fn push(self, value: Option<Raw>, feed: &mut Feed) -> Result<(), Failure> {
        let Some(Raw(raw)) = value else {
            return feed.push(Cell::Null);
        };
        let pushed = match self {
            Self::Integer => integer(raw).map(|int| feed.push(Cell::Int(int))),
            Self::Float => {
                (raw.try_into().ok()).map(|it| feed.push(Cell::Float(f64::from_be_bytes(it))))
            }
            Self::Real | Self::Decimal => (str::from_utf8(raw).ok())
                .and_then(Number::parse_loosely)
                .map(|number| feed.push(number.cell())),
            Self::Time => time(raw).map(|text| feed.push(Cell::Time(text.as_bytes()))),
            Self::Bytes => Some(feed.push(Cell::Bytes(raw))),
            Self::Text | Self::Padded => Some(feed.push(Cell::Text(raw))),
            Self::Json | Self::Array => Some(feed.push(Cell::Json(raw))),
        };
        pushed.unwrap_or_else(|| Err(feed.refuse("a value that is out of range")))
    }
}

fn integer(raw: &[u8]) -> Option<i64> {
    Some(match *raw {
        [boolean] => boolean.into(),
        [a, b] => i16::from_be_bytes([a, b]).into(),
        [a, b, c, d] => i32::from_be_bytes([a, b, c, d]).into(),
        _ => i64::from_be_bytes(raw.try_into().ok()?),
    })
}

fn time(raw: &[u8]) -> Option<String> {
    let epoch = jiff::civil::date(2000, 1, 1).at(0, 0, 0, 0);
    Some(match i64::from_be_bytes(raw.try_into().ok()?) {
        i64::MAX => "infinity".to_owned(),
        i64::MIN => "-infinity".to_owned(),
        micros => spell_time(
            epoch
                .checked_add(SignedDuration::from_micros(micros))
                .ok()?,
        ),
    })
}
