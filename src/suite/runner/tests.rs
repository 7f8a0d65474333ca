use super::*;
use crate::suite::config::parse;
use crate::syntax::Crate;

fn suite(fields: &str) -> crate::Result<Suite> {
    Ok(parse(&format!("suites:\n  unit: {{{fields}}}"))?.remove(0))
}

#[test]
fn a_suite_gets_its_defaults_and_reads_its_own_folder() {
    let usual = suite("runner: go, dir: ./api/../tools/").unwrap();
    assert_eq!(
        (usual.run.join(" "), &*usual.dir),
        ("go test ./...".into(), "tools")
    );
    for (path, is_read) in [
        ("tools/a_test.go", true),
        ("tools2/a_test.go", false),
        ("tools/test_a.py", false),
    ] {
        assert_eq!(reads(&usual, path), is_read, "{path}");
    }
    assert!(reads(&suite("runner: jest").unwrap(), "a.test.tsx"));
    assert_eq!(
        suite("runner: pytest, run: uv run pytest").unwrap().run,
        ["uv", "run", "pytest"]
    );
}

#[test]
fn a_mistake_in_a_suite_is_named_with_its_line() {
    for (fields, problem) in [
        ("runner: nose", "'pytest' or"),
        ("runer: go", "has no 'runner'"),
        ("runner: go, test_file: [a]", "did you mean 'test_files'?"),
        ("runner: go, run: go vet && go test", "no shell reads it"),
        ("runner: go, run: []", "names no program"),
        ("runner: go, dir: a/../..", "inside the repository"),
        ("runner: go, dir: /a", "inside the repository"),
        ("runner: go, test_files: [../a]", "inside the repository"),
        ("runner: go, reports: a.xml", "only the runner 'junit'"),
        ("runner: go, timeout_sec: 0", "above 0"),
        ("runner: junit, run: [make]", "has no 'reports'"),
        ("runner: junit, reports: a.xml", "has no 'run'"),
    ] {
        let error = suite(fields).unwrap_err().to_string();
        assert!(
            error.starts_with("line 2: ") && error.contains(problem),
            "{fields}: {error}"
        );
    }
    assert_eq!(
        parse("version: 2").unwrap_err().kind(),
        crate::ErrorKind::Upgrade
    );
}

#[test]
fn the_manuals_suites_load() {
    let page = include_str!("../../../docs/suites.md").replace('\r', "");
    let example = page.split("```yaml\n").nth(1).unwrap().split("```").next();
    assert_eq!(parse(example.unwrap()).unwrap().len(), 3);
}

#[test]
fn junit_rows_lose_their_parameters_and_half_a_report_is_refused() {
    let xml = r#"<testsuites><testsuite name="S">
        <testcase classname="a.B" name="adds(int)[2]"><failure>1 &lt; 2</failure><skipped/></testcase>
        <testcase classname="a.B" name="[1] secret"><flakyFailure/></testcase>
        <testcase name="off" status="notrun"/></testsuite></testsuites>"#;
    let mut results = Results::default();
    junit::read(xml.as_bytes(), &mut results).unwrap();
    let rows = results
        .rows
        .iter()
        .map(|it| (&*it.test, it.verdict, &*it.message));
    let wanted = [
        ("a.B::adds", Verdict::Failed, "1 < 2"),
        ("a.B::*", Verdict::Passed, ""),
        ("S::off", Verdict::Skipped, ""),
    ];
    assert_eq!(Vec::from_iter(rows), wanted);
    let deep = format!(
        "<testsuite>{}{}</testsuite>",
        "<a>".repeat(1000),
        "</a>".repeat(1000)
    );
    for broken in [
        "",
        "<html/>",
        &deep,
        xml.strip_suffix("</testsuites>").unwrap(),
    ] {
        assert!(
            junit::read(broken.as_bytes(), &mut results).is_err(),
            "{broken}"
        );
    }
}

#[test]
fn a_rust_tests_lines_count_only_if_the_summary_agrees() {
    let read = |text: &str| {
        let mut output = libtest::Output::default();
        for line in text.lines() {
            output.read(line);
        }
        output
            .is_complete()
            .then(|| Vec::from_iter(output.tests.iter().map(|it| it.1)))
    };
    let noisy = "running 2 tests\ntest a ... noise\nFAILED\nnoisetest b ... ok\nfailures:\n    a\n";
    let summary = |passed, failed| {
        format!("{noisy}test result: ok. {passed} passed; {failed} failed; 0 ignored; 0 measured;")
    };
    assert_eq!(
        read(&summary(1, 1)),
        Some(vec![Verdict::Failed, Verdict::Passed])
    );
    assert_eq!(read(&summary(0, 2)), None);
    assert_eq!(read(noisy), None);
}

#[test]
fn a_rust_test_is_found_through_modules_includes_and_generated_cases() {
    let source = |path: &str| {
        Some(
            match path {
                "src/lib.rs" => "mod a; mod b { #[path = \"x.rs\"] mod c; include!(\"lib.rs\"); }",
                "src/a/mod.rs" => {
                    "fn tests() {} mod tests { #[rstest] fn cases() {} include!(\"more.rs\"); }"
                }
                "src/a/more.rs" | "src/b/x.rs" => "#[test] fn t() {}",
                _ => return None,
            }
            .to_owned(),
        )
    };
    let mut modules = Crate::new("src/lib.rs", &source);
    for (test, file, name) in [
        (
            "a::tests::cases::case_1_value",
            "src/a/mod.rs",
            "tests::cases",
        ),
        ("a::tests::t", "src/a/more.rs", "t"),
        ("b::c::t", "src/b/x.rs", "t"),
        ("a::from_a_macro", "src/a/mod.rs", "from_a_macro"),
    ] {
        let found = modules.locate(test);
        assert_eq!((&*found.0, &*found.1), (file, name));
    }
}

#[cfg(unix)]
#[test]
fn a_command_that_ends_badly_gives_no_results() {
    let report = "echo '<testsuite><testcase name=\"a\"/></testsuite>' >out/a/r.xml";
    let flood = format!("yes | head -c 200000; head -c 3000000 /dev/zero; {report}");
    for (script, cause) in [
        (&*flood, None),
        ("echo last words", Some("stale")),
        (
            &format!("{report}; echo last words; exit 2"),
            Some("though no test did"),
        ),
        (
            &format!("{report}; echo last words; kill -9 $$"),
            Some("crashed"),
        ),
        ("echo last words >&2; rm out/a/*", Some("left no report")),
    ] {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join("out/a")).unwrap();
        std::fs::write(
            root.path().join("out/a/old.xml"),
            "<testsuite><testcase/></testsuite>",
        )
        .unwrap();
        let mut suite = suite("runner: junit, run: [sh, -c], reports: '**/*.xml'").unwrap();
        suite.run.push(script.to_owned());
        let (cancel, progress) = (&Cancel::default(), &Progress::default());
        match (
            run(&Job {
                suite: &suite,
                root: root.path(),
                only: None,
                env: &[],
                cancel,
                progress,
            }),
            cause,
        ) {
            (Ok(results), None) => assert_eq!((results.rows.len(), progress.count()), (1, 1)),
            (Err(failure), Some(cause)) => {
                assert!(failure.cause.contains(cause), "{failure:?}");
                assert_eq!(failure.detail.as_deref(), Some("last words"));
            }
            (other, _) => panic!("{script}: {other:?}"),
        }
    }
}
