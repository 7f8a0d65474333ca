//! The values of strings, runes and numbers, whatever their spelling.

pub(super) fn string(literal: &str) -> Vec<u8> {
    let mut rest = inside(literal);
    if literal.starts_with('`') {
        return rest.replace('\r', "").into_bytes();
    }
    let mut value = Vec::new();
    while let Some((plain, escape)) = rest.split_once('\\') {
        value.extend(plain.bytes());
        let (code, after) = escaped(escape).unwrap_or(('\\'.into(), escape));
        match char::from_u32(code).filter(|_| escape.starts_with(['u', 'U'])) {
            Some(letter) => value.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
            None => value.push(code as u8),
        }
        rest = after;
    }
    value.extend(rest.bytes());
    value
}

pub(super) fn rune(literal: &str) -> String {
    let text = inside(literal);
    let code = match text.strip_prefix('\\') {
        Some(escape) => escaped(escape).map(|(code, _)| code),
        None => text.chars().next().map(u32::from),
    };
    code.map_or_else(|| literal.to_owned(), |code| format!("'{code}'"))
}

pub(super) fn number(literal: &str) -> String {
    let text = literal.to_ascii_lowercase().replace('_', "");
    if text
        .strip_suffix('i')
        .is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()))
    {
        // Leading zeros do not make an imaginary number octal, and gofmt drops them.
        return format!("0{}", text.trim_start_matches('0'));
    }
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ if text.starts_with('0') => (text.as_str(), 8),
        _ => (text.as_str(), 10),
    };
    u128::from_str_radix(digits, radix).map_or(text.clone(), |value| value.to_string())
}

fn inside(literal: &str) -> &str {
    literal
        .get(1..literal.len().saturating_sub(1))
        .unwrap_or_default()
}

/// Reads what follows a backslash, and returns the rest with it.
fn escaped(text: &str) -> Option<(u32, &str)> {
    let (first, rest) = text.split_at_checked(1)?;
    if let Some(index) = "abfnrtv\\'\"".find(first) {
        return Some((b"\x07\x08\x0c\n\r\t\x0b\\'\""[index].into(), rest));
    }
    let (text, length, radix) = match first {
        "x" => (rest, 2, 16),
        "u" => (rest, 4, 16),
        "U" => (rest, 8, 16),
        _ => (text, 3, 8),
    };
    let (digits, rest) = text.split_at_checked(length)?;
    Some((u32::from_str_radix(digits, radix).ok()?, rest))
}
