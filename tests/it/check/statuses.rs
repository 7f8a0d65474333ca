use super::*;

#[test]
fn copies_two_rows_apart_are_divergent_and_detail_names_both() {
    let fewer = theories(1677, "DELETE FROM theories WHERE id IN (12, 1600)");
    let report = check_pair(&theories(1677, ""), &fewer, &["--detail"])
        .exits(1)
        .json();
    assert_eq!(report["status"], "divergent");
    assert_eq!(report["sources"][1]["fingerprint"]["record_count"], 1675);
    assert_eq!(report["divergence"]["count_diff"], 2);
    assert_eq!(
        report["divergence"]["only_in"],
        json!({"a": [12, 1600], "b": []})
    );
    assert_eq!(report["divergence"]["changed"], json!([]));
}

#[test]
fn one_changed_body_at_equal_counts_is_divergent() {
    let edited = theories(50, "UPDATE theories SET body = 'other' WHERE id = 7");
    let report = check_pair(&theories(50, ""), &edited, &[]).exits(1).json();
    let divergence = report["divergence"].as_object().unwrap();
    assert_eq!(
        Vec::from_iter(divergence.keys()),
        ["columns", "count_diff", "disagreements"]
    );
    assert_eq!(divergence["columns"], json!(["body"]));
    assert_eq!(divergence["count_diff"], 0);
    assert_eq!(divergence["disagreements"][0]["field"], "content_hash");
}

#[test]
fn another_order_is_coherent_until_a_copy_goes_unchecked() {
    let dir = Dir::repo();
    let a = database(&dir, "a", &rows("(1, 'x'), (2, 'y')"));
    let b = database(&dir, "b", &rows("(2, 'y'), (1, 'x')"));
    declare(&dir, json!({}), &[a.clone(), b.clone()]);
    let report = check(&dir, &[]).ok().json();
    assert_eq!(report["status"], "coherent");
    assert_eq!(report["divergence"], Value::Null);
    assert_eq!(report["warnings"], json!([]));

    declare(&dir, json!({}), &[a, b, placeholder()]);
    let report = check(&dir, &[]).exits(3).json();
    assert_eq!(report["status"], "coherent");
    assert_eq!(
        report["warnings"],
        json!(["UNCHECKED: cloud — no access from CI"])
    );
    check(&dir, &["--fail-on", "finding"]).ok();
    check(&dir, &["--fail-on", "warning"]).exits(3);
}

#[test]
#[ignore = "slow"]
fn each_status_has_its_exit_code_with_and_without_min_sources() {
    let dir = Dir::repo();
    let [a, b] = ["a", "b"].map(|name| database(&dir, name, &theories(3, "")));
    let short = database(&dir, "short", &theories(2, ""));
    let mute = server("mute", json!({"latestTheoryId": "T3"}));
    let cloud = placeholder();
    // The codes are for no min_sources, then 1, 2 and 3.
    for (sources, status, codes) in [
        (vec![], "no_sources", [3, 3, 3, 3]),
        (vec![&cloud], "unreachable", [3, 3, 3, 3]),
        (vec![&a], "single_source", [3, 0, 3, 3]),
        (vec![&a, &mute], "insufficient_basis", [3, 3, 3, 3]),
        (vec![&a, &b], "coherent", [0, 0, 0, 3]),
        (vec![&a, &b, &cloud], "coherent", [3, 0, 0, 3]),
        (vec![&a, &b, &mute], "coherent", [3, 0, 0, 3]),
        (vec![&a, &short, &cloud], "divergent", [1, 1, 1, 1]),
    ] {
        let sources: Vec<_> = sources.into_iter().cloned().collect();
        for (min, code) in [None, Some(1), Some(2), Some(3)].into_iter().zip(codes) {
            declare(&dir, json!({"min_sources": min}), &sources);
            assert_eq!(check(&dir, &[]).exits(code).json()["status"], status);
        }
        check(&dir, &["--fail-on", "finding"]).exits((status == "divergent").into());
    }
}

#[test]
fn a_registry_without_objects_is_not_a_pass() {
    let dir = Dir::repo();
    dir.write("config/sources.yaml", "objects: {}");
    check(&dir, &[]).exits(3).says("nothing was checked");
}

#[test]
fn the_text_report_shows_the_difference_and_what_was_left_out() {
    let dir = Dir::repo();
    let a = database(&dir, "a", &rows("(1, 'x'), ('two', 'y')"));
    let b = database(&dir, "b", &rows("(1, 'z')"));
    declare(&dir, json!({}), &[a, b, placeholder()]);
    dir.meta(&["check", "--no-record", "--detail"])
        .exits(1)
        .says("catalog: divergent (1 unchecked)\n  at config/sources.yaml:3\n  a (sqlite): 2 records, ids ")
        .says("  cloud (unreachable_placeholder): unreachable: no access from CI\n")
        .says("  differ in: record_count, id_set_hash, content_hash (count_diff 1)\n")
        .says("  only in a: \"two\"\n  changed: 1\n");
}
