//! Dates and times, as stores hold them and as people write them.

use jiff::civil::{DateTime, Time, date};
use jiff::fmt::strtime;
use jiff::fmt::temporal::{DateTimePrinter, Pieces};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::Cell;

/// The formats that are a count, each with the nanoseconds of its unit.
const COUNTS: [(&str, i128); 5] = [
    ("unix", 1_000_000_000),
    ("unix_ms", 1_000_000),
    ("unix_us", 1_000),
    ("unix_ns", 1),
    ("excel", 86_400_000_000_000),
];

/// A point in time, or a day.
#[derive(Clone, Copy)]
pub(crate) enum Moment {
    Utc(DateTime),
    /// With no offset, so it is in its source's time zone.
    Local(DateTime),
    Day(jiff::civil::Date),
}

impl Moment {
    /// So many nanoseconds after the start of 1970.
    pub(crate) fn since_1970(nanos: i128) -> Option<DateTime> {
        // Dividing 128 bits is slow.
        let span = match i64::try_from(nanos) {
            Ok(nanos) => SignedDuration::from_nanos(nanos),
            Err(_) => SignedDuration::try_from_nanos_i128(nanos)?,
        };
        match Timestamp::from_duration(span) {
            Ok(it) => Some(Offset::UTC.to_datetime(it)),
            // A timestamp ends a day before the year 9999 does.
            Err(_) => date(1970, 1, 1).at(0, 0, 0, 0).checked_add(span).ok(),
        }
    }

    /// So many days after the first of 1970. None from the last of 9999 on.
    #[inline]
    pub(crate) fn of_days(days: i32) -> Option<Self> {
        let start = Timestamp::from_second(i64::from(days) * 86_400).ok()?;
        Some(Self::Day(Offset::UTC.to_datetime(start).date()))
    }

    /// A time in ISO 8601.
    #[inline]
    pub(crate) fn of_time(text: &[u8]) -> Option<Self> {
        let marks = text.get(..14).map(|it| [it[4], it[7], it[10], it[13]]);
        // The parser would drop what is in brackets, and read second 60 as 59.
        if !matches!(marks, Some([b'-', b'-', b'T' | b' ', b':']))
            || text.ends_with(b"]")
            || text.get(16..19) == Some(b":60")
        {
            return None;
        }
        let pieces = Pieces::parse(text).ok()?;
        Self::at(
            pieces.date().to_datetime(pieces.time()?),
            pieces.to_numeric_offset(),
        )
    }

    /// A time or a day in ISO 8601.
    pub(crate) fn of_iso(text: &[u8]) -> Option<Self> {
        match text {
            [_, _, _, _, b'-', _, _, b'-', _, _] => {
                Some(Self::Day(Pieces::parse(text).ok()?.date()))
            }
            _ => Self::of_time(text),
        }
    }

    fn at(local: DateTime, offset: Option<Offset>) -> Option<Self> {
        Some(match offset.map(Offset::seconds) {
            None => Self::Local(local),
            Some(0) => Self::Utc(local),
            Some(it) => Self::Utc(
                local
                    .checked_sub(SignedDuration::from_secs(it.into()))
                    .ok()?,
            ),
        })
    }

    /// By a `strptime` format.
    pub(crate) fn of_text(text: &[u8], format: &str) -> Option<Self> {
        let parts = strtime::parse(format, text).ok()?;
        let offset = match parts.iana_time_zone() {
            Some(_) => Some(parts.to_zoned_datetime().ok()?.offset()),
            None => parts.offset(),
        };
        match parts.hour() {
            Some(_) => Self::at(parts.to_datetime().ok()?, offset),
            None => parts.to_date().ok().map(Self::Day),
        }
    }

    /// By a `strptime` format, or one that names a count.
    pub(super) fn of_cell(cell: Cell, format: &str) -> Option<Self> {
        let count = COUNTS.iter().find(|it| it.0 == format);
        let Some(&(name, unit)) = count else {
            return Self::of_text(cell.text()?.as_bytes(), format);
        };
        let number;
        let cell = match cell {
            Cell::Text(text) => {
                number = super::Number::parse(str::from_utf8(text).ok()?)?;
                number.cell()
            }
            other => other,
        };
        let nanos = match cell.simplest() {
            Cell::Int(int) => i128::from(int).checked_mul(unit)?,
            // A float holds today to about a microsecond, and a spreadsheet to a millisecond.
            other => {
                let step: i128 = if name == "excel" { 1_000_000 } else { 1_000 };
                let steps =
                    other.float().filter(|it| it.is_finite())? * (unit as f64 / step as f64);
                (steps.round() as i128).checked_mul(step)?
            }
        };
        match name {
            // Day 25,569 is the first of 1970.
            "excel" => Self::since_1970(nanos.checked_sub(25_569 * unit)?).map(Self::Local),
            _ => Self::since_1970(nanos).map(Self::Utc),
        }
    }

