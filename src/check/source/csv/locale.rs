//! Local spellings of numbers, dates and NULL. They are ambiguous (`1,234`,
//! `01/02/2024`), so they are read only when the registry names them.

use crate::Result;
use crate::check::source::rows::{Cell, Feed, Moment, Number, texts};
use crate::process::Failure;
use crate::yaml::Fields;

pub(super) struct Locale {
    decimal: Option<char>,
    thousands: Option<char>,
    date_format: Option<String>,
    null_text: Vec<String>,
}

impl Locale {
    pub(super) fn read(config: &mut Fields) -> Result<Self> {
        let decimal = config.read("decimal", "'.' or ','", |node| {
            node.as_text()?
                .parse()
                .ok()
                .filter(|mark| ".,".contains(*mark))
        })?;
        let wanted = "one character that is neither a digit nor the decimal mark";
        let thousands = config.read("thousands", wanted, |node| {
            let mark: char = node.as_text()?.parse().ok()?;
            (!mark.is_ascii_digit() && mark != decimal.unwrap_or('.')).then_some(mark)
        })?;
        let date_format = config.read("date_format", "a format such as %d/%m/%Y", |node| {
            node.as_text()
                .filter(|it| Moment::is_format(it))
                .map(str::to_owned)
        })?;
        Ok(Self {
            decimal,
            thousands,
            date_format,
            null_text: (config.read("null_text", "a text, or a list of them", texts)?)
                .unwrap_or_default(),
        })
    }

    pub(super) fn is_set(&self) -> bool {
        self.decimal.or(self.thousands).is_some()
            || self.date_format.is_some()
            || !self.null_text.is_empty()
    }

    /// Feeds `field` as any other store would hold it, and shows `see` how that would spell it.
    pub(super) fn push(
        &self,
        field: &str,
        feed: &mut Feed,
        see: impl FnOnce(&str),
    ) -> Result<(), Failure> {
        let field = if self.null_text.iter().any(|it| it == field) {
            ""
        } else {
            field
        };
        let local = self.decimal.or(self.thousands).is_some();
        let plain = local
            .then(|| number(field, self.decimal.unwrap_or('.'), self.thousands))
            .flatten();
        let format = self.date_format.as_ref().filter(|_| plain.is_none());
        if let Some(moment) = format.and_then(|it| Moment::of_text(field.as_bytes(), it)) {
            see(&moment
                .cell(None, &mut Vec::new())
                .text()
                .unwrap_or_default());
            return feed.push_moment(moment);
        }
        let text = plain.as_deref().unwrap_or(field);
        see(text);
        feed.push(Cell::Text(text.as_bytes()))
    }
}

fn number(field: &str, decimal: char, thousands: Option<char>) -> Option<String> {
    if !field.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
        return None;
    }
    let (whole, fraction) = match field.split_once(decimal) {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (field, None),
    };
    let is_mark = |c: char| Some(c) == thousands || thousands == Some(' ') && c.is_whitespace();
    let mut groups = whole.split(is_mark);
    let mut plain = groups.next()?.to_owned();
    for group in groups {
        plain.push_str((group.len() == 3).then_some(group)?);
    }
    plain.extend(fraction.into_iter().flat_map(|digits| [".", digits]));
    Number::parse(&plain).map(|_| plain)
}
