//! The type hints of `expected_fields`.

use super::*;

/// Checks one server, which is enough for exit 0, against `fields`.
fn check_fields(contract: &str, fields: Value, payload: Value) -> Run {
    let dir = Dir::empty();
    let object = json!({"expected_fields": fields, "contract": contract, "min_sources": 1});
    declare(&dir, object, &[server("api", payload)]);
    check(&dir, &[])
}

fn enforce(fields: Value, payload: Value) -> Run {
    check_fields("enforce", fields, payload)
}

/// Holds `hint` against a value of each type: just those in `fitting` pass.
#[track_caller]
fn assert_fits_only(hint: &str, fitting: &[&str]) {
    let payload = json!({
        "integer": -3, "whole": 3.0, "fraction": 2.5, "text": "3", "truth": true,
        "list": [3], "map": {"a": 3}, "null": null,
    });
    let names = || payload.as_object().unwrap().keys();
    let mut fields: Value = names().map(|name| (name.clone(), hint)).collect();
    fields["absent"] = json!(hint);
    let run = enforce(fields, payload.clone());

    let mut refused = Vec::new();
    for finding in run.json()["findings"].as_array().unwrap() {
        match finding["type"].as_str().unwrap() {
            "wrong_type" => refused.push(finding["field"].clone()),
            "missing_fields" => refused.extend(finding["fields"].as_array().unwrap().clone()),
            _ => panic!("{hint}: {finding}"),
        }
    }
    for name in names().map(String::as_str).chain(["absent"]) {
        let fits = !refused.contains(&json!(name));
        assert_eq!(fits, fitting.contains(&name), "{hint} on {name}\n{run}");
    }
    run.exits(i32::from(!refused.is_empty()));
}

/// Each of `hints` takes `fitting`, and with a `?` also null and nothing.
#[track_caller]
fn assert_hints(hints: &[&str], fitting: &[&str]) {
    for hint in hints {
        assert_fits_only(hint, fitting);
        let optional = [fitting, &["null", "absent"]].concat();
        assert_fits_only(&format!("{hint}?"), &optional);
    }
}

#[test]
#[ignore = "slow"]
fn int_takes_whole_numbers_and_no_truth_value() {
    assert_hints(&["int", "integer"], &["integer", "whole"]);
}

#[test]
fn float_takes_any_number() {
    assert_hints(&["float", "number"], &["integer", "whole", "fraction"]);
}

#[test]
#[ignore = "slow"]
fn str_takes_text() {
    assert_hints(&["str", "string"], &["text"]);
}

#[test]
fn bool_takes_truth_values() {
    assert_hints(&["bool", "boolean"], &["truth"]);
}

#[test]
#[ignore = "slow"]
fn list_takes_any_list() {
    assert_hints(&["list", "array"], &["list"]);
}

#[test]
#[ignore = "slow"]
fn dict_takes_any_map() {
    assert_hints(&["dict", "object"], &["map"]);
}

#[test]
#[ignore = "slow"]
fn null_takes_null() {
    assert_hints(&["null"], &["null"]);
}

#[test]
fn scalar_takes_no_list_or_map() {
    let scalars = ["integer", "whole", "fraction", "text", "truth"];
    assert_hints(&["scalar"], &scalars);
}

#[test]
fn any_takes_whatever_is_there() {
    let all = [
        "integer", "whole", "fraction", "text", "truth", "list", "map", "null",
    ];
    assert_hints(&["any"], &all);
}

#[test]
fn a_wrong_type_is_a_warning_and_under_enforce_a_mismatch() {
    for (contract, code, status) in [
        ("warn", 0, "single_source"),
        ("enforce", 1, "contract_mismatch"),
    ] {
        let run = check_fields(contract, json!({"size": "int"}), json!({"size": "private"}));
        let report = run.exits(code).never_says("private").json();
        assert_eq!(report["status"], status);
        assert_eq!(
            report["warnings"],
            json!(["CONTRACT: api — field 'size' is str, expected int (type drift)"])
        );
        let finding = json!({
            "source": "api", "type": "wrong_type",
            "field": "size", "found": "str", "expected": "int",
        });
        assert_eq!(report["findings"], json!([finding]));
    }
}

