//! How a value of each MySQL type becomes a cell.

use std::io::Write;

use jiff::civil::DateTime;
use mysql_async::consts::ColumnType::*;
use mysql_async::{Column, Value};

use crate::check::source::rows::{Cell, Feed, Moment, Number, Spelled};
use crate::process::Failure;

/// The character set of bytes that are no text.
const BINARY: u16 = 63;
/// The number of decimals of a float that does not fix it.
const ANY_DECIMALS: u8 = 31;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rule {
    Integer,
    Bits,
    Decimal,
    /// Says whether the server prints all of its digits.
    Float(bool),
    Day,
    /// Says whether it is an instant, or a local time.
    Time(bool),
    Clock,
    Json,
    Bytes,
    Text,
}

impl Rule {
    pub(super) fn of(column: &Column) -> Self {
        match column.column_type() {
            MYSQL_TYPE_TINY | MYSQL_TYPE_SHORT | MYSQL_TYPE_INT24 | MYSQL_TYPE_LONG
            | MYSQL_TYPE_LONGLONG => Self::Integer,
            MYSQL_TYPE_BIT | MYSQL_TYPE_YEAR => Self::Bits,
            MYSQL_TYPE_DECIMAL | MYSQL_TYPE_NEWDECIMAL => Self::Decimal,
            MYSQL_TYPE_FLOAT => Self::Float(false),
            MYSQL_TYPE_DOUBLE => Self::Float(column.decimals() >= ANY_DECIMALS),
            MYSQL_TYPE_DATE | MYSQL_TYPE_NEWDATE => Self::Day,
            MYSQL_TYPE_DATETIME | MYSQL_TYPE_DATETIME2 => Self::Time(false),
            MYSQL_TYPE_TIMESTAMP | MYSQL_TYPE_TIMESTAMP2 => Self::Time(true),
            MYSQL_TYPE_TIME | MYSQL_TYPE_TIME2 => Self::Clock,
            MYSQL_TYPE_JSON => Self::Json,
            _ if column.character_set() == BINARY => Self::Bytes,
            _ => Self::Text,
        }
    }

    /// How the server spells `column`, to hash it. None if that would lose digits.
    pub(super) fn spelled(self, column: &str) -> Option<Spelled> {
        let text = |value: &str| format!("CONVERT({value} USING utf8mb4) COLLATE utf8mb4_bin");
        // As PostgreSQL prints a time: without the zeros at its end.
        let plain = text(column);
        let trimmed = format!(
            "IF(LOCATE('.', {plain}), TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {plain})), {plain})"
        );
        let (class, text) = match self {
            Self::Integer | Self::Bits | Self::Decimal => {
                ("number", text(&format!("{column} + 0")))
            }
            Self::Float(true) => ("float", plain),
            Self::Float(false) => return None,
            Self::Time(true) => ("instant", trimmed),
            Self::Time(false) => ("local time", trimmed),
            Self::Clock => ("text", trimmed),
            Self::Day | Self::Text => ("text", plain),
            Self::Json => ("json", plain),
            Self::Bytes => ("bytes", text(&format!("LOWER(HEX({column}))"))),
        };
        Some(Spelled::new(class, text, column, self == Self::Integer))
    }

    /// Text is spelled in `room`.
    pub(super) fn push(
        self,
        value: &Value,
        feed: &mut Feed,
        room: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        room.clear();
        // Writing to memory cannot fail.
        let _ = match (value, self) {
            (Value::NULL, _) => return feed.push(Cell::Null),
            (Value::Int(int), _) => return feed.push(Cell::Int(*int)),
            (Value::UInt(int), _) => return push_unsigned(*int, feed),
            (Value::Double(float), _) => return feed.push(Cell::Float(*float)),
            (Value::Float(float), _) => return feed.push(Cell::of_real(*float)),
            (Value::Bytes(bytes), Self::Bits) => {
                return push_unsigned(
                    bytes.iter().fold(0, |all, it| all << 8 | u64::from(*it)),
                    feed,
                );
            }
            (Value::Bytes(digits), Self::Decimal) => return push_decimal(digits, feed),
            (Value::Bytes(text), Self::Json) => return feed.push(Cell::Json(text)),
            (Value::Bytes(bytes), Self::Bytes) => return feed.push(Cell::Bytes(bytes)),
            (Value::Bytes(text), _) => return feed.push(Cell::Text(text)),
            (&Value::Date(year, month, day, ..), Self::Day) => {
                write!(room, "{year:04}-{month:02}-{day:02}")
            }
            (&Value::Date(year, month, day, hour, minute, second, micros), _) => {
                let nanos = micros as i32 * 1000;
                match DateTime::new(
                    year as i16,
                    month as i8,
                    day as i8,
                    hour as i8,
                    minute as i8,
                    second as i8,
                    nanos,
                ) {
                    Ok(time) if self == Self::Time(true) => {
                        return feed.push_moment(Moment::Utc(time));
                    }
                    Ok(time) => return feed.push_moment(Moment::Local(time)),
                    // A zero date, or another that no calendar has, is the text that MySQL prints.
                    Err(_) => write!(room, "{year:04}-{month:02}-{day:02} ").and_then(|()| {
                        write!(
                            room,
                            "{}",
                            Moment::clock(false, hour.into(), minute, second, nanos as u32)
                        )
                    }),
                }
            }
            (&Value::Time(is_negative, days, hours, minutes, seconds, micros), _) => {
                let hours = u64::from(days) * 24 + u64::from(hours);
                write!(
                    room,
                    "{}",
                    Moment::clock(is_negative, hours, minutes, seconds, micros * 1000)
                )
            }
        };
        feed.push(Cell::Text(room))
    }
}

fn push_unsigned(int: u64, feed: &mut Feed) -> Result<(), Failure> {
    match i64::try_from(int) {
        Ok(int) => feed.push(Cell::Int(int)),
        Err(_) => push_decimal(int.to_string().as_bytes(), feed),
    }
}

/// With ZEROFILL, it starts with zeros.
fn push_decimal(mut digits: &[u8], feed: &mut Feed) -> Result<(), Failure> {
    while let [b'0', rest @ ..] = digits
        && rest.first().is_some_and(u8::is_ascii_digit)
    {
        digits = rest;
    }
    match str::from_utf8(digits).ok().and_then(Number::parse) {
        Some(number) => feed.push(number.cell()),
        None => Err(feed.refuse("a value that is out of range")),
    }
}
