//! What the registry says of one column's values.

use jiff::tz::TimeZone;
use serde::Serialize;

use super::{Cell, Form, Moment, Number};
use crate::Result;
use crate::text::excerpt;
use crate::yaml::{Fields, Node};

/// How much of a wrong format an error quotes.
const SHOWN_CHARS: usize = 80;

/// The type that the registry gives a column, whatever the stores say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum As {
    Text,
    Number,
    Date,
    Timestamp,
    Time,
    Json,
}

impl As {
    const ALL: [Self; 6] = [
        Self::Text,
        Self::Number,
        Self::Date,
        Self::Timestamp,
        Self::Time,
        Self::Json,
    ];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Number => "number",
            Self::Date => "date",
            Self::Timestamp => "timestamp",
            Self::Time => "time",
            Self::Json => "json",
        }
    }
}

/// It serialises as the registry spells it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Rule {
    #[serde(rename = "as", skip_serializing_if = "Option::is_none")]
    pub as_type: Option<As>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub formats: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub trim: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignore_case: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub null_text: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relative_tolerance: Option<f64>,
    /// Those of `null_text` that a store may hold as a number, such as `NaN`.
    #[serde(skip)]
    pub(super) null_numbers: Vec<f64>,
}

/// A list of texts, or one alone.
pub(crate) fn texts(node: &Node) -> Option<Vec<String>> {
    let items = node.as_list().unwrap_or(std::slice::from_ref(node));
    items
        .iter()
        .map(|it| it.as_text().map(str::to_owned))
        .collect()
}

impl Rule {
    pub(super) fn read(node: &Node, fields: &mut Fields) -> Result<Self> {
        let mut amount = |key| {
            fields.read(key, "a number from 0 up", |node| {
                node.as_text()?
                    .parse()
                    .ok()
                    .filter(|it: &f64| it.is_finite() && *it >= 0.0)
            })
        };
        let (tolerance, relative_tolerance) = (amount("tolerance")?, amount("relative_tolerance")?);
        let wanted = "a list of formats such as %d/%m/%Y, unix, unix_ms, unix_us, unix_ns or excel";
        let formats = fields.read("formats", wanted, texts)?.unwrap_or_default();
        let is_known = |it: &&String| Moment::is_count(it) || Moment::is_format(it);
        if let Some(format) = formats.iter().find(|it| !is_known(it)) {
            let problem = format!(
                "no date can be read by '{}' in 'formats'",
                excerpt(format, SHOWN_CHARS)
            );
            return Err(node
                .error(problem)
                .with_hint(format!("write {wanted}; for a zone, %z or %Q")));
        }
        let null_text = fields
            .read("null_text", "a list of texts", texts)?
            .unwrap_or_default();
        let rule = Self {
            as_type: fields.choice("as", As::ALL.map(|it| (it.name(), it)))?,
            formats,
            trim: fields.flag("trim")?,
            ignore_case: fields.flag("ignore_case")?,
            null_numbers: null_text
                .iter()
                .filter_map(|it| number_in(it.as_bytes()))
                .collect(),
            null_text,
            tolerance,
            relative_tolerance,
        };
        if !rule.formats.is_empty() && !rule.is_of_time() {
            return Err(node
                .error("'formats' needs a type")
                .with_hint("add as: date, or as: timestamp"));
        }
        Ok(rule)
    }

    fn is_of_time(&self) -> bool {
        matches!(self.as_type, Some(As::Date | As::Timestamp))
    }

    pub(crate) fn has_tolerance(&self) -> bool {
        self.tolerance.is_some() || self.relative_tolerance.is_some()
    }

    /// Which text may stand for another type in this column, whatever the stores.
    pub(super) fn form(&self) -> Form {
        match self.as_type {
            Some(As::Number) => Form::Text,
            Some(As::Timestamp | As::Json) => Form::Mixed,
            Some(As::Text | As::Date | As::Time) | None => Form::Stored,
        }
    }

    /// Each way in which it lets a difference pass, in words that follow a column's name.
    pub(crate) fn loosenings(&self) -> impl Iterator<Item = String> {
        let marks = Vec::from_iter(self.null_text.iter().map(|it| format!("{it:?}")));
        let all = [
            (self.as_type.filter(|it| *it != As::Text)).map(|it| format!("as {}", it.name())),
            self.trim.then(|| "trimmed".to_owned()),
            self.ignore_case.then(|| "in any case".to_owned()),
            (!marks.is_empty()).then(|| format!("with {} as null", marks.join(" or "))),
            self.tolerance.map(|it| format!("within {it}")),
            self.relative_tolerance
                .map(|it| format!("within {it} of its value")),
        ];
        all.into_iter().flatten()
    }

