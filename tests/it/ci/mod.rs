//! What a CI service is given: reports, annotations, logs and recipes.

mod formats;
mod logs;
#[cfg(unix)]
mod recipes;

use serde_json::json;

use crate::sandbox::Dir;

const TESTS: &str = "tests/test_cart.py";
const SPEC: &str = "guards/window.guard.yaml";

/// What a terminal, a runner or an XML parser would act on.
const MARKUP: &str = "::error::a\n  ::stop-commands::b\r##[error]c \u{1b}[31m\u{9b}\u{1}\
                      \u{fffe}\u{ffff} ]]></failure><b a=\"&x;\">%0A";

/// A bound test, a bound spec that runs `window.sh`, and an object whose two
/// copies are what `a.sh` and `b.sh` print. All of it holds.
fn shop() -> Dir {
    let repo = Dir::ledger();
    expect_total(&repo, 40);
    let spec = "# Once stuck at 30.\nname: window\ninvariantKind: equals\n\
                invariantExpected: 7\nrun: [sh, window.sh]\n";
    repo.write(SPEC, spec);
    repo.write("window.sh", "echo 7");
    let source = |name: &str| {
        let config = json!({"command": "sh", "args": [format!("{name}.sh")]});
        json!({"name": name, "object": "catalog", "kind": "command", "config": config})
    };
    let sources = json!([source("a"), source("b")]);
    let registry =
        format!("version: 1\nobjects:\n  catalog: {{min_basis: count}}\nsources: {sources}\n");
    repo.write("config/sources.yaml", registry);
    repo.write("a.sh", counts(5));
    repo.write("b.sh", counts(5));
    repo.commit_all("Start");
    repo.meta(&["guard", "bind", "tests", "guards"]).ok();
    repo
}

fn expect_total(repo: &Dir, total: u32) {
    let test = format!("import cart\n\ndef test_total():\n    assert cart.total() == {total}\n");
    repo.write(TESTS, test);
}

fn counts(records: u32) -> String {
    format!(r#"echo '{{"total": {records}}}'"#)
}

/// A shop where `verify` fails, and where `check` and `guard run` cannot tell,
/// each with [`MARKUP`] to quote.
pub fn shop_full_of_markup() -> Dir {
    let repo = shop();
    repo.write("markup.txt", MARKUP);
    for script in ["window.sh", "b.sh"] {
        repo.write(script, "cat markup.txt >&2; exit 1");
    }
    let test = "import cart\n\ndef test_total():\n    assert '''\n::error::a ##[error]c \u{1b}[31m<&\n'''\n";
    repo.write(TESTS, test);
    repo
}
