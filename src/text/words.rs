//! Lists of words that are written as one text.

/// Whether `word` is one of the words in `list`.
pub(crate) fn among(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|it| it == word)
}
