//! Reads JSON with serde_json, and refuses what the canonical form would change
//! silently: a duplicate key, or a number that no double holds.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Number, Value};

use super::MAX_DEPTH;
use super::write::{check_integer, too_deep};
use crate::text::excerpt;
use crate::{Error, Result};

/// Reads one JSON value. Errors give the line and column.
pub(crate) fn parse(text: &str) -> Result<Value> {
    parse_nested(text, 0)
}

/// As [`parse`], for a text that holds payloads `wrappers` levels down.
pub fn parse_nested(text: &str, wrappers: usize) -> Result<Value> {
    super::check_weight(text.as_bytes())?;
    let mut reader = Reader {
        text,
        depth_left: MAX_DEPTH + wrappers,
        number_end: 0,
        refusal: None,
    };
    let mut json = serde_json::Deserializer::from_str(text);
    let value = reader.deserialize(&mut json);
    (value.and_then(|value| json.end().map(|()| value))).map_err(|cause| reader.explain(&cause))
}

struct Reader<'a> {
    text: &'a str,
    depth_left: usize,
    /// Where the last number ended.
    number_end: usize,
    /// Why this reader stopped serde_json, and at which byte, if it knows.
    refusal: Option<(Error, Option<usize>)>,
}

impl<'a> Reader<'a> {
    fn refuse<E: de::Error>(&mut self, error: Error, at: Option<usize>) -> E {
        self.refusal = Some((error, at));
        E::custom("refused")
    }

    fn descend<E: de::Error>(&mut self) -> Result<(), E> {
        let left = self.depth_left.checked_sub(1);
        self.depth_left = left.ok_or_else(|| self.refuse(too_deep(), None))?;
        Ok(())
    }

    /// The next number as it was written, which serde_json does not tell.
    fn literal(&mut self) -> (usize, &'a str) {
        let mut bytes = self.text[self.number_end..].bytes().zip(self.number_end..);
        let mut in_string = false;
        let start = loop {
            match bytes.next() {
                Some((b'"', _)) => in_string = !in_string,
                Some((b'\\', _)) => drop(bytes.next()),
                Some((b'-' | b'0'..=b'9', at)) if !in_string => break at,
                Some(_) => {}
                None => return (self.text.len(), ""),
            }
        };
        let end =
            bytes.find(|(byte, _)| !matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
        self.number_end = end.map_or(self.text.len(), |(_, at)| at);
        (start, &self.text[start..self.number_end])
    }

    fn explain(&mut self, cause: &serde_json::Error) -> Error {
        let message = cause.to_string();
        let (error, at) = match (self.refusal.take(), message.split(" at line ").next()) {
            (Some(refusal), _) => refusal,
            (_, Some("number out of range")) => {
                let (at, literal) = self.literal();
                (out_of_range(literal), Some(at))
            }
            (_, Some(problem)) if problem.ends_with("hex escape") => {
                let hint = "it is half of a character: complete the pair, or remove it";
                (Error::input("lone surrogate").with_hint(hint), None)
            }
            (_, problem) => {
                let error = Error::input(format!("invalid JSON: {}", problem.unwrap_or_default()));
                let hint = r#"write strict JSON, such as {"summary": "text", "count": 3}"#;
                (
                    error.with_hint(hint),
                    cause.is_eof().then_some(self.text.len()),
                )
            }
        };
        let lines = self
            .text
            .split_inclusive('\n')
            .take(cause.line().saturating_sub(1));
        let reached = lines.map(str::len).sum::<usize>() + cause.column();
        error.at(place(self.text, at.unwrap_or(reached.saturating_sub(1))))
    }
}

/// Names the byte `at` as an editor would, with columns in characters.
fn place(text: &str, at: usize) -> String {
    let before = &text[..text.floor_char_boundary(at)];
    let column = before.rsplit('\n').next().unwrap_or("").chars().count() + 1;
    if text.contains('\n') {
        format!("line {}, column {column}", before.split('\n').count())
    } else {
        format!("column {column}")
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Value, E> {
        let (at, literal) = self.literal();
        let number = exact_number(literal, value).map_err(|error| self.refuse(error, Some(at)));
        number.map(Value::Number)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        self.descend()?;
        let mut items = Vec::new();
        while let Some(item) = array.next_element_seed(&mut *self)? {
            items.push(item);
        }
        self.depth_left += 1;
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        self.descend()?;
        let mut members = Map::new();
        while let Some(key) = object.next_key::<String>()? {
            if members.contains_key(&key) {
                let error = Error::input(format!("duplicate key {:?}", excerpt(&key, 60)));
                return Err(self.refuse(error.with_hint("keep one of the two"), None));
            }
            members.insert(key, object.next_value_seed(&mut *self)?);
        }
        self.depth_left += 1;
        Ok(Value::Object(members))
    }
}

/// `float` is the double nearest to `literal`.
fn exact_number(literal: &str, float: f64) -> Result<Number> {
    let mut mantissa = literal
        .bytes()
        .take_while(|byte| !matches!(byte, b'e' | b'E'));
    let vanished = float == 0.0 && mantissa.any(|byte| matches!(byte, b'1'..=b'9'));
    let number = Number::from_f64(float).filter(|_| !vanished);
    let number = number.ok_or_else(|| out_of_range(literal))?;
    if literal.contains(['.', 'e', 'E']) {
        return Ok(number);
    }
    check_integer(literal, float)?;
    Ok(literal.parse::<i64>().map_or(number, Number::from))
}

fn out_of_range(literal: &str) -> Error {
    let literal = excerpt(literal, 40);
    Error::input(format!("the number {literal} is out of range")).with_hint("write it as a string")
}
