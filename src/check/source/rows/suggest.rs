//! Which rule would explain a column's differences. None is ever applied from here.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::Serialize;
use serde_json::{Value, json};

use super::{As, Cell, Form, Moment, Rule};
use crate::check::source::{MAX_LISTED, bounded};

/// What exports write for a missing value. No other text from a row gets into a rule.
const MARKS: [&str; 14] = [
    "", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaN", "nan", "NaT", "<NA>", r"\N", "-",
];

/// Without one of these, only ISO 8601 is read.
const FORMATS: [&str; 20] = [
    "unix",
    "unix_ms",
    "unix_us",
    "unix_ns",
    "excel",
    "%Y%m%d",
    "%Y/%m/%d",
    "%m/%d/%y",
    "%d/%m/%y",
    "%m/%d/%Y",
    "%d/%m/%Y",
    "%d.%m.%Y",
    "%d-%b-%Y",
    "%m/%d/%Y %H:%M",
    "%d/%m/%Y %H:%M",
    "%m/%d/%Y %H:%M:%S",
    "%d/%m/%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d.%m.%Y %H:%M:%S",
    "%Y-%m-%d %H:%M:%S%.f UTC",
];

/// What is left of a number after a `real`, or after arithmetic on doubles.
const RELATIVE: [f64; 3] = [1e-12, 1e-9, 1e-6];

const MILLISECOND: f64 = 0.001;

/// A few rounded values may as well be wrong ones.
const LEAST_ROUNDED: u64 = 10;

/// It gives up on a column once this many more rows are unexplained than explained.
const PATIENCE: u64 = 1000;

/// Each way to spell one value differently, from the mildest.
static SPELLINGS: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let text = [(true, false), (false, true), (true, true)];
    let text = text.map(|(trim, ignore_case)| Rule {
        trim,
        ignore_case,
        ..Rule::default()
    });
    let typed = |as_type, format: Option<&str>| Rule {
        as_type: Some(as_type),
        formats: Vec::from_iter(format.map(str::to_owned)),
        ..Rule::default()
    };
    let times = |format| [As::Date, As::Timestamp].map(|it| typed(it, format));
    // A number that is held as text would also pass for a count of seconds, and a time for a number.
    let [number, others @ ..] =
        [As::Number, As::Text, As::Json, As::Time].map(|it| typed(it, None));
    let plain = text.into_iter().chain(times(None)).chain([number]);
    let formatted = FORMATS.into_iter().flat_map(|it| times(Some(it)));
    plain.chain(formatted).chain(others).collect()
});

/// A rule that would make a column agree.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Suggestion {
    /// The column.
    pub column: String,
    /// What to put under its name in `compare`, with what is there already. Null if the
    /// cure is a source's `time_zone`.
    pub rule: Value,
    /// What its values differ in.
    pub cause: String,
    /// For how many ids it would still differ. None for a column of the key.
    pub unexplained: Option<u64>,
}

/// The cell as it would be hashed under `rule`.
fn under(rule: &Rule, cell: Cell) -> Vec<u8> {
    let (mut room, mut out) = (Vec::new(), Vec::new());
    let rewritten = rule.rewrite(cell, None, &mut room);
    let is_day =
        matches!(rewritten, Cell::Text(it) | Cell::Time(it) if it.len() == "2026-01-31".len());
    // `as: date` would do for times of day too, but is the wrong word for them.
    let is_apt = rule.as_type != Some(As::Date) || is_day;
    // `as: timestamp` and `as: number` would do for JSON too.
    let form = match rewritten {
        Cell::Text([b'{' | b'[', ..]) if rule.as_type != Some(As::Json) => Form::Stored,
        _ => rule.form(),
    };
    let _ = form.encode(if is_apt { rewritten } else { cell }, &mut out);
    out
}

fn cause(rule: &Rule) -> &'static str {
    match (rule.as_type, rule.trim, rule.ignore_case) {
        (Some(As::Date | As::Timestamp | As::Time), ..) => "how a date or time is written",
        (Some(As::Number), ..) => "type: text against numbers",
        (Some(As::Json), ..) => "how JSON is held",
        (Some(As::Text), ..) => "type: bytes against text",
        (None, true, true) => "white space and letter case",
        (None, true, false) => "white space",
        (None, false, _) => "letter case",
    }
}

