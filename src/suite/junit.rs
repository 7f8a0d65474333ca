//! The tests of a suite that no parser reads: those that its reports name.

use std::collections::BTreeMap;

use super::runner::{Results, Row};
use crate::guard::{BoundTest, Declared, Since};

pub(super) type ByName<'r> = BTreeMap<&'r str, Vec<&'r Row>>;

pub(super) fn by_name(results: &Results) -> ByName<'_> {
    let mut all = ByName::new();
    for row in &results.rows {
        all.entry(&row.test).or_default().push(row);
    }
    all
}

fn class(test: &str) -> &str {
    test.rsplit_once("::").map_or("", |(class, _)| class)
}

/// Each test of either report. One that is gone counts as renamed, if its class has a new one to spare.
pub(super) fn tests(today: &ByName<'_>, then: &ByName<'_>) -> Vec<BoundTest> {
    let mut spare = BTreeMap::<_, Vec<_>>::new();
    for name in today.keys().rev().filter(|it| !then.contains_key(*it)) {
        spare.entry(class(name)).or_default().push(*name);
    }
    let gone = then.keys().filter(|it| !today.contains_key(*it));
    let test = |name: &&str| {
        let successor = (!today.contains_key(name)).then(|| spare.get_mut(class(name))?.pop());
        unparsed(name, successor.flatten())
    };
    today.keys().chain(gone).map(test).collect()
}

/// A test that only its runner names.
pub(super) fn unparsed(name: &str, successor: Option<&str>) -> BoundTest {
    let declared = |name: &str| Declared {
        name: name.to_owned(),
        path: String::new(),
        line: 0,
    };
    BoundTest {
        name: name.to_owned(),
        path: String::new(),
        before: Some(declared(name)),
        now: vec![declared(successor.unwrap_or(name))],
        since: successor.map_or(Since::Same, |_| Since::Changed { from_bound: false }),
        change: None,
        doubt: None,
        diff: Vec::new(),
    }
}
