//! Finds code that changes an object or a list after it was written down.

use std::collections::{HashMap, HashSet};

use tree_sitter::Node;

use super::top_level::{TopLevel, is_function, unwrapped};
use crate::syntax::tree::{line_of, parts, text_of};

const CHANGES_RECEIVER: &[&str] = &[
    "copyWithin",
    "fill",
    "pop",
    "push",
    "reverse",
    "shift",
    "sort",
    "splice",
    "unshift",
];

const CHANGES_ARGUMENT: &[&str] = &[
    "Object.assign",
    "Object.defineProperties",
    "Object.defineProperty",
    "Reflect.defineProperty",
    "Reflect.deleteProperty",
    "Reflect.set",
];

/// The name under which changes to a CommonJS module's exports are kept.
pub(super) const EXPORTS: &str = "exports";

/// How many names for one value are followed.
const MAX_ALIASES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Mutation<'t> {
    pub line: usize,
    /// The one member that it changes, if that can be told.
    pub key: Option<&'t str>,
}

/// The mutations of each top-level variable.
pub(super) type Mutations<'t> = HashMap<&'t str, Vec<Mutation<'t>>>;

pub(super) fn find<'t>(root: Node<'t>, top_level: &TopLevel<'t>, source: &'t str) -> Mutations<'t> {
    let mut search = Search {
        top_level,
        source,
        locals: Vec::new(),
        found: HashMap::new(),
    };
    search.visit(root);
    search.found
}

struct Search<'a, 't> {
    top_level: &'a TopLevel<'t>,
    source: &'t str,
    /// The names that each enclosing function declares.
    locals: Vec<HashSet<&'t str>>,
    found: Mutations<'t>,
}

impl<'t> Search<'_, 't> {
    fn visit(&mut self, node: Node<'t>) {
        let outer = self.locals.len();
        if is_function(node) {
            let mut names = HashSet::new();
            self.declared(node, false, &mut names);
            self.locals.push(names);
        }
        for target in self.targets(node) {
            self.record(target);
        }
        parts(node).into_iter().for_each(|part| self.visit(part));
        self.locals.truncate(outer);
    }

    fn declared(&self, node: Node<'t>, binds: bool, names: &mut HashSet<&'t str>) {
        if binds && node.kind().contains("identifier") {
            names.insert(text_of(node, self.source));
        }
        let binders = ["parameters", "parameter", "name"].map(|it| node.child_by_field_name(it));
        for part in parts(node).into_iter().filter(|part| !is_function(*part)) {
            self.declared(part, binds || binders.contains(&Some(part)), names);
        }
    }

    /// The expressions whose values `node` changes.
    fn targets(&self, node: Node<'t>) -> Vec<Node<'t>> {
        let field = |name| node.child_by_field_name(name);
        let target = match node.kind() {
            "assignment_expression" | "augmented_assignment_expression" => {
                let exports = field("right").is_some_and(|it| self.top_level.is_exported(it));
                field("left").filter(|_| !exports)
            }
            "update_expression" => field("argument"),
            "unary_expression" if field("operator").is_some_and(|it| it.kind() == "delete") => {
                field("argument")
            }
            "call_expression" => self.changed_by_call(node),
            "array_pattern" => return parts(node),
            "pair_pattern" => field("value"),
            _ => None,
        };
        target.into_iter().collect()
    }

    fn changed_by_call(&self, call: Node<'t>) -> Option<Node<'t>> {
        let function = call.child_by_field_name("function")?;
        let method = text_of(function.child_by_field_name("property")?, self.source);
        if CHANGES_ARGUMENT.contains(&text_of(function, self.source)) {
            parts(call.child_by_field_name("arguments")?)
                .first()
                .copied()
        } else if CHANGES_RECEIVER.contains(&method) {
            function.child_by_field_name("object")
        } else {
            None
        }
    }

    fn record(&mut self, target: Node<'t>) {
        let line = line_of(target);
        let mut place = self.place(target, None);
        place.take_if(|(name, _)| self.locals.iter().any(|names| names.contains(name)));
        for _ in 0..MAX_ALIASES {
            let Some((name, key)) = place else { return };
            let mutations = self.found.entry(name).or_default();
            mutations.push(Mutation { line, key });
            let variable = self.top_level.variables.get(name);
            place = variable.and_then(|variable| {
                let held = || self.place(self.member(variable.value, key?)?, None);
                self.place(variable.value, key).or_else(held)
            });
        }
    }

    /// What an object literal gives for `key`, which may be another variable's value.
    fn member(&self, object: Node<'t>, key: &str) -> Option<Node<'t>> {
        parts(unwrapped(object))
            .into_iter()
            .rev()
            .find_map(|member| {
                let field = |name| member.child_by_field_name(name).unwrap_or(member);
                (text_of(field("key"), self.source) == key).then(|| field("value"))
            })
    }

    /// The variable that a path such as `a.b[0]` starts at, and its first key.
    fn place(&self, path: Node<'t>, key: Option<&'t str>) -> Option<(&'t str, Option<&'t str>)> {
        let path = unwrapped(path);
        match text_of(path, self.source) {
            "module.exports" => Some((EXPORTS, key)),
            name if matches!(path.kind(), "identifier" | "shorthand_property_identifier") => {
                Some((name, key))
            }
            _ => {
                let key = path.child_by_field_name("property");
                let key = key.map(|key| text_of(key, self.source));
                self.place(path.child_by_field_name("object")?, key)
            }
        }
    }
}
