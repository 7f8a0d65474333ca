//! Picks out the definitions that a runner collects, with the markers that reach them.

use std::collections::{BTreeMap, BTreeSet};

use super::super::tree::{error_at, line_of, text_of};
use super::super::{SyntaxError, Test, Tokens};
use super::canonical;
use super::marker::Marker;
use super::namespace::{Definition, Module, Namespace};

/// The most bytes that inheritance and markers may expand a file's tests to.
const MAX_TEXT: usize = 64 << 20;

/// `only_unittest` says that pytest, unconfigured, passes over a file of this name.
pub(super) fn tests(module: &Module<'_>, only_unittest: bool) -> Result<Vec<Test>, SyntaxError> {
    let mut collector = Collector {
        module,
        only_unittest,
        found: BTreeMap::new(),
        size: 0,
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
}

fn finish((name, found): (String, Found)) -> Test {
    Test {
        name,
        line: found.line,
        digest: found.tokens.digest(),
        text: found.text.trim_end().to_owned(),
    }
}

struct Collector<'m, 't> {
    module: &'m Module<'t>,
    only_unittest: bool,
    found: BTreeMap<String, Found>,
    size: usize,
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
                                self.namespace(class, &format!("{full}::"), &markers)?;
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

    fn test<'a>(
        &mut self,
        name: String,
        definition: &Definition<'_>,
        markers: impl Iterator<Item = &'a Marker>,
    ) -> Result<(), SyntaxError> {
        let (node, source) = (definition.node, self.module.source);
        let found = self.found.entry(name).or_insert_with(|| Found {
            line: line_of(node),
            tokens: Tokens::default(),
            text: String::new(),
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
        self.size += found.text.len() - before;
        if self.size > MAX_TEXT {
            let problem = format!("the tests come to more than the limit of {MAX_TEXT} bytes");
            return Err(error_at(node, &problem));
        }
        Ok(())
    }
}

fn foreign_bases<'t>(lineage: &[&Namespace<'t>]) -> BTreeSet<&'t str> {
    lineage
        .iter()
        .flat_map(|namespace| &namespace.foreign_bases)
        .copied()
        .collect()
}