    /// A time of day or a span, as PostgreSQL prints one.
    pub(crate) fn clock(
        is_negative: bool,
        hours: u64,
        minutes: u8,
        seconds: u8,
        nanos: u32,
    ) -> String {
        let text = format!(
            "{}{hours:02}:{minutes:02}:{seconds:02}.{nanos:09}",
            if is_negative { "-" } else { "" }
        );
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    }

    /// The same, for so many nanoseconds.
    pub(crate) fn clock_of(nanos: i128) -> String {
        let (seconds, rest) = (
            nanos.unsigned_abs() / 1_000_000_000,
            nanos.unsigned_abs() % 1_000_000_000,
        );
        Self::clock(
            nanos < 0,
            (seconds / 3600) as u64,
            (seconds / 60 % 60) as u8,
            (seconds % 60) as u8,
            rest as u32,
        )
    }

    /// Whether `format` can give a day.
    pub(crate) fn is_format(format: &str) -> bool {
        let sample = date(2001, 2, 3)
            .at(4, 5, 6, 0)
            .to_zoned_datetime(TimeZone::UTC);
        let sample = sample.and_then(|it| strtime::format(format, &it));
        sample.is_ok_and(|it| Self::of_text(it.as_bytes(), format).is_some())
    }

    pub(super) fn is_count(format: &str) -> bool {
        COUNTS.iter().any(|it| it.0 == format)
    }

    /// Its day, if it is that day's very start in the source's zone. Nothing is ever cut off.
    pub(crate) fn as_day(self, zone: Option<&TimeZone>) -> Self {
        let there = match (self, zone) {
            (Self::Utc(at), Some(zone)) => Offset::UTC
                .to_timestamp(at)
                .ok()
                .map(|it| zone.to_datetime(it)),
            (Self::Utc(at) | Self::Local(at), _) => Some(at),
            (Self::Day(_), _) => None,
        };
        let start = there.filter(|it| it.time() == Time::midnight());
        start.map_or(self, |it| Self::Day(it.date()))
    }

    pub(super) fn as_time(self) -> Self {
        match self {
            Self::Day(day) => Self::Local(day.at(0, 0, 0, 0)),
            time => time,
        }
    }

    /// In UTC. Without a zone, that is what a local time is in.
    pub(super) fn utc(self, zone: Option<&TimeZone>) -> DateTime {
        match self {
            Self::Utc(at) => at,
            Self::Local(at) => (zone.and_then(|it| it.to_timestamp(at).ok()))
                .map_or(at, |it| Offset::UTC.to_datetime(it)),
            Self::Day(_) => self.as_time().utc(zone),
        }
    }

    /// What [`cell`](Self::cell) gives for a day from the year 0 on, but quicker.
    #[inline(always)]
    pub(super) fn day_text(self) -> Option<[u8; 10]> {
        let Self::Day(day) = self else {
            return None;
        };
        let year = u16::try_from(day.year()).ok()?;
        // why: two decimal digits
        let pair = |number: u8| [b'0' + number / 10, b'0' + number % 10];
        let ([a, b], [c, d]) = (pair((year / 100) as u8), pair((year % 100) as u8));
        let ([e, f], [g, h]) = (pair(day.month() as u8), pair(day.day() as u8));
        Some([a, b, c, d, b'-', e, f, b'-', g, h])
    }

    /// The one cell that stands for it, spelled in `room`.
    #[inline]
    pub(crate) fn cell<'r>(self, zone: Option<&TimeZone>, room: &'r mut Vec<u8>) -> Cell<'r> {
        static PRINTER: DateTimePrinter = DateTimePrinter::new();
        room.clear();
        // Writing to memory cannot fail.
        if let Self::Day(day) = self {
            let _ = PRINTER.print_date(&day, &mut *room);
            return Cell::Text(room);
        }
        let _ = PRINTER.print_datetime(&self.utc(zone), &mut *room);
        room.push(b'Z');
        Cell::Time(room)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_way_spells_a_day_as_the_usual_one() {
        let mut room = Vec::new();
        for days in (-719_528..2_932_896).step_by(97) {
            let usual = Moment::since_1970(i128::from(days) * 86_400_000_000_000).unwrap();
            let quick = Moment::of_days(days).unwrap().day_text().unwrap();
            assert_eq!(
                Cell::Text(&quick),
                Moment::Day(usual.date()).cell(None, &mut room)
            );
        }
        assert_eq!(Moment::of_days(-719_529).unwrap().day_text(), None);
    }
}
