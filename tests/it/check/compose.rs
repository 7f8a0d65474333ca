use super::*;

#[test]
fn compose_tells_a_fit_from_a_misfit_and_from_not_knowing() {
    let dir = Dir::empty();
    let needs_id = |id| json!({"type": "object", "properties": {"id": id}, "required": ["id"]});
    let closed = json!({"type": "object", "additionalProperties": false});
    for (output, input, code, reason) in [
        (
            json!({"id": "int", "x": "str"}),
            json!({"id": "float", "y": "str?"}),
            0,
            "all that",
        ),
        (
            json!({"id": "str"}),
            needs_id(json!({"type": "string"})),
            0,
            "all that",
        ),
        (json!("theory_list"), json!("theory_list"), 0, "all that"),
        (
            json!("theory_list"),
            json!("theory"),
            1,
            "is theory_list, but must be theory",
        ),
        (json!({"x": "str"}), json!({"id": "str"}), 1, "lacks 'id'"),
        (
            json!({"id": "str?"}),
            json!({"id": "str"}),
            1,
            "may lack 'id'",
        ),
        (
            json!({"a": [{"n": "float"}]}),
            json!({"a": [{"n": "int"}]}),
            1,
            "'a[].n' is number",
        ),
        (json!({"x": "str"}), closed, 1, "does not allow 'x'"),
        (
            json!({"id": "str"}),
            needs_id(json!({"pattern": "^T"})),
            3,
            "'id' meets pattern",
        ),
        (
            json!({"id": "any"}),
            json!({"id": "str"}),
            3,
            "no declared type",
        ),
        (
            Value::Null,
            json!({"id": "str"}),
            3,
            "a declares no output_schema",
        ),
    ] {
        let end = |name, key, schema| {
            with(
                source(name, "unreachable_placeholder", json!({})),
                key,
                schema,
            )
        };
        declare(
            &dir,
            json!({}),
            &[
                end("a", "output_schema", output),
                end("b", "input_schema", input),
            ],
        );
        let answer = dir
            .meta(&["compose", "a", "b", "--json"])
            .exits(code)
            .says(reason)
            .json();
        assert_eq!(answer["composable"], code == 0);
        assert_eq!(answer["adapter_needed"], code == 1);
    }
    dir.meta(&["compose", "a", "c"])
        .exits(2)
        .says("unknown source 'c'");
}
