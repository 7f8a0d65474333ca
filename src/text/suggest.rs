/// The candidate that `word` is most likely a misspelling of, if any is close.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let comparable = |text| super::excerpt(text, 100).to_lowercase();
    let word = super::excerpt(word, 100).to_lowercase();
    candidates
        .into_iter()
        .map(|known| (strsim::jaro_winkler(&word, &comparable(known)), known))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, known)| known)
}
