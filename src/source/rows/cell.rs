use rusqlite::types::ValueRef;
use serde_json::Value;

use crate::source::{MAX_SAFE_INTEGER, bounded};

/// One value of a row. Text need not be valid UTF-8.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cell<'a> {
    Null,
    Int(i64),
    Float(f64),
    Text(&'a [u8]),
    Bytes(&'a [u8]),
}

impl<'a> Cell<'a> {
    fn encode(self, out: &mut Vec<u8>) {
        const INTEGERS: std::ops::Range<f64> = i64::MIN as f64..-(i64::MIN as f64);
        const NAN: u64 = 0x7ff8 << 48;
        let (tag, word, data): (u8, u64, &[u8]) = match self {
            Self::Null => return out.push(0),
            Self::Int(int) => (1, int as u64, &[]),
            Self::Float(float) if INTEGERS.contains(&float) && float as i64 as f64 == float => {
                (1, float as i64 as u64, &[])
            }
            Self::Float(float) if float.is_nan() => (2, NAN, &[]),
            Self::Float(float) => (2, float.to_bits(), &[]),
            Self::Text(text) => (3, text.len() as u64, text),
            Self::Bytes(bytes) => (4, bytes.len() as u64, bytes),
        };
        out.push(tag);
        out.extend_from_slice(&word.to_be_bytes());
        out.extend_from_slice(data);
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
            _ => Self::Bytes(data),
        }
    }

    /// Orders times of update as SQL would: null, numbers, text, bytes.
    pub(super) fn is_after(self, other: Self) -> bool {
        let key = |cell| match cell {
            Self::Null => (0, 0.0, 0, &[][..]),
            Self::Int(int) => (1, int as f64, int, &[][..]),
            Self::Float(float) => (1, float, float as i64, &[][..]),
            Self::Text(text) => (2, 0.0, 0, text),
            Self::Bytes(bytes) => (3, 0.0, 0, bytes),
        };
        key(self) > key(other)
    }

    /// A short form for reports.
    pub(super) fn shown(self) -> Option<String> {
        Some(match self {
            Self::Null => return None,
            Self::Int(int) => int.to_string(),
            Self::Float(float) => format!("{float:?}"),
            Self::Text(text) => bounded(&String::from_utf8_lossy(text)),
            Self::Bytes(bytes) => bounded(&format!("x'{}'", faster_hex::hex_string(bytes))),
        })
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

impl<'a> From<Cell<'a>> for ValueRef<'a> {
    fn from(cell: Cell<'a>) -> Self {
        match cell {
            Cell::Null => Self::Null,
            Cell::Int(int) => Self::Integer(int),
            Cell::Float(float) => Self::Real(float),
            Cell::Text(text) => Self::Text(text),
            Cell::Bytes(bytes) => Self::Blob(bytes),
        }
    }
}

/// An encoded row. A scan reuses one, so that no row allocates.
#[derive(Default)]
pub(crate) struct Row {
    bytes: Vec<u8>,
    id_length: usize,
}

impl Row {
    pub(crate) fn start(&mut self, id: Cell) {
        self.bytes.clear();
        id.encode(&mut self.bytes);
        self.id_length = self.bytes.len();
    }

    /// Adds the next content cell, in the order of [`Columns`](super::Columns).
    pub(crate) fn push(&mut self, cell: Cell) {
        cell.encode(&mut self.bytes);
    }

    pub(super) fn id(&self) -> &[u8] {
        &self.bytes[..self.id_length]
    }

    pub(super) fn whole(&self) -> &[u8] {
        &self.bytes
    }
}
