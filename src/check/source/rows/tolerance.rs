//! Whether two values are near enough. Nothing is rounded: the distance itself is judged.

use super::{As, Cell, Moment, Rule};

impl Rule {
    /// For two cells that are not equal. Times are apart by seconds.
    pub(super) fn tolerates(&self, a: Cell, b: Cell) -> bool {
        if !self.has_tolerance() {
            return false;
        }
        if let (Cell::Text(a), Cell::Text(b), Some(As::Timestamp)) = (a, b, self.as_type) {
            let both = Moment::of_time(a).zip(Moment::of_time(b));
            let apart = both.map(|(a, b)| a.utc(None).duration_since(b.utc(None)).abs());
            return apart
                .zip(self.tolerance)
                .is_some_and(|(apart, most)| apart.as_secs_f64() <= most);
        }
        let Some((x, y)) = a
            .float()
            .zip(b.float())
            .filter(|it| it.0.is_finite() && it.1.is_finite())
        else {
            return false;
        };
        let (apart, size) = ((x - y).abs(), x.abs().max(y.abs()));
        let is_within = |amount: f64, is_relative: bool| {
            let most = if is_relative { amount * size } else { amount };
            // Floats cannot tell whether 0.101 is within 0.001 of 0.1.
            match (apart - most).abs() > 4.0 * f64::EPSILON * size.max(most) {
                true => apart < most,
                false => exactly(a, b, amount, is_relative).unwrap_or(false),
            }
        };
        self.tolerance.is_some_and(|it| is_within(it, false))
            || self
                .relative_tolerance
                .is_some_and(|it| is_within(it, true))
    }
}

/// A number's digits, and the power of ten that they are multiplied by.
fn decimal(cell: Cell) -> Option<(i128, i32)> {
    let text = cell.text()?;
    let (digits, power) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let power = power
        .parse::<i32>()
        .ok()?
        .checked_sub(fraction.len().try_into().ok()?)?;
    Some((format!("{whole}{fraction}").parse().ok()?, power))
}

/// The two in one unit, and its power of ten.
fn aligned(a: (i128, i32), b: (i128, i32)) -> Option<(i128, i128, i32)> {
    let power = a.1.min(b.1);
    let scaled =
        |(digits, own): (i128, i32)| digits.checked_mul(10_i128.checked_pow(own.abs_diff(power))?);
    Some((scaled(a)?, scaled(b)?, power))
}

/// On the numbers as they print. None past 38 digits.
fn exactly(a: Cell, b: Cell, amount: f64, is_relative: bool) -> Option<bool> {
    let (a, b, power) = aligned(decimal(a)?, decimal(b)?)?;
    let mut most = decimal(Cell::Float(amount))?;
    if is_relative {
        most = (
            most.0.checked_mul(a.checked_abs()?.max(b.checked_abs()?))?,
            most.1.checked_add(power)?,
        );
    }
    let (apart, most, _) = aligned((a.checked_sub(b)?.checked_abs()?, power), most)?;
    Some(apart <= most)
}

#[cfg(test)]
mod tests {
    use super::super::Number;
    use super::*;

    #[test]
    fn the_limit_itself_is_within_and_a_hair_more_is_not() {
        for (a, b, amount, is_relative, is_near) in [
            ("0.1", "0.101", 0.001, false, true),
            ("0.1", "0.10100000000000002", 0.001, false, false),
            ("0.0004999", "0.0005001", 0.001, false, true),
            ("9007199254740992", "9007199254740993", 0.5, false, false),
            (
                "100000000000000000000000000001",
                "100000000000000000000000000009",
                8.0,
                false,
                true,
            ),
            (
                "100000000000000000000000000001",
                "100000000000000000000000000009",
                7.0,
                false,
                false,
            ),
            ("-99", "-100", 0.01, true, true),
            ("98.9", "100", 0.01, true, false),
            ("0", "1e-300", 0.5, true, false),
            ("inf", "1", 1e300, false, false),
            ("nan", "1", 1e300, true, false),
        ] {
            let rule = Rule {
                tolerance: (!is_relative).then_some(amount),
                relative_tolerance: is_relative.then_some(amount),
                ..Rule::default()
            };
            let [x, y] = [a, b].map(|it| Number::parse_loosely(it).unwrap());
            assert_eq!(rule.tolerates(x.cell(), y.cell()), is_near, "{a} and {b}");
            assert_eq!(rule.tolerates(y.cell(), x.cell()), is_near, "{b} and {a}");
        }
    }
}