fn merged(given: &Rule, more: &Rule) -> Rule {
    let new = more.formats.iter().filter(|it| !given.formats.contains(it));
    Rule {
        as_type: more.as_type.or(given.as_type),
        formats: given.formats.iter().chain(new).cloned().collect(),
        trim: given.trim || more.trim,
        ignore_case: given.ignore_case || more.ignore_case,
        ..given.clone()
    }
}

/// Follows one column through the rows in which it differs.
#[derive(Default)]
pub(super) struct Explainer {
    given: Rule,
    marks: BTreeSet<&'static str>,
    /// The spellings that explain all that any has. None before the first.
    spellings: Option<Vec<&'static Rule>>,
    relative: Option<f64>,
    /// The fewest decimal places to which a value was rounded, and how often one was.
    rounded: (Option<usize>, u64),
    has_shift: bool,
    /// Whether times were cut to milliseconds.
    is_cut: bool,
    explained: u64,
    unexplained: u64,
}

impl Explainer {
    pub(super) fn new(given: Option<&Rule>) -> Self {
        Self {
            given: given.cloned().unwrap_or_default(),
            ..Self::default()
        }
    }

    /// Takes the pairs of cells that differ for one id.
    pub(super) fn see<'c>(&mut self, mut pairs: impl Iterator<Item = [Cell<'c>; 2]>) {
        match self.unexplained < self.explained + PATIENCE && pairs.all(|it| self.explain(it)) {
            true => self.explained += 1,
            false => self.unexplained += 1,
        }
    }

    fn explain(&mut self, [a, b]: [Cell; 2]) -> bool {
        let mark = |cell| match cell {
            Cell::Null => Some(None),
            Cell::Float(it) if it.is_nan() => Some(Some("NaN")),
            Cell::Text(text) => MARKS.into_iter().find(|it| it.as_bytes() == text).map(Some),
            _ => None,
        };
        if let Some((a, b)) = mark(a).zip(mark(b)) {
            self.marks.extend(a.into_iter().chain(b));
            return true;
        }
        if let Some(numbers) = a.float().zip(b.float()) {
            return self.is_imprecise([a, b], numbers);
        }
        let fits = |rule: &&Rule| under(rule, a) == under(rule, b);
        let left = match &self.spellings {
            Some(known) => Vec::from_iter(known.iter().copied().filter(fits)),
            None => Vec::from_iter(SPELLINGS.iter().filter(fits)),
        };
        if left.is_empty() {
            return self.is_shifted(a, b);
        }
        self.spellings = Some(left);
        true
    }

    fn is_imprecise(&mut self, cells: [Cell; 2], (a, b): (f64, f64)) -> bool {
        let apart = (a - b).abs();
        if cells.iter().all(|it| matches!(it, Cell::Int(_))) || !apart.is_finite() {
            return false;
        }
        let places = cells.map(|it| {
            it.text()
                .unwrap_or_default()
                .split_once('.')
                .map_or(0, |it| it.1.len())
        });
        // Two short decimals are what somebody meant, however near.
        let is_long = cells
            .iter()
            .any(|it| it.text().unwrap_or_default().len() > 12);
        if let Some(most) = RELATIVE
            .into_iter()
            .find(|it| is_long && apart <= it * a.abs().max(b.abs()))
        {
            self.relative = Some(most.max(self.relative.unwrap_or_default()));
            return true;
        }
        // A value may end in zeros, so the distance tells to how many places it was rounded.
        let (fewer, more) = (places[0].min(places[1]), places[0].max(places[1]));
        let is_near = |places: &usize| apart <= 0.500_001 / 10_f64.powi(*places as i32);
        let found = (fewer.max(1)..more.min(20)).take_while(is_near).last();
        if let Some(places) = found {
            self.rounded = (
                Some(places.min(self.rounded.0.unwrap_or(places))),
                self.rounded.1 + 1,
            );
        }
        found.is_some()
    }

    /// Whether they are times that some zone's offset keeps apart, or less than a millisecond.
    fn is_shifted(&mut self, a: Cell, b: Cell) -> bool {
        let time = |cell| match cell {
            Cell::Text(text) => Some(Moment::of_time(text)?.utc(None)),
            _ => None,
        };
        let apart = time(a)
            .zip(time(b))
            .map(|(a, b)| a.duration_since(b).as_millis().abs());
        if apart == Some(0) {
            self.is_cut = true;
            return true;
        }
        let is_shifted = apart.is_some_and(|it| it % 900_000 == 0 && it <= 14 * 3_600_000);
        self.has_shift |= is_shifted;
        is_shifted
    }

    pub(super) fn suggestion(&self, column: &str) -> Option<Suggestion> {
        let (mut rule, mut causes, mut unexplained) =
            (self.given.clone(), Vec::new(), self.unexplained);
        if !self.marks.is_empty() {
            rule.null_text
                .extend(self.marks.iter().map(|it| (*it).to_owned()));
            // A file's `nan` has been read as the number by now.
            rule.null_text.extend(
                (self.marks.contains("NaN") && !self.marks.contains("nan"))
                    .then(|| "nan".to_owned()),
            );
            causes.push("how a missing value is written");
        }
        if let Some(spelling) = self.spellings.as_ref().and_then(|it| it.first()) {
            rule = merged(&rule, spelling);
            causes.push(cause(spelling));
        }
        if self.is_cut {
            (rule.as_type, rule.tolerance) = (Some(As::Timestamp), Some(MILLISECOND));
            causes.push("digits below a millisecond");
        }
        if self.relative.is_some() {
            rule.relative_tolerance = self.relative;
            causes.push("the last digits of floats");
        }
        match self.rounded {
            (Some(places), LEAST_ROUNDED..) => {
                rule.tolerance = format!("0.5e-{places}").parse().ok();
                causes.push("rounding");
            }
            (_, few) => unexplained += few,
        }
        let mut rule = json!(rule);
        if self.has_shift && causes.is_empty() && self.explained > 1 {
            (rule, causes) = (Value::Null, vec!["a time zone's offset"]);
        }
        let is_most = 2 * unexplained < self.explained + self.unexplained || unexplained <= 1;
        (!causes.is_empty() && is_most).then(|| Suggestion {
            column: bounded(column),
            rule,
            cause: causes.join(", and "),
            unexplained: Some(unexplained),
        })
    }
}

