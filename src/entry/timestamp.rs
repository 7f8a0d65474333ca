use std::fmt;

use jiff::fmt::temporal::DateTimePrinter;
use serde::{Serialize, Serializer};

/// A UTC time to the millisecond, from 1970 on: git cannot date a commit earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(jiff::Timestamp);

impl Timestamp {
    pub(super) const WIDTH: usize = Self::SHAPE.len();
    const SHAPE: &str = "0000-00-00T00:00:00.000Z";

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
        // jiff also reads other spellings, and takes a leap second for the one before.
        let shape = (text.bytes()).map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
        if !shape.eq(Self::SHAPE.bytes()) || text[17..].starts_with("60") {
            return None;
        }
        let time = text.parse().ok()?;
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
