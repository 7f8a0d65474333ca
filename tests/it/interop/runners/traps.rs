//! What is easy to misread in each runner's results. A fixture lists a project's files, each
//! under `-- PATH --`, and ends with the result that each test must get.

use super::{project, results, test};

/// `keeps_a_report` says that the project has a reporter of its own, which must still work.
fn check(fixture: &str, keeps_a_report: bool) {
    let fixture = format!("\n{fixture}");
    let sections = fixture.split("\n-- ").skip(1);
    let mut files = Vec::from_iter(sections.map(|it| it.split_once(" --\n").unwrap()));
    let (_, expected) = files.pop().unwrap();
    let dir = project(files, true);
    let run = test(&dir, None).exits(1);
    let results = results(&run);
    for (result, name) in expected.lines().map(|it| it.split_once(' ').unwrap()) {
        assert_eq!(
            results.get(name).map(String::as_str),
            Some(result),
            "{name} in {results:#?}"
        );
    }
    assert_eq!(dir.path.join("theirs.xml").exists(), keeps_a_report);
    assert_eq!(
        dir.git(&["status", "--porcelain"]),
        "",
        "a snapshot or a report was written"
    );
    dir.meta(&["export"])
        .ok()
        .says("verdict")
        .never_says("SECRET");
}

macro_rules! traps {
    ($($runner:ident: $keeps_a_report:literal,)*) => {$(
        #[test]
        #[ignore = "interop: needs the runner"]
        fn $runner() {
            check(include_str!(concat!(stringify!($runner), ".txt")), $keeps_a_report);
        }
    )*};
}

traps! {
    pytest: true,
    unittest: false,
    vitest: true,
    jest: true,
    mocha: true,
    node: true,
    go: false,
    cargo: false,
}
