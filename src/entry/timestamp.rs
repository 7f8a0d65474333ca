use std::fmt;

use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde::{Serialize, Serializer};

/// A UTC time to the millisecond, from 1970 on: git cannot date a commit earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Timestamp(jiff::Timestamp);

impl Timestamp {
    pub(super) const WIDTH: usize = Self::PATTERN.len();
    const PATTERN: &[u8; 24] = b"0000-00-00T00:00:00.000Z";

    /// `None` before 1970 and at the end of the year 9999.
    pub fn from_unix_millis(millis: i64) -> Option<Self> {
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
        let bytes: &[u8; Self::WIDTH] = text.as_bytes().try_into().ok()?;
        let fits = |(byte, pattern): (&u8, &u8)| match pattern {
            b'0' => byte.is_ascii_digit(),
            _ => byte == pattern,
        };
        if !bytes.iter().zip(Self::PATTERN).all(fits) {
            return None;
        }
        let pair = |at: usize| ((bytes[at] - b'0') * 10 + bytes[at + 1] - b'0') as i8;
        let year = i16::from(pair(0)) * 100 + i16::from(pair(2));
        let millis = i32::from(pair(20)) * 10 + i32::from(bytes[22] - b'0');
        let (hour, minute, second) = (pair(11), pair(14), pair(17));
        let civil = DateTime::new(
            year,
            pair(5),
            pair(8),
            hour,
            minute,
            second,
            millis * 1_000_000,
        );
        let time = Offset::UTC.to_timestamp(civil.ok()?).ok()?;
        (year >= 1970).then_some(Self(time))
    }

    pub(super) fn write(self, out: &mut String) {
        let time = Offset::UTC.to_datetime(self.0);
        let mut text = *Self::PATTERN;
        let mut put = |end: usize, mut number: i16| {
            for digit in text[..end]
                .iter_mut()
                .rev()
                .take_while(|byte| **byte == b'0')
            {
                *digit += (number % 10) as u8;
                number /= 10;
            }
        };
        put(4, time.year());
        put(7, time.month().into());
        put(10, time.day().into());
        put(13, time.hour().into());
        put(16, time.minute().into());
        put(19, time.second().into());
        put(23, time.millisecond());
        out.push_str(str::from_utf8(&text).unwrap_or_default());
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::with_capacity(Self::WIDTH);
        self.write(&mut text);
        f.write_str(&text)
    }
}

impl Serialize for Timestamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
