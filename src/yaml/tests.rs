use serde_json::{Value, json};

use super::parse;

fn json_of(text: &str) -> Value {
    parse(text).unwrap().to_json().unwrap()
}

fn refusal(text: &str) -> String {
    let result = parse(text).and_then(|node| node.to_json());
    result.unwrap_err().to_string()
}

#[test]
fn scalars_follow_the_core_schema() {
    assert_eq!(
        json_of("[1, -2, +3, 0x1f, 0o17, 1.5, 1e3, .5, True, ~, '1', !!str 2, no, inf, 1.2.3, 0x]"),
        json!([
            1, -2, 3, 31, 15, 1.5, 1000.0, 0.5, true, null, "1", "2", "no", "inf", "1.2.3", "0x"
        ])
    );
    assert_eq!(parse("1.10").unwrap().as_text(), Some("1.10"));
}

#[test]
fn numbers_that_json_would_change_are_refused() {
    for number in [".inf", ".nan", "1e999", "9007199254740993", &"9".repeat(50)] {
        let message = refusal(&format!("a: 1\nb: {number}"));
        assert!(message.starts_with("line 2: JSON cannot hold"), "{message}");
    }
}

#[test]
fn own_keys_win_over_merged_ones_and_earlier_maps_over_later() {
    let text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 0, <<: [*a, *b]}";
    assert_eq!(json_of(text)["c"], json!({"x": 0, "y": 1, "z": 2}));
}

#[test]
fn what_would_be_lost_is_refused_with_its_line() {
    for (text, start) in [
        (
            "a: 1\nb: 2\n'a': 3",
            "line 3: duplicate key 'a', first given on line 1",
        ),
        ("a: 1\n---\nb: 2", "line 3: a second document"),
        ("a: 1\nb: !include x", "line 2: the tag 'include'"),
        ("a: 1\n\0b: 2", "line 2: a NUL"),
        ("a: &a [*a]", "line 1: this alias is inside"),
        ("<<: 3", "line 1: what `<<` merges must be a map"),
        ("[a]: 3", "line 1: a key must be text"),
    ] {
        let message = refusal(text);
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn empty_documents_around_the_real_one_are_ignored() {
    assert_eq!(json_of("# nothing\n"), Value::Null);
    assert_eq!(json_of("---\na: 1\n---\n"), json!({"a": 1}));
}

#[test]
fn aliases_cannot_multiply_or_deepen_a_document_past_the_limits() {
    let chain = |copies: usize, levels: usize| {
        let level = |n| format!("a{}: &a{0} [{}]\n", n + 1, format!("*a{n},").repeat(copies));
        "a0: &a0 x\n".to_owned() + &(0..levels).map(level).collect::<String>()
    };
    assert!(refusal(&chain(10, 12)).contains("limit of 16 MiB"));
    assert!(refusal(&chain(1, 100)).contains("nested deeper"));
    assert!(refusal(&"- ".repeat(100_000)).contains("nested deeper"));
}

#[test]
fn any_text_gives_a_value_or_an_error_with_a_line() {
    let pieces = [
        "a", ": ", "- ", "\n", "  ", "[", "]", "{", "}", ",", "&a ", "*a", "<<", "'", "\"", "|",
        ">", "#", "---", "...", "? ", "!", "\t", "\r", "é", "\\", "%", "1",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let length = random.usize(..12);
        let text: String = (0..length)
            .map(|_| random.choice(pieces).unwrap())
            .collect();
        if let Err(error) = parse(&text).and_then(|node| node.to_json()) {
            assert!(error.to_string().starts_with("line "), "{text:?}");
        }
    }
}

#[test]
fn json_with_escaped_emoji_is_read() {
    let text = r#"["\ud83d\ude42\u00e9\n", "\\ud83d\\ude42"]"#;
    assert_eq!(json_of(text), json!(["🙂é\n", r"\ud83d\ude42"]));
    assert_eq!(json_of(r"'\ud83d\ude42'"), json!(r"\ud83d\ude42"));
}

#[test]
fn a_no_break_space_is_named_as_the_cause() {
    let error = parse("a:\u{a0}1\nb: 2").unwrap_err();
    assert!(format!("{:?}", error.hints()).contains("line 1 has a no-break space"));
}
