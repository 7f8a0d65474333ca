//! Picks out the definitions that a runner collects, with the markers that reach them.

use std::collections::{BTreeMap, BTreeSet};

use super::super::tree::{line_of, text_of};
use super::super::{Obstacle, Room, SyntaxError, Test, Tokens};
use super::canonical;
use super::marker::Marker;
use super::namespace::{Definition, Module, Namespace};

/// `only_unittest` says that pytest, unconfigured, passes over a file of this name.
/// `obstacles` are in the way of all its tests.
pub(super) fn tests(
    module: &Module<'_>,
    only_unittest: bool,
    obstacles: &[Obstacle],
) -> Result<Vec<Test>, SyntaxError> {
    let mut collector = Collector {
        module,
        only_unittest,
        found: BTreeMap::new(),
        obstacles: obstacles.to_vec(),
        room: Room::new(),
    };
    collector.namespace(0, "", &[])?;
    let mut tests: Vec<_> = collector.found.into_iter().map(finish).collect();
    tests.sort_by_key(|test| test.line);
    Ok(tests)
}

/// A test under one name. Branches of an `if` may each add a definition to it.
struct Found {
    line: usize,
    tokens: Tokens,
    text: String,
    obstacles: Vec<Obstacle>,
}

fn finish((name, found): (String, Found)) -> Test {
    let text = found.text.trim_end().to_owned();
    Test {
        obstacles: found.obstacles,
        ..Test::new(name, found.line, &found.tokens, text)
    }
}

struct Collector<'m, 't> {
    module: &'m Module<'t>,
    only_unittest: bool,
    found: BTreeMap<String, Found>,
    /// Those of the namespace that is being read.
    obstacles: Vec<Obstacle>,
    room: Room,
}

impl<'m, 't> Collector<'m, 't> {
    /// A namespace, then those that it inherits from.
    fn lineage(&self, namespace: usize) -> Vec<&'m Namespace<'t>> {
        let namespaces = &self.module.namespaces;
        let all = [&namespace]
            .into_iter()
            .chain(&namespaces[namespace].ancestors);
        all.map(|&index| &namespaces[index]).collect()
    }

    fn namespace(
        &mut self,
        namespace: usize,
        prefix: &str,
        outer: &[Marker],
    ) -> Result<(), SyntaxError> {
        let lineage = self.lineage(namespace);
        if lineage.iter().find_map(|namespace| namespace.enabled) == Some(false) {
            return Ok(());
        }
        let mut around = outer.to_vec();
        around.extend(
            lineage
                .iter()
                .flat_map(|namespace| &namespace.markers)
                .cloned(),
        );
        let unread = self.only_unittest && foreign_bases(&lineage).is_empty();
        let unread =
            unread.then(|| Marker::fact("file", "pytest does not read a file of this name"));
        let mut seen = BTreeSet::new();
        for (depth, owner) in lineage.iter().enumerate() {
            for (name, definitions) in owner.names.iter().filter(|(name, _)| seen.insert(**name)) {
                let changes = lineage[..depth]
                    .iter()
                    .filter_map(|heir| heir.member_markers.get(name));
                for definition in definitions {
                    let markers = around.iter().chain(changes.clone().flatten());
                    let markers = markers.chain(&definition.markers);
                    let full = format!("{prefix}{name}");
                    match definition.class {
                        Some(class) if depth == 0 => {
                            if let Some(own) = self.class_markers(name, class) {
                                let markers: Vec<_> = markers.cloned().chain(own).collect();
                                let outer = self.obstacles.len();
                                self.obstacles.extend(self.uncollected(class));
                                self.namespace(class, &format!("{full}::"), &markers)?;
                                self.obstacles.truncate(outer);
                            }
                        }
                        None if name.starts_with("test") && !definition.is_fixture => {
                            self.test(full, definition, markers.chain(&unread))?;
                        }
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }

    /// What makes runners collect a class, or `None` if they do not.
    fn class_markers(&self, name: &str, class: usize) -> Option<Vec<Marker>> {
        let lineage = self.lineage(class);
        let bases = foreign_bases(&lineage);
        let base = |base: &&str| Marker::fact(base, &format!("its class derives from {base}"));
        let mut markers: Vec<_> = bases.iter().map(base).collect();
        let has = |member| {
            lineage.iter().any(|namespace| {
                namespace.names.contains_key(member)
                    || namespace.member_markers.contains_key(member)
            })
        };
        let named = name.starts_with("Test")
            || lineage
                .iter()
                .any(|namespace| namespace.enabled == Some(true));
        let plain = named && !has("__init__") && !has("__new__");
        if plain || bases.iter().any(|base| base.ends_with("TestCase")) {
            return Some(markers);
        }
        // Whether a base from another file is a TestCase cannot be told from here.
        markers.push(Marker::fact(
            "class",
            "its class is collected only if it is a TestCase",
        ));
        (!bases.is_empty()).then_some(markers)
    }

    /// Why runners pass over a class that looks like one of tests.
    fn uncollected(&self, class: usize) -> Option<Obstacle> {
        let (lineage, source) = (self.lineage(class), self.module.source);
        let mut seen = BTreeSet::new();
        let members = lineage.iter().flat_map(|namespace| &namespace.names);
        let members = members.filter(|(name, _)| seen.insert(**name));
        let is_abstract = |it: &Definition<'_>| {
            let mut decorators = super::parts(it.node)
                .into_iter()
                .filter(|it| it.kind() == "decorator");
            decorators.any(|it| text_of(it, source).contains("abstract"))
        };
        if members.flat_map(|(_, all)| all).any(is_abstract) {
            return Some(Obstacle::fact("abstract", "its class is abstract"));
        }
        // `TestCase = object`, in place of the import.
        let module = &self.module.namespaces[0];
        let is_replaced =
            |base: &&str| base.ends_with("TestCase") && module.assigned.contains(base);
        let replaced = foreign_bases(&lineage).into_iter().find(is_replaced)?;
        Some(Obstacle::fact(
            "base",
            &format!("its base {replaced} is assigned another value"),
        ))
    }

    fn test<'a>(
        &mut self,
        name: String,
        definition: &Definition<'_>,
        markers: impl Iterator<Item = &'a Marker>,
    ) -> Result<(), SyntaxError> {
        let (node, source) = (definition.node, self.module.source);
        let beside = name.len() + size_of_val(&self.obstacles[..]);
        let found = self.found.entry(name).or_insert_with(|| Found {
            line: line_of(node),
            tokens: Tokens::default(),
            text: String::new(),
            obstacles: self.obstacles.clone(),
        });
        let before = found.text.len();
        for marker in markers {
            found.tokens.open();
            found.tokens.extend(&marker.tokens);
            found.tokens.close();
            found.text.extend([&marker.text, "\n"]);
        }
        found.tokens.extend(&canonical::tokens(&[node], source));
        let indentation = " ".repeat(node.start_position().column);
        found
            .text
            .extend([&indentation, text_of(node, source), "\n"]);
        self.room
            .take(found.text.len() - before + beside, found.line)
    }
}

fn foreign_bases<'t>(lineage: &[&Namespace<'t>]) -> BTreeSet<&'t str> {
    lineage
        .iter()
        .flat_map(|namespace| &namespace.foreign_bases)
        .copied()
        .collect()
}
