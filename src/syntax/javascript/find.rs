//! Collects a file's tests, names them and digests them.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::call::Declaration;
use super::canonical::Writer;
use super::marker::Marker;
use super::surroundings::Surroundings;
use super::walk;
use crate::syntax::Test;
use crate::syntax::tree::{line_of, text_of};

pub(super) fn tests(root: Node<'_>, source: &str) -> Vec<Test> {
    let (mut found, mut focused) = (Vec::new(), Vec::new());
    walk(root, |node, path| {
        let Some(declaration) = Declaration::read(node, source) else {
            return true;
        };
        if declaration.is_focused(source) {
            focused.push(node);
        }
        if !declaration.callee.is_group {
            found.push((node, path.to_vec()));
        }
        // Subtests are part of their parent.
        declaration.callee.is_group
    });
    let paths = found.iter().map(|(_, path)| &path[..]);
    let mut surroundings = Surroundings::new(root, source, paths);
    let (mut tests, mut names) = (Vec::new(), Names::default());
    for (call, path) in &found {
        let Some(mut markers) = surroundings.of(path) else {
            continue;
        };
        if is_eclipsed(path, &focused) {
            markers.push(Marker::word("only", "another test in this file is focused"));
        }
        let declarations = path.iter().filter_map(|n| Declaration::read(*n, source));
        let titles: Vec<String> = declarations.map(|each| each.name(source)).collect();
        tests.push(test(
            names.unique(titles.join("::")),
            *call,
            &markers,
            source,
        ));
    }
    tests
}

fn test(name: String, call: Node<'_>, markers: &[Marker], source: &str) -> Test {
    let (mut writer, mut text) = (Writer::new(source), String::new());
    writer.tokens.open();
    for marker in markers {
        writer.tokens.string(marker.digest);
        text += &format!("// {}\n", marker.text);
    }
    writer.tokens.close();
    writer.code(call);
    Test {
        name,
        line: line_of(call),
        digest: writer.tokens.digest(),
        text: text + text_of(call, source),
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