/// What a value looks like. Ids that never look alike cannot pair.
fn shape(cell: Cell) -> (u8, [bool; 3]) {
    let Cell::Text(text) = cell else {
        return (u8::from(cell.float().is_some()), [false; 3]);
    };
    let is_of_our_time = |it: Moment| (1971..2200).contains(&it.utc(None).year());
    match Moment::of_iso(text) {
        Some(it @ Moment::Day(_)) => (2, [is_of_our_time(it); 3]),
        Some(it) => (3, [is_of_our_time(it), text.ends_with(b"Z"), false]),
        None => {
            let has = |test: fn(&u8) -> bool| text.iter().any(test);
            (
                4,
                [
                    text.trim_ascii() != text,
                    has(u8::is_ascii_uppercase),
                    has(u8::is_ascii_lowercase),
                ],
            )
        }
    }
}

/// For a column of the key, from some ids that each of two sources has alone.
pub(super) fn for_keys(
    column: &str,
    given: Option<&Rule>,
    samples: &[Vec<Cell>; 2],
) -> Option<Suggestion> {
    let shapes = |rule: &Rule| {
        let shape = |cell: &Cell| shape(Cell::decode(&under(rule, *cell)));
        let of = |cells: &Vec<Cell>| {
            BTreeSet::from_iter(cells.iter().filter(|it| **it != Cell::Null).map(shape))
        };
        samples.each_ref().map(of)
    };
    let [a, b] = shapes(&Rule::default());
    if a.is_empty() || b.is_empty() || !a.is_disjoint(&b) {
        return None;
    }
    let mut alike = (SPELLINGS.iter()).filter(|rule| matches!(shapes(rule), [a, b] if a == b));
    let pairs_some = |rule: &&Rule| {
        let of = |cells: &Vec<Cell>| BTreeSet::from_iter(cells.iter().map(|it| under(rule, *it)));
        !of(&samples[0]).is_disjoint(&of(&samples[1]))
    };
    // Ids of another type sort otherwise, so the lowest of many may have none in common.
    let are_many = samples.iter().all(|it| it.len() == MAX_LISTED);
    let spelling = (alike.clone().find(pairs_some))
        .or_else(|| alike.find(|rule| are_many && rule.as_type.is_some()))?;
    Some(Suggestion {
        column: bounded(column),
        rule: json!(merged(&given.cloned().unwrap_or_default(), spelling)),
        cause: cause(spelling).to_owned(),
        unexplained: None,
    })
}
