//! Tests that only the second scheme finds: those declared through a function that was
//! derived from the runner's, and forms such as `test.fixme(…)` and `it.only(check)`.

use std::collections::HashMap;

use tree_sitter::Node;

use super::call::{Callee, Declaration, is_runner_name};
use super::{bare, field, is_function, parts, walk};
use crate::syntax::tree::text_of;

const GROUPS: &[&str] = &["describe", "suite"];

/// Members that neither declare a test nor modify one.
const OTHER_MEMBERS: &[&str] = &[
    "afterAll",
    "afterEach",
    "aroundAll",
    "aroundEach",
    "beforeAll",
    "beforeEach",
    "bind",
    "call",
    "configure",
    "extend",
    "on",
    "override",
    "scoped",
    "step",
    "use",
];

/// The names in a file that declare tests or groups, beside the runner's own.
pub(super) struct Derived<'t, 's> {
    source: &'s str,
    names: HashMap<&'s str, Origin<'t>>,
    /// The definitions of each named function.
    pub functions: HashMap<&'s str, Vec<Node<'t>>>,
}

#[derive(Clone, Copy, Default)]
struct Origin<'t> {
    is_group: bool,
    /// Its value, if that may skip or focus, as in `const maybe = it.skipIf(slow)`.
    marker: Option<Node<'t>>,
}

impl<'t, 's> Derived<'t, 's> {
    pub(super) fn read(root: Node<'t>, source: &'s str) -> Self {
        let mut derived = Self {
            source,
            names: HashMap::new(),
            functions: HashMap::new(),
        };
        walk(root, |node, _| {
            derived.learn(node);
            true
        });
        derived
    }

    fn learn(&mut self, node: Node<'t>) -> Option<()> {
        let source = self.source;
        let name = text_of(field(node, "name")?, source);
        match node.kind() {
            "function_declaration" => self.functions.entry(name).or_default().push(node),
            "import_specifier" => {
                let local = field(node, "alias").map_or(name, |it| text_of(it, source));
                if is_runner_name(name) || name.ends_with("Test") || name.ends_with("It") {
                    let is_group = GROUPS.contains(&name);
                    self.names.insert(
                        local,
                        Origin {
                            is_group,
                            marker: None,
                        },
                    );
                }
            }
            "variable_declarator" => {
                let value = bare(field(node, "value")?);
                if is_function(value) {
                    self.functions.entry(name).or_default().push(node);
                }
                match self.origin(value) {
                    Some(origin) => self.names.insert(name, origin),
                    None => self.names.remove(name),
                };
            }
            _ => {}
        }
        Some(())
    }

    fn origin(&self, value: Node<'t>) -> Option<Origin<'t>> {
        if value.kind() == "ternary_expression" {
            let branch = |name| self.origin(bare(field(value, name)?));
            let origin = branch("consequence").or_else(|| branch("alternative"))?;
            return Some(Origin {
                marker: Some(value),
                ..origin
            });
        }
        let (root, members) = chain(value, self.source)?;
        if root == "mergeTests" {
            return Some(Origin::default());
        }
        let origin = self.named(root)?;
        // `const result = test("a", …)` declares one, and derives nothing.
        if Declaration::read(value, self.source).is_some()
            || members.is_empty() && value.kind() == "call_expression"
        {
            return None;
        }
        let is_plain = members
            .iter()
            .all(|it| *it == "extend" || GROUPS.contains(it));
        Some(Origin {
            is_group: origin.is_group || members.iter().any(|it| GROUPS.contains(it)),
            marker: if is_plain { origin.marker } else { Some(value) },
        })
    }

    fn named(&self, name: &str) -> Option<Origin<'t>> {
        let own = Callee::named(name).map(|it| Origin {
            is_group: it.is_group,
            marker: None,
        });
        own.or_else(|| self.names.get(name).copied())
    }

    /// Reads a call that the first scheme does not. Also gives what marks its function.
    pub(super) fn declaration(
        &self,
        call: Node<'t>,
    ) -> Option<(Declaration<'t, 's>, Option<Node<'t>>)> {
        let arguments = field(call, "arguments").filter(|it| it.kind() == "arguments")?;
        let (root, members) = chain(field(call, "function")?, self.source)?;
        let origin = self.named(root)?;
        let last = members.last();
        if last.is_some_and(|it| OTHER_MEMBERS.contains(it)) {
            return None;
        }
        let mut rest: Vec<_> = parts(arguments).into_iter().map(bare).collect();
        let is_body = |node: &Node<'_>| {
            is_function(*node) || self.functions.contains_key(text_of(*node, self.source))
        };
        let is_focused = members.contains(&"only");
        let is_titled = rest.len() > 1 && !is_function(rest[0]);
        let is_lone_name = matches!(rest[..], [only] if only.kind() == "identifier")
            && is_runner_name(root)
            && (is_focused || members.is_empty() && is_body(&rest[0]));
        if !(is_titled && rest[1..].iter().any(is_body) || is_lone_name) {
            return None;
        }
        let title = Some(rest[0]);
        rest.drain(..usize::from(is_titled));
        let callee = Callee {
            root,
            is_group: origin.is_group || members.iter().any(|it| GROUPS.contains(it)),
            is_marked: !members.is_empty(),
            is_focused,
        };
        Some((
            Declaration {
                callee,
                title,
                rest,
            },
            origin.marker,
        ))
    }

    /// Whether this is Playwright's `test.skip()` or one of its like, which holds for a whole group.
    pub(super) fn skips_its_group(&self, call: Node<'t>) -> Option<()> {
        let (root, members) = chain(field(call, "function")?, self.source)?;
        self.named(root)?;
        let is_text = |node: &Node<'_>| matches!(node.kind(), "string" | "template_string");
        let arguments = parts(field(call, "arguments")?);
        let has_no_title = match &arguments[..] {
            [] => true,
            [only] => !is_text(only) && !is_function(*only),
            [first, .., last] => !is_text(first) && is_text(last),
        };
        (matches!(members[..], ["skip" | "fixme" | "fail"]) && has_no_title).then_some(())
    }
}

/// The `a`, and the `b` and `c`, of `a.b(…).c`.
fn chain<'s>(mut node: Node<'_>, source: &'s str) -> Option<(&'s str, Vec<&'s str>)> {
    let mut members = Vec::new();
    loop {
        node = bare(node);
        node = match node.kind() {
            "identifier" => break,
            "call_expression" => field(node, "function")?,
            "member_expression" => {
                members.push(text_of(field(node, "property")?, source));
                field(node, "object")?
            }
            _ => return None,
        };
    }
    members.reverse();
    Some((text_of(node, source), members))
}
