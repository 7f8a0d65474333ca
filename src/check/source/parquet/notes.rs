//! What pandas and Arrow keep in a file's metadata alone.

use arrow_schema::{DataType, Schema, TimeUnit};
use parquet::file::metadata::FileMetaData;
use serde::Deserialize;

/// pandas stores an index of evenly spaced integers so, and not as a column.
#[derive(Deserialize)]
pub(super) struct Index {
    pub name: String,
    start: i64,
    stop: i64,
    step: i64,
}

impl Index {
    /// None if it has no name, or if it is not of these rows, as pandas then drops it too.
    pub(super) fn of(file: &FileMetaData) -> Option<Self> {
        let note = (file.key_value_metadata()?.iter()).find(|it| it.key == "pandas")?;
        let note: serde_json::Value = serde_json::from_str(note.value.as_ref()?).ok()?;
        let index = Self::deserialize(&note["index_columns"][0]).ok()?;
        let (span, step) = (
            i128::from(index.stop) - i128::from(index.start),
            i128::from(index.step),
        );
        let length = (span + step - step.signum()).checked_div(step)?;
        (length == file.num_rows().into()).then_some(index)
    }

    pub(super) fn at(&self, row: i64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(row))
    }
}

/// Parquet holds a duration as a bare count. These are the units, for each column.
pub(super) struct Durations {
    pub units: Vec<Option<TimeUnit>>,
    /// With those inside lists and structs.
    pub count: usize,
}

impl Durations {
    pub(super) fn of(file: &FileMetaData) -> Self {
        let schema =
            parquet::arrow::parquet_to_arrow_schema(file.schema_descr(), file.key_value_metadata());
        let schema = schema.unwrap_or(Schema::empty());
        let unit = |kind: &DataType| match kind {
            DataType::Duration(unit) => Some(*unit),
            _ => None,
        };
        let all = schema.flattened_fields().into_iter();
        Self {
            count: all.filter_map(|it| unit(it.data_type())).count(),
            units: Vec::from_iter(schema.fields().iter().map(|it| unit(it.data_type()))),
        }
    }
}
