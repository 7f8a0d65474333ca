//! Real formatters, on other people's code.

use super::tools;
use crate::sandbox::{Dir, Run};

#[test]
#[ignore = "interop: needs Black, Prettier and Go"]
fn a_formatters_run_changes_no_count() {
    let dir = Dir::ledger();
    let sh = |script: &str| {
        let mut shell = dir.command("sh");
        shell.args(["-ec", script]).env("T", tools());
        let rustfmt = std::path::Path::new(env!("CARGO")).with_file_name("rustfmt");
        Run::of(shell.env("RUSTFMT", rustfmt)).ok();
    };
    sh(r#"cp "$T"/suite_python/suite/simplejson/*coder.py .
        cp "$T"/suite_javascript/node_modules/zod/src/v4/core/schemas.ts .
        cp "$T"/suite_rust/suite/src/hir/literal.rs .
        sed 's/ \([<>*]\) \([0-9]\)/\1\2/g' "$T"/suite_go/env/go/src/time/format.go >format.go"#);
    dir.commit_all("Start");
    let before = dir.meta(&["audit", "--json"]).ok().json();
    assert!(before["counts"]["inline"].as_u64() > Some(50), "{before}");

    sh(r#""$T"/suite_python/bin/black -q -l 30 ./*.py
        "$T"/suite_javascript/node_modules/.bin/prettier --write --print-width 30 ./*.ts
        "$RUSTFMT" --edition 2021 --config max_width=50 literal.rs
        "$T"/suite_go/env/bin/gofmt -w format.go"#);
    assert_eq!(dir.git(&["diff", "--name-only"]).lines().count(), 5);
    let after = dir.meta(&["audit", "--json"]).ok().json();
    assert_eq!(after["counts"], before["counts"]);
    dir.meta(&["audit", "--base", "HEAD"]).ok();
}