    /// The cell that stands for `cell`. `zone` is that of times without an offset.
    pub(super) fn rewrite<'a>(
        &self,
        mut cell: Cell<'a>,
        zone: Option<&TimeZone>,
        room: &'a mut Vec<u8>,
    ) -> Cell<'a> {
        if let (Cell::Bytes(bytes), Some(As::Text)) = (cell, self.as_type)
            && str::from_utf8(bytes).is_ok()
        {
            cell = Cell::Text(bytes);
        }
        if let (Cell::Text(text), true) = (cell, self.trim) {
            cell = Cell::Text(
                str::from_utf8(text).map_or(text.trim_ascii(), |it| it.trim().as_bytes()),
            );
        }
        let plain = match (cell, self.as_type) {
            (Cell::Text(text), Some(As::Number)) => as_json_spells(text),
            _ => None,
        };
        let is_mark = |it: f64| {
            self.null_numbers
                .iter()
                .any(|mark| *mark == it || mark.is_nan() && it.is_nan())
        };
        match cell {
            Cell::Text(text) if self.null_text.iter().any(|it| it.as_bytes() == text) => {
                return Cell::Null;
            }
            Cell::Text(text)
                if self.as_type != Some(As::Text)
                    && Number::parse_short(plain.as_deref().unwrap_or(text))
                        .is_some_and(|it| it.0.float().is_some_and(is_mark)) =>
            {
                return Cell::Null;
            }
            Cell::Int(int) if is_mark(int as f64) => return Cell::Null,
            Cell::Float(float) if is_mark(float) => return Cell::Null,
            _ => {}
        }
        if let (Cell::Text(text), Some(As::Time)) = (cell, self.as_type) {
            cell = Cell::Text(without_spare_zeros(text));
        }
        if let Some(plain) = plain {
            *room = plain;
            return Cell::Text(room);
        }
        let moment = match cell {
            Cell::Null => None,
            Cell::Time(text) if self.is_of_time() => Moment::of_time(text),
            Cell::Text(text) if self.is_of_time() => {
                self.by_format(cell).or_else(|| Moment::of_iso(text))
            }
            Cell::Text(text) if zone.is_some() && self.as_type != Some(As::Text) => {
                Moment::of_time(text).filter(|it| matches!(it, Moment::Local(_)))
            }
            _ => self.by_format(cell),
        };
        match (moment, cell) {
            (Some(moment), _) => self.typed(moment, zone).cell(zone, room),
            (None, Cell::Text(text)) if self.ignore_case && Moment::of_time(text).is_none() => {
                room.clear();
                match str::from_utf8(text) {
                    Ok(text) if !text.is_ascii() => {
                        room.extend(text.to_uppercase().to_lowercase().bytes())
                    }
                    _ => room.extend(text.iter().map(u8::to_ascii_lowercase)),
                }
                Cell::Text(room)
            }
            _ => cell,
        }
    }

    fn by_format(&self, cell: Cell) -> Option<Moment> {
        self.formats.iter().find_map(|it| Moment::of_cell(cell, it))
    }

    /// A day or a time, as this column wants.
    pub(super) fn typed(&self, moment: Moment, zone: Option<&TimeZone>) -> Moment {
        match self.as_type {
            Some(As::Date) => moment.as_day(zone),
            Some(As::Timestamp) => moment.as_time(),
            _ => moment,
        }
    }
}

fn number_in(text: &[u8]) -> Option<f64> {
    Number::parse_loosely(str::from_utf8(text).ok()?)?
        .cell()
        .float()
}

/// A number that is written as `007`, `+7` or `.5`.
fn as_json_spells(text: &[u8]) -> Option<Vec<u8>> {
    if !matches!(
        text,
        [b'+' | b'.', ..] | [b'0', b'0'..=b'9', ..] | [b'-', b'0' | b'.', ..]
    ) {
        return None;
    }
    let text = str::from_utf8(text).ok()?;
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    let rest = digits.trim_start_matches('0');
    let sign = if text.starts_with('-') { "-" } else { "" };
    let zero = if rest.starts_with(|it: char| it.is_ascii_digit()) {
        ""
    } else {
        "0"
    };
    let plain = format!("{sign}{zero}{rest}");
    (digits.starts_with(|it: char| it.is_ascii_digit() || it == '.')
        && Number::parse(&plain).is_some())
    .then(|| plain.into_bytes())
}

/// Of a time of day, whose fraction many programs pad.
fn without_spare_zeros(mut text: &[u8]) -> &[u8] {
    if let [_, _, b':', _, _, b':', _, _, b'.', digits @ ..] = text
        && digits.iter().all(u8::is_ascii_digit)
    {
        while let [rest @ .., b'0'] = text {
            text = rest;
        }
        return text.strip_suffix(b".").unwrap_or(text);
    }
    text
}
