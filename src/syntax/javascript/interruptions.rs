//! Statements beside a test that can keep it from running: early exits, hooks
//! that skip, and new meanings for the runner's names.

use std::collections::HashSet;

use tree_sitter::Node;

use super::call::{Declaration, is_runner_name};
use super::marker::{Marker, step};
use super::{bare, field, is_function, parts, string_value, walk};
use crate::syntax::tree::text_of;

const HOOKS: &[&str] = &["before", "beforeAll", "beforeEach", "setup", "suiteSetup"];

/// Which tests of a block a statement affects.
#[derive(Clone, Copy)]
pub(super) enum Reach<'s> {
    Block,
    After(usize),
    UsersOf(&'s str),
}

pub(super) fn interruptions<'s>(
    block: Node<'_>,
    source: &'s str,
    holders: &HashSet<Node<'_>>,
) -> Vec<(Reach<'s>, Marker)> {
    let mut found = Vec::new();
    walk(block, |node, path| {
        let is_hook = is_hook(node, source);
        let effect = if is_hook {
            can_skip(node, source).then(|| (Reach::Block, Marker::code(&[node], source)))
        } else {
            exit(node, path, source).or_else(|| redefinition(node, path, source))
        };
        if let Some((reach, marker)) = effect {
            let conditions = path.windows(2).filter(|pair| is_conditional(pair[0]));
            let conditions = conditions.filter_map(|pair| step(pair[0], pair[1], source, holders));
            found.extend(conditions.chain([marker]).map(|marker| (reach, marker)));
        }
        !is_hook && !is_function(node) && Declaration::read(node, source).is_none()
    });
    found
}

fn is_loop(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "for_statement" | "for_in_statement" | "while_statement" | "do_statement"
    )
}

fn is_conditional(node: Node<'_>) -> bool {
    is_loop(node)
        || matches!(
            node.kind(),
            "if_statement"
                | "else_clause"
                | "switch_statement"
                | "switch_case"
                | "catch_clause"
                | "binary_expression"
                | "ternary_expression"
        )
}

/// The object and the method of `object.method()`. A plain function has no object.
fn called<'s>(node: Node<'_>, source: &'s str) -> Option<(&'s str, &'s str)> {
    let callee = bare(field(node, "function")?);
    Some(
        match field(callee, "object").zip(field(callee, "property")) {
            Some((object, method)) => (text_of(bare(object), source), text_of(method, source)),
            None => ("", text_of(callee, source)),
        },
    )
}

fn is_hook(node: Node<'_>, source: &str) -> bool {
    called(node, source)
        .is_some_and(|(on, name)| matches!(on, "" | "test") && HOOKS.contains(&name))
}

/// Whether a hook skips through `this` or its context. `cursor.skip(10)` does not.
fn can_skip(hook: Node<'_>, source: &str) -> bool {
    let (mut contexts, mut skips) = (vec!["", "this"], false);
    walk(hook, |node, path| {
        // The hook's call, its arguments, the callback.
        if path.len() == 3 && is_function(node) {
            let listed = || parts(field(node, "parameters")?).first().copied();
            let first = field(node, "parameter").or_else(listed);
            contexts.extend(first.map(|p| text_of(field(p, "pattern").unwrap_or(p), source)));
        }
        let has_no_arguments =
            || field(node, "arguments").is_some_and(|list| parts(list).is_empty());
        skips |= match called(node, source) {
            Some(("process", "exit") | ("", "pending")) => true,
            Some((on, "skip" | "todo")) => contexts.contains(&on) || has_no_arguments(),
            _ => false,
        };
        !skips
    });
    skips
}

fn exit<'s>(node: Node<'_>, path: &[Node<'_>], source: &str) -> Option<(Reach<'s>, Marker)> {
    let after = Reach::After(node.end_byte());
    let ends_here =
        |n: &Node<'_>| is_loop(*n) || node.kind() == "break_statement" && n.kind() == "switch_body";
    let reach = match node.kind() {
        "return_statement" | "throw_statement" => {
            // What it returns may be another test.
            let keyword = node.child(0)?;
            return Some((after, Marker::code(&[keyword], source)));
        }
        "break_statement" | "continue_statement" => {
            let label = field(node, "label").map(|label| text_of(label, source));
            let is_target = |n: &Node<'_>| match label {
                Some(_) => {
                    n.kind() == "labeled_statement"
                        && field(*n, "label").map(|l| text_of(l, source)) == label
                }
                None => ends_here(n),
            };
            (!path.iter().any(is_target)).then_some(after)?
        }
        "assignment_expression" => {
            let target = field(node, "left")?;
            let is_pending = field(target, "object")?.kind() == "this"
                && text_of(field(target, "property")?, source) == "pending";
            is_pending.then_some(Reach::Block)?
        }
        // Runners start the tests only after the whole file has loaded.
        _ => matches!(
            called(node, source)?,
            ("process", "exit") | ("this", "skip")
        )
        .then_some(Reach::Block)?,
    };
    Some((reach, Marker::code(&[node], source)))
}

/// `const it = xit`, `import { skip as test }` and their like. Taking a name
/// unchanged from a package is what every test file does, and does not count.
fn redefinition<'s>(
    node: Node<'_>,
    path: &[Node<'_>],
    source: &'s str,
) -> Option<(Reach<'s>, Marker)> {
    let (target, is_plain) = match node.kind() {
        "variable_declarator" => (field(node, "name")?, takes_from_package(node, source)),
        "assignment_expression" => (assigned(field(node, "left")?, source), false),
        "function_declaration" => (field(node, "name")?, false),
        "import_specifier" => (field(node, "alias")?, false),
        "pair_pattern" => (field(node, "value")?, false),
        "shorthand_property_identifier_pattern" => {
            let declarator = path.iter().rfind(|n| n.kind() == "variable_declarator");
            let value = declarator.and_then(|declarator| field(*declarator, "value"));
            let object = value.map(bare).filter(|value| value.kind() == "object")?;
            let name = text_of(node, source);
            return is_runner_name(name)
                .then(|| (Reach::UsersOf(name), Marker::code(&[object], source)));
        }
        _ => return None,
    };
    let name = text_of(target, source);
    let is_local = path.iter().skip(1).any(|n| n.kind() == "statement_block")
        && matches!(node.kind(), "variable_declarator" | "pair_pattern");
    (is_runner_name(name) && !is_plain && !is_local)
        .then(|| (Reach::UsersOf(name), Marker::code(&[node], source)))
}

/// `globalThis.it` is `it`.
fn assigned<'t>(target: Node<'t>, source: &str) -> Node<'t> {
    let object = field(target, "object").map(|object| text_of(object, source));
    let is_global = matches!(object, Some("global" | "globalThis" | "window"));
    field(target, "property")
        .filter(|_| is_global)
        .unwrap_or(target)
}

/// `test = require("node:test")`, or `it = require("mocha").it`.
fn takes_from_package(declarator: Node<'_>, source: &str) -> bool {
    let text = |node, name| field(node, name).map(|node| text_of(node, source));
    let package = || {
        let mut value = bare(field(declarator, "value")?);
        if text(value, "property") == text(declarator, "name") {
            value = bare(field(value, "object")?);
        }
        let argument = *parts(field(value, "arguments")?).first()?;
        string_value(bare(argument), source).filter(|_| text(value, "function") == Some("require"))
    };
    package().is_some_and(|name| !name.starts_with(['.', '/']))
}
