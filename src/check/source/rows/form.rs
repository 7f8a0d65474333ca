//! How far a value's spelling counts, which depends on the stores being compared.

use super::{Cell, Guess, Moment, Number, document};

/// Which text may stand for a value of another type, from none to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Form {
    /// All stores are of one kind, so text is only text.
    #[default]
    Stored,
    /// One store may hold as text what another has a type for: a time, JSON, bytes.
    Mixed,
    /// One store has only text, so text may also be a number, a boolean or null.
    Text,
}

/// A JSON value that cannot be read.
pub(super) struct Unreadable;

type Encoded = Result<Option<Guess>, Unreadable>;

impl Form {
    /// Appends `cell` to `out`, and says what it was taken for, if not for what it is.
    #[inline]
    pub(super) fn encode(self, cell: Cell, out: &mut Vec<u8>) -> Encoded {
        match cell {
            Cell::Text(text) if self != Self::Stored => return Ok(self.encode_text(text, out)),
            // An export has an infinite time as a word, which may be taken for a number.
            Cell::Time(text) if !text.ends_with(b"Z") => drop(self.encode(Cell::Text(text), out)),
            Cell::Json(text) => return self.encode_json(text, out),
            cell => cell.encode(out),
        }
        Ok(None)
    }

    /// As [`encode`](Self::encode), but a code such as `12E3` stays apart from 12000.
    #[inline]
    pub(super) fn encode_id(self, cell: Cell, out: &mut Vec<u8>) -> Encoded {
        let is_code = |text: &[u8]| text.iter().any(u8::is_ascii_alphabetic);
        match cell {
            Cell::Text(text) if self == Self::Text && is_code(text) => {
                Self::Mixed.encode(cell, out)
            }
            _ => self.encode(cell, out),
        }
    }

    /// A scalar is read as it would be from an export: to JSON, or to CSV if there is one.
    fn encode_json(self, text: &[u8], out: &mut Vec<u8>) -> Encoded {
        let text = document::canonical(text).ok_or(Unreadable)?;
        if self == Self::Stored || text.starts_with(['{', '[']) {
            Cell::Json(text.as_bytes()).encode(out);
            return Ok(None);
        }
        let encoded = match self {
            Self::Text => self.encode(Cell::Text(text.as_bytes()), out),
            _ => document::with_cell(&text, |cell| match cell {
                Cell::Json(_) => Err(Unreadable),
                scalar => self.encode(scalar, out),
            })
            .ok_or(Unreadable)?,
        };
        encoded.map(|_| Some(Guess::JsonScalar))
    }

    #[inline]
    fn encode_text(self, text: &[u8], out: &mut Vec<u8>) -> Option<Guess> {
        if self == Self::Text
            && let Some((cell, guess)) = Number::parse_short(text)
        {
            cell.encode(out);
            return Some(guess);
        }
        let guess = match text {
            [b'{' | b'[', .., b'}' | b']'] => document::canonical(text).map(|json| {
                Cell::Json(json.as_bytes()).encode(out);
                Guess::Json
            }),
            [b'\\', b'x', digits @ ..] => from_hex(digits).map(|bytes| {
                Cell::Bytes(&bytes).encode(out);
                Guess::Bytes
            }),
            [_, _, _, _, b'-', _, _, b'-', ..] => Moment::of_time(text).map(|time| {
                ROOM.with_borrow_mut(|room| time.cell(None, room).encode(out));
                Guess::Time
            }),
            // JSON has no other way to write these.
            b"NaN" | b"Infinity" | b"-Infinity" => encode_scalar(text, out),
            _ if self == Self::Text => encode_scalar(text, out),
            _ => None,
        };
        if guess.is_none() {
            Cell::Text(text).encode(out);
        }
        guess
    }
}

/// Whether no form takes it for anything else, as holds for most text. This only saves time,
/// so it may say no of any.
#[inline(always)]
pub(super) fn is_only_text(text: &[u8]) -> bool {
    // No number has these letters, and a time has none so early.
    const EARLY: usize = "2026-01-".len();
    let is_letter = |it: &u8| matches!(it | 0x20, b'a'..=b'd' | b'f'..=b'z');
    match *text {
        [b'{' | b'[' | b'\\', ..] => false,
        [b'0'..=b'9', _, _, _, b'-', b'0'..=b'9', _, b'-', _, _] => true,
        // `-Infinity` is the longest word with a meaning.
        [ref start @ .., _, _] if let Some(early) = start.first_chunk::<EARLY>() => {
            early.iter().fold(false, |any, it| any | is_letter(it))
        }
        [first, ..] => is_letter(&first) && !matches!(first | 0x20, b't' | b'f' | b'n' | b'i'),
        [] => false,
    }
}

thread_local! {
    /// Where a time is spelled, so that no cell allocates.
    static ROOM: std::cell::RefCell<Vec<u8>> = const { std::cell::RefCell::new(Vec::new()) };
}

#[inline]
fn encode_scalar(text: &[u8], out: &mut Vec<u8>) -> Option<Guess> {
    let is = |word: &str| text.eq_ignore_ascii_case(word.as_bytes());
    let number;
    let (cell, guess) = match text {
        [] => (Cell::Null, Guess::Null),
        _ if text == b"t" || is("true") => (Cell::Int(1), Guess::Boolean),
        _ if text == b"f" || is("false") => (Cell::Int(0), Guess::Boolean),
        [b'0'..=b'9' | b'-' | b'n' | b'N' | b'i' | b'I', ..] => {
            number = Number::parse_loosely(str::from_utf8(text).ok()?)?;
            (number.cell(), how_spelled(&number, text))
        }
        _ => return None,
    };
    cell.encode(out);
    Some(guess)
}

