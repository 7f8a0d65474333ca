//! How many rows to decode at a time. A few bytes of a file can stand for very many.

use std::fs::File;
use std::sync::Arc;

use parquet::basic::{Encoding, Type};
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use parquet::file::serialized_reader::SerializedPageReader;

use super::damaged;
use crate::check::source::file::{MAX_RECORD, too_long};
use crate::process::Failure;

const MOST_ROWS: i64 = 4096;
/// What a batch takes if its rows are of the usual size, and if all are of the largest.
const USUAL_BYTES: i64 = 1 << 20;
const MOST_BYTES: i64 = 64 << 20;
/// The room for one decoded value, beside its text.
const VALUE_BYTES: i64 = 8;

/// `is_read` chooses among the group's columns, by their places.
pub(super) fn rows(
    file: File,
    group: &RowGroupMetaData,
    is_read: impl Fn(usize) -> bool,
) -> Result<usize, Failure> {
    let (file, count) = (Arc::new(file), group.num_rows().max(1));
    let usual = (group.total_byte_size() / count).max(1);
    let (mut slots, mut largest) = (0_i64, 1_i64);
    for (_, column) in group
        .columns()
        .iter()
        .enumerate()
        .filter(|it| is_read(it.0))
    {
        let values = (column.num_values() / count).max(1);
        let longest = VALUE_BYTES + longest_shared_value(&file, column)?;
        slots = slots.saturating_add(values.saturating_mul(VALUE_BYTES));
        largest = largest.saturating_add(values.saturating_mul(longest));
    }
    if usual.max(slots) > MAX_RECORD as i64 {
        return Err(too_long("a row"));
    }
    Ok((USUAL_BYTES / usual)
        .min(MOST_BYTES / largest)
        .clamp(1, MOST_ROWS) as usize)
}

/// The length of the longest value in the column's dictionary, which any row may repeat.
fn longest_shared_value(file: &Arc<File>, column: &ColumnChunkMetaData) -> Result<i64, Failure> {
    let is_shared = |it| matches!(it, Encoding::RLE_DICTIONARY | Encoding::PLAIN_DICTIONARY);
    if column.column_type() != Type::BYTE_ARRAY || !column.encodings().any(is_shared) {
        return Ok(column.column_descr().type_length().max(0).into());
    }
    let mut pages = SerializedPageReader::new(file.clone(), column, 0, None).map_err(damaged)?;
    let Some(Page::DictionaryPage { buf, .. }) = pages.get_next_page().map_err(damaged)? else {
        return Ok(0);
    };
    // Each value follows its length.
    let (mut rest, mut longest) = (&buf[..], 0);
    while let Some((length, after)) = rest.split_first_chunk() {
        let length = u32::from_le_bytes(*length);
        (rest, longest) = (
            after.get(length as usize..).unwrap_or_default(),
            longest.max(length),
        );
    }
    Ok(longest.into())
}
