use serde_json::json;

use super::*;

fn random_text(rng: &mut fastrand::Rng) -> String {
    let alphabet: Vec<char> = "ab \"\\/\n\u{0}\u{b}\u{1f}\u{7f}é\u{e000}\u{fffe}😀"
        .chars()
        .collect();
    (0..rng.usize(..12))
        .map(|_| alphabet[rng.usize(..alphabet.len())])
        .collect()
}

fn random_value(rng: &mut fastrand::Rng, depth: usize) -> Value {
    let count = rng.usize(..4);
    match rng.usize(..if depth == 0 { 5 } else { 8 }) {
        0 => json!(rng.bool().then(|| rng.bool())),
        1 => json!(rng.i32(..)),
        2 => json!(f64::from_bits(rng.u64(..))),
        3 => json!(f64::from(rng.i16(..)) / 8.0),
        4 => json!(random_text(rng)),
        5 => (0..count).map(|_| random_value(rng, depth - 1)).collect(),
        _ => (0..count)
            .map(|_| (random_text(rng), random_value(rng, depth - 1)))
            .collect(),
    }
}

#[test]
fn the_one_pass_reader_accepts_exactly_the_canonical_texts() {
    let mut rng = fastrand::Rng::with_seed(1);
    let kind = "claim".parse().unwrap();
    let mut still_canonical = 0;
    for seq in 0..1500 {
        let payload = Payload::from_value(&random_value(&mut rng, 3)).unwrap();
        let time = Timestamp::from_unix_millis(rng.i64(0..1 << 42)).unwrap();
        let entry = Entry::new(seq, time, &kind, &payload, Digest::ZERO).unwrap();
        assert_eq!(Entry::from_canonical(entry.json()), Some(entry.clone()));
        for _ in 0..12 {
            let mut bytes = entry.json().as_bytes().to_vec();
            let everywhere = rng.usize(..4) == 0;
            let at = rng.usize(if everywhere {
                0..bytes.len()
            } else {
                entry.kind_end..entry.payload_end
            });
            let new = rng.choice(*b"019abefAE.+-\"\\,:{}[] u").unwrap();
            match rng.usize(..3) {
                0 => bytes[at] = new,
                1 => bytes.insert(at, new),
                _ => drop(bytes.remove(at)),
            }
            let Ok(text) = String::from_utf8(bytes) else {
                continue;
            };
            let by_tree = json::parse_nested(&text, 1).and_then(|value| Entry::from_value(&value));
            let by_tree = by_tree.ok().filter(|entry| entry.json() == text);
            still_canonical += usize::from(by_tree.is_some());
            assert_eq!(Entry::from_canonical(&text), by_tree, "{text}");
        }
    }
    assert!(still_canonical > 500, "the changes must reach both answers");
}

#[test]
fn a_decimal_is_canonical_exactly_if_it_prints_as_itself() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..50_000 {
        let zeros = "0".repeat(rng.usize(..9) * rng.usize(..2));
        let mut number = |most: u32| {
            let digits = rng.u32(1..most);
            rng.u64(..10u64.pow(digits))
        };
        let text = format!("{}.{zeros}{}", number(8) * (number(2) % 2), number(13));
        let prints_as_itself = text.parse::<Payload>().unwrap().as_str() == text;
        assert_eq!(
            Scanner::new(&text).value().is_some(),
            prints_as_itself,
            "{text}"
        );
    }
}

#[test]
fn numbers_are_kept_or_refused_and_never_changed() {
    for (text, stored) in [
        ("9007199254740992", "9007199254740992"),
        ("100000000000000000000000", "1e+23"),
        ("-0", "0"),
        ("1.50", "1.5"),
        ("0e-999", "0"),
    ] {
        assert_eq!(text.parse::<Payload>().unwrap().as_str(), stored);
    }
    for text in [
        "9007199254740993",
        "-9007199254740993",
        "18446744073709551616",
        "1e999",
        "1e-999",
    ] {
        assert!(text.parse::<Payload>().is_err(), "{text}");
    }
    assert!(Payload::from_value(&json!(9_007_199_254_740_993_u64)).is_err());
}

#[test]
fn a_refused_text_is_named_by_its_line_and_character() {
    for (text, start) in [
        (r#"["é-1\"2\\", 3, 1e-999]"#, "column 17: the number 1e-999"),
        (
            "[1,\n \"é\", -1e999]",
            "line 2, column 7: the number -1e999",
        ),
        ("[\"é\", x]", "column 7: invalid JSON"),
        ("[1,\n2", "line 2, column 2: invalid JSON"),
        ("1 2", "column 3: invalid JSON"),
        ("", "column 1: invalid JSON"),
        (r#"{"a":1,"a":2}"#, "column 10: duplicate key"),
        (r#""\udc00""#, "column 7: lone surrogate"),
        (r#""\ud800x""#, "column 8: lone surrogate"),
    ] {
        let message = json::parse(text).unwrap_err().to_string();
        assert!(message.starts_with(start), "{text}: {message}");
    }
}

#[test]
fn a_timestamp_has_one_spelling() {
    for text in ["1970-01-01T00:00:00.000Z", "2024-02-29T23:59:59.090Z"] {
        let (time, mut written) = (Timestamp::from_exact(text).unwrap(), String::new());
        time.write(&mut written);
        assert_eq!([written, time.to_string()], [text; 2]);
    }
    for text in [
        "1969-12-31T23:59:59.999Z",
        "2016-12-31T23:59:60.000Z",
        "2023-02-29T00:00:00.000Z",
        "2024-01-01T24:00:00.000Z",
        "2024-01-01 00:00:00.000Z",
        "2024-01-01T00:00:00,000z",
        "2024-01-01T00:00:00Z",
        "9999-12-31T23:59:59.999Z",
    ] {
        assert_eq!(Timestamp::from_exact(text), None, "{text}");
    }
}
