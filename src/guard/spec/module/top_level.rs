//! What a module declares and exports at its top level.

use std::collections::HashMap;

use tree_sitter::Node;

use crate::syntax::tree::{parts, text_of};

#[derive(Default)]
pub(super) struct TopLevel<'t> {
    pub variables: HashMap<&'t str, Variable<'t>>,
    pub exports: Vec<Node<'t>>,
    /// What was last assigned to `module.exports` or one of its members.
    assigned: HashMap<&'t str, Node<'t>>,
}

pub(super) struct Variable<'t> {
    pub value: Node<'t>,
    pub is_constant: bool,
}

impl<'t> TopLevel<'t> {
    pub(super) fn of(root: Node<'t>, source: &'t str) -> Self {
        let mut top_level = Self::default();
        for statement in parts(root) {
            match statement.kind() {
                "export_statement" => top_level.export(statement, source),
                "expression_statement" => top_level.assign(statement, source),
                _ => drop(top_level.declare(statement, source)),
            }
        }
        top_level.exports.extend(top_level.assigned.values());
        top_level.exports.sort_by_key(|node| node.start_byte());
        top_level
    }

    /// Whether `value` is what a top-level assignment exports.
    pub(super) fn is_exported(&self, value: Node<'t>) -> bool {
        let start = value.start_byte();
        (self
            .exports
            .binary_search_by_key(&start, |node| node.start_byte()))
        .is_ok()
    }

    /// Returns the names that it declares.
    fn declare(&mut self, statement: Node<'t>, source: &'t str) -> Vec<Node<'t>> {
        let is_constant = statement.child(0).is_some_and(|it| it.kind() == "const");
        let mut names = Vec::new();
        for part in parts(statement) {
            let field = |name| part.child_by_field_name(name);
            if let ("variable_declarator", Some(name), Some(value)) =
                (part.kind(), field("name"), field("value"))
            {
                let variable = Variable { value, is_constant };
                self.variables.insert(text_of(name, source), variable);
                names.push(name);
            }
        }
        names
    }

    fn export(&mut self, statement: Node<'t>, source: &'t str) {
        if let Some(declaration) = statement.child_by_field_name("declaration") {
            let names = self.declare(declaration, source);
            self.exports.extend(names);
        } else if statement.child_by_field_name("source").is_none() {
            for part in parts(statement) {
                if part.kind() == "export_clause" {
                    let names = parts(part).into_iter();
                    let names = names.filter_map(|it| it.child_by_field_name("name"));
                    self.exports.extend(names);
                } else {
                    self.exports.push(part);
                }
            }
        }
    }

    fn assign(&mut self, statement: Node<'t>, source: &'t str) {
        let assignment = parts(statement).into_iter().next();
        let assignment = assignment.filter(|it| it.kind() == "assignment_expression");
        let side = |name| assignment?.child_by_field_name(name);
        let (Some(left), Some(right)) = (side("left"), side("right")) else {
            return;
        };
        let target = text_of(left, source);
        if target == "module.exports" {
            self.assigned = HashMap::from([("", right)]);
        } else if let Some(name) = target
            .trim_start_matches("module.")
            .strip_prefix("exports.")
            && !name.contains(['.', '['])
            && !super::DIGESTED.contains(&name)
        {
            self.assigned.insert(name, right);
        }
    }
}

/// The expression inside any parentheses and type assertions.
pub(super) fn unwrapped(node: Node<'_>) -> Node<'_> {
    let inner = match node.kind() {
        "parenthesized_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression" => parts(node).first().copied(),
        "type_assertion" => parts(node).pop(),
        _ => None,
    };
    inner.map_or(node, unwrapped)
}

pub(super) fn is_function(node: Node<'_>) -> bool {
    node.kind().contains("function") || node.kind() == "method_definition"
}
