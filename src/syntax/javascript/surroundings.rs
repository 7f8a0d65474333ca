//! Collects the markers between the top of a file and a test.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::call::{Declaration, is_runner_name};
use super::interruptions::{Reach, interruptions};
use super::marker::{Marker, step};
use super::{bare, field, is_function, walk};
use crate::syntax::tree::{children, text_of};

/// How many uses of a function that leads to tests are looked at, and through how many functions.
const FOLLOWED_USES: usize = 32;

pub(super) struct Surroundings<'t, 's> {
    root: Node<'t>,
    source: &'s str,
    /// The tests, and every node with a test inside.
    holders: HashSet<Node<'t>>,
    steps: HashMap<Node<'t>, Option<Marker>>,
    blocks: HashMap<Node<'t>, Vec<(Reach<'s>, Marker)>>,
    /// The paths to the mentions of each function, if any function holds tests.
    mentions: HashMap<&'s str, Vec<Vec<Node<'t>>>>,
    /// The markers on the way to each function's uses. `None` if unused, or still being searched.
    uses: HashMap<Node<'t>, Option<Vec<Marker>>>,
}

impl<'t, 's> Surroundings<'t, 's> {
    pub(super) fn new<'p>(
        root: Node<'t>,
        source: &'s str,
        tests: impl Iterator<Item = &'p [Node<'t>]>,
    ) -> Self
    where
        't: 'p,
    {
        let mut surroundings = Self {
            root,
            source,
            holders: tests.flatten().copied().collect(),
            steps: HashMap::new(),
            blocks: HashMap::new(),
            mentions: HashMap::new(),
            uses: HashMap::new(),
        };
        surroundings.find_mentions();
        surroundings
    }

    /// The markers of the test at the end of `path`, or `None` if it is in a
    /// function that nothing uses.
    pub(super) fn of(&mut self, path: &[Node<'t>]) -> Option<Vec<Marker>> {
        self.reach(path, 0, false)
    }

    /// As [`Self::of`], but a function in an exported variable needs no use in this file.
    pub(super) fn of_exported(&mut self, path: &[Node<'t>]) -> Option<Vec<Marker>> {
        self.reach(path, 0, true)
    }

    fn reach(&mut self, path: &[Node<'t>], depth: usize, exports: bool) -> Option<Vec<Marker>> {
        let mut markers = self.along(path);
        for (at, pair) in path.windows(2).enumerate() {
            if pair[0].kind() != "export_statement"
                && let Some(name) = function_name(pair[1])
            {
                let uses = self.uses(text_of(name, self.source), pair[1], depth);
                // Code in another file may call a method, or a function that only passes the call on.
                let is_method = name.kind() == "property_identifier";
                let unused = || vec![Marker::word("unused", "// nothing here calls this")];
                let is_exported = exports
                    && pair[1].kind() == "variable_declarator"
                    && path[..at].last().map(Node::kind) == Some("export_statement");
                let may_be_used = is_method || is_exported || depth > 0;
                markers.extend(uses.or_else(|| may_be_used.then(unused))?);
            }
        }
        Some(markers)
    }

    fn find_mentions(&mut self) {
        if !self
            .holders
            .iter()
            .any(|node| function_name(*node).is_some())
        {
            return;
        }
        walk(self.root, |node, _| {
            let name = function_name(node).map(|name| text_of(name, self.source));
            self.mentions.extend(name.map(|name| (name, Vec::new())));
            true
        });
        walk(self.root, |node, path| {
            let is_use = match (node.kind(), path) {
                (_, [.., parent, _]) if parent.kind() == "expression_statement" => false,
                ("property_identifier", [.., parent, _]) => parent.kind() == "member_expression",
                (kind, _) => matches!(kind, "identifier" | "shorthand_property_identifier"),
            };
            if is_use
                && let Some(paths) = self.mentions.get_mut(text_of(node, self.source))
                && paths.len() < FOLLOWED_USES
            {
                paths.push(path.to_vec());
            }
            true
        });
    }

    fn uses(&mut self, name: &str, definition: Node<'t>, depth: usize) -> Option<Vec<Marker>> {
        if depth == FOLLOWED_USES {
            return None;
        }
        if !self.uses.contains_key(&definition) {
            self.uses.insert(definition, None);
            let found = self.find_uses(name, definition, depth);
            self.uses.insert(definition, found);
        }
        self.uses[&definition].clone()
    }

    /// One use that is sure to happen is enough. Otherwise all conditions count.
    fn find_uses(&mut self, name: &str, definition: Node<'t>, depth: usize) -> Option<Vec<Marker>> {
        let (mut all, mut seen) = (None, HashSet::new());
        let is_method = function_name(definition)?.kind() == "property_identifier";
        for mut path in self.mentions.get(name)?.clone() {
            let is_member = path
                .pop_if(|it| it.kind() == "property_identifier")
                .is_some();
            if is_member != is_method || path.contains(&definition) {
                continue;
            }
            if matches!(path[..], [.., call, _] if call.kind() == "call_expression") {
                path.pop();
            }
            let markers = self.reach(&path, depth + 1, false)?;
            if markers.is_empty() {
                return Some(markers);
            }
            let new = markers
                .into_iter()
                .filter(|marker| seen.insert(marker.digest));
            all.get_or_insert_with(Vec::new).extend(new);
        }
        all
    }

    fn along(&mut self, path: &[Node<'t>]) -> Vec<Marker> {
        let source = self.source;
        let declarations: Vec<_> = path.iter().map(|n| Declaration::read(*n, source)).collect();
        let is_used = |name: &str| declarations.iter().flatten().any(|d| d.callee.root == name);
        let (mut markers, mut in_group_call) = (Vec::new(), false);
        for (pair, declaration) in path.windows(2).zip(&declarations) {
            let (node, child) = (pair[0], pair[1]);
            if let Some(group) = declaration {
                let marker = self.steps.entry(child);
                markers.extend(
                    marker
                        .or_insert_with(|| group_marker(node, group, source))
                        .clone(),
                );
                in_group_call = true;
                continue;
            }
            if is_block(node) {
                let holders = &self.holders;
                let all = self.blocks.entry(node);
                let all = all.or_insert_with(|| interruptions(node, source, holders));
                let reaching = all.iter().filter(|(reach, _)| match reach {
                    Reach::Block => true,
                    Reach::After(byte) => *byte <= child.start_byte(),
                    Reach::UsersOf(name) => is_used(name),
                });
                markers.extend(reaching.map(|(_, marker)| marker.clone()));
            }
            if in_group_call && (is_function(node) || node.kind() == "arguments") {
                in_group_call = !is_function(node);
            } else {
                let marker = self.steps.entry(child);
                let marker = marker.or_insert_with(|| step(node, child, source, &self.holders));
                markers.extend(marker.clone());
            }
        }
        markers
    }
}

fn is_block(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "program" | "statement_block" | "switch_case" | "switch_default"
    )
}

fn function_name(node: Node<'_>) -> Option<Node<'_>> {
    let defines_one = match node.kind() {
        "function_declaration" | "generator_function_declaration" | "method_definition" => true,
        "variable_declarator" => field(node, "value").map(bare).is_some_and(is_function),
        _ => false,
    };
    field(node, "name").filter(|_| defines_one)
}

/// A group's modifiers and options. A plain group has no marker, so tests can
/// move between groups.
fn group_marker(call: Node<'_>, group: &Declaration<'_, '_>, source: &str) -> Option<Marker> {
    let mut nodes = Vec::from_iter(field(call, "function").filter(|_| group.callee.is_marked));
    for &argument in &group.rest {
        match argument.kind() {
            // A generator's body does not run when it is called.
            "generator_function" => {
                nodes.extend(children(argument).iter().find(|n| n.kind() == "*"))
            }
            "identifier" | "call_expression" if group.rest.len() == 1 => {}
            _ if is_function(argument) => nodes.extend(runner_parameters(argument, source)),
            _ => nodes.push(argument),
        }
    }
    (!nodes.is_empty()).then(|| Marker::code(&nodes, source))
}

/// Parameters that hide one of the runner's functions.
fn runner_parameters<'t>(callback: Node<'t>, source: &str) -> Vec<Node<'t>> {
    let mut found = Vec::new();
    if let Some(list) = field(callback, "parameters").or_else(|| field(callback, "parameter")) {
        walk(list, |node, _| {
            if node.child_count() == 0 && is_runner_name(text_of(node, source)) {
                found.push(node);
            }
            true
        });
    }
    found
}
