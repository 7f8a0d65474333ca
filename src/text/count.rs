//! Numbers in sentences.

/// `1 day`, `1,204 days`, `2 entries`.
pub fn counted(count: u64, noun: &str) -> String {
    match (count, noun.strip_suffix("entry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(start)) => format!("{} {start}entries", grouped(count)),
        _ => format!("{} {noun}s", grouped(count)),
    }
}

/// `1,204`.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
