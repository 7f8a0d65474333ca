//! Collects a file's tests, names them and digests them.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::call::Declaration;
use super::canonical::Writer;
use super::derived::Derived;
use super::marker::Marker;
use super::obstacles::Obstacles;
use super::surroundings::Surroundings;
use super::walk;
use crate::syntax::tree::{line_of, text_of};
use crate::syntax::{Obstacle, Room, SyntaxError, Test};

/// The calls that one scheme takes for tests.
#[derive(Default)]
struct Calls<'t> {
    /// The way from the root to each.
    paths: Vec<Vec<Node<'t>>>,
    /// The tests and groups that are focused, in source order.
    focused: Vec<Node<'t>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    /// The first scheme's tests.
    First,
    /// Tests that are declared in a form that only the second scheme knows.
    Derived,
    /// Tests in a function that only other files call, as in `export const shared = () => …`.
    Exported,
}

pub(super) struct Finder<'t, 's> {
    root: Node<'t>,
    source: &'s str,
    derived: Derived<'t, 's>,
    room: Room,
    names: Names,
}

impl<'t, 's> Finder<'t, 's> {
    pub(super) fn new(root: Node<'t>, source: &'s str) -> Self {
        Self {
            root,
            source,
            derived: Derived::read(root, source),
            room: Room::new(),
            names: Names::default(),
        }
    }

    /// The first scheme's tests are found, named and digested as if there were no others.
    pub(super) fn tests(mut self, waits_for_groups: bool) -> Result<Vec<Test>, SyntaxError> {
        let first = self.calls(None)?;
        let all = self.calls(Some(&first.paths.iter().flatten().copied().collect()))?;
        let obstacles = Obstacles::read(self.root, self.source, &self.derived, waits_for_groups);
        let (mut tests, mut taken) = (Vec::new(), HashSet::new());
        // Each pass names its tests after those of the one before, and so leaves their names alone.
        for pass in [Pass::First, Pass::Derived, Pass::Exported] {
            if pass != Pass::First && all.paths.iter().all(|it| taken.contains(&it[it.len() - 1])) {
                break;
            }
            let is_second = pass != Pass::First;
            let calls = if is_second { &all } else { &first };
            let paths = calls.paths.iter().map(Vec::as_slice);
            let mut surroundings = Surroundings::new(self.root, self.source, paths);
            for path in &calls.paths {
                let call = path[path.len() - 1];
                let markers = match pass {
                    Pass::Derived if Declaration::read(call, self.source).is_some() => None,
                    Pass::First | Pass::Derived => surroundings.of(path),
                    Pass::Exported if taken.contains(&call) => None,
                    Pass::Exported => surroundings.of_exported(path),
                };
                let Some(mut markers) = markers else {
                    continue;
                };
                taken.insert(call);
                let (focus, mut obstacles) =
                    ("another test in this file is focused", obstacles.of(path));
                if is_eclipsed(path, &calls.focused) {
                    markers.push(Marker::word("only", focus));
                } else if is_eclipsed(path, &all.focused) {
                    obstacles.push(Obstacle::fact("only", focus));
                }
                let test = Test {
                    obstacles,
                    ..self.test(path, markers, is_second)
                };
                self.room.take_for(&test)?;
                tests.push(test);
            }
        }
        tests.sort_by_key(|test| test.line);
        Ok(tests)
    }

    /// With the nodes that hold the first scheme's tests, the calls of both schemes.
    fn calls(&mut self, holders: Option<&HashSet<Node<'t>>>) -> Result<Calls<'t>, SyntaxError> {
        let (mut calls, mut fits) = (Calls::default(), Ok(()));
        walk(self.root, |node, path| {
            let Some(declaration) = self.declaration(node, holders.is_some()) else {
                return fits.is_ok();
            };
            if declaration.is_focused(self.source) {
                calls.focused.push(node);
            }
            let wraps_others = holders.is_some_and(|it| it.contains(&node))
                && Declaration::read(node, self.source).is_none();
            // Subtests are part of their parent.
            let is_group = declaration.callee.is_group || wraps_others;
            if !is_group && fits.is_ok() {
                fits = self.room.take(size_of_val(path) / 4, line_of(node));
                calls.paths.push(path.to_vec());
            }
            is_group
        });
        fits.map(|()| calls)
    }

    fn declaration(&self, node: Node<'t>, is_second: bool) -> Option<Declaration<'t, 's>> {
        let derived = || self.derived.declaration(node).map(|(it, _)| it);
        Declaration::read(node, self.source).or_else(|| is_second.then(derived)?)
    }

    fn test(&mut self, path: &[Node<'t>], mut markers: Vec<Marker>, is_second: bool) -> Test {
        let (source, call) = (self.source, path[path.len() - 1]);
        let declarations = path
            .iter()
            .filter_map(|&it| self.declaration(it, is_second));
        let declarations: Vec<_> = declarations.collect();
        if is_second {
            let origins = path
                .iter()
                .filter_map(|&it| self.derived.declaration(it)?.1);
            markers.extend(origins.map(|origin| Marker::code(&[origin], source)));
        }
        let (mut writer, mut text) = (Writer::new(source), String::new());
        writer.tokens.open();
        for marker in markers {
            writer.tokens.string(marker.digest);
            text += &format!("// {}\n", marker.text);
        }
        writer.tokens.close();
        writer.code(call);
        text += text_of(call, source);

        let first_digest = writer.tokens.digest();
        let arguments = declarations.last().into_iter().flat_map(|it| &it.rest);
        let bodies = arguments.filter_map(|&it| self.derived.functions.get(text_of(it, source)));
        let bodies: Vec<_> = bodies.flatten().collect();
        for &&body in &bodies {
            writer.code(body);
            text.extend(["\n", text_of(body, source)]);
        }
        let titles: Vec<_> = declarations.iter().map(|it| it.name(source)).collect();
        let name = self.names.unique(titles.join("::"));
        Test {
            needs_second_scheme: is_second || !bodies.is_empty(),
            first_digest: (!is_second && !bodies.is_empty()).then_some(first_digest),
            ..Test::new(name, line_of(call), &writer.tokens, text)
        }
    }
}

/// Whether a focus elsewhere keeps this test from running. Inside a focused
/// group, only a narrower focus does. `focused` is in source order.
fn is_eclipsed(path: &[Node<'_>], focused: &[Node<'_>]) -> bool {
    let after = |node: &Node<'_>| focused.partition_point(|f| f.start_byte() <= node.start_byte());
    let is_focused = |node: &&Node<'_>| focused[..after(node)].last() == Some(node);
    match path.iter().rfind(is_focused) {
        Some(nearest) => focused
            .get(after(nearest))
            .is_some_and(|next| next.end_byte() <= nearest.end_byte()),
        None => !focused.is_empty(),
    }
}

/// Runners allow two tests one title. The later ones get `#2`, `#3` and so on.
#[derive(Default)]
struct Names {
    counts: HashMap<String, usize>,
    taken: HashSet<String>,
}

impl Names {
    fn unique(&mut self, title: String) -> String {
        let count = self.counts.entry(title.clone()).or_insert(1);
        let mut name = title.clone();
        while !self.taken.insert(name.clone()) {
            *count += 1;
            name = format!("{title}#{count}");
        }
        name
    }
}
