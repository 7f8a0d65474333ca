//! Where a CSV file's table starts, and what its columns are called.
//!
//! Column names enter the ledger, and rows above the header are not compared. So a
//! row that may be data is never taken for a header or a title: the file is refused.

use super::Csv;
use super::records::{Dialect, Records};
use crate::check::source::doubts::{is_code_like, is_null_word};
use crate::check::source::file::DataFile;
use crate::process::Failure;
use crate::text::excerpt;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header must be within this many rows, and this many bytes.
const HEAD: (usize, usize) = (100, 1 << 20);
/// How many more rows are read, to see what stands below it.
const BELOW: usize = 50;
const ADVICE: &str = "set 'id_column' or 'header_line', or 'header: [names]' if there is no header";

/// What the registry says of the header.
pub(super) enum Given {
    Nothing,
    Line(u64),
    Names(Vec<String>),
}

pub(super) struct Header {
    pub(super) dialect: Dialect,
    /// The table's rows come after this line.
    pub(super) line: u64,
    pub(super) has_title: bool,
    /// Empty for a column that is not read.
    pub(super) names: Vec<String>,
    /// Where the first column starts, if it has no name and only counts the rows, as
    /// pandas and R write it.
    pub(super) index_from: Option<u64>,
}

struct Row {
    line: u64,
    /// Without surrounding white space.
    cells: Vec<String>,
    /// Whether a space follows each separator.
    spaced: bool,
}

impl Row {
    fn cell(&self, at: usize) -> &str {
        self.cells.get(at).map_or("", String::as_str)
    }

    fn filled(&self) -> impl Iterator<Item = &str> {
        (self.cells.iter().map(String::as_str)).filter(|cell| !cell.is_empty())
    }

    fn place_of(&self, id: &str) -> Option<usize> {
        let exact = self.cells.iter().position(|cell| cell == id);
        exact.or_else(|| self.cells.iter().position(|it| it.eq_ignore_ascii_case(id)))
    }
}

/// The first rows of the file, read in one dialect.
struct Head {
    dialect: Dialect,
    rows: Vec<Row>,
    /// Why there are no more rows, if reading failed.
    fault: Option<Failure>,
}

impl Head {
    fn read(csv: &Csv, file: &DataFile, dialect: Dialect) -> Result<Self, Failure> {
        let mut records = Records::new(file, csv.charset, dialect)?;
        let (mut rows, mut bytes, mut fault) = (Vec::new(), 0, None);
        while rows.len() < HEAD.0 + BELOW && bytes < HEAD.1 {
            let next = records.next().map_err(|failure| fault = Some(failure));
            let Ok(Some((line, row))) = next else { break };
            bytes += row.as_slice().len() + row.len();
            rows.push(Row {
                line,
                cells: row.iter().map(|cell| cell.trim().to_owned()).collect(),
                spaced: row.len() > 1 && row.iter().skip(1).all(|cell| cell.starts_with(' ')),
            });
        }
        Ok(Self {
            dialect,
            rows,
            fault,
        })
    }

    /// The rows that could be the header, by their index.
    fn naming<'a>(&'a self, csv: &'a Csv) -> impl Iterator<Item = usize> + 'a {
        (0..self.rows.len().min(HEAD.0)).filter(|&at| {
            let row = &self.rows[at];
            !matches!(csv.header, Given::Line(line) if line != row.line)
                && row.place_of(csv.selection.id()).is_some()
        })
    }
}

