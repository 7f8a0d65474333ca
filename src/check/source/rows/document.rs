//! JSON values in rows. Unlike a ledger's payload, these may hold numbers of any
//! length and repeated keys, and neither may be lost.

use std::borrow::Cow;
use std::fmt::{self, Write};

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Cell, Number};

pub(crate) const MAX_DEPTH: usize = 64;

/// An object's members in their order, with the values still unread.
pub(crate) struct Members<'a>(pub(crate) Vec<(Cow<'a, str>, &'a RawValue)>);

/// A string that is copied only if it has escapes.
#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Text(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}

/// `text` with sorted keys, no white space, and one spelling for each string and
/// number. None if it is not JSON, or nests too deeply.
pub(super) fn canonical(text: &[u8]) -> Option<String> {
    let mut out = String::with_capacity(text.len());
    write(serde_json::from_slice(text).ok()?, MAX_DEPTH, &mut out)?;
    Some(out)
}

fn write(value: &RawValue, depth: usize, out: &mut String) -> Option<()> {
    let text = value.get();
    match text.as_bytes().first()? {
        b'{' => {
            let Members(mut members) = serde_json::from_str(text).ok()?;
            members.sort_by(|a, b| a.0.cmp(&b.0));
            out.push('{');
            for (index, (key, value)) in members.into_iter().enumerate() {
                let comma = if index == 0 { "" } else { "," };
                write!(out, "{comma}{}:", serde_json::to_string(&key).ok()?).ok()?;
                write(value, depth.checked_sub(1)?, out)?;
            }
            out.push('}');
        }
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
            out.push('[');
            for (index, item) in items.into_iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write(item, depth.checked_sub(1)?, out)?;
            }
            out.push(']');
        }
        b'"' => {
            let Text(string) = serde_json::from_str(text).ok()?;
            out.push_str(&serde_json::to_string(&string).ok()?);
        }
        _ => match Number::parse(text) {
            Some(number) => out.push_str(&number.cell().simplest().text()?),
            None => out.push_str(text),
        },
    }
    Some(())
}

/// Passes on the cell for the JSON value `text`, unless it has half of a surrogate pair.
pub(crate) fn with_cell<T>(text: &str, then: impl FnOnce(Cell) -> T) -> Option<T> {
    Some(match text.as_bytes() {
        b"null" => then(Cell::Null),
        b"true" => then(Cell::Int(1)),
        b"false" => then(Cell::Int(0)),
        [b'"', ..] => then(Cell::Text(
            serde_json::from_str::<Text>(text).ok()?.0.as_bytes(),
        )),
        other => match Number::parse(text) {
            Some(number) => then(number.cell()),
            None => then(Cell::Json(other)),
        },
    })
}

#[cfg(test)]
mod tests {
    use super::canonical;

    #[test]
    fn spelling_goes_and_every_value_stays() {
        let text = br#"{"b": [1.0, 1e2, 0.50, 12345678901234567891], "a": "\u00e9", "b": null}"#;
        let expected = r#"{"a":"é","b":[1,100,0.5,12345678901234567891],"b":null}"#;
        assert_eq!(canonical(text).unwrap(), expected);
    }

    #[test]
    fn what_is_broken_or_too_deep_has_no_canonical_form() {
        let nested = |depth| format!("{}1{}", "[".repeat(depth), "]".repeat(depth));
        assert!(canonical(nested(64).as_bytes()).is_some());
        for text in [&nested(65), "[1,]", "{} x", r#"["\ud800"]"#] {
            assert_eq!(canonical(text.as_bytes()), None);
        }
    }
}
