//! The text that a stretch of a string or template literal stands for.

/// `None` for what JSON cannot hold, or what depends on strict mode.
pub(super) fn unescape(mut raw: &str) -> Option<String> {
    let mut units = Vec::new();
    while let Some((plain, escape)) = raw.split_once('\\') {
        units.extend(plain.encode_utf16());
        let mut chars = escape.chars();
        let (first, rest) = (chars.next()?, chars.as_str());
        let (code, rest) = match first {
            '\n' | '\r' | '\u{2028}' | '\u{2029}' => (None, rest),
            'x' | 'u' => hexadecimal(first, rest).map(|(code, rest)| (Some(code), rest))?,
            '0' if !rest.starts_with(|c: char| c.is_ascii_digit()) => (Some(0), rest),
            '0'..='9' => return None,
            _ => (Some(single(first).into()), rest),
        };
        match code.map(|code| (code, u16::try_from(code))) {
            Some((_, Ok(unit))) => units.push(unit),
            Some((code, _)) => units.extend(&*char::from_u32(code)?.encode_utf16(&mut [0; 2])),
            None => {}
        }
        raw = rest;
    }
    units.extend(raw.encode_utf16());
    String::from_utf16(&units).ok()
}

fn hexadecimal(letter: char, text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = match (letter, text.strip_prefix('{')) {
        ('u', Some(braced)) => braced.split_once('}')?,
        ('u', None) => text.split_at_checked(4)?,
        _ => text.split_at_checked(2)?,
    };
    Some((u32::from_str_radix(digits, 16).ok()?, rest))
}

fn single(letter: char) -> char {
    match letter {
        'b' => '\u{8}',
        'f' => '\u{c}',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\u{b}',
        itself => itself,
    }
}
