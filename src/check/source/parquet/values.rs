//! How a value of each Parquet type becomes a cell.

use std::io::Write;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, Date32Array, Float64Array, Int32Array, Int64Array, StringArray};
use arrow_schema::{DataType, TimeUnit};

use crate::check::source::file::MAX_RECORD;
use crate::check::source::rows::{Cell, Feed, Moment, Number};
use crate::process::Failure;

const NANOS_A_DAY: i128 = 86_400_000_000_000;

/// What the file says of a column, beyond the type that it is decoded to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Meaning {
    Plain,
    Json,
    Uuid,
    Enum,
    /// An instant, as Spark and Impala write it.
    Int96,
    /// A count of this unit, which is read as a time of day is.
    Duration(TimeUnit),
}

/// One column of a batch. The usual types are told apart once, and not for each cell.
pub(super) enum Reader<'a> {
    Constant(Cell<'a>),
    Int(&'a Int64Array),
    Small(&'a Int32Array),
    Day(&'a Date32Array),
    Float(&'a Float64Array),
    Text(&'a StringArray),
    Other(&'a dyn Array, Meaning),
}

enum Value<'a> {
    Cell(Cell<'a>),
    Boolean(bool),
    Number(Number),
    Moment(Moment),
    Text(String),
    Nested,
}

impl<'a> Reader<'a> {
    pub(super) fn of(array: &'a dyn Array, meaning: Meaning) -> Self {
        match (array.data_type(), meaning) {
            (DataType::Int64, Meaning::Plain) => Self::Int(array.as_primitive()),
            (DataType::Int32, _) => Self::Small(array.as_primitive()),
            (DataType::Date32, _) => Self::Day(array.as_primitive()),
            (DataType::Float64, _) => Self::Float(array.as_primitive()),
            (DataType::Utf8, Meaning::Plain) => Self::Text(array.as_string()),
            _ => Self::Other(array, meaning),
        }
    }

    /// A nested value is spelled in `room`, as JSON.
    #[inline(always)]
    pub(super) fn push(
        &self,
        row: usize,
        feed: &mut Feed,
        room: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        match *self {
            Self::Constant(cell) => feed.push(cell),
            Self::Int(it) if it.is_valid(row) => feed.push(Cell::Int(it.value(row))),
            Self::Small(it) if it.is_valid(row) => feed.push(Cell::Int(it.value(row).into())),
            Self::Float(it) if it.is_valid(row) => feed.push(Cell::Float(it.value(row))),
            Self::Text(it) if it.is_valid(row) => feed.push(Cell::Text(it.value(row).as_bytes())),
            Self::Day(it) if it.is_valid(row) => match Moment::of_days(it.value(row)) {
                Some(day) => feed.push_moment(day),
                None => Self::push_any(it, Meaning::Plain, row, feed, room),
            },
            Self::Other(array, meaning) => Self::push_any(array, meaning, row, feed, room),
            _ => feed.push(Cell::Null),
        }
    }

    fn push_any(
        array: &dyn Array,
        meaning: Meaning,
        row: usize,
        feed: &mut Feed,
        room: &mut Vec<u8>,
    ) -> Result<(), Failure> {
        match value(array, row, meaning) {
            Some(Value::Cell(cell)) => feed.push(cell),
            Some(Value::Boolean(it)) => feed.push(Cell::Int(it.into())),
            Some(Value::Number(it)) => feed.push(it.cell()),
            Some(Value::Moment(it)) => feed.push_moment(it),
            Some(Value::Text(it)) => feed.push(Cell::Text(it.as_bytes())),
            Some(Value::Nested) => {
                room.clear();
                match write_json(array, row, room) {
                    Some(()) => feed.push(Cell::Json(room)),
                    None => Err(feed.refuse(
                        "a nested value that is too long, or of a type that cannot be compared",
                    )),
                }
            }
            None => Err(feed.refuse("a type that cannot be compared; name it in 'exclude'")),
        }
    }
}

fn value(array: &dyn Array, row: usize, meaning: Meaning) -> Option<Value<'_>> {
    macro_rules! at {
        ($type:ty) => {
            array.as_primitive::<$type>().value(row)
        };
    }
    let int = |it: i64| Value::Cell(Cell::Int(it));
    let decimal = |text: String| Number::parse(&text).map(Value::Number);
    let clock = |count: i64, unit| Value::Text(Moment::clock_of(nanos(count, unit)));
    Some(match array.data_type() {
        DataType::Null => Value::Cell(Cell::Null),
        _ if array.is_null(row) => Value::Cell(Cell::Null),
        DataType::Boolean => Value::Boolean(array.as_boolean().value(row)),
        DataType::Int8 => int(at!(Int8Type).into()),
        DataType::Int16 => int(at!(Int16Type).into()),
        DataType::Int32 => int(at!(Int32Type).into()),
        DataType::Int64 if let Meaning::Duration(unit) = meaning => clock(at!(Int64Type), unit),
        DataType::Int64 => int(at!(Int64Type)),
        DataType::UInt8 => int(at!(UInt8Type).into()),
        DataType::UInt16 => int(at!(UInt16Type).into()),
        DataType::UInt32 => int(at!(UInt32Type).into()),
        DataType::UInt64 => at!(UInt64Type)
            .try_into()
            .ok()
            .map(int)
            .or_else(|| decimal(at!(UInt64Type).to_string()))?,
        DataType::Float16 => Value::Cell(Cell::Float(at!(Float16Type).to_f64())),
        DataType::Float32 => Value::Cell(Cell::of_real(at!(Float32Type))),
        DataType::Float64 => Value::Cell(Cell::Float(at!(Float64Type))),
        DataType::Decimal128(_, scale) => match Number::of_scaled(at!(Decimal128Type), *scale) {
            Some(cell) => Value::Cell(cell),
            None => decimal(scaled(&at!(Decimal128Type).to_string(), *scale))?,
        },
        DataType::Decimal256(_, scale) => {
            decimal(scaled(&at!(Decimal256Type).to_string(), *scale))?
        }
        DataType::Date32 => instant(i128::from(at!(Date32Type)) * NANOS_A_DAY, |it| {
            Moment::Day(it.date())
        }),
        DataType::Timestamp(unit, zone) => {
            let count = match unit {
                TimeUnit::Second => at!(TimestampSecondType),
                TimeUnit::Millisecond => at!(TimestampMillisecondType),
                TimeUnit::Microsecond => at!(TimestampMicrosecondType),
                TimeUnit::Nanosecond => at!(TimestampNanosecondType),
            };
            let is_instant = zone.is_some() || meaning == Meaning::Int96;
            instant(
                nanos(count, *unit),
                if is_instant {
                    Moment::Utc
                } else {
                    Moment::Local
                },
            )
        }
        DataType::Time32(TimeUnit::Millisecond) => {
            clock(at!(Time32MillisecondType).into(), TimeUnit::Millisecond)
        }
        DataType::Time64(TimeUnit::Microsecond) => {
            clock(at!(Time64MicrosecondType), TimeUnit::Microsecond)
        }
        DataType::Time64(TimeUnit::Nanosecond) => {
            clock(at!(Time64NanosecondType), TimeUnit::Nanosecond)
        }
        DataType::Utf8 => bytes(
            array.as_string::<i32>().value(row).as_bytes(),
            if meaning == Meaning::Json {
                meaning
            } else {
                Meaning::Enum
            },
        ),
        DataType::Binary => bytes(array.as_binary::<i32>().value(row), meaning),
        DataType::FixedSizeBinary(_) => bytes(array.as_fixed_size_binary().value(row), meaning),
        DataType::List(_) | DataType::Struct(_) | DataType::Map(..) => Value::Nested,
        // That includes INTERVAL, whose months the decoder drops.
        _ => return None,
    })
}

fn nanos(count: i64, unit: TimeUnit) -> i128 {
    i128::from(count)
        * match unit {
            TimeUnit::Second => 1_000_000_000,
            TimeUnit::Millisecond => 1_000_000,
            TimeUnit::Microsecond => 1_000,
            TimeUnit::Nanosecond => 1,
        }
}

/// Past the year 9999, it is a count that equals only itself.
fn instant<'a>(nanos: i128, moment: fn(jiff::civil::DateTime) -> Moment) -> Value<'a> {
    match Moment::since_1970(nanos) {
        Some(time) => Value::Moment(moment(time)),
        None => Value::Text(format!("{nanos} ns after 1970")),
    }
}

/// An integer's digits, with a point before the last `scale` of them.
fn scaled(digits: &str, scale: i8) -> String {
    let (sign, digits) = digits.split_at(digits.starts_with('-').into());
    let places = usize::from(scale.unsigned_abs());
    let digits = format!("{digits:0>width$}", width = places + 1);
    let (whole, fraction) = digits.split_at(digits.len() - places);
    format!("{sign}{whole}.{fraction}0")
}

fn bytes(bytes: &[u8], meaning: Meaning) -> Value<'_> {
    match meaning {
        Meaning::Json => Value::Cell(Cell::Json(bytes)),
        Meaning::Enum => Value::Cell(Cell::Text(bytes)),
        Meaning::Uuid if bytes.len() == 16 => Value::Text(
            [0..4, 4..6, 6..8, 8..10, 10..16]
                .map(|it| faster_hex::hex_string(&bytes[it]))
                .join("-"),
        ),
        _ => Value::Cell(Cell::Bytes(bytes)),
    }
}

/// A list is an array. A struct is an object, and so is a map, with its keys as text.
fn write_json(array: &dyn Array, row: usize, out: &mut Vec<u8>) -> Option<()> {
    let mut room = Vec::new();
    let found = value(array, row, Meaning::Plain).filter(|_| out.len() <= MAX_RECORD)?;
    let cell = match &found {
        Value::Nested => return write_nested(array, row, out),
        Value::Boolean(it) => return write!(out, "{it}").ok(),
        Value::Cell(cell) => *cell,
        Value::Number(it) => it.cell(),
        Value::Moment(it) => it.cell(None, &mut room),
        Value::Text(it) => Cell::Text(it.as_bytes()),
    };
    match cell {
        Cell::Null => out.write_all(b"null").ok(),
        Cell::Int(_) | Cell::Decimal(_) => write!(out, "{}", cell.text()?).ok(),
        Cell::Float(it) if it.is_finite() => write!(out, "{}", cell.text()?).ok(),
        Cell::Bytes(it) => write!(out, r#""\\x{}""#, faster_hex::hex_string(it)).ok(),
        _ => serde_json::to_writer(out, &cell.text()?).ok(),
    }
}

fn write_nested(array: &dyn Array, row: usize, out: &mut Vec<u8>) -> Option<()> {
    let comma = |at: usize, out: &mut Vec<u8>| out.extend((at > 0).then_some(b','));
    if let Some(list) = array.as_list_opt::<i32>() {
        let items = list.value(row);
        out.push(b'[');
        for at in 0..items.len() {
            comma(at, out);
            write_json(&items, at, out)?;
        }
        out.push(b']');
        return Some(());
    }
    out.push(b'{');
    if let Some(map) = array.as_map_opt() {
        let entries = map.value(row);
        for at in 0..entries.len() {
            let mut key = Vec::new();
            write_json(entries.column(0), at, &mut key)?;
            comma(at, out);
            match key.starts_with(b"\"") {
                true => out.extend(key),
                false => serde_json::to_writer(&mut *out, str::from_utf8(&key).ok()?).ok()?,
            }
            out.push(b':');
            write_json(entries.column(1), at, out)?;
        }
    } else {
        let members = array.as_struct_opt()?;
        for (at, (name, column)) in members
            .column_names()
            .iter()
            .zip(members.columns())
            .enumerate()
        {
            comma(at, out);
            serde_json::to_writer(&mut *out, name).ok()?;
            out.push(b':');
            write_json(column, row, out)?;
        }
    }
    out.push(b'}');
    Some(())
}
