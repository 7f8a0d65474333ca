use super::*;

/// Ledgers hold these hashes. They were computed from the documented scheme by
/// a separate program, and must never change.
#[test]
fn the_hash_scheme_is_frozen() {
    let table = rows("(1, NULL), (-2, 'é'), ('c', 1.5), (4.0, x'00ff'), (1, NULL)");
    let report = check_pair(&table, &table, &[]).ok().json();
    assert_eq!(
        report["sources"][0]["fingerprint"],
        json!({"record_count": 5, "id_set_hash": "03491d09f0e012a73dd6525a1f49daa890651a33eda8f87c7c68d6eb9b7bc8f7", "content_hash": "b0ec5fe9b819dfdf74cb10ce16e939328ebac705b64af13ffb5e165278ad5038"})
    );
}

#[test]
fn values_that_only_look_alike_differ() {
    for (a, b) in [
        ("NULL", "''"),
        ("NULL", "'None'"),
        ("''", "x''"),
        ("1", "'1'"),
        ("'a'", "x'61'"),
        ("9007199254740993", "9007199254740992.0"),
        ("9223372036854775807", "9223372036854775808.0"),
        ("CAST(x'ff' AS TEXT)", "CAST(x'fe' AS TEXT)"),
        ("CAST(x'610062' AS TEXT)", "CAST(x'610063' AS TEXT)"),
    ] {
        let [a, b] = [a, b].map(|body| rows(&format!("(1, {body})")));
        check_pair(&a, &b, &[]).exits(1);
    }
}

#[test]
fn equal_numbers_agree_whatever_their_type() {
    check_pair(&rows("(1, 1), (2, 0)"), &rows("(1.0, 1.0), (2, -0.0)"), &[]).ok();
}

#[test]
fn a_shifted_column_border_differs() {
    let table =
        |values| format!("CREATE TABLE theories (id, x, y); INSERT INTO theories VALUES {values}");
    check_pair(&table("(1, 'ab', 'c')"), &table("(1, 'a', 'bc')"), &[]).exits(1);
}

#[test]
fn duplicates_do_not_cancel_and_bodies_belong_to_their_ids() {
    check_pair(
        &rows("(1, 'x'), (1, 'x')"),
        &rows("(1, 'y'), (1, 'y')"),
        &[],
    )
    .exits(1);
    check_pair(
        &rows("(1, 'x'), (2, 'y')"),
        &rows("(1, 'y'), (2, 'x')"),
        &[],
    )
    .exits(1);
}
