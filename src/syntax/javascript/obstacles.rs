//! What keeps a test from running, and is not among the markers in its digest.

use std::collections::HashMap;

use tree_sitter::Node;

use super::canonical::Writer;
use super::derived::Derived;
use super::{field, is_function, walk};
use crate::syntax::Obstacle;
use crate::syntax::tree::text_of;

pub(super) struct Obstacles<'t> {
    /// Where each function first waits. Empty for a runner that waits for a group.
    waits: HashMap<Node<'t>, usize>,
    /// The skips that hold for all tests in a function, or in the file.
    skips: HashMap<Node<'t>, Vec<Obstacle>>,
}

impl<'t> Obstacles<'t> {
    pub(super) fn read(
        root: Node<'t>,
        source: &str,
        derived: &Derived<'t, '_>,
        waits_for_groups: bool,
    ) -> Self {
        let (mut waits, mut skips) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        walk(root, |node, path| {
            let mut functions = (0..path.len()).rev().filter(|&it| is_function(path[it]));
            let is_wait = node.kind() == "await_expression"
                || node.kind() == "for_in_statement"
                    && node.child(1).is_some_and(|it| it.kind() == "await");
            if is_wait
                && !waits_for_groups
                && let Some(function) = functions.next()
            {
                waits.entry(path[function]).or_insert(node.start_byte());
            } else if node.kind() == "call_expression" && derived.skips_its_group(node).is_some() {
                // A skip in a hook holds for the hook's group.
                let is_hook = |&at: &usize| {
                    let callee = at.checked_sub(2).and_then(|it| field(path[it], "function"));
                    callee.is_some_and(|it| text_of(it, source).contains("before"))
                };
                let group = functions
                    .find(|it| !is_hook(it))
                    .map_or(root, |it| path[it]);
                let mut writer = Writer::new(source);
                writer.code(node);
                let text = format!("{} holds for its group", writer.plain);
                skips
                    .entry(group)
                    .or_default()
                    .push(Obstacle::code(&writer.tokens, &text));
            }
            true
        });
        Self { waits, skips }
    }

    /// Those of the test at the end of `path`.
    pub(super) fn of(&self, path: &[Node<'t>]) -> Vec<Obstacle> {
        let skips = path.iter().filter_map(|node| self.skips.get(node));
        let mut found: Vec<_> = skips.flatten().cloned().collect();
        let start = path.last().map_or(0, Node::start_byte);
        // In `await test(…)`, the test is declared before the wait.
        let is_own = |wait: usize| {
            path.iter()
                .any(|it| it.start_byte() == wait && it.kind() == "await_expression")
        };
        let mut waits = path.iter().filter_map(|node| self.waits.get(node));
        if waits.any(|&wait| wait < start && !is_own(wait)) {
            let text = "it is declared after an await, when Jest and Mocha no longer collect tests";
            found.push(Obstacle::fact("await", text));
        }
        found
    }
}
