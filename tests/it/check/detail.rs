use std::collections::BTreeMap;

use super::*;

#[test]
fn many_changes_do_not_crowd_out_one_missing_row() {
    let other = theories(
        500,
        "UPDATE theories SET body = ''; DELETE FROM theories WHERE id = 499",
    );
    let report = check_pair(&theories(500, ""), &other, &["--detail"])
        .exits(1)
        .json();
    let divergence = &report["divergence"];
    assert_eq!(divergence["only_in"]["a"], json!([499]));
    assert_eq!(divergence["changed"], Value::from_iter(1..=100));
    assert_eq!(divergence["changed_count"], 499);
}

#[test]
fn ids_of_every_type_are_named() {
    let a = rows("(1, ''), ('1', ''), (NULL, ''), (x'ab', ''), (0.5, ''), (9007199254740993, '')");
    let report = check_pair(&a, &rows("(1.0, '')"), &["--detail"])
        .exits(1)
        .json();
    let ids = json!([null, 0.5, "9007199254740993", "1", "x'ab'"]);
    assert_eq!(report["divergence"]["only_in"], json!({"a": ids, "b": []}));
}

#[test]
fn detail_matches_a_plain_comparison_of_three_random_tables() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..10 {
        let dir = Dir::repo();
        let mut bodies: BTreeMap<u8, [Vec<u8>; 3]> = BTreeMap::new();
        let sources = [0, 1, 2].map(|side| {
            let values = [(); 30].map(|()| {
                let (id, body) = (random.u8(..20), random.u8(..2));
                let held = &mut bodies.entry(id).or_default()[side];
                held.push(body);
                held.sort_unstable();
                format!("({id}, {body})")
            });
            database(&dir, &format!("s{side}"), &rows(&values.join(",")))
        });
        declare(&dir, json!({}), &sources);
        let found = &check(&dir, &["--detail"]).exits(1).json()["divergence"];
        let ids = |test: &dyn Fn(&[Vec<u8>; 3]) -> bool| -> Value {
            bodies
                .iter()
                .filter(|(_, held)| test(held))
                .map(|(id, _)| *id)
                .collect()
        };
        for side in 0..3 {
            let lacking = ids(&|held| !held[side].is_empty() && held.iter().any(Vec::is_empty));
            assert_eq!(found["only_in"][format!("s{side}")], lacking);
        }
        let changed = ids(&|held| {
            let present = held.iter().filter(|bodies| !bodies.is_empty());
            present.clone().min() != present.max()
        });
        assert_eq!(found["changed"], changed);
    }
}

const RESTLESS: &str = "CREATE VIEW theories AS SELECT 1 AS id, random() AS body";

#[test]
fn ids_come_from_the_same_reading_as_the_verdict() {
    let run = check_pair(&rows("(1, 'x')"), RESTLESS, &["--detail"]).exits(1);
    assert_eq!(run.json()["divergence"]["changed"], json!([1]));
}

#[test]
fn small_tables_need_no_temporary_folder() {
    let dir = Dir::repo();
    let sources = [("a", "(1, 'x')"), ("b", "(1, 'y')")];
    let sources = sources.map(|(name, values)| database(&dir, name, &rows(values)));
    declare(&dir, json!({}), &sources);
    let mut command = dir.command(env!("CARGO_BIN_EXE_git-meta"));
    command.envs(["TMPDIR", "TMP"].map(|name| (name, dir.path.join("absent"))));
    let run = Run::of(command.args(["check", "--detail", "--no-record"]));
    run.exits(1).says("changed: 1");
}

#[test]
fn detail_says_that_it_needs_two_full_sources() {
    let dir = Dir::repo();
    let sources = [
        database(&dir, "a", &theories(2, "")),
        server("api", json!({"total": 3})),
    ];
    declare(&dir, json!({}), &sources);
    check(&dir, &["--detail"])
        .exits(1)
        .says("DETAIL: ")
        .never_says("only_in");
}
