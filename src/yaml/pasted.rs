//! Text that comes from somewhere other than a YAML editor.

use std::borrow::Cow;

use serde::de::IgnoredAny;

/// JSON writers escape an emoji as a surrogate pair, which YAML does not know.
/// In a text that is JSON, this writes such pairs out. Lines keep their numbers.
pub(super) fn join_surrogates(text: &str) -> Cow<'_, str> {
    const PAIR: usize = r"\ud83d\ude42".len();
    if !text.contains(r"\u") || serde_json::from_str::<IgnoredAny>(text).is_err() {
        return Cow::Borrowed(text);
    }
    let (mut out, mut rest) = (String::new(), text);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        out.push_str(before);
        let pair = escape.get(..PAIR).and_then(|pair| {
            let joined: char = serde_json::from_str(&format!("\"{pair}\"")).ok()?;
            Some(joined)
        });
        // In JSON, an ASCII character follows every backslash.
        let (taken, after) = escape.split_at(if pair.is_some() { PAIR } else { 2 });
        match pair {
            Some(joined) => out.push(joined),
            None => out.push_str(taken),
        }
        rest = after;
    }
    Cow::Owned(out + rest)
}

/// What to do about a syntax error found at `line`.
pub(super) fn syntax_hint(text: &str, line: usize) -> String {
    let found = text.lines().nth(line.saturating_sub(1));
    if found.is_some_and(|line| line.starts_with("```")) {
        return "remove the Markdown fence around the text".to_owned();
    }
    let mut hint = "indent with spaces, close brackets and quotes, and quote text \
                    that holds `: `, or `${` inside brackets"
        .to_owned();
    let mut lines = text.lines().take(line);
    if let Some(index) = lines.position(|line| line.contains('\u{a0}')) {
        let line = index + 1;
        hint +=
            &format!("\nline {line} has a no-break space, which YAML does not take for a space");
    }
    hint
}
