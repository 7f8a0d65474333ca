/// The length of an age such as `36h`.
pub(crate) fn age_millis(text: &str) -> Option<i64> {
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let seconds = match unit {
        "s" => 1,
        "m" => 60,
        "h" => 3600,
        "d" => 24 * 3600,
        "w" => 7 * 24 * 3600,
        _ => return None,
    };
    count.parse::<i64>().ok()?.checked_mul(seconds * 1000)
}
