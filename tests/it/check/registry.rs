use super::*;
use crate::sandbox::BINARY;

const HEAD: &str = "version: 1\nobjects:\n  catalog:\nsources:\n  - name: a\n    object: catalog\n";

#[test]
fn a_bad_registry_is_refused_with_its_file_line_and_a_hint() {
    let dir = Dir::ledger();
    let tip = dir.tip();
    let config = |kind, config| format!("{HEAD}    kind: {kind}\n    config: {config}\n");
    for (registry, message) in [
        (String::new(), "line 1: the registry has no 'objects'"),
        ("objects:\n  a: b: c".into(), "line 2: not valid YAML"),
        ("objects:\n  a:\n  a:".into(), "line 3: duplicate key 'a'"),
        ("version: 2".into(), "line 1: this release reads version 1"),
        ("objects: [a]".into(), "line 1: 'objects' must be a map"),
        (
            "objects:\n  a: {min_sources: 0}".into(),
            "line 2: 'min_sources' must be",
        ),
        (
            "objects:\n  a: {contract: strict}".into(),
            "line 2: 'contract' must be",
        ),
        (
            HEAD.replace("t: catalog", "t: other"),
            "line 6: unknown object 'other'",
        ),
        (config("sqlit", ""), "line 7: unknown kind 'sqlit'"),
        (
            config("sqlite", "{pth: a}"),
            "line 8: the config of source 'a' has no 'path'",
        ),
        (
            config("sqlite", "{path: '${A'}"),
            "line 8: 'path' has a `${`",
        ),
        (
            config("sqlite", "{path: a, columns: [], body_column: b}"),
            "line 8: 'columns' and",
        ),
        (
            config("sqlite", "{path: a}\n  - name: a"),
            "line 9: duplicate source name 'a'",
        ),
        (
            config("mcp_stdio", "{command: a, args: b}"),
            "line 8: 'args' must be a list",
        ),
        (
            config("mcp_stdio", "{command: a, timeout_sec: -1}"),
            "line 8: 'timeout_sec' must",
        ),
        (
            config("mcp_stdio", "{command: a, count_field: n}"),
            "line 8: 'count_field' must",
        ),
    ] {
        dir.write("config/sources.yaml", registry);
        let message = format!("error: config/sources.yaml: {message}");
        dir.meta(&["check"]).exits(2).says(&message).says("hint: ");
    }
    assert_eq!(dir.tip(), tip);
}

#[test]
fn an_unknown_key_is_a_warning_with_a_suggestion() {
    let dir = Dir::repo();
    let registry = format!("{HEAD}    kind: sqlite\n    config: {{path: a, tabel: t, x-note: n}}");
    dir.write("config/sources.yaml", registry);
    check(&dir, &[])
        .exits(3)
        .says("line 8: unknown key 'tabel' in the config of source 'a'; did you mean 'table'?")
        .never_says("x-note");
}

#[test]
fn anchors_bare_numbers_and_windows_encodings_are_read() {
    let dir = Dir::repo();
    let registry = r#"version: "1"
x-shared: &shared {object: catalog, kind: mcp_stdio}
objects: {catalog: {min_sources: 2.0}}
sources:
  - <<: *shared
    name: a
    config:
      command: sh
      args: [-c, 'echo "$0 $1 $${N}" > seen', 1.10, 007]
      env: {N: 8080}
"#
    .replace('\n', "\r\n");
    let marked = format!("\u{feff}{registry}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [utf16, marked.into_bytes()] {
        dir.write("seen", "");
        dir.write("config/sources.yaml", bytes);
        check(&dir, &[]).exits(3).never_says("warning:");
        assert_eq!(dir.read("seen"), "1.10 007 8080\n");
    }
}

#[test]
fn paths_start_at_the_registrys_work_tree_or_else_its_folder() {
    let repo = Dir::repo();
    declare(
        &repo,
        json!({"min_sources": 1}),
        &[database(&repo, "a", &theories(1, ""))],
    );
    check(&repo.at("deep/inside"), &[]).ok();

    let outside = repo.sibling("outside");
    check(&outside, &[])
        .exits(2)
        .says("there is no registry at")
        .says("--registry");
    check(&outside, &["--registry", "../work/config/sources.yaml"]).ok();

    outside.write("r.yaml", repo.read("config/sources.yaml"));
    let mut command = repo.command(BINARY);
    command
        .args(["check", "--no-record"])
        .env("GIT_META_REGISTRY", "../outside/r.yaml");
    Run::of(&mut command).exits(3).says("outside/a.db");
}

#[test]
fn home_and_variables_expand_and_an_unset_one_costs_only_its_source() {
    let dir = Dir::repo();
    let a = database(&dir, "a", &theories(1, ""));
    database(&dir, "b", &theories(1, ""));
    let at = |name, path| source(name, "sqlite", json!({"path": path}));
    let sources = [
        with(a, "path", "~/work/a.db"),
        at("b", "${HOME}/work/b.db"),
        at("c", "${UNSET}"),
    ];
    declare(&dir, json!({}), &sources);
    let report = check(&dir, &[]).exits(3).json();
    assert_eq!(report["status"], "coherent");
    assert_eq!(
        report["warnings"],
        json!(["UNCHECKED: c — the variable UNSET is not set"])
    );
}
