//! A tree can take a hundred times the bytes of its text: `{"":0}` has six, and
//! its map over 600. So a long text is weighed before it is parsed.

use crate::{Error, Result};

/// The heaviest payload, 1 MiB of objects inside each other, is below this.
const MAX_MIB: usize = 160;

const OBJECT_BYTES: usize = 640;
const ARRAY_BYTES: usize = 128;
const ITEM_BYTES: usize = 64;

/// Refuses a text whose tree would be too large. It need not be valid JSON.
pub fn check_weight(text: &[u8]) -> Result<()> {
    if text.len() <= (MAX_MIB << 20) / OBJECT_BYTES || weight(text) <= MAX_MIB << 20 {
        return Ok(());
    }
    Err(Error::input(format!(
        "the JSON has so many values that it is past the limit of {MAX_MIB} MiB in memory"
    ))
    .with_hint("make it smaller, or split it"))
}

fn weight(text: &[u8]) -> usize {
    let (mut bytes, mut total) = (text.iter(), 0_usize);
    let (mut in_string, mut in_new_object) = (false, false);
    while let Some(byte) = bytes.next() {
        let added = match byte {
            b'"' => {
                in_string = !in_string;
                // An object takes room from its first key on.
                OBJECT_BYTES * usize::from(std::mem::take(&mut in_new_object))
            }
            b'\\' => {
                bytes.next();
                0
            }
            _ if in_string => 0,
            b'{' | b'}' => {
                in_new_object = *byte == b'{';
                0
            }
            b'[' => ARRAY_BYTES,
            b',' => ITEM_BYTES,
            _ => 0,
        };
        total = total.saturating_add(added);
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entry::Payload;

    #[test]
    fn no_payload_is_too_heavy() {
        let nested = |open: &str, close: &str| format!("{}0{},", open.repeat(63), close.repeat(63));
        for item in [&nested(r#"{"":"#, "}"), &nested("[", "]"), "{},", "0,"] {
            let text = item.repeat(Payload::MAX_BYTES / item.len() + 1);
            check_weight(text.as_bytes()).unwrap();
        }
    }

    #[test]
    fn strings_weigh_nothing() {
        assert_eq!(weight(br#"["\"[,{\\",{}]"#), ARRAY_BYTES + ITEM_BYTES);
    }
}
