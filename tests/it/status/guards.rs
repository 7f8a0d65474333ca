use super::*;

#[test]
fn a_guard_counts_by_its_binding_and_its_last_run() {
    let dir = Dir::ledger();
    let write_spec = |expected: u32| {
        let spec = json!({
            "name": "window",
            "invariantKind": "equals",
            "invariantExpected": expected,
            "run": ["cat", "value"],
        });
        dir.write("window.guard.json", spec.to_string());
    };
    write_spec(7);
    dir.meta(&["guard", "bind"]).ok();
    dir.meta(&["status"])
        .ok()
        .says("guards:  1 bound, 1 intact\n");

    dir.write("value", "7");
    dir.meta(&["guard", "run"]).ok();
    dir.meta(&["status"]).ok().says("1 held when last run");

    write_spec(8);
    dir.meta(&["status"]).exits(1).says("DRIFTED: window");
    dir.meta(&[
        "guard",
        "bind",
        "--rebind",
        "window",
        "--reason",
        "a day more",
    ])
    .ok();
    dir.meta(&["status"])
        .exits(3)
        .says("its definition has changed");

    dir.meta(&["guard", "run"]).exits(1);
    dir.meta(&[
        "append",
        "verdict",
        r#"{"name": "window", "status": "holds"}"#,
    ])
    .ok();
    dir.meta(&["status"])
        .exits(1)
        .says("1 violated when last run");
    dir.meta(&["guard", "retire", "window", "--reason", "obsolete"])
        .ok();
    dir.meta(&["status"]).ok().says("none bound");
}
