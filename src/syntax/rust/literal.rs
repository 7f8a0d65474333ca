//! The values of string and character literals. Each reader starts after the
//! literal's prefix, and returns the value with the number of bytes it read.

/// Whether a literal starts here, and not a lifetime.
pub(super) fn starts(rest: &str) -> bool {
    let mut chars = rest.chars();
    matches!(
        (chars.next(), chars.next(), chars.next()),
        (Some('"'), ..) | (Some('\''), Some('\\'), _) | (Some('\''), _, Some('\''))
    )
}

pub(super) fn raw(rest: &str) -> Option<(Vec<u8>, usize)> {
    let (hashes, body) = rest.split_once('"')?;
    let (value, after) = body.split_once(&format!("\"{hashes}"))?;
    Some((value.into(), rest.len() - after.len()))
}

pub(super) fn quoted(literal: &str) -> Option<(Vec<u8>, usize)> {
    let quote = literal.chars().next()?;
    let (mut value, mut rest) = (Vec::new(), literal.get(1..)?);
    loop {
        let (plain, special) = rest.split_at(rest.find([quote, '\\'])?);
        value.extend(plain.bytes());
        match special.strip_prefix('\\') {
            Some(escaped) => rest = unescape(escaped, &mut value)?,
            None => return Some((value, literal.len() - special.len() + 1)),
        }
    }
}

/// Reads what follows a backslash, and returns the text after it.
fn unescape<'a>(escaped: &'a str, value: &mut Vec<u8>) -> Option<&'a str> {
    let (letter, rest) = escaped.split_at_checked(1)?;
    match letter {
        "\n" => return Some(rest.trim_start_matches([' ', '\t', '\n', '\r'])),
        "x" => {
            let (digits, rest) = rest.split_at_checked(2)?;
            value.push(u8::from_str_radix(digits, 16).ok()?);
            return Some(rest);
        }
        "u" => {
            let (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
            let code = u32::from_str_radix(&digits.replace('_', ""), 16).ok()?;
            value.extend(char::from_u32(code)?.to_string().bytes());
            return Some(rest);
        }
        "n" => value.push(b'\n'),
        "r" => value.push(b'\r'),
        "t" => value.push(b'\t'),
        "0" => value.push(0),
        "\\" | "'" | "\"" => value.extend(letter.bytes()),
        _ => return None,
    }
    Some(rest)
}
