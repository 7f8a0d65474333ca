//! The rows of one sheet, streamed.

use std::borrow::Cow;
use std::fs::File;
use std::io::BufReader;

use calamine::{DataRef, ExcelDateTime};
use jiff::SignedDuration;
use jiff::civil::{DateTime, date};

use crate::check::source::file::{MAX_COLUMNS, too_wide};
use crate::check::source::rows::{Cell, Moment};
use crate::process::{Deadline, Failure};

const MILLIS_A_DAY: f64 = 86_400_000.0;

pub(super) type Book<'f> = calamine::Xlsx<BufReader<&'f File>>;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Empty,
    Number(f64),
    Boolean(bool),
    Text(Cow<'a, str>),
    Time(DateTime),
    /// A formula that no program has worked out.
    Unsaved,
}

pub(super) fn damaged(error: impl std::fmt::Display) -> Failure {
    Failure::new("the file is not an xlsx workbook, or is damaged or has a password")
        .with_detail(error)
}

impl<'a> Value<'a> {
    fn of(data: DataRef<'a>, is_1904: bool) -> Self {
        match data {
            DataRef::Empty => Self::Empty,
            DataRef::Int(it) => Self::Number(it as f64),
            DataRef::Float(it) => Self::Number(it),
            DataRef::Bool(it) => Self::Boolean(it),
            DataRef::SharedString(it) => Self::Text(it.into()),
            DataRef::DateTimeIso(it) => it
                .trim_end_matches('Z')
                .parse()
                .map_or(Self::Text(it.into()), Self::Time),
            DataRef::String(it) | DataRef::DurationIso(it) => Self::Text(it.into()),
            DataRef::DateTime(it) => Self::of_serial(it, is_1904),
            DataRef::Error(it) => Self::Text(it.to_string().into()),
        }
    }

    /// Days since 1900 or 1904, to the millisecond. Less than one is a time of day.
    fn of_serial(serial: ExcelDateTime, is_1904: bool) -> Self {
        let days = serial.as_f64();
        let millis = (days * MILLIS_A_DAY).round() as i64;
        if serial.is_duration() || (0.0..1.0).contains(&days) {
            return Self::Text(Moment::clock_of(i128::from(millis) * 1_000_000).into());
        }
        // Excel counts a 29 February 1900.
        let start = match days {
            _ if is_1904 => date(1904, 1, 1),
            0.0..60.0 => date(1899, 12, 31),
            60.0..61.0 => return Self::Text("1900-02-29".into()),
            _ => date(1899, 12, 30),
        };
        let time = start
            .at(0, 0, 0, 0)
            .checked_add(SignedDuration::from_millis(millis));
        time.map_or(Self::Number(days), Self::Time)
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(self, Self::Empty) || matches!(self, Self::Text(it) if it.trim_ascii().is_empty())
    }

    pub(super) fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Unsaved => "=".into(),
            Self::Number(it) => Cell::Float(*it).text().unwrap_or_default(),
            Self::Boolean(it) => it.to_string().into(),
            Self::Text(it) => (&**it).into(),
            Self::Time(it) => it
                .to_string()
                .trim_end_matches("T00:00:00")
                .to_owned()
                .into(),
        }
    }
}

/// Shows `visit` each row that is not blank, with its number, while it says to go on.
pub(super) fn each_row(
    book: &mut Book,
    sheet: &str,
    deadline: &Deadline,
    mut visit: impl FnMut(u64, &[Value]) -> Result<bool, Failure>,
) -> Result<(), Failure> {
    let is_1904 = book.has_1904_epoch();
    let mut cells = book.worksheet_cells_reader(sheet).map_err(damaged)?;
    let (mut row, mut number) = (Vec::<Value>::new(), 0);
    loop {
        let cell = cells.next_cell_with_formula().map_err(damaged)?;
        if cell.as_ref().is_none_or(|it| it.pos.0 != number) {
            deadline.check()?;
            if !row.iter().all(Value::is_blank) && !visit(u64::from(number) + 1, &row)? {
                return Ok(());
            }
            row.clear();
        }
        let Some(cell) = cell else { return Ok(()) };
        if cell.pos.0 < number {
            return Err(damaged("its rows are out of order"));
        }
        number = cell.pos.0;
        let value = match Value::of(cell.value, is_1904) {
            Value::Empty if cell.formula.is_some() => Value::Unsaved,
            Value::Empty => continue,
            value => value,
        };
        let place = cell.pos.1 as usize;
        if place >= MAX_COLUMNS {
            return Err(too_wide());
        }
        row.resize(row.len().max(place + 1), Value::Empty);
        row[place] = value;
    }
}
