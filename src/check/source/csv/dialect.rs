//! Which separator a CSV file has: the one with which its header makes sense.

use super::Csv;
use super::blocks::Blocks;
use super::records::{Block, Dialect, Records};
use crate::check::source::file::DataFile;
use crate::check::source::header::{Given, HEAD, Head, Header, Row};
use crate::process::Failure;

const SEPARATORS: [u8; 4] = *b",;\t|";

/// The first rows of the file in one dialect.
struct Attempt<'a> {
    dialect: Dialect,
    head: Head<'a>,
    /// The lines in which a space follows each separator.
    spaced: Vec<u64>,
}

impl<'a> Attempt<'a> {
    fn read(
        csv: &'a Csv,
        file: &DataFile,
        dialect: Dialect,
        skipped: u64,
    ) -> Result<Self, Failure> {
        let (mut blocks, mut block) = (
            Blocks::new(file, csv.charset, dialect, 32 << 10)?,
            Block::default(),
        );
        let (mut rows, mut spaced, mut bytes) = (Vec::new(), Vec::new(), 0);
        let mut read = || {
            while blocks.next(&mut block)? {
                let mut records = Records::new(&block, csv.charset, dialect);
                while let Some(line) = records.next()? {
                    bytes += records.fields().map(|it| it.len() + 1).sum::<usize>();
                    let is_spaced =
                        records.len() > 1 && records.fields().skip(1).all(|it| it.starts_with(' '));
                    spaced.extend(is_spaced.then_some(line));
                    rows.push(Row {
                        line,
                        cells: records.fields().map(|it| it.trim().to_owned()).collect(),
                    });
                    if rows.len() == HEAD.0 || bytes >= HEAD.1 {
                        return Ok(());
                    }
                }
            }
            Ok(())
        };
        let fault = read().err();
        rows.retain(|row| row.line > skipped);
        let head = Head {
            given: &csv.header,
            id: csv.selection.id(),
            rows,
            fault,
        };
        Ok(Self {
            dialect,
            head,
            spaced,
        })
    }

    /// Less is better: the separator that finds the id earliest, and then the most columns.
    fn rank(&self) -> Option<(bool, u64, usize)> {
        let rows = &self.head.rows;
        if let Given::Names(names) = self.head.given {
            let fitting = rows.iter().filter(|row| row.cells.len() >= names.len());
            return Some((false, 0, usize::MAX - fitting.count()));
        }
        let row = &rows[*self.head.naming().first()?];
        Some((row.cells.len() == 1, row.line, usize::MAX - row.cells.len()))
    }
}

pub(super) fn find(csv: &Csv, file: &DataFile) -> Result<(Dialect, Header), Failure> {
    let declared = declared_separator(csv, file)?;
    let skipped = declared.is_some().into();
    let read = |separator, spaced| Attempt::read(csv, file, Dialect { separator, spaced }, skipped);
    let separators = (csv.separator.or(declared)).map_or(SEPARATORS.to_vec(), |one| vec![one]);
    let mut all = (separators.into_iter())
        .map(|it| read(it, false))
        .collect::<Result<Vec<_>, _>>()?;
    let best = all
        .iter()
        .enumerate()
        .filter_map(|(at, it)| Some((it.rank()?, at)))
        .min();
    let mut chosen = all.swap_remove(best.map_or(0, |it| it.1));
    if best.is_some_and(|((_, line, _), _)| chosen.spaced.contains(&line)) {
        chosen = read(chosen.dialect.separator, true)?;
    }
    Ok((chosen.dialect, chosen.head.header(skipped)?))
}

/// Excel's first line, as in `sep=;`.
fn declared_separator(csv: &Csv, file: &DataFile) -> Result<Option<u8>, Failure> {
    let start = csv.charset.start(file)?;
    let start = start.strip_prefix(b"\"").unwrap_or(&start);
    Ok(match *start {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', mark, next, ..]
            if mark.is_ascii() && !b"\"\r\n".contains(&mark) && b"\"\r\n,;".contains(&next) =>
        {
            Some(mark)
        }
        _ => None,
    })
}
