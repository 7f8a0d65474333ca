//! Where the table in a CSV file or a sheet starts, and what its columns are called.
//!
//! Column names enter the ledger, and rows above the header are not compared. So a
//! row that may be data is never taken for a header or a title: the file is refused.

use super::Probe;
use super::doubts::{is_code_like, is_null_word};
use super::partition::Keys;
use super::rows::{Columns, Selection};
use crate::Result;
use crate::process::Failure;
use crate::text::excerpt;
use crate::yaml::{Fields, Node};

/// The header must be within this many rows.
const MOST_ABOVE: usize = 100;
/// How many rows are read to find it and see what stands below, and how many bytes.
pub(super) const HEAD: (usize, usize) = (MOST_ABOVE + 50, 1 << 20);
const ADVICE: &str = "set 'id_column' or 'header_line', or 'header: [names]' if there is no header";

/// What the registry says of the header.
pub(super) enum Given {
    Nothing,
    Line(u64),
    Names(Vec<String>),
}

pub(super) struct Header {
    /// The table's rows come after this line.
    pub(super) line: u64,
    has_title: bool,
    /// Whether nothing but its place says that it is a header.
    is_guessed: bool,
    /// Empty for a column that is not read.
    names: Vec<String>,
    /// Where the first column starts, if it has no name and only counts the rows, as
    /// pandas and R write it.
    pub(super) index_from: Option<u64>,
}

pub(super) struct Row {
    pub(super) line: u64,
    /// Without surrounding white space.
    pub(super) cells: Vec<String>,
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

/// The first rows of a table.
pub(super) struct Head<'a> {
    pub(super) given: &'a Given,
    /// The name of a column of the key, if there is a key.
    pub(super) id: Option<&'a str>,
    pub(super) rows: Vec<Row>,
    /// Why there are no more rows, if reading failed.
    pub(super) fault: Option<Failure>,
}

impl Given {
    pub(super) fn read(config: &mut Fields) -> Result<Self> {
        let names = config.read("header", "a list of different column names", |node| {
            let name = |node: &Node| {
                node.as_text()
                    .filter(|it| !it.is_empty())
                    .map(str::to_owned)
            };
            let names: Vec<_> = node.as_list()?.iter().map(name).collect::<Option<_>>()?;
            let distinct = std::collections::HashSet::<_>::from_iter(&names).len();
            (distinct == names.len() && distinct > 0).then_some((names, node))
        })?;
        let line = config.read("header_line", "a line number, from 1", |node| {
            node.as_text()?.parse().ok().filter(|line| *line > 0)
        })?;
        match (names, line) {
            (Some((_, node)), Some(_)) => Err(node
                .error("'header' and 'header_line' are both given")
                .with_hint("keep 'header' if the file has no header, and else 'header_line'")),
            (Some((names, _)), None) => Ok(Given::Names(names)),
            (None, line) => Ok(line.map_or(Given::Nothing, Given::Line)),
        }
    }
}

