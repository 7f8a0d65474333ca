use std::fmt;
use std::ops::Range;

use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimePrinter;
use jiff::tz::Offset;
use serde::{Serialize, Serializer};

const BASE: i16 = 10;
const NANOS_A_MILLI: i32 = 1_000_000;

/// A UTC time to the millisecond, from 1970 on: git cannot date a commit earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(jiff::Timestamp);

impl Timestamp {
    pub(super) const WIDTH: usize = Self::SHAPE.len();
    const SHAPE: &str = "0000-00-00T00:00:00.000Z";
    /// Where its numbers are.
    const YEAR: Range<usize> = 0..4;
    const PAIRS: [usize; 5] = [5, 8, 11, 14, 17];
    const MILLIS: Range<usize> = 20..23;

    /// `None` before 1970 and at the end of the year 9999.
    pub(crate) fn from_unix_millis(millis: i64) -> Option<Self> {
        let time = jiff::Timestamp::from_millisecond(millis).ok()?;
        (millis >= 0).then_some(Self(time))
    }

    /// Milliseconds since 1970.
    pub fn unix_millis(self) -> i64 {
        self.0.as_millisecond()
    }

    pub(crate) fn unix_seconds(self) -> i64 {
        self.0.as_second()
    }

    /// Reads exactly `YYYY-MM-DDTHH:MM:SS.mmmZ`.
    pub(crate) fn from_exact(text: &str) -> Option<Self> {
        // jiff's parser is slower, reads other spellings too, and lets a leap second pass.
        let text: &[u8; Self::WIDTH] = text.as_bytes().try_into().ok()?;
        let shape = text.map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        (shape == Self::SHAPE.as_bytes()).then_some(())?;
        let number = |digits: &[u8]| {
            digits
                .iter()
                .fold(0, |sum, it| sum * BASE + i16::from(it - b'0'))
        };
        let [month, day, hour, minute, second] =
            Self::PAIRS.map(|at| number(&text[at..at + 2]) as i8);
        let nanos = i32::from(number(&text[Self::MILLIS])) * NANOS_A_MILLI;
        let civil = DateTime::new(
            number(&text[Self::YEAR]),
            month,
            day,
            hour,
            minute,
            second,
            nanos,
        );
        let time = Offset::UTC.to_timestamp(civil.ok()?).ok()?;
        (time >= jiff::Timestamp::UNIX_EPOCH).then_some(Self(time))
    }

    pub(super) fn write(self, out: &mut String) {
        const PRINTER: DateTimePrinter = DateTimePrinter::new().precision(Some(3));
        // Writing to a `String` cannot fail.
        let _ = PRINTER.print_timestamp(&self.0, out);
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}", self.0)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
