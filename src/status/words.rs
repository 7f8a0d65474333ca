//! The wording that the screen and the page share.

use super::Remote;
use super::rule::Doubt;
use crate::check::registry::MaxAge;
use crate::entry::Timestamp;

/// `1 day`, `1,204 days`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    match (count, noun) {
        (1, _) => format!("1 {noun}"),
        (_, "entry") => format!("{} entries", grouped(count)),
        _ => format!("{} {noun}s", grouped(count)),
    }
}

pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// A length of time, rounded down to one unit.
fn duration(millis: i64) -> String {
    match u64::try_from(millis / 60_000).unwrap_or(0) {
        0 => "under a minute".to_owned(),
        minutes @ 1..120 => counted(minutes, "minute"),
        minutes @ 120..2880 => counted(minutes / 60, "hour"),
        minutes => counted(minutes / 1440, "day"),
    }
}

pub(crate) fn between(start: Timestamp, end: Timestamp) -> String {
    duration(end.unix_millis() - start.unix_millis())
}

pub(crate) fn ago(time: Timestamp, now: Timestamp) -> String {
    match now.unix_millis() - time.unix_millis() {
        ..=-60_000 => format!("{} from now", between(now, time)),
        -59_999..60_000 => "just now".to_owned(),
        age => format!("{} ago", duration(age)),
    }
}

/// `2026-01-31 23:59`, in UTC.
pub(crate) fn minute(time: Timestamp) -> String {
    format!("{:.16}", time.to_string()).replace('T', " ")
}

impl Doubt {
    pub(crate) fn words(self, max_age: Option<&MaxAge>) -> String {
        match (self, max_age) {
            (Self::Stale, Some(age)) => return format!("older than max_age {}", age.written),
            (Self::Stale, None) => "too old",
            (Self::NeverChecked, _) => "never checked",
            (Self::DefinitionChanged, _) => "its definition has changed since",
            (Self::FutureDated, _) => "dated in the future",
            (Self::NoRegistry, _) => "no registry to compare it with",
            (Self::LeftRegistry, _) => "not in the registry, so it does not count",
        }
        .to_owned()
    }
}

impl std::fmt::Display for Remote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.unpushed {
            0 => write!(f, "nothing to push to {}", self.name)?,
            count => write!(f, "{} not pushed to {}", counted(count, "entry"), self.name)?,
        }
        match self.unread {
            0 => Ok(()),
            count => write!(f, ", {} unread", grouped(count)),
        }
    }
}