impl Head<'_> {
    /// Without a key, the first name in the first row that fills the table's width stands in.
    fn id(&self) -> &str {
        let width = || {
            self.rows
                .iter()
                .take(MOST_ABOVE)
                .map(|it| it.filled().count())
                .max()
                .unwrap_or(0)
        };
        let first = || match self.given {
            Given::Line(line) => self.rows.iter().find(|it| it.line == *line),
            _ => self
                .rows
                .iter()
                .find(|it| it.filled().count() + usize::from(it.cell(0).is_empty()) >= width()),
        };
        self.id.or_else(|| first()?.filled().next()).unwrap_or("id")
    }

    /// The rows that could be the header, by their index.
    pub(super) fn naming(&self) -> Vec<usize> {
        let id = self.id();
        let names = |row: &Row| {
            !matches!(self.given, Given::Line(line) if *line != row.line)
                && row.place_of(id).is_some()
                && (self.id.is_some() || matches!(self.given, Given::Line(_)) || !is_value(id))
        };
        Vec::from_iter((0..self.rows.len().min(MOST_ABOVE)).filter(|&at| names(&self.rows[at])))
    }

    /// `skipped` is the number of lines that are known to be no part of the table.
    pub(super) fn header(self, skipped: u64) -> Result<Header, Failure> {
        if let Given::Names(names) = self.given {
            return Ok(Header {
                line: skipped,
                has_title: false,
                is_guessed: false,
                names: names.clone(),
                index_from: None,
            });
        }
        let (id, rows, naming) = (self.id(), &self.rows[..], self.naming());
        let objection = |&at: &usize| match self.given {
            Given::Line(_) => None,
            _ if self.id.is_none() && rows[at].filled().any(is_value) => Some(String::new()),
            _ => objection(id, &rows[..at], &rows[at], &rows[at + 1..]),
        };
        let why = match Vec::from_iter(naming.iter().filter(|at| objection(at).is_none()))[..] {
            [&at] => return Ok(self.header_at(at)),
            [&one, &other, ..] => Some(format!(
                "line {} or line {} may be the header",
                rows[one].line, rows[other].line
            )),
            [] => naming.iter().find_map(objection),
        };
        // Without a key, the name that stands in for it may be data.
        let why = why.map(|it| {
            if self.id.is_some() {
                it
            } else {
                "its first row may be data".to_owned()
            }
        });
        let unclear =
            why.map(|why| Failure::new(format!("the header is unclear, as {why}; {ADVICE}")));
        let failure = unclear.unwrap_or_else(|| self.no_header());
        Err(self.fault.unwrap_or(failure))
    }

    fn header_at(&self, at: usize) -> Header {
        let (row, below) = (&self.rows[at], &self.rows[at + 1..]);
        let first = below.first().and_then(|it| it.cell(0).parse().ok());
        let counts = |first: &u64| {
            (*first..)
                .zip(below)
                .all(|(due, it)| it.cell(0).parse() == Ok(due))
        };
        let index_from =
            first.filter(|first| row.cell(0).is_empty() && *first <= 1 && counts(first));
        let name = |(place, name): (usize, &String)| {
            let is_used =
                || column(below, place).next().is_some() && !(place == 0 && index_from.is_some());
            match name.is_empty() && is_used() {
                true => format!("column {}", place + 1),
                false => name.clone(),
            }
        };
        Header {
            line: row.line,
            has_title: at > 0,
            is_guessed: self.id.is_none()
                && matches!(self.given, Given::Nothing)
                && !below.iter().flat_map(Row::filled).any(is_value),
            names: row.cells.iter().enumerate().map(name).collect(),
            index_from,
        }
    }

    fn no_header(&self) -> Failure {
        let Some(first) = self.rows.first() else {
            return Failure::new("the file is empty");
        };
        let id = excerpt(self.id.unwrap_or_default(), 100);
        let cause = match (self.given, self.id) {
            (_, None) => "no row looks like a header".to_owned(),
            (Given::Line(line), _) => {
                return Failure::new(format!(
                    "line {line}, the 'header_line', does not name the column '{id}'"
                ));
            }
            _ => format!("no header names the column '{id}'"),
        };
        Failure::new(cause)
            .with_detail("set 'id_column' or 'separator', or 'header: [names]' if there is none")
            .with_detail(format_args!(
                "the first row is: {}",
                excerpt(&format!("{:?}", first.cells), 200)
            ))
    }
}

impl Header {
    /// The columns that count, and the place in a row of each cell that they want.
    pub(super) fn resolve(
        &self,
        selection: &Selection,
        probe: &Probe,
        keys: &Keys,
    ) -> Result<(Columns, Vec<usize>), Failure> {
        let all = Vec::from_iter(
            self.names
                .iter()
                .chain(keys.iter().map(|it| &it.0))
                .cloned(),
        );
        let named = Vec::from_iter(all.iter().filter(|it| !it.is_empty()).cloned());
        let mut columns = selection.resolve(&named, probe)?;
        columns.unseen.extend(
            self.has_title
                .then(|| "a change above the header".to_owned()),
        );
        let guess = || {
            format!(
                "a change of order or case in line {}, taken as the header,",
                self.line
            )
        };
        columns.unseen.extend(self.is_guessed.then(guess));
        let places = super::file::places(&columns, &all)?;
        Ok((columns, places))
    }

    /// Those of `keys` that are not among its columns. Their places follow its own.
    pub(super) fn lacks(&self, keys: &Keys) -> Keys {
        super::partition::beside(keys, &self.names)
    }

    /// The places that have no name, and so must hold no value.
    pub(super) fn unnamed(&self) -> Vec<usize> {
        let all = usize::from(self.index_from.is_some())..self.names.len();
        all.filter(|&at| self.names[at].is_empty()).collect()
    }

    /// How many fields it has, and how many up to the last name.
    pub(super) fn widths(&self) -> (usize, usize) {
        (
            self.names.len(),
            self.names
                .iter()
                .rposition(|it| !it.is_empty())
                .map_or(0, |it| it + 1),
        )
    }
}

pub(super) fn stray(line: u64, place: usize) -> Failure {
    Failure::new(format!(
        "line {line} has a value in column {}, which has no name",
        place + 1
    ))
}

/// Fails unless the unnamed first column holds the number that is `due`, if one is.
#[inline]
pub(super) fn count(
    due: &mut Option<u64>,
    line: u64,
    found: impl FnOnce() -> Option<u64>,
) -> Result<(), Failure> {
    if due.is_some() && found() != *due {
        let cause = format!("column 1 has no name, and stops counting the rows at line {line}");
        return Err(Failure::new(cause).with_detail("give it a name, or remove it"));
    }
    *due = due.map(|it| it + 1);
    Ok(())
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
