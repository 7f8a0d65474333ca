//! How a value of each PostgreSQL type becomes a cell.

use std::error::Error;

use jiff::SignedDuration;
use tokio_postgres::types::{FromSql, Kind, Type};

use crate::check::source::rows::{Cell, Feed, Form, Moment, Number, Spelled};
use crate::process::Failure;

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
    Boolean,
    Integer,
    Float,
    /// As it prints: widening would turn 0.1 into 0.10000000149.
    Real,
    Decimal,
    /// Says whether it is an instant, or a local time.
    Time(bool),
    Bytes,
    Text,
    Json,
    /// As the type prints itself, which every export has. A cast to text may differ.
    Printed,
    /// As a JSON export has it.
    Structured,
}

impl Rule {
    pub(super) fn of(kind: &Type, form: Form) -> Self {
        // A CSV export has an array or a row as PostgreSQL spells it, and a JSON export as JSON.
        let structured = match form {
            Form::Text => Self::Printed,
            _ => Self::Structured,
        };
        match (kind.kind(), kind.name()) {
            (Kind::Domain(base), _) => Self::of(base, form),
            (Kind::Array(_) | Kind::Composite(_), _) => structured,
            (Kind::Enum(_), _) | (Kind::Simple, "citext") => Self::Text,
            (Kind::Range(_), _) => Self::Printed,
            // An extension may give its type a JSON form.
            _ if kind.schema() != "pg_catalog" => structured,
            (_, "bool") => Self::Boolean,
            (_, "int2" | "int4" | "int8") => Self::Integer,
            (_, "float8") => Self::Float,
            (_, "float4") => Self::Real,
            (_, "numeric") => Self::Decimal,
            (_, "money") if form == Form::Stored => Self::Decimal,
            (_, "timestamp") => Self::Time(false),
            (_, "timestamptz") => Self::Time(true),
            (_, "bytea") => Self::Bytes,
            (_, "text" | "varchar" | "name" | "uuid" | "date" | "time") => Self::Text,
            (_, "json" | "jsonb") => Self::Json,
            _ => Self::Printed,
        }
    }

    /// The expression that reads `column`.
    pub(super) fn select(self, column: &str, form: Form) -> String {
        match self {
            Self::Boolean | Self::Integer | Self::Float | Self::Bytes => column.to_owned(),
            Self::Real | Self::Text | Self::Json => format!("{column}::text"),
            Self::Decimal => format!("{column}::numeric::text"),
            // `IS NULL` would also hold for a row of nulls.
            Self::Printed => format!("CASE num_nulls({column}) WHEN 0 THEN concat({column}) END"),
            // JSON drops the bounds of an array that does not start at 1.
            Self::Structured if form == Form::Stored => format!(
                "CASE left(concat({column}), 1) WHEN '[' THEN to_json(concat({column}))
                 ELSE to_json({column}) END::text"
            ),
            Self::Structured => format!("to_json({column})::text"),
            // A year that ISO 8601 cannot spell comes as an export's text.
            Self::Time(is_instant) => {
                let send = if is_instant {
                    "timestamptz_send"
                } else {
                    "timestamp_send"
                };
                let text = match form {
                    Form::Text => format!("{column}::text"),
                    _ => format!("to_json({column}) #>> '{{}}'"),
                };
                format!(
                    "CASE WHEN {column} >= '0001-01-01 00:00+00' AND {column} < '10000-01-01 00:00+00'
                     OR NOT isfinite({column}) THEN {send}({column}) ELSE convert_to({text}, 'UTF8') END"
                )
            }
        }
    }

    /// How the server spells `column`, to hash it.
    pub(super) fn spelled(self, column: &str, form: Form) -> Spelled {
        let (class, text) = match self {
            Self::Boolean => ("number", format!("{column}::int::text")),
            Self::Integer => ("number", format!("{column}::text")),
            Self::Decimal | Self::Real => ("number", self.select(column, form)),
            Self::Float => ("float", format!("{column}::text")),
            Self::Time(true) => ("instant", format!("({column} AT TIME ZONE 'UTC')::text")),
            Self::Time(false) => ("local time", format!("{column}::text")),
            Self::Bytes => ("bytes", format!("encode({column}, 'hex')")),
            Self::Text | Self::Printed => ("text", self.select(column, form)),
            Self::Json | Self::Structured => ("json", self.select(column, form)),
        };
        Spelled::new(class, text, column, matches!(self, Self::Integer))
    }

    pub(super) fn push(self, value: Option<Raw>, feed: &mut Feed) -> Result<(), Failure> {
        let Some(Raw(raw)) = value else {
            return feed.push(Cell::Null);
        };
        let pushed = match self {
            Self::Boolean | Self::Integer => integer(raw).map(|int| feed.push(Cell::Int(int))),
            Self::Float => {
                (raw.try_into().ok()).map(|it| feed.push(Cell::Float(f64::from_be_bytes(it))))
            }
            Self::Real | Self::Decimal => (str::from_utf8(raw).ok())
                .and_then(Number::parse_loosely)
                .map(|number| feed.push(number.cell())),
            Self::Time(_) if raw.len() > 8 => Some(feed.push(Cell::Text(raw))),
            Self::Time(is_instant) => integer(raw).and_then(|micros| match micros {
                i64::MAX => Some(feed.push(Cell::Time(b"infinity"))),
                i64::MIN => Some(feed.push(Cell::Time(b"-infinity"))),
                _ => {
                    let epoch = jiff::civil::date(2000, 1, 1).at(0, 0, 0, 0);
                    let time = epoch
                        .checked_add(SignedDuration::from_micros(micros))
                        .ok()?;
                    Some(feed.push_moment(if is_instant {
                        Moment::Utc(time)
                    } else {
                        Moment::Local(time)
                    }))
                }
            }),
            Self::Bytes => Some(feed.push(Cell::Bytes(raw))),
            Self::Text | Self::Printed => Some(feed.push(Cell::Text(raw))),
            Self::Json | Self::Structured => Some(feed.push(Cell::Json(raw))),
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