pub(super) fn find(csv: &Csv, file: &DataFile) -> Result<Header, Failure> {
    let declared = declared_separator(csv, file)?;
    let read = |separator, spaced| {
        let mut head = Head::read(csv, file, Dialect { separator, spaced })?;
        head.rows.retain(|row| declared.is_none() || row.line > 1);
        Ok(head)
    };
    let separators = (csv.separator.or(declared)).map_or(SEPARATORS.to_vec(), |one| vec![one]);
    let mut heads = (separators.into_iter())
        .map(|separator| read(separator, false))
        .collect::<Result<Vec<_>, Failure>>()?;
    if let Given::Names(names) = &csv.header {
        let misfits = |head: &&Head| {
            let fitting = head
                .rows
                .iter()
                .filter(|row| row.cells.len() >= names.len());
            usize::MAX - fitting.count()
        };
        return Ok(Header {
            dialect: heads
                .iter()
                .min_by_key(misfits)
                .unwrap_or(&heads[0])
                .dialect,
            line: declared.is_some().into(),
            has_title: false,
            names: names.clone(),
            index_from: None,
        });
    }
    // The separator that finds the id earliest, and then the most columns.
    let ranked = heads.iter().enumerate().filter_map(|(index, head)| {
        let row = &head.rows[head.naming(csv).next()?];
        let width = row.cells.len();
        Some((width == 1, row.line, usize::MAX - width, index, row.spaced))
    });
    let Some((.., index, spaced)) = ranked.min() else {
        return Err(no_header(csv, heads.swap_remove(0)));
    };
    let head = match spaced {
        true => read(heads[index].dialect.separator, true)?,
        false => heads.swap_remove(index),
    };
    choose(csv, head)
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

fn choose(csv: &Csv, head: Head) -> Result<Header, Failure> {
    let (id, rows) = (csv.selection.id(), &head.rows[..]);
    let objection = |at: usize| match csv.header {
        Given::Line(_) => None,
        _ => objection(id, &rows[..at], &rows[at], &rows[at + 1..]),
    };
    let sound: Vec<_> = (head.naming(csv).filter(|&at| objection(at).is_none())).collect();
    let why = match sound[..] {
        [at] => return Ok(header_at(&head, at)),
        [one, other, ..] => Some(format!(
            "line {} or line {} may be the header",
            rows[one].line, rows[other].line
        )),
        [] => head.naming(csv).find_map(objection),
    };
    let Some(why) = why else {
        return Err(no_header(csv, head));
    };
    let unclear = || Failure::new(format!("the header is unclear, as {why}; {ADVICE}"));
    Err(head.fault.unwrap_or_else(unclear))
}

fn header_at(head: &Head, at: usize) -> Header {
    let (row, below) = (&head.rows[at], &head.rows[at + 1..]);
    let first = below.first().and_then(|it| it.cell(0).parse().ok());
    let counts = |first: &u64| {
        (*first..)
            .zip(below)
            .all(|(due, it)| it.cell(0).parse() == Ok(due))
    };
    let index_from = first.filter(|first| row.cell(0).is_empty() && *first <= 1 && counts(first));
    let name = |(place, name): (usize, &String)| {
        let is_used =
            || column(below, place).next().is_some() && !(place == 0 && index_from.is_some());
        match name.is_empty() && is_used() {
            true => format!("column {}", place + 1),
            false => name.clone(),
        }
    };
    Header {
        dialect: head.dialect,
        line: row.line,
        has_title: at > 0,
        names: row.cells.iter().enumerate().map(name).collect(),
        index_from,
    }
}

fn no_header(csv: &Csv, head: Head) -> Failure {
    let id = excerpt(csv.selection.id(), 100);
    match (head.fault, head.rows.first(), &csv.header) {
        (Some(fault), ..) => fault,
        (None, None, _) => Failure::new("the file is empty"),
        (None, _, Given::Line(line)) => Failure::new(format!(
            "line {line}, the 'header_line', does not name the column '{id}'"
        )),
        (None, Some(first), _) => Failure::new(format!("no header names the column '{id}'"))
            .with_detail("set 'id_column' or 'separator', or 'header: [names]' if there is none")
            .with_detail(format_args!(
                "the first row is: {}",
                excerpt(&format!("{:?}", first.cells), 200)
            )),
    }
}

/// Why `row`, which holds the id's name, cannot be trusted to be the header.
fn objection(id: &str, above: &[Row], row: &Row, below: &[Row]) -> Option<String> {
    let place = row.place_of(id)?;
    if may_be_data(id, row, place, below) {
        let id = excerpt(id, 100);
        return Some(format!(
            "line {} holds '{id}' but looks like data",
            row.line
        ));
    }
    // `ID` above other words may be a value too, and then only a plain title is skipped.
    let is_sure = row.cell(place) == id || mostly(column(below, place), has_digit);
    let is_data =
        |it: &&Row| !is_title(it, row, place, below) || !is_sure && it.filled().count() > 1;
    let data = above.iter().find(is_data)?;
    Some(format!(
        "line {} looks like data but is above line {}",
        data.line, row.line
    ))
}

fn may_be_data(id: &str, row: &Row, place: usize, below: &[Row]) -> bool {
    let name = row.cell(place);
    if row.filled().any(is_email) {
        return true;
    }
    // A word above ids such as 17 or A-17 is not one of them.
    if mostly(column(below, place), has_digit) {
        return false;
    }
    let is_alone = column(below, place).next().is_none();
    let is_first = row.filled().next() == Some(name);
    let blends_in = column(below, place).any(|cell| cell == name)
        || name != id && column(below, place).any(|cell| is_code_like(cell, name))
        || name.len() <= 2 && mostly(column(below, place), |cell| is_code_like(cell, name));
    if row.filled().any(is_value) {
        // A header may have years or dates for names, after the id.
        return blends_in || name != id || !is_first || is_alone;
    }
    let heads_values = |at| {
        let name = row.cell(at);
        let has_lower_case = |cell: &str| cell.contains(char::is_lowercase);
        let in_capitals = is_first && !row.filled().any(has_lower_case) && name.len() > 3;
        name.contains(char::is_alphabetic)
            && !is_null_word(name)
            && mostly(column(below, at), |it| {
                is_value(it) || in_capitals && has_lower_case(it)
            })
    };
    blends_in && !(0..row.cells.len()).any(heads_values) || is_alone && name != id && !is_first
}

/// A title, a comment, a `label: value` line or the names of groups of columns.
fn is_title(row: &Row, header: &Row, place: usize, below: &[Row]) -> bool {
    let (first, id) = (row.filled().next().unwrap_or_default(), row.cell(place));
    let (filled, width) = (row.filled().count(), header.filled().count());
    if has_digit(id) && column(below, place).any(|other| shape(other) == shape(id)) {
        return false;
    }
    first.starts_with('#')
        || first.ends_with(':')
        || filled < width
            && (filled == 1
                || !is_value(first) && (filled == 2 || 2 * filled <= width)
                || id.is_empty() && !row.filled().any(is_value))
}

fn column(rows: &[Row], place: usize) -> impl Iterator<Item = &str> {
    (rows.iter().map(move |row| row.cell(place))).filter(|cell| !cell.is_empty())
}

fn mostly<'a>(cells: impl Iterator<Item = &'a str>, test: impl Fn(&str) -> bool) -> bool {
    cells
        .map(|cell| if test(cell) { 1 } else { -1 })
        .sum::<i32>()
        > 0
}

fn has_digit(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
}

/// A number, a time, a boolean or an address: seldom the name of a column.
fn is_value(cell: &str) -> bool {
    has_digit(cell)
        && !cell.contains(|c: char| c.is_alphabetic() && !"TZ".contains(c))
        && !cell.starts_with(['T', 'Z'])
        || ["true", "false"]
            .iter()
            .any(|it| cell.eq_ignore_ascii_case(it))
        || is_email(cell)
        || cell.contains("://")
}

fn is_email(cell: &str) -> bool {
    !cell.contains(' ')
        && cell
            .split_once('@')
            .is_some_and(|(user, host)| !user.is_empty() && host.contains('.'))
}

/// `AB-17` and `C-9` have one shape.
fn shape(cell: &str) -> Vec<char> {
    let class = |c: char| match c {
        _ if c.is_alphabetic() => 'a',
        _ if c.is_numeric() => '0',
        _ => c,
    };
    let mut shape: Vec<_> = cell.chars().map(class).collect();
    shape.dedup();
    shape
}
