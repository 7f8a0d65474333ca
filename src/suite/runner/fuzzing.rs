//! The fuzzer's way into the list of suites, and into what runners print.

use super::session::Session;
use super::{Job, Results, cargo, events, go, jest, junit, titles};
use crate::fuzzing::scratch;
use crate::process::{Cancel, Listener};
use crate::progress::Progress;
use crate::suite::config;

/// Reads the bytes as `suites.yaml`, as each kind of report, and as the tests reported on.
pub fn reports(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for suite in config::parse(&text).unwrap_or_default() {
        assert!(suite.dir.split('/').all(|it| it != "..") && !suite.dir.starts_with('/'));
        assert!(!suite.run.is_empty());
    }
    let (report, source) = text.split_once('\0').unwrap_or((&text, ""));
    for name in ["project/a.js", "project/a_test.go", "project/lib.rs"] {
        scratch(name, source);
    }
    let module = scratch("project/go.mod", "module m\n");
    let progress = &Progress::default();
    let job = Job {
        suite: &config::parse("suites: {a: {runner: go}}").unwrap()[0],
        root: module.parent().unwrap(),
        only: None,
        env: &[],
        cancel: &Cancel::default(),
        progress,
    };
    let session = &Session::new(&job).unwrap();
    let (mut go, mut cargo) = (go::Report::new(progress), cargo::Report::new(progress));
    for line in report.lines() {
        go.line(line);
        cargo.line(line);
    }
    let mut xml = Results::default();
    let _ = junit::read(report.as_bytes(), &mut xml);
    let mut cases = events::read(report.as_bytes()).map_or(Vec::new(), |it| it.0);
    cases.extend(serde_json::from_str(report).map_or(Vec::new(), jest::Report::cases));
    let scripts = titles::results(session, cases);
    for results in [go.results(session), cargo.results(session), xml, scripts] {
        assert!(
            results
                .rows
                .iter()
                .all(|it| !it.test.contains(char::is_control))
        );
        assert!(results.rows_of("a.js", "a", 1).len() <= 2 * results.rows.len());
    }
}
