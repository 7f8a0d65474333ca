//! Local spellings of numbers, dates and NULL. They are ambiguous (`1,234`,
//! `01/02/2024`), so they are read only when the registry names them.

use std::borrow::Cow;

use jiff::fmt::strtime;

use crate::Result;
use crate::check::source::rows::{Number, spell_time};
use crate::yaml::Fields;

pub(super) struct Locale {
    decimal: Option<char>,
    thousands: Option<char>,
    date_format: Option<String>,
    null_text: Option<String>,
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
            let format = node.as_text()?;
            let sample = strtime::format(format, jiff::civil::date(2001, 2, 3).at(4, 5, 6, 0));
            date(&sample.ok()?, format).map(|_| format.to_owned())
        })?;
        Ok(Self {
            decimal,
            thousands,
            date_format,
            null_text: config.text("null_text")?.map(str::to_owned),
        })
    }

    /// `field` as any other store would spell it.
    pub(super) fn plain<'a>(&self, field: &'a str) -> Cow<'a, str> {
        if self.null_text.as_deref() == Some(field) {
            return "".into();
        }
        let local = self.decimal.is_some() || self.thousands.is_some();
        let number = || number(field, self.decimal.unwrap_or('.'), self.thousands);
        let plain = local.then(number).flatten();
        let plain = plain.or_else(|| date(field, self.date_format.as_ref()?));
        plain.map_or(field.into(), Cow::Owned)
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

fn date(field: &str, format: &str) -> Option<String> {
    let parts = strtime::parse(format, field).ok()?;
    match parts.hour() {
        Some(_) => parts.to_datetime().ok().map(spell_time),
        None => parts.to_date().ok().map(|date| date.to_string()),
    }
}
