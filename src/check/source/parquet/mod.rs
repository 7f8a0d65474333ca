//! Parquet: a file, a pattern, or a folder of parts.

mod batch;
mod notes;
mod parts;
mod values;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use arrow_array::Int64Array;
use arrow_schema::{DataType, Field, Schema, TimeUnit};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::{ConvertedType, LogicalType, Type};

use self::notes::{Durations, Index};
use self::values::Meaning;
use super::file::{self, DataFile, MAX_COLUMNS, Stamp, decoding, too_wide, unreadable};
use super::partition::{self, Keys};
use super::rows::{Columns, Feed, Form, Selection, Table};
use super::{Full, Kind, Probe, Rules, Source, Template, input, read_timeout};
use crate::Result;
use crate::process::{Deadline, Failure};
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "parquet",
    configure,
};

struct Parquet {
    path: Template,
    selection: Selection,
    timeout: Duration,
}

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Full(Parquet {
        path: Template::require(config, "path")?,
        selection: Selection::read(config, rules)?,
        timeout: read_timeout(config, 600)?,
    })))
}

fn damaged(error: impl std::fmt::Display) -> Failure {
    Failure::new("the file is not Parquet, or is damaged or encrypted").with_detail(error)
}

impl Table for Parquet {
    fn place(&self, probe: &Probe) -> Option<String> {
        let parts = parts::list(&self.path, probe.base).ok()?;
        input::place_of(&Vec::from_iter(parts.into_iter().map(|it| it.0)))
    }

    fn scan(&self, probe: &Probe, feed: &mut Feed) -> Result<Columns, Failure> {
        let deadline = Deadline::new(self.timeout, probe.cancel);
        crate::platform::reuse_large_buffers();
        let parts = parts::list(&self.path, probe.base)?.into_iter();
        let mut parts = parts.map(|(path, keys)| {
            Part::open(path, keys, &self.selection, probe, &deadline).map(Arc::new)
        });
        let first = parts
            .next()
            .ok_or_else(|| Failure::new("no file matches 'path'"))??;
        let columns = first.columns.clone();
        feed.open(&columns)?;
        let like_first = |part: Result<Arc<Part>, Failure>| {
            part.and_then(|it| {
                columns
                    .ensure_like(&it.columns)
                    .map_err(|e| e.with_detail(it.path.display()))
                    .map(|()| it)
            })
        };
        let groups = [Ok(first)]
            .into_iter()
            .chain(parts.map(like_first))
            .flat_map(|part| match part {
                Ok(part) => Vec::from_iter(
                    (0..part.metadata.metadata().num_row_groups()).map(|it| Ok((part.clone(), it))),
                ),
                Err(failure) => vec![Err(failure)],
            });
        let groups = Mutex::new(Some(groups));
        let groups = || groups.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || groups().as_mut()?.next();
        let done = feed.on_each_core(|feed| {
            let read = std::iter::from_fn(next)
                .try_for_each(|it| it.and_then(|(part, group)| part.read(group, feed, &deadline)));
            *groups() = None;
            read
        })?;
        done.into_iter().collect::<Result<(), _>>()?;
        Ok(columns.clone())
    }
}

/// Where a wanted cell comes from.
enum Origin {
    /// A column, by its place among those that are decoded.
    Stored(usize, Meaning),
    /// A folder's name.
    Partition(Option<String>),
    Index,
}

/// One file, with its footer read.
struct Part {
    path: PathBuf,
    stamp: Stamp,
    metadata: ArrowReaderMetadata,
    columns: Columns,
    decoded: Vec<usize>,
    origins: Vec<Origin>,
    index: Option<Index>,
}

impl Part {
    fn open(
        path: PathBuf,
        keys: Keys,
        selection: &Selection,
        probe: &Probe,
        deadline: &Deadline,
    ) -> Result<Self, Failure> {
        deadline.check()?;
        DataFile::read(&path, deadline, |file| {
            let (metadata, mut meanings) = decoding(|| footer(file))?;
            let about = metadata.metadata().file_metadata();
            let mut durations = decoding(|| Ok(Durations::of(about)))?;
            // Other stores were given the bare count.
            for (meaning, unit) in meanings.iter_mut().zip(durations.units) {
                if let (Some(unit), Form::Stored) = (unit, probe.form) {
                    (*meaning, durations.count) = (Meaning::Duration(unit), durations.count - 1);
                }
            }
            let mut names = Vec::from_iter(
                metadata
                    .schema()
                    .fields()
                    .iter()
                    .map(|it| it.name().clone()),
            );
            let keys = partition::beside(&keys, &names);
            names.extend(keys.iter().map(|it| it.0.clone()));
            let index = Index::of(about).filter(|it| !names.contains(&it.name));
            names.extend(index.iter().map(|it| it.name.clone()));
            if names.len() > MAX_COLUMNS {
                return Err(too_wide());
            }
            // pandas keeps its row labels so, if they have no name.
            let (labels, named): (Vec<_>, Vec<_>) = names
                .iter()
                .cloned()
                .partition(|it| it == "__index_level_0__");
            let mut columns = selection.resolve(&named, probe)?;
            columns.ignored.extend(labels);
            let is_cut = meanings.contains(&Meaning::Int96);
            columns.unseen.extend(
                is_cut.then(|| "a change below a microsecond in the INT96 times".to_owned()),
            );
            (columns.unseen)
                .extend((durations.count > 0).then(|| "a change of a duration's unit".to_owned()));
            let places = file::places(&columns, &names)?;
            let decoded = std::collections::BTreeSet::from_iter(
                places.iter().copied().filter(|it| *it < meanings.len()),
            );
            let decoded = Vec::from_iter(decoded);
            let origin = |place: usize| match decoded.binary_search(&place) {
                Ok(at) => Origin::Stored(at, meanings[place]),
                Err(_) => (keys.get(place - meanings.len()))
                    .map_or(Origin::Index, |it| Origin::Partition(it.1.clone())),
            };
            let origins = places.into_iter().map(origin).collect();
            Ok(Self {
                path: path.clone(),
                stamp: file.opened,
                metadata,
                columns,
                decoded,
                origins,
                index,
            })
        })
    }

