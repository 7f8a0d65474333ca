//! What in a data file may explain why it differs from another copy.
//!
//! A doubt is recorded in the ledger, so it names a column and a place, and never a value.

use jiff::fmt::strtime;

use super::rows::Number;
use crate::text::excerpt;

/// A reason, and the CSV setting that deals with it.
type Doubt = (&'static str, Option<&'static str>);

/// Of a date as a spreadsheet counts it.
const SERIAL_DIGITS: usize = 5;

/// The first place of each kind of doubt.
pub(super) struct Doubts {
    /// "line" or "record".
    unit: &'static str,
    has_settings: bool,
    /// The columns that are read, and whether each has had a value.
    columns: Vec<(String, bool)>,
    has_rows: bool,
    found: Vec<(u64, &'static str, String)>,
}

impl Doubts {
    /// `columns` start with the id.
    pub(super) fn for_csv(columns: &[&str]) -> Self {
        Self {
            unit: "line",
            has_settings: true,
            columns: columns.iter().map(|&name| (name.into(), false)).collect(),
            has_rows: false,
            found: Vec::new(),
        }
    }

    pub(super) fn for_json(columns: &[&str]) -> Self {
        Self {
            unit: "record",
            has_settings: false,
            ..Self::for_csv(columns)
        }
    }

    /// For a file that has lines, and none of CSV's settings.
    pub(super) fn by_line(self) -> Self {
        Self {
            unit: "line",
            ..self
        }
    }

    /// Looks at one cell of the row at `number`. Null is empty.
    #[inline(always)]
    pub(super) fn see(&mut self, number: u64, column: usize, text: &str) {
        self.columns[column].1 |= !text.is_empty();
        self.has_rows = true;
        if column == 0 || !is_plain(text.as_bytes()) {
            self.look_closer(number, column, text);
        }
    }

    /// As [`see`](Self::see), for what is known to be a plain number.
    #[inline(always)]
    pub(super) fn see_number(&mut self, number: u64, column: usize, text: &str) {
        (self.columns[column].1, self.has_rows) = (true, true);
        if text.len() == SERIAL_DIGITS || column == 0 && text == self.columns[0].0 {
            self.look_closer(number, column, text);
        }
    }

    fn look_closer(&mut self, number: u64, column: usize, text: &str) {
        let name = &self.columns[column].0;
        let of_row = (column == 0).then(|| of_id(text, name)).flatten();
        let of_cell = || (!is_plain(text.as_bytes())).then(|| of_value(text, name))?;
        if let Some(doubt) = of_row.or_else(of_cell) {
            self.note(number, column, doubt);
        }
    }

    /// Looks again at a cell that the file marks as text, so that its spelling counts.
    pub(super) fn see_string(&mut self, number: u64, column: usize, text: &str) {
        let reason = match text.as_bytes() {
            [.., b'Z'] if text.get(10..11) == Some("T") => return,
            [
                b'0'..=b'9',
                _,
                _,
                _,
                b'-',
                _,
                _,
                b'-',
                _,
                _,
                b'T' | b' ',
                _,
                _,
                b':',
                ..,
            ] => "is a time that is not spelled as 2024-01-02T03:04:05Z",
            [b'0'..=b'9' | b'-', ..] if Number::parse(text).is_some() => "is a number in quotes",
            _ => return,
        };
        self.note(number, column, (reason, None));
    }

    fn note(&mut self, number: u64, column: usize, (reason, setting): Doubt) {
        if self.found.iter().all(|it| it.1 != reason) {
            let (name, unit) = (excerpt(&self.columns[column].0, 100), self.unit);
            let advice = setting.filter(|_| self.has_settings);
            let advice = advice.map_or(String::new(), |it| format!("; if so, set {it}"));
            let doubt = format!("'{name}' at {unit} {number} {reason}{advice}");
            self.found.push((number, reason, doubt));
        }
    }

    /// Adds what another thread saw.
    pub(super) fn merge(&mut self, other: Self) {
        self.has_rows |= other.has_rows;
        for (ours, theirs) in self.columns.iter_mut().zip(other.columns) {
            ours.1 |= theirs.1;
        }
        self.found.extend(other.found);
        self.found.sort_by_key(|it| it.0);
        let mut seen = std::collections::HashSet::new();
        self.found.retain(|it| seen.insert(it.1));
    }

