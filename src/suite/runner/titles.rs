//! Finds the declaration behind a JavaScript test's titles, which may be computed,
//! repeated, or filled in from a table.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::events::{Case, Cases};
use super::results::{Reach, Results};
use super::session::Session;
use crate::syntax::{Language, SourceFile};

/// How many declarations a row without a line is held against.
const MAX_CANDIDATES: usize = 2000;

pub(super) fn results(session: &Session, mut cases: Cases) -> Results {
    let mut results = Results::default();
    cases.sort_by(|a, b| a.1.path.cmp(&b.1.path));
    for cases in cases.chunk_by(|a, b| a.1.path == b.1.path) {
        let path = session.name_of(&cases[0].1.path);
        let source = session.source(&path).unwrap_or_default();
        let mut file = File::new(&path, &source, cases.iter().map(|it| &it.1));
        for (verdict, case) in cases {
            if case.titles.is_empty() {
                results.add_whole(&path, Reach::All, *verdict, &case.message);
                continue;
            }
            let name = case.titles.join("::") + &case.suffix;
            let found = file.find(case);
            let Some((first, others)) = found.split_first() else {
                let test = format!("{path}::{}", file.as_written(case));
                results.push(&test, &format!("{path}::{name}"), *verdict, &case.message);
                continue;
            };
            let row = results.add(
                &path,
                &file.tests[*first].name,
                &name,
                *verdict,
                &case.message,
            );
            for other in others {
                results.assign(row, &path, &file.tests[*other].name);
            }
        }
    }
    results
}

struct Declared {
    name: String,
    /// Without the number that tells a repeated title apart.
    title: String,
    lines: RangeInclusive<usize>,
}

struct File<'a> {
    source: &'a str,
    /// In the order of their lines.
    tests: Vec<Declared>,
    by_title: HashMap<String, Vec<usize>>,
    /// For each test whose title no row has, the text between its placeholders.
    patterns: Vec<(usize, Vec<String>)>,
    /// How many rows had each title so far, and the test that took the last.
    seen: HashMap<String, (usize, Vec<usize>)>,
}

fn title_of(case: &Case) -> String {
    case.titles.join("::").replace(char::is_control, " ")
}