#[test]
#[ignore = "slow"]
fn a_nested_map_describes_an_object() {
    let fields = || json!({"page": {"next": {"id": "int"}, "note": "str?"}});
    let good = enforce(fields(), json!({"page": {"next": {"id": 1}}}));
    assert_eq!(good.ok().json()["findings"], json!([]));

    let wrong = enforce(fields(), json!({"page": {"next": {"id": "1"}}}));
    wrong.exits(1).says("'page.next.id' is str, expected int");
    let missing = enforce(fields(), json!({"page": {"next": {}}})).exits(1);
    assert_eq!(
        missing.json()["findings"],
        json!([{"source": "api", "type": "missing_fields", "fields": ["page.next.id"]}])
    );
    let flat = enforce(fields(), json!({"page": 1}));
    flat.exits(1).says("'page' is int, expected dict");
}

#[test]
fn a_list_of_one_describes_every_item() {
    let fields = || json!({"items": [{"id": "int"}]});
    for items in [json!([]), json!([{"id": 1}, {"id": 2}])] {
        let good = enforce(fields(), json!({"items": items}));
        assert_eq!(good.ok().json()["findings"], json!([]));
    }
    let mut items = vec![json!({"id": 1}); 2000];
    items.extend([json!({"id": "a"}), json!({"id": "b"})]);
    let wrong = enforce(fields(), json!({"items": items})).exits(1);
    let wrong = wrong.says("'items[].id' is str, expected int").json();
    assert_eq!(wrong["findings"].as_array().unwrap().len(), 1);

    let missing = enforce(fields(), json!({"items": [{"id": 1}, {}]})).exits(1);
    assert_eq!(
        missing.json()["findings"][0]["fields"],
        json!(["items[].id"])
    );
    let single = enforce(fields(), json!({"items": {"id": 1}}));
    single.exits(1).says("'items' is dict, expected list");
}

#[test]
fn extra_fields_stay_a_warning_under_enforce() {
    let payload = json!({"page": {"id": 1, "more": 2}, "other": 3});
    let run = enforce(json!({"page": {"id": "int"}}), payload).ok();
    assert_eq!(
        run.says("(undocumented)").json()["findings"],
        json!([{"source": "api", "type": "extra_fields", "fields": ["other", "page.more"]}])
    );
}

#[test]
fn an_unknown_hint_is_a_warning_and_its_name_is_still_checked() {
    let present = enforce(json!({"day": "date"}), json!({"day": 1})).ok();
    assert_eq!(
        present.says("CONTRACT: api — ").json()["findings"],
        json!([{"source": "api", "type": "unknown_hint", "field": "day", "hint": "date"}])
    );
    let absent = enforce(json!({"day": "date"}), json!({}));
    absent.exits(1).says("missing from payload: ['day']");
}

#[test]
#[ignore = "slow"]
fn a_list_of_names_checks_no_type() {
    let run = enforce(json!(["a", "b"]), json!({"a": null, "b": [1]}));
    assert_eq!(run.ok().json()["findings"], json!([]));
    enforce(json!(["a", "b"]), json!({"a": 1})).exits(1);
}

#[test]
fn a_payload_that_is_no_object_fails_even_if_every_field_is_optional() {
    enforce(json!({"a": "int?"}), json!({})).ok();
    let run = enforce(json!({"a": "int?"}), json!([1]));
    run.exits(1).says("is list, expected dict");
}

#[test]
fn enforce_with_nothing_to_hold_a_payload_to_says_so() {
    let blind = "a change to the fields of api";
    enforce(json!({}), json!({"a": 1})).ok().says(blind);
    enforce(json!(["a"]), json!({"a": 1}))
        .ok()
        .never_says(blind);
}

#[test]
#[ignore = "slow"]
fn a_finding_lists_the_first_hundred_fields() {
    let payload = (0..=150).map(|key| (key.to_string(), 1)).collect();
    let report = enforce(json!(["0"]), payload).says("and 50 more").json();
    assert_eq!(
        report["findings"][0]["fields"].as_array().unwrap().len(),
        100
    );
}