    pub(super) fn finish(self) -> Vec<String> {
        if !self.has_rows {
            return vec!["the file has no rows".to_owned()];
        }
        let empty = self.columns.iter().find(|(_, has_value)| !has_value);
        let empty =
            empty.map(|(name, _)| format!("'{}' is empty in every row", excerpt(name, 100)));
        let found = self.found.into_iter().map(|it| it.2);
        found.chain(empty).collect()
    }
}

/// Whether it is a plain number, an ISO time or ASCII words, as nearly every cell is. This only saves time.
#[inline(always)]
fn is_plain(text: &[u8]) -> bool {
    let is_code = |part: &[u8; 16]| {
        part.iter()
            .fold(true, |all, it| all & it.is_ascii_graphic())
    };
    let is_printable = || {
        text.iter()
            .fold(true, |all, it| all & matches!(it, b' '..=b'~'))
    };
    // A hash or a UUID starts with a digit as often as not.
    if let (Some(first), Some(last)) = (text.first_chunk(), text.last_chunk())
        && is_code(first)
        && is_code(last)
        && first
            .iter()
            .fold(false, |any, it| any | it.is_ascii_alphabetic())
    {
        return text.len() <= first.len() + last.len() || is_printable();
    }
    match *text {
        [b'2'..=b'5', _, b'0'..=b'9', b'0'..=b'9', b'0'..=b'9'] => false,
        [b'0'..=b'9' | b'-', ..] => is_standard(text),
        [b'n' | b'N' | b'i' | b'I', ..] if text.len() <= 8 => false,
        [.., b'0'..=b'9' | b'M'] if (10..=12).contains(&text.len()) && text.contains(&b',') => {
            false
        }
        [first, .., last] => first.is_ascii_alphabetic() && last != b' ' && is_printable(),
        _ => false,
    }
}

fn of_id(id: &str, name: &str) -> Option<Doubt> {
    let is = |word: &&str| id.trim_end_matches(':').eq_ignore_ascii_case(word);
    let reason = match id {
        "" => "is empty, as in a row of units, totals or notes",
        _ if is(&name) => "repeats the header",
        _ if ["total", "totals", "subtotal", "grand total", "sum"]
            .iter()
            .any(is) =>
        {
            "may start a row of totals"
        }
        _ => return None,
    };
    Some((reason, None))
}

fn of_value(text: &str, name: &str) -> Option<Doubt> {
    if text.bytes().all(|byte| byte.is_ascii_digit()) {
        let is_serial =
            text.len() == SERIAL_DIGITS && ("25569".."60000").contains(&text) && names_a_date(name);
        return is_serial.then_some(("may be a date as a spreadsheet's serial number", None));
    }
    if is_standard(text.as_bytes()) {
        return None;
    }
    if text.starts_with(char::is_whitespace) || text.ends_with(char::is_whitespace) {
        return Some(("has white space around it", None));
    }
    let is_ascii = text
        .bytes()
        .fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if !is_ascii && let Some(reason) = text.chars().find_map(of_character) {
        return Some((reason, None));
    }
    match text {
        _ if text.len() > 40 => None,
        _ if is_null_word(text) => Some(("may stand for a missing value", Some("'null_text'"))),
        "#DIV/0!" | "#VALUE!" | "#REF!" | "#NAME?" | "#NUM!" | "#NULL!" => {
            Some(("is a spreadsheet's error", None))
        }
        "NaN" | "nan" | "Infinity" | "-Infinity" | "inf" | "-inf" => {
            Some(("is not a finite number", None))
        }
        _ => of_number(text).or_else(|| of_date(text)),
    }
}

/// A plain decimal, or an ISO date or time. Most cells are one, and need no closer look.
fn is_standard(text: &[u8]) -> bool {
    let digits = |part: &[u8]| part.iter().all(u8::is_ascii_digit);
    match text {
        [
            b'0'..=b'9',
            _,
            _,
            _,
            b'-',
            _,
            _,
            b'-',
            ..,
            b'0'..=b'9' | b'Z',
        ] => true,
        _ => {
            let unsigned = text.strip_prefix(b"-").unwrap_or(text);
            let whole = unsigned.iter().take_while(|it| it.is_ascii_digit()).count();
            whole == unsigned.len()
                || matches!(&unsigned[whole..], [b'.', rest @ ..] if digits(rest))
        }
    }
}

fn of_character(c: char) -> Option<&'static str> {
    Some(match c {
        '\t' | '\n' => return None,
        '\r' => "has a Windows or Mac line end in it",
        '\u{a0}' | '\u{202f}' | '\u{200b}' | '\u{feff}' => "has a no-break or zero-width space",
        '‘' | '’' | '“' | '”' | '–' | '−' => {
            "has a typographic quote, dash or minus sign"
        }
        '０'..='９' | 'Ａ'..='Ｚ' | 'ａ'..='ｚ' => "has full-width digits or letters",
        '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}' => {
            "has an accent apart from its letter (Unicode NFD)"
        }
        _ if c.is_control() => "has a control character",
        _ => return None,
    })
}

