use std::borrow::Cow;

/// Makes text safe as part of one line in a terminal or a CI log: control
/// characters, line breaks and direction overrides become `\uXXXX`.
///
/// That is also their JSON spelling, so compact JSON stays the same JSON.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(steers_display) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if steers_display(c) {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            safe.push(c);
        }
    }
    Cow::Owned(safe)
}

fn steers_display(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The start of `text`, for quoting input of any size in a message.
pub(crate) fn excerpt(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// Replaces each absolute path, for text that leaves this machine.
pub(crate) fn without_paths(text: &str) -> String {
    let path_start = |word: &str| {
        (0..word.len()).find(|&at| match word.as_bytes().split_at(at) {
            ([.., b':'], [b'/', b'/', host, ..]) if *host != b'/' => false,
            ([] | [.., b'(' | b'[' | b'<' | b'"' | b'\'' | b'`' | b'=' | b':' | b','], rest) => matches!(
                rest,
                [b'/', b'!'..=u8::MAX, ..] | [b'\\', b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'\\' | b'/', ..]
            ),
            _ => false,
        })
    };
    let hide = |word: &str| match path_start(word) {
        Some(at) => format!("{}<path>{}", &word[..at], &word[word.trim_end().len()..]),
        None => word.to_owned(),
    };
    text.split_inclusive(char::is_whitespace)
        .map(hide)
        .collect()
}

/// Quotes `word` for a POSIX shell, for commands that users will paste.
pub(crate) fn shell_word(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./:@+=,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        Cow::Borrowed(word)
    } else {
        Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
    }
}
