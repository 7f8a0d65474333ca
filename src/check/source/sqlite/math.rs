//! SQLite's [math functions](https://sqlite.org/lang_mathfunc.html). Its own builds
//! have them, so views and generated columns use them; the bundled one does not.

use std::f64::consts::PI;

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};

// Rust's own versions of these three differ from C's in the last digit.
unsafe extern "C" {
    safe fn acosh(x: f64) -> f64;
    safe fn asinh(x: f64) -> f64;
    safe fn atanh(x: f64) -> f64;
}

type Unary = fn(f64) -> f64;
type Binary = fn(f64, f64) -> f64;

/// These give an integer back as it is.
const ROUNDING: &[(&str, Unary)] = &[
    ("ceil", f64::ceil),
    ("ceiling", f64::ceil),
    ("floor", f64::floor),
    ("trunc", f64::trunc),
];

const UNARY: &[(&str, Unary)] = &[
    ("acos", f64::acos),
    ("acosh", |x| acosh(x)),
    ("asin", f64::asin),
    ("asinh", |x| asinh(x)),
    ("atan", f64::atan),
    ("atanh", |x| atanh(x)),
    ("cos", f64::cos),
    ("cosh", f64::cosh),
    ("degrees", f64::to_degrees),
    ("exp", f64::exp),
    ("ln", |x| positive(x).ln()),
    ("log", |x| positive(x).log10()),
    ("log10", |x| positive(x).log10()),
    ("log2", |x| positive(x).log2()),
    ("radians", f64::to_radians),
    ("sin", f64::sin),
    ("sinh", f64::sinh),
    ("sqrt", f64::sqrt),
    ("tan", f64::tan),
    ("tanh", f64::tanh),
];

const BINARY: &[(&str, Binary)] = &[
    ("atan2", f64::atan2),
    ("log", logarithm),
    ("mod", |x, y| x % y),
    ("pow", f64::powf),
    ("power", f64::powf),
];

/// Each function gives NULL for what is no number, as SQLite makes NULL of NaN.
pub(super) fn add_to(database: &Connection) -> rusqlite::Result<()> {
    let pure = || FunctionFlags::SQLITE_DETERMINISTIC | FunctionFlags::SQLITE_INNOCUOUS;
    for &(name, round) in ROUNDING {
        database.create_scalar_function(name, 1, pure(), move |call| {
            Ok(match number(call, 0) {
                Value::Real(x) => Value::Real(round(x)),
                other => other,
            })
        })?;
    }
    for &(name, function) in UNARY {
        database.create_scalar_function(name, 1, pure(), move |call| {
            Ok(float(call, 0).map(function))
        })?;
    }
    for &(name, function) in BINARY {
        database.create_scalar_function(name, 2, pure(), move |call| {
            let both = float(call, 0).zip(float(call, 1));
            Ok(both.map(|(x, y)| function(x, y)))
        })?;
    }
    database.create_scalar_function("pi", 0, pure(), |_| Ok(PI))
}

fn positive(x: f64) -> f64 {
    if x > 0.0 { x } else { f64::NAN }
}

fn logarithm(base: f64, x: f64) -> f64 {
    match base {
        1.0 => f64::NAN,
        _ => positive(x).ln() / positive(base).ln(),
    }
}

/// An argument as an integer, a real or null. Text counts if it spells a number.
fn number(call: &Context, index: usize) -> Value {
    let spelled = |text: &[u8]| {
        let text = str::from_utf8(text.trim_ascii()).ok()?;
        // Rust would also read `inf` and `nan`.
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        let real = || text.parse().ok().filter(|_| has_digit).map(Value::Real);
        text.parse().ok().map(Value::Integer).or_else(real)
    };
    match call.get_raw(index) {
        ValueRef::Integer(int) => Value::Integer(int),
        ValueRef::Real(real) => Value::Real(real),
        ValueRef::Text(text) => spelled(text).unwrap_or(Value::Null),
        ValueRef::Null | ValueRef::Blob(_) => Value::Null,
    }
}

fn float(call: &Context, index: usize) -> Option<f64> {
    match number(call, index) {
        Value::Integer(int) => Some(int as f64),
        Value::Real(real) => Some(real),
        _ => None,
    }
}