fn of_number(text: &str) -> Option<Doubt> {
    let bare = text.trim_matches(|c| "$€£¥%()-+ ".contains(c));
    if !bare.starts_with(|c: char| c.is_ascii_digit())
        || !bare
            .bytes()
            .all(|it| it.is_ascii_digit() || b".,' ".contains(&it))
    {
        return None;
    }
    let is_grouped = |mark| {
        bare.contains(mark)
            && bare
                .split(mark)
                .skip(1)
                .all(|it| it.len() == 3 || it.find(['.', ',']) == Some(3))
    };
    if text.strip_prefix('-').unwrap_or(text) != bare {
        Some((
            "may be a number with a unit, brackets or a sign around it",
            None,
        ))
    } else if bare.matches(',').count() == 1 || [',', ' ', '\''].into_iter().any(is_grouped) {
        let reason = "may be a number in a local spelling";
        Some((reason, Some("'decimal' or 'thousands'")))
    } else {
        None
    }
}

fn of_date(text: &str) -> Option<Doubt> {
    if !text.ends_with(|c: char| c.is_ascii_digit() || c == 'M') {
        return None;
    }
    let day = text.split(' ').next().unwrap_or_default();
    let in_digits = |mark| {
        let mut parts = day.split(mark).map(|part| part.parse::<u16>().ok());
        match std::array::from_fn(|_| parts.next()) {
            [
                Some(Some(1..=31)),
                Some(Some(1..=31)),
                Some(Some(year)),
                None,
            ] => year >= 1000 || mark == '/',
            [
                Some(Some(1000..)),
                Some(Some(1..=12)),
                Some(Some(1..=31)),
                None,
            ] => mark != '-',
            _ => false,
        }
    };
    let in_words = || {
        let formats = ["%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];
        text.len() >= 10
            && text.len() <= 12
            && text.contains(char::is_alphabetic)
            && formats
                .iter()
                .any(|format| strtime::parse(format, text).is_ok())
    };
    (['/', '.', '-'].into_iter().any(in_digits) || in_words())
        .then_some(("may be a date in a local spelling", Some("'date_format'")))
}

fn names_a_date(name: &str) -> bool {
    let ends_with = |end: &&str| {
        let tail = name.get(name.len().saturating_sub(end.len())..);
        tail.is_some_and(|tail| tail.eq_ignore_ascii_case(end))
    };
    ["date", "day", "_at", "_on"].iter().any(ends_with)
}

/// Whether exports write `text` for a missing value.
pub(super) fn is_null_word(text: &str) -> bool {
    let words = ["n/a", "#n/a", "na", "null", "none", r"\N"];
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

/// Whether the two are letters of the same number and case, as `NY` and `ID` are.
pub(super) fn is_code_like(one: &str, other: &str) -> bool {
    let alike = |(a, b): (u8, u8)| {
        a.is_ascii_alphabetic() && a.is_ascii_uppercase() == b.is_ascii_uppercase()
    };
    one.len() == other.len() && one.bytes().zip(other.bytes()).all(alike)
}
