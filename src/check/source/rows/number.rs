//! Numbers that arrive as digits, from CSV, JSON or a decimal column.

use super::{Cell, Guess};

/// Every decimal of this many digits survives a trip through a float.
const FLOAT_KEEPS: usize = 15;
/// Every float survives a trip through this many digits.
const FLOAT_NEEDS: usize = 17;

const POWERS: [f64; FLOAT_KEEPS] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14,
];

/// A number in the one form that its value has.
#[derive(Debug, PartialEq)]
pub(crate) enum Number {
    Int(i64),
    Float(f64),
    /// Neither of the others, so every digit is kept.
    Decimal(String),
}

impl Number {
    /// Reads a number as JSON writes it, so `007` and `+1` are none.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        match unsigned.as_bytes() {
            [b'0', b'0'..=b'9', ..] => return None,
            [b'0'..=b'9', ..] => {}
            _ => return None,
        }
        if let Ok(int) = text.parse() {
            return Some(Self::Int(int));
        }
        let mut shortest = ryu_js::Buffer::new();
        // Most floats are printed in their shortest digits, which need no closer look.
        match text.parse::<f64>() {
            Ok(float) if float.abs() < 1e15 && shortest.format(float) == text => {
                return Some(Self::Float(float));
            }
            Ok(_) => {}
            Err(_) => return None,
        }
        let digits = Digits::parse(unsigned)?;
        let sign = &text[..text.len() - unsigned.len()];
        if digits.significant.is_empty() {
            return Some(Self::Int(0));
        }
        // Only floats are printed with an exponent, and printers differ in the last digit.
        let printed_float = digits.scientific && digits.significant.len() <= FLOAT_NEEDS;
        if !printed_float
            && digits.exponent >= 0
            && let Ok(int) = digits.spelled(sign).parse()
        {
            return Some(Self::Int(int));
        }
        let float: f64 = text.parse().ok()?;
        let short = printed_float || digits.significant.len() <= FLOAT_KEEPS;
        Some(if short && float.is_normal() || digits.spell(float) {
            Self::Float(float)
        } else {
            Self::Decimal(digits.spelled(sign))
        })
    }

    /// What [`parse`](Self::parse) gives for a plain number of few digits, and how that is
    /// spelled. None for any other text.
    #[inline(always)]
    pub(super) fn parse_short(text: &[u8]) -> Option<(Cell<'static>, Guess)> {
        let (is_negative, digits) = match text {
            [b'-', rest @ ..] => (true, rest),
            _ => (false, text),
        };
        if digits.len() > FLOAT_KEEPS
            || !matches!(digits, [b'1'..=b'9', ..] | [b'0'] | [b'0', b'.', ..])
        {
            return None;
        }
        let (mut all, mut places) = (0_i64, None);
        for (at, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => all = all * 10 + i64::from(byte - b'0'),
                b'.' if places.is_none() && at + 1 < digits.len() => {
                    places = Some(digits.len() - at - 1)
                }
                _ => return None,
            }
        }
        let signed = if is_negative { -all } else { all };
        let (cell, is_shortest) = match places {
            None => (Cell::Int(signed), all != 0 || !is_negative),
            // Both are exact, so the quotient is the nearest float. A tiny one prints with an exponent.
            Some(places) => {
                let float = signed as f64 / POWERS[places];
                (
                    Cell::Float(float),
                    !digits.ends_with(b"0") && float.abs() >= 1e-6,
                )
            }
        };
        Some(match is_shortest {
            true => (cell, Guess::Number),
            false => (cell, Guess::Respelled),
        })
    }

    /// `digits` × 10^−`scale`, if they are few.
    #[inline]
    pub(crate) fn of_scaled(digits: i128, scale: i8) -> Option<Cell<'static>> {
        let power = POWERS.get(usize::try_from(scale).ok()?)?;
        (digits.unsigned_abs() < 1_000_000_000_000_000)
            .then(|| Cell::Float(digits as i64 as f64 / power))
    }

    /// As [`parse`](Self::parse), with the usual words for what is not finite.
    pub(crate) fn parse_loosely(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix('-').unwrap_or(text);
        let mut words = ["nan", "inf", "infinity"].iter();
        if words.any(|word| word.eq_ignore_ascii_case(unsigned)) {
            return text.parse().ok().map(Self::Float);
        }
        Self::parse(text)
    }

    pub(crate) fn cell(&self) -> Cell<'_> {
        match self {
            Self::Int(int) => Cell::Int(*int),
            Self::Float(float) => Cell::Float(*float),
            Self::Decimal(digits) => Cell::Decimal(digits.as_bytes()),
        }
    }
}

