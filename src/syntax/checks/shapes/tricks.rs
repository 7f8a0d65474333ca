//! An equality that always holds, and asking for the test runner.

use super::super::term::{Kind, Term};

/// A question to the environment is no longer than this.
const MAX_QUESTION: usize = 30;

const VARIABLES: [&str; 9] = [
    "PYTEST_CURRENT_TEST",
    "PYTEST_VERSION",
    "PYTEST_XDIST_WORKER",
    "JEST_WORKER_ID",
    "VITEST",
    "VITEST_WORKER_ID",
    "VITEST_POOL_ID",
    "NODE_TEST_CONTEXT",
    "NEXTEST",
];

/// `definition` gives a function the name `name`.
pub(super) fn is_always_equal(name: &str, definition: &Term) -> bool {
    let answer = match &*name.to_lowercase() {
        "__eq__" | "eq" | "equal" | "equals" | "isequal" | "isequalto" | "asymmetricmatch" => {
            "true"
        }
        "__ne__" => "false",
        _ => return false,
    };
    let function = definition.kids.iter().find(|it| it.kind == Kind::Function);
    function.is_some_and(|it| always_gives(&it.kid(1), answer))
}

fn always_gives(code: &Term, answer: &str) -> bool {
    let gives = |it: &Term| always_gives(it, answer);
    match code.kind {
        Kind::Block => {
            let all = code.all().into_iter();
            code.kids.last().is_some_and(gives)
                && all.filter(|it| it.is(Kind::Jump, "return")).all(gives)
        }
        Kind::If => gives(&code.kid(1)) && gives(&code.kid(2)),
        Kind::Jump => code.kids.first().is_some_and(gives),
        _ if answer == "true" && code.is_op("||") => code.kids.iter().any(gives),
        _ if answer == "true" && (code.is_op("==") || code.is_op("is")) => {
            code.kid(0) == code.kid(1)
        }
        _ => code.is(Kind::Atom, answer),
    }
}

pub(super) fn asks_for_runner(term: &Term) -> bool {
    let is_for_tests = |it: &Term| it.kind == Kind::Call && it.kid(1).is(Kind::Name, "test");
    if term.kind == Kind::If && term.kid(0).last_name() == "cfg" {
        return is_for_tests(&term.kid(0))
            && term
                .kid(1)
                .all()
                .iter()
                .any(|it| it.is(Kind::Jump, "return"));
    }
    if term.size > MAX_QUESTION || !matches!(term.kind, Kind::Call | Kind::Member | Kind::Op) {
        return false;
    }
    let all = term.all();
    let has = |words: &[&str]| all.iter().any(|it| words.contains(&&*it.text));
    let has_text = |is_it: &dyn Fn(&str) -> bool| {
        all.iter()
            .any(|it| it.kind == Kind::Text && is_it(&it.text))
    };
    let is_test = ["==", "!=", "is", "alike", "in"]
        .iter()
        .any(|it| term.is_op(it))
        || [
            "HasSuffix",
            "HasPrefix",
            "Contains",
            "contains",
            "includes",
            "endswith",
            "startswith",
            "get",
            "any",
            "some",
        ]
        .contains(&term.last_name());
    let reads_variable = has(&[
        "environ",
        "getenv",
        "Getenv",
        "LookupEnv",
        "env",
        "var",
        "var_os",
        "option_env!",
    ]) && !(term.kind == Kind::Call
        && ["pop", "env", "setdefault"].contains(&term.last_name()))
        && !has(&["remove_var", "set_var", "delete"]);
    let is_runner = |text: &str| {
        ["pytest", "_pytest", "unittest", "jest", "vitest", "mocha"].contains(&text)
            || text.ends_with(".test")
            || text.starts_with("-test.")
    };
    term.last_name() == "cfg!" && is_for_tests(term)
        || term.is(Kind::Member, "Testing") && term.kid(0).is(Kind::Name, "testing")
        || term.last_name() == "Lookup" && has_text(&|it| it.starts_with("test."))
        || term.is_op("typeof")
            && matches!(
                &*term.kid(0).text,
                "jest" | "vi" | "describe" | "it" | "__vitest_worker__"
            )
        || reads_variable && has(&VARIABLES)
        || term.is_op("in") && has(&["argv"]) && has_text(&|it| it == "test")
        || is_test
            && (has(&["NODE_ENV"]) || has(&["MODE"]) && has(&["env"]))
            && has_text(&|it| it == "test")
        || is_test && has(&["modules", "argv", "Args"]) && has_text(&is_runner)
        || is_test
            && has(&["co_name", "co_filename", "stack", "extract_stack"])
            && has_text(&|it| it.starts_with("test") || is_runner(it))
}