impl<'a> File<'a> {
    fn new<'c>(path: &str, source: &'a str, cases: impl Iterator<Item = &'c Case>) -> Self {
        let file = SourceFile::alone(path, source);
        let found = Language::of(path).and_then(|it| (it.tests)(&file).ok());
        let (mut tests, mut by_title) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        let reported: HashSet<_> = cases.map(title_of).collect();
        for test in found.unwrap_or_default() {
            let repeated = test.name.rsplit_once('#').filter(|(title, number)| {
                number.parse::<usize>().is_ok()
                    && by_title.contains_key(*title)
                    && !reported.contains(&test.name)
            });
            let title = repeated.map_or(&*test.name, |it| it.0).to_owned();
            let length = test
                .text
                .lines()
                .skip_while(|it| it.starts_with("// "))
                .count();
            by_title.entry(title.clone()).or_default().push(tests.len());
            tests.push(Declared {
                name: test.name,
                title,
                lines: test.line..=test.line + length.saturating_sub(1),
            });
        }
        let unreported = tests
            .iter()
            .enumerate()
            .filter(|(_, it)| !reported.contains(&it.title));
        let patterns = unreported
            .take(MAX_CANDIDATES)
            .map(|(at, it)| (at, pattern(&it.title, source)))
            .collect();
        Self {
            source,
            tests,
            by_title,
            patterns,
            seen: HashMap::new(),
        }
    }

    /// Several, if nothing tells them apart.
    fn find(&mut self, case: &Case) -> Vec<usize> {
        let title = title_of(case);
        let (count, last) = self.seen.get(&title).cloned().unwrap_or_default();
        // A subtest follows its parent.
        if !case.suffix.is_empty() && count > 0 {
            return last;
        }
        let found = self.search(&title, case.line, count);
        self.seen.insert(title, (count + 1, found.clone()));
        found
    }

    fn search(&self, title: &str, line: Option<usize>, earlier: usize) -> Vec<usize> {
        let here = line.map(|line| {
            let end = self.tests.partition_point(|it| *it.lines.start() <= line);
            let around = (0..end)
                .rev()
                .take(MAX_CANDIDATES)
                .take_while(|&it| self.tests[it].lines.contains(&line));
            Vec::from_iter(around)
        });
        let here = here.unwrap_or_default();
        let exact = self.by_title.get(title).map_or(&[][..], Vec::as_slice);
        let fitting = |at: &usize| {
            let pattern = self.patterns.binary_search_by_key(at, |it| it.0);
            exact.binary_search(at).is_ok()
                || pattern.is_ok_and(|it| fits(&self.patterns[it].1, title))
        };
        let certain = Vec::from_iter(here.iter().copied().filter(fitting));
        if let [only] = certain[..] {
            return vec![only];
        } else if let Some(found) = exact.get(earlier).or(exact.last()) {
            return vec![*found];
        } else if let [only] = here[..] {
            return vec![only];
        }
        // With a line, a title that is all computed would claim the tests of a helper.
        let weight = |pieces: &[String]| pieces.iter().map(String::len).sum::<usize>();
        let is_open = |pieces: &[String]| {
            pieces.last().is_some_and(String::is_empty)
                && pieces
                    .iter()
                    .rev()
                    .nth(1)
                    .is_some_and(|it| it.is_empty() || it.ends_with("::"))
        };
        let fit = self.patterns.iter().filter(|(at, pieces)| {
            fits(pieces, title) && (line.is_none() || !is_open(pieces) || here.contains(at))
        });
        let fit = Vec::from_iter(fit.map(|(at, pieces)| (*at, weight(pieces))));
        let best = fit.iter().map(|it| it.1).max();
        fit.iter()
            .filter(|it| Some(it.1) == best)
            .map(|it| it.0)
            .collect()
    }

    /// The titles, with `*` for each that the file does not spell, as it may hold a value.
    fn as_written(&self, case: &Case) -> String {
        let titles = case.titles.iter();
        Vec::from_iter(titles.map(|it| if is_quoted(it, self.source) { it } else { "*" }))
            .join("::")
    }
}

fn is_quoted(title: &str, source: &str) -> bool {
    let mut places = memchr::memmem::find_iter(source.as_bytes(), title);
    places.any(|at| source[..at].ends_with(['"', '\'', '`']))
}

/// The text before, between and after the placeholders of a declared title.
fn pattern(title: &str, source: &str) -> Vec<String> {
    let mut pieces = vec![String::new()];
    let write = |pieces: &mut Vec<String>, text: &str| {
        if let Some(last) = pieces.last_mut() {
            last.push_str(text);
        }
    };
    for (index, mut rest) in title.split("::").enumerate() {
        write(&mut pieces, if index == 0 { "" } else { "::" });
        if !rest.contains(['%', '$']) && !is_quoted(rest, source) {
            pieces.push(String::new());
            continue;
        }
        while let Some(at) = rest.find(['%', '$']) {
            write(&mut pieces, &rest[..at]);
            let (sign, after) = rest[at..].split_at(1);
            let length = match (sign, after.chars().next()) {
                (
                    "%",
                    Some('s' | 'd' | 'i' | 'f' | 'j' | 'o' | 'O' | 'p' | 'c' | '#' | '$' | '%'),
                ) => 1,
                ("$", Some('{')) => after.find('}').map_or(0, |it| it + 1),
                ("$", _) => after
                    .find(|c: char| !c.is_alphanumeric() && !"_.#".contains(c))
                    .unwrap_or(after.len()),
                _ => 0,
            };
            match length {
                0 => write(&mut pieces, sign),
                _ => pieces.push(String::new()),
            }
            rest = &after[length..];
        }
        write(&mut pieces, rest);
    }
    pieces
}

fn fits(pieces: &[String], title: &str) -> bool {
    let [first, between @ .., last] = pieces else {
        return false;
    };
    let rest = title
        .strip_prefix(first.as_str())
        .and_then(|it| it.strip_suffix(last.as_str()));
    let after = |rest| {
        between.iter().try_fold(rest, |rest: &str, piece| {
            Some(rest.split_once(piece.as_str())?.1)
        })
    };
    rest.and_then(after).is_some()
}