    /// With a file of its own, as the decoder moves its position.
    fn read(&self, group: usize, feed: &mut Feed, deadline: &Deadline) -> Result<(), Failure> {
        DataFile::read(&self.path, deadline, |file| {
            file.ensure_still(self.stamp)?;
            decoding(|| self.rows(file, group, feed, deadline))
        })
    }

    fn rows(
        &self,
        file: &DataFile,
        group: usize,
        feed: &mut Feed,
        deadline: &Deadline,
    ) -> Result<(), Failure> {
        let about = self.metadata.metadata().row_group(group);
        let own = || file.file.try_clone().map_err(unreadable);
        let schema = self.metadata.parquet_schema();
        let mask = ProjectionMask::roots(schema, self.decoded.clone());
        let size = batch::rows(own()?, about, |place| mask.leaf_included(place))?;
        let batches =
            ParquetRecordBatchReaderBuilder::new_with_metadata(own()?, self.metadata.clone())
                .with_projection(mask)
                .with_row_groups(vec![group])
                .with_batch_size(size);
        let earlier = self
            .index
            .iter()
            .flat_map(|_| &self.metadata.metadata().row_groups()[..group]);
        let before = earlier.fold(0_i64, |sum, it| sum.wrapping_add(it.num_rows()));
        let (mut room, mut count) = (Vec::new(), 0);
        for batch in batches.build().map_err(damaged)? {
            deadline.check()?;
            let batch = batch.map_err(damaged)?;
            let rows =
                (0..batch.num_rows() as i64).map(|it| it.wrapping_add(before).wrapping_add(count));
            let labels = self
                .index
                .iter()
                .flat_map(|index| rows.clone().map(|it| index.at(it)));
            let labels = Int64Array::from(Vec::from_iter(labels));
            let readers = Vec::from_iter(self.origins.iter().map(|origin| match origin {
                Origin::Stored(at, meaning) => values::Reader::of(batch.column(*at), *meaning),
                Origin::Partition(text) => {
                    values::Reader::Constant(partition::cell(text.as_deref()))
                }
                Origin::Index => values::Reader::Int(&labels),
            }));
            for row in 0..batch.num_rows() {
                for reader in &readers {
                    reader.push(row, feed, &mut room)?;
                }
            }
            count += batch.num_rows() as i64;
        }
        (count == about.num_rows())
            .then_some(())
            .ok_or_else(|| damaged("a row group lacks some of its rows"))
    }
}

/// The file's own types count, and not those that its writer had in memory.
fn footer(file: &DataFile) -> Result<(ArrowReaderMetadata, Vec<Meaning>), Failure> {
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    let plain = ArrowReaderMetadata::load(&file.file, options.clone()).map_err(damaged)?;
    let meaning = |it: &Arc<parquet::schema::types::Type>| match it
        .get_basic_info()
        .converted_type()
    {
        _ if !it.is_primitive() => Meaning::Plain,
        _ if it.get_physical_type() == Type::INT96 => Meaning::Int96,
        _ if it.get_basic_info().logical_type_ref() == Some(&LogicalType::Uuid) => Meaning::Uuid,
        ConvertedType::JSON => Meaning::Json,
        ConvertedType::ENUM => Meaning::Enum,
        _ => Meaning::Plain,
    };
    let meanings = Vec::from_iter(
        plain
            .parquet_schema()
            .root_schema()
            .get_fields()
            .iter()
            .map(meaning),
    );
    if !meanings.contains(&Meaning::Int96) {
        return Ok((plain, meanings));
    }
    // As nanoseconds, a year past 2262 would wrap around.
    let widened = plain
        .schema()
        .fields()
        .iter()
        .zip(&meanings)
        .map(|(field, meaning)| match (meaning, field.data_type()) {
            (Meaning::Int96, DataType::Timestamp(..)) => {
                Field::clone(field).with_data_type(DataType::Timestamp(TimeUnit::Microsecond, None))
            }
            _ => Field::clone(field),
        });
    let options = options.with_schema(Arc::new(Schema::new(Vec::from_iter(widened))));
    Ok((
        ArrowReaderMetadata::try_new(plain.metadata().clone(), options).map_err(damaged)?,
        meanings,
    ))
}
