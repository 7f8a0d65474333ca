use std::borrow::Cow;
use std::cmp::Ordering;

use rusqlite::types::ValueRef;
use serde_json::Value;

use crate::check::source::bounded;
use crate::entry::json::MAX_SAFE_INTEGER;

/// One value of a row. Text need not be valid UTF-8.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    Null,
    Int(i64),
    Float(f64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
    /// The digits of a [`Number::Decimal`](super::Number).
    Decimal(&'a [u8]),
    /// The text of a JSON value.
    Json(&'a [u8]),
    /// What the store knows to be a time, in UTC, as ISO 8601 with a `Z`.
    /// It is hashed as that text.
    Time(&'a [u8]),
}

impl<'a> Cell<'a> {
    /// A 32-bit float, as it prints: widening would turn 0.1 into 0.10000000149.
    pub(crate) fn of_real(real: f32) -> Self {
        Self::Float(
            ryu_js::Buffer::new()
                .format(real)
                .parse()
                .unwrap_or(real.into()),
        )
    }

    /// A float that equals an integer is that integer.
    #[inline]
    pub(super) fn simplest(self) -> Self {
        const INTEGERS: std::ops::Range<f64> = i64::MIN as f64..-(i64::MIN as f64);
        match self {
            Self::Float(float) if INTEGERS.contains(&float) && float as i64 as f64 == float => {
                Self::Int(float as i64)
            }
            other => other,
        }
    }

    #[inline(always)]
    pub(super) fn encode(self, out: &mut Vec<u8>) {
        const NAN: u64 = 0x7ff8 << 48;
        let (tag, word, data): (u8, u64, &[u8]) = match self.simplest() {
            Self::Null => return out.push(0),
            Self::Int(int) => (1, int as u64, &[]),
            Self::Float(float) if float.is_nan() => (2, NAN, &[]),
            Self::Float(float) => (2, float.to_bits(), &[]),
            Self::Text(text) | Self::Time(text) => (3, text.len() as u64, text),
            Self::Bytes(bytes) => (4, bytes.len() as u64, bytes),
            Self::Decimal(digits) => (5, digits.len() as u64, digits),
            Self::Json(text) => (6, text.len() as u64, text),
        };
        let mut head = [tag; 9];
        head[1..].copy_from_slice(&word.to_be_bytes());
        out.extend_from_slice(&head);
        if !data.is_empty() {
            out.extend_from_slice(data);
        }
    }

    /// Reads back one encoded cell.
    pub(super) fn decode(encoded: &'a [u8]) -> Self {
        let Some(([tag, word @ ..], data)) = encoded.split_first_chunk::<9>() else {
            return Self::Null;
        };
        match tag {
            1 => Self::Int(i64::from_be_bytes(*word)),
            2 => Self::Float(f64::from_be_bytes(*word)),
            3 => Self::Text(data),
            4 => Self::Bytes(data),
            5 => Self::Decimal(data),
            _ => Self::Json(data),
        }
    }

    /// Orders values as SQL would: null, numbers, text, bytes.
    #[inline]
    pub(super) fn order(self, other: Self) -> Ordering {
        let key = |cell| match cell {
            Self::Null => (0, 0.0, 0, &[][..]),
            // It has no place among the numbers, and sorting needs one for all.
            Self::Float(float) if float.is_nan() => (1, f64::INFINITY, i64::MAX, &b"NaN"[..]),
            Self::Int(int) => (1, int as f64, int, &[][..]),
            Self::Float(float) => (1, float, float as i64, &[][..]),
            Self::Text(text) | Self::Time(text) | Self::Decimal(text) | Self::Json(text) => {
                (2, 0.0, 0, text)
            }
            Self::Bytes(bytes) => (3, 0.0, 0, bytes),
        };
        key(self)
            .partial_cmp(&key(other))
            .unwrap_or(Ordering::Equal)
    }

    /// The nearest float, if it is a number.
    pub(super) fn float(self) -> Option<f64> {
        match self {
            Self::Int(int) => Some(int as f64),
            Self::Float(float) => Some(float),
            Self::Decimal(_) => self.text()?.parse().ok(),
            _ => None,
        }
    }

    /// The value as text, unless it is null.
    pub(crate) fn text(self) -> Option<Cow<'a, str>> {
        Some(match self {
            Self::Null => return None,
            Self::Int(int) => int.to_string().into(),
            Self::Float(float) => ryu_js::Buffer::new().format(float).to_owned().into(),
            Self::Text(text) | Self::Time(text) | Self::Decimal(text) | Self::Json(text) => {
                String::from_utf8_lossy(text)
            }
            Self::Bytes(bytes) => format!("x'{}'", faster_hex::hex_string(bytes)).into(),
        })
    }

    /// A short form for reports.
    pub(super) fn shown(self) -> Option<String> {
        self.text().map(|text| bounded(&text))
    }

    pub(super) fn to_json(self) -> Value {
        match self {
            Self::Int(int) if int.unsigned_abs() <= MAX_SAFE_INTEGER => int.into(),
            Self::Float(float) if float.is_finite() => float.into(),
            other => other.shown().into(),
        }
    }
}

impl<'a> From<ValueRef<'a>> for Cell<'a> {
    fn from(value: ValueRef<'a>) -> Self {
        match value {
            ValueRef::Null => Self::Null,
            ValueRef::Integer(int) => Self::Int(int),
            ValueRef::Real(float) => Self::Float(float),
            ValueRef::Text(text) => Self::Text(text),
            ValueRef::Blob(bytes) => Self::Bytes(bytes),
        }
    }
}

/// Each cell of `encoded`, still encoded.
pub(super) fn cells(mut encoded: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let length = match *encoded {
            [0, ..] => 1,
            [1 | 2, ..] => 9,
            _ => 9 + u64::from_be_bytes(*encoded.get(1..)?.first_chunk()?) as usize,
        };
        encoded.split_off(..length)
    })
}

/// An id for a report: its value, or a list if it has several.
pub(super) fn id_json(id: &[u8]) -> Value {
    let mut parts = Vec::from_iter(cells(id).map(|it| Cell::decode(it).to_json()));
    match parts.len() {
        1 => parts.remove(0),
        _ => parts.into(),
    }
}

/// The order in which people expect ids. Only equal ones are equal.
pub(super) fn id_order(a: &[u8], b: &[u8]) -> Ordering {
    let mut parts = cells(a)
        .zip(cells(b))
        .map(|(a, b)| Cell::decode(a).order(Cell::decode(b)));
    parts.find(|it| it.is_ne()).unwrap_or_else(|| a.cmp(b))
}