fn how_spelled(number: &Number, text: &[u8]) -> Guess {
    let is_shortest = match number {
        Number::Float(float) if !float.is_finite() => return Guess::NotFinite,
        Number::Float(float) => ryu_js::Buffer::new().format_finite(*float).as_bytes() == text,
        Number::Int(_) => text != b"-0" && text.iter().all(|b| matches!(b, b'0'..=b'9' | b'-')),
        Number::Decimal(digits) => digits.as_bytes() == text,
    };
    match is_shortest {
        true => Guess::Number,
        false => Guess::Respelled,
    }
}

/// Whether `text`, which was taken for `guess`, shows that its column holds text.
///
/// The usual marks for a missing value do not. A code such as `2310009E13` does:
/// no program prints a number with an exponent and several digits before its point.
#[inline]
pub(super) fn is_word(text: &[u8], guess: Option<Guess>) -> bool {
    const MISSING: [&[u8]; 8] = [
        b"na", b"n/a", b"#n/a", b"null", b"none", b"nat", br"\n", b"-",
    ];
    match guess {
        None => text.len() > 4 || !MISSING.iter().any(|mark| text.eq_ignore_ascii_case(mark)),
        Some(Guess::Respelled) => {
            let digits = text.iter().take_while(|b| b.is_ascii_digit()).count();
            digits > 1 && text.iter().any(|b| b.eq_ignore_ascii_case(&b'e'))
        }
        Some(_) => false,
    }
}

fn from_hex(digits: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = vec![0; digits.len() / 2];
    let even = digits.len().is_multiple_of(2);
    (even && (bytes.is_empty() || faster_hex::hex_decode(digits, &mut bytes).is_ok()))
        .then_some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn same(form: Form, a: Cell, b: Cell) -> bool {
        let encoded = |cell| {
            let mut out = Vec::new();
            assert!(form.encode(cell, &mut out).is_ok());
            out
        };
        encoded(a) == encoded(b)
    }

    #[test]
    fn what_is_passed_as_only_text_is_taken_for_nothing_else() {
        let (mut random, mut passed) = (fastrand::Rng::with_seed(19), 0);
        let pieces = "2024-01-02 1234 T 03:04 :05 Z - - 1 07 . e E e+ \\x ab { } [ ] true FALSE t f \
            NaN inf Infinity x é";
        let pieces = Vec::from_iter(pieces.split(' ').chain([" "]));
        for _ in 0..50_000 {
            let picks = (0..random.usize(..6)).map(|_| pieces[random.usize(..pieces.len())]);
            let text = String::from_iter(picks);
            if is_only_text(text.as_bytes()) {
                let guess = Form::Text.encode_text(text.as_bytes(), &mut Vec::new());
                assert!(guess.is_none(), "{text}");
                passed += 1;
            }
        }
        assert!(passed > 5000);
    }

    #[test]
    fn each_form_equates_what_it_states_and_no_more() {
        let text = |text: &'static str| Cell::Text(text.as_bytes());
        let (mixed, textual, never) = ([false, true, true], [false, false, true], [false; 3]);
        for (a, b, expected) in [
            (
                text("2024-01-02 04:04:05.50+01"),
                text("2024-01-02T03:04:05.5Z"),
                mixed,
            ),
            (
                text("9999-12-31 23:59"),
                text("9999-12-31T23:59:00Z"),
                mixed,
            ),
            (
                text(r#"{"b": 1.0, "a": []}"#),
                Cell::Json(br#"{"a":[],"b":1}"#),
                mixed,
            ),
            (text(r"\x00FF"), Cell::Bytes(&[0, 255]), mixed),
            (text(r"\x"), Cell::Bytes(&[]), mixed),
            (Cell::Json(b"5.0"), Cell::Int(5), mixed),
            (text(""), Cell::Null, textual),
            (text("1.50"), Cell::Float(1.5), textual),
            (text("TRUE"), Cell::Int(1), textual),
            (text("f"), Cell::Int(0), textual),
            (text("-Infinity"), Cell::Float(f64::NEG_INFINITY), mixed),
            (text("inf"), Cell::Float(f64::INFINITY), textual),
            (text("infinity"), Cell::Time(b"infinity"), [true; 3]),
            (text("007"), Cell::Int(7), never),
            (text("F"), Cell::Int(0), never),
            (text("null"), Cell::Null, never),
            (Cell::Json(b"null"), Cell::Null, [false, true, false]),
            (Cell::Json(br#""a""#), text("a"), [false, true, false]),
            (Cell::Json(br#""a""#), text(r#""a""#), textual),
            (text("a "), text("a"), never),
            (text(r"\x0"), Cell::Bytes(&[]), never),
            (
                text("2016-12-31 23:59:60"),
                text("2016-12-31 23:59:59"),
                never,
            ),
            (
                text("2024-01-02T03:04Z[a=b]"),
                text("2024-01-02T03:04Z"),
                never,
            ),
            (text("2024-01-02"), text("2024-01-02 00:00"), never),
        ] {
            let found = [Form::Stored, Form::Mixed, Form::Text].map(|form| same(form, a, b));
            assert_eq!(found, expected, "{a:?} against {b:?}");
        }
    }
}
