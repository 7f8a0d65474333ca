//! A JSON reader that refuses whatever the canonical form would change without
//! a word. serde_json cannot do this: it hides how a number was written.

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
    let mut parser = Parser { text, at: 0 };
    let value = parser.value(MAX_DEPTH + wrappers).and_then(|value| {
        parser.skip_space();
        match parser.peek() {
            None => Ok(value),
            Some(_) => Err(parser.unexpected("the end of the JSON")),
        }
    });
    value.map_err(|error| error.at(parser.place()))
}

struct Parser<'a> {
    text: &'a str,
    /// Always on a character boundary.
    at: usize,
}

impl Parser<'_> {
    fn place(&self) -> String {
        let before = &self.text[..self.at];
        let column = before.rsplit('\n').next().unwrap_or("").chars().count() + 1;
        if self.text.contains('\n') {
            format!("line {}, column {column}", before.split('\n').count())
        } else {
            format!("column {column}")
        }
    }

    fn unexpected(&self, expected: &str) -> Error {
        let found = match self.text[self.at..].chars().next() {
            Some(c) => format!("{c:?}"),
            None => "the end".to_owned(),
        };
        Error::input(format!("invalid JSON: expected {expected}, found {found}"))
            .with_hint(r#"write strict JSON, such as {"summary": "text", "count": 3}"#)
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.text[self.at..].starts_with(token);
        if found {
            self.at += token.len();
        }
        found
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) -> usize {
        let rest = self.text[self.at..].bytes();
        let count = rest.take_while(|&byte| wanted(byte)).count();
        self.at += count;
        count
    }

    fn skip_space(&mut self) {
        self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
    }

    fn eat_after_space(&mut self, token: &str) -> bool {
        self.skip_space();
        self.eat(token)
    }

    fn value(&mut self, depth_left: usize) -> Result<Value> {
        self.skip_space();
        match self.peek() {
            Some(b'[' | b'{') if depth_left == 0 => Err(too_deep()),
            Some(b'[') => self.array(depth_left - 1),
            Some(b'{') => self.object(depth_left - 1),
            Some(b'"') => self.string().map(Value::String),
            Some(b'-' | b'0'..=b'9') => self.number().map(Value::Number),
            _ if self.eat("true") => Ok(Value::Bool(true)),
            _ if self.eat("false") => Ok(Value::Bool(false)),
            _ if self.eat("null") => Ok(Value::Null),
            _ => Err(self.unexpected("a value")),
        }
    }

    fn array(&mut self, depth_left: usize) -> Result<Value> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat_after_space("]") {
            if !items.is_empty() && !self.eat(",") {
                return Err(self.unexpected("',' or ']'"));
            }
            items.push(self.value(depth_left)?);
        }
        Ok(Value::Array(items))
    }

    fn object(&mut self, depth_left: usize) -> Result<Value> {
        self.at += 1;
        let mut members = Map::new();
        while !self.eat_after_space("}") {
            if !members.is_empty() && !self.eat(",") {
                return Err(self.unexpected("',' or '}'"));
            }
            self.skip_space();
            let start = self.at;
            let key = self.string()?;
            if members.contains_key(&key) {
                self.at = start;
                let message = format!("duplicate key {:?}", excerpt(&key, 60));
                return Err(Error::input(message).with_hint("keep one of the two"));
            }
            if !self.eat_after_space(":") {
                return Err(self.unexpected("':'"));
            }
            members.insert(key, self.value(depth_left)?);
        }
        Ok(Value::Object(members))
    }

    fn string(&mut self) -> Result<String> {
        if !self.eat("\"") {
            return Err(self.unexpected("a key in double quotes"));
        }
        let mut text = String::new();
        loop {
            let start = self.at;
            self.skip_while(|byte| byte >= 0x20 && byte != b'"' && byte != b'\\');
            text.push_str(&self.text[start..self.at]);
            if self.eat("\"") {
                return Ok(text);
            } else if self.eat("\\") {
                text.push(self.escape()?);
            } else {
                return Err(self.unexpected("a closing quote"));
            }
        }
    }

    fn escape(&mut self) -> Result<char> {
        let c = match self.peek() {
            Some(literal @ (b'"' | b'\\' | b'/')) => char::from(literal),
            Some(b'b') => '\u{8}',
            Some(b'f') => '\u{c}',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'u') => return self.unicode_escape(),
            _ => return Err(self.unexpected(r"an escape such as \\ or \n")),
        };
        self.at += 1;
        Ok(c)
    }

    fn unicode_escape(&mut self) -> Result<char> {
        let start = self.at - 1;
        self.at += 1;
        let first = self.code_unit()?;
        let paired = (0xd800..0xdc00).contains(&first) && self.eat("\\u");
        let second = if paired {
            Some(self.code_unit()?)
        } else {
            None
        };
        match char::decode_utf16([first].into_iter().chain(second)).next() {
            Some(Ok(c)) => Ok(c),
            _ => {
                self.at = start;
                Err(Error::input(format!("lone surrogate \\u{first:04x}"))
                    .with_hint("it is half of a character: complete the pair, or remove it"))
            }
        }
    }

    fn code_unit(&mut self) -> Result<u16> {
        let unit = (self.text.get(self.at..self.at + 4))
            .filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .and_then(|digits| u16::from_str_radix(digits, 16).ok())
            .ok_or_else(|| self.unexpected("four hex digits"))?;
        self.at += 4;
        Ok(unit)
    }

    fn digits(&mut self) -> Result<()> {
        match self.skip_while(|byte| byte.is_ascii_digit()) {
            0 => Err(self.unexpected("a digit")),
            _ => Ok(()),
        }
    }

    fn number(&mut self) -> Result<Number> {
        let start = self.at;
        self.eat("-");
        if !self.eat("0") {
            self.digits()?;
        }
        let integer_end = self.at;
        if self.eat(".") {
            self.digits()?;
        }
        let mantissa = &self.text[start..self.at];
        if self.eat("e") || self.eat("E") {
            let _ = self.eat("+") || self.eat("-");
            self.digits()?;
        }
        let literal = &self.text[start..self.at];
        exact_number(literal, mantissa, self.at == integer_end).inspect_err(|_| self.at = start)
    }
}

fn exact_number(literal: &str, mantissa: &str, is_integer: bool) -> Result<Number> {
    let float: f64 = literal.parse().unwrap_or(f64::INFINITY);
    let vanished = float == 0.0 && mantissa.bytes().any(|byte| matches!(byte, b'1'..=b'9'));
    let number = Number::from_f64(float)
        .filter(|_| !vanished)
        .ok_or_else(|| {
            Error::input(format!(
                "the number {} is out of range",
                excerpt(literal, 40)
            ))
            .with_hint("write it as a string")
        })?;
    if !is_integer {
        return Ok(number);
    }
    check_integer(literal, float)?;
    Ok(literal.parse::<i64>().map_or(number, Number::from))
}
