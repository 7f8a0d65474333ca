use serde_json::Value;

use crate::entry::{Entry, Kind, Seq, Timestamp, json};
use crate::ledger::now;
use crate::text::{age_millis, excerpt};
use crate::{Error, Result};

const DAY_MILLIS: i64 = 86_400_000;

/// Which entries to list. The default is all of them, and each condition narrows it.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(crate) kind: Option<Kind>,
    pub(crate) since: Option<i64>,
    pub(crate) until: Option<i64>,
    conditions: Vec<(String, String)>,
    pub(crate) before: Option<Seq>,
    pub(crate) limit: Option<u64>,
}

impl Query {
    /// Only entries of this kind.
    pub fn kind(&mut self, kind: Kind) -> &mut Self {
        self.kind = Some(kind);
        self
    }

    /// Only entries from this time on: an RFC 3339 time, a date in UTC, or an
    /// age such as `36h`.
    pub fn since(&mut self, time: &str) -> Result<&mut Self> {
        self.since = Some(period(time)?.0);
        Ok(self)
    }

    /// Only entries up to this time, given as for [`since`](Self::since). A date
    /// includes its whole day.
    pub fn until(&mut self, time: &str) -> Result<&mut Self> {
        self.until = Some(period(time)?.1);
        Ok(self)
    }

    /// Only entries whose payload has `value` at the dotted path `key`. A string
    /// is compared by its text, and anything else as JSON.
    pub fn member(&mut self, key: &str, value: &str) -> &mut Self {
        self.conditions.push((key.to_owned(), value.to_owned()));
        self
    }

    /// Only entries older than this seq.
    pub fn before(&mut self, seq: Seq) -> &mut Self {
        self.before = Some(seq);
        self
    }

    /// At most this many entries.
    pub fn limit(&mut self, count: u64) -> &mut Self {
        self.limit = Some(count);
        self
    }

    pub(crate) fn matches(&self, entry: &Entry) -> bool {
        let time = entry.timestamp().unix_millis();
        self.kind
            .as_ref()
            .is_none_or(|kind| kind.as_str() == entry.kind())
            && self.since.is_none_or(|since| time >= since)
            && self.until.is_none_or(|until| time <= until)
            && self.before.is_none_or(|before| entry.seq() < before)
            && (self.conditions.is_empty() || self.conditions_hold(&entry.payload()))
    }

    fn conditions_hold(&self, payload: &Value) -> bool {
        self.conditions.iter().all(|(key, wanted)| {
            lookup(payload, key).is_some_and(|found| {
                let same_json =
                    |wanted: Value| json::canonical(&wanted).ok() == json::canonical(found).ok();
                found.as_str() == Some(wanted) || json::parse(wanted).is_ok_and(same_json)
            })
        })
    }
}

/// A member whose own name holds dots comes before a path through others.
fn lookup<'v>(value: &'v Value, path: &str) -> Option<&'v Value> {
    let child = |name: &str| match value {
        Value::Array(items) => items.get(name.parse::<usize>().ok()?),
        _ => value.get(name),
    };
    child(path).or_else(|| {
        let (first, rest) = path.split_once('.')?;
        lookup(child(first)?, rest)
    })
}

/// The first and last millisecond that `text` stands for.
fn period(text: &str) -> Result<(i64, i64)> {
    let at_utc = |time: &str| format!("{time}Z").parse::<jiff::Timestamp>();
    if let Ok(time) = text.parse().or_else(|_| at_utc(text)) {
        return Ok((time.as_millisecond(), time.as_millisecond()));
    }
    if let Ok(day) = at_utc(&format!("{text}T00:00:00")) {
        return Ok((day.as_millisecond(), day.as_millisecond() + DAY_MILLIS - 1));
    }
    if let Some(age) = age_millis(text) {
        let time = now().map(Timestamp::unix_millis)?.saturating_sub(age);
        return Ok((time, time));
    }
    Err(
        Error::input(format!("'{}' is not a time", excerpt(text, 60))).with_hint(
            "give a date (2026-01-31), a time (2026-01-31T12:00:00Z) or an age (90m, 36h, 7d, 2w)",
        ),
    )
}
