//! Values as YAML on one line.

use serde_json::Value;

/// Text is quoted only where YAML would read it as something else.
pub(crate) fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => {
            let is_plain = text
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || "-_./=".contains(it))
                && text.contains(|it: char| it.is_ascii_alphabetic())
                && super::scalar::resolve(text).is_ok_and(|it| it.is_string());
            if is_plain {
                text.clone()
            } else {
                // JSON leaves these as they are. YAML forbids them, or ends a line there.
                let escaped = |it: char| match it {
                    '\u{7f}'..='\u{9f}'
                    | '\u{2028}'
                    | '\u{2029}'
                    | '\u{feff}'
                    | '\u{fffe}'
                    | '\u{ffff}' => format!("\\u{:04x}", u32::from(it)),
                    _ => it.to_string(),
                };
                value.to_string().chars().map(escaped).collect()
            }
        }
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(inline)).join(", ")),
        Value::Object(members) => {
            // What names a thing comes first, and its details last.
            let mut members = Vec::from_iter(members);
            members.sort_by_key(|(key, value)| (*key != "name", value.is_object()));
            let each = members
                .iter()
                .map(|(key, value)| format!("{}: {}", inline(&key.as_str().into()), inline(value)));
            format!("{{{}}}", Vec::from_iter(each).join(", "))
        }
        other => other.to_string(),
    }
}