/// `significant` × 10^`exponent`, with no zero at either end of the digits.
struct Digits {
    significant: String,
    exponent: i64,
    scientific: bool,
}

impl Digits {
    fn parse(unsigned: &str) -> Option<Self> {
        let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, Some(exponent.parse::<i32>().ok()?)),
            None => (unsigned, None),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
        let all_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        if !all_digits(whole) || !all_digits(fraction) {
            return None;
        }
        let mut significant = [whole, fraction].concat();
        significant.truncate(significant.trim_end_matches('0').len());
        let shift = whole.len() as i64 - significant.len() as i64;
        significant.drain(..significant.len() - significant.trim_start_matches('0').len());
        Some(Self {
            significant,
            exponent: i64::from(exponent.unwrap_or(0)) + shift,
            scientific: exponent.is_some(),
        })
    }

    /// Whether these are the shortest digits that give `float`. Where two are
    /// equally near it, most printers take the even one, and some the greater.
    fn spell(&self, float: f64) -> bool {
        let are = |printed: &str| {
            Self::parse(printed).is_some_and(|it| {
                it.significant == self.significant && it.exponent == self.exponent
            })
        };
        are(ryu_js::Buffer::new().format(float.abs())) || are(&format!("{:e}", float.abs()))
    }

    fn spelled(&self, sign: &str) -> String {
        let (digits, exponent) = (&self.significant, self.exponent);
        match usize::try_from(digits.len() as i64 + exponent) {
            Ok(width) if (0..=40).contains(&exponent) => {
                format!("{sign}{digits}{}", "0".repeat(width - digits.len()))
            }
            Ok(point @ 1..) if exponent < 0 => {
                format!("{sign}{}.{}", &digits[..point], &digits[point..])
            }
            _ => format!("{sign}{digits}e{exponent}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number::{self, Decimal, Float, Int};

    #[test]
    fn a_value_has_one_form_however_it_is_spelled() {
        for (text, expected) in [
            ("-0", Int(0)),
            ("0.000e5", Int(0)),
            ("12.000", Int(12)),
            ("9007199254740993.0", Int(9_007_199_254_740_993)),
            ("-9223372036854775808", Int(i64::MIN)),
            ("19.90", Float(19.9)),
            ("0.30000000000000004", Float(0.1 + 0.2)),
            ("9.999999999999999e+22", Float(1e23)),
            ("100000000000000000000", Float(1e20)),
            ("5e-324", Float(5e-324)),
            ("1125899906842624.2", Float(2f64.powi(50) + 0.25)),
            ("1125899906842624.3", Float(2f64.powi(50) + 0.25)),
            ("9223372036854775809", Decimal("9223372036854775809".into())),
            (
                "0.10000000000000001",
                Decimal("10000000000000001e-17".into()),
            ),
            (
                "-1.000000000000000010",
                Decimal("-1.00000000000000001".into()),
            ),
            ("10e399", Decimal("1e400".into())),
            ("1e-400", Decimal("1e-400".into())),
        ] {
            assert_eq!(Number::parse(text), Some(expected), "{text}");
        }
    }

    #[test]
    fn what_json_would_not_write_is_no_number() {
        for text in [
            "",
            "-",
            "007",
            "+1",
            ".5",
            "1.",
            "1e",
            "1 ",
            "1,5",
            "0x1",
            "1e9999999999",
        ] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }

    #[test]
    fn the_short_way_agrees_with_the_long_one() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(8), 0);
        for _ in 0..50_000 {
            let length = random.usize(..17);
            let picks = (0..length).map(|_| b"000123456789.-"[random.usize(..14)]);
            let text = String::from_iter(picks.map(char::from));
            if let Some((cell, guess)) = Number::parse_short(text.as_bytes()) {
                let long = Number::parse(&text).unwrap();
                assert_eq!(cell.simplest(), long.cell().simplest(), "{text}");
                let is_shortest = guess == super::Guess::Number;
                assert_eq!(is_shortest, long.cell().text().unwrap() == text, "{text}");
                taken += 1;
            }
        }
        assert!(taken > 5000);
    }

    #[test]
    fn every_float_reads_back_as_itself() {
        let mut random = fastrand::Rng::with_seed(8);
        let floats = std::iter::repeat_with(|| f64::from_bits(random.u64(..)));
        for float in floats.filter(|float| float.is_finite()).take(5000) {
            assert_eq!(Number::parse(&format!("{float:e}")), Some(Float(float)));
        }
    }
}
