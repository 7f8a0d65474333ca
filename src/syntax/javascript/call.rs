//! The calls that declare a test or a group of tests.

use tree_sitter::Node;

use super::canonical::Writer;
use super::{bare, field, is_function, parts, string_value};
use crate::syntax::tree::text_of;

const TESTS: &[&str] = &["it", "test", "specify", "fit", "xit", "xtest", "xspecify"];
const GROUPS: &[&str] = &[
    "describe",
    "suite",
    "context",
    "fdescribe",
    "xdescribe",
    "xcontext",
];
const MODIFIERS: &[&str] = &[
    "concurrent",
    "expectFailure",
    "failing",
    "fails",
    "only",
    "sequential",
    "shuffle",
    "skip",
    "todo",
];
/// Modifiers that take arguments, and return the function that declares.
const FACTORIES: &[&str] = &["each", "for", "runIf", "skipIf"];

pub(super) fn is_runner_name(name: &str) -> bool {
    TESTS.contains(&name) || GROUPS.contains(&name)
}

#[derive(Clone, Copy)]
pub(super) struct Callee<'s> {
    /// The name it starts with: `it` in `it.skip.each(rows)`.
    pub root: &'s str,
    pub is_group: bool,
    /// Whether it is anything but the plain function.
    pub is_marked: bool,
    pub is_focused: bool,
}

impl<'s> Callee<'s> {
    fn read(node: Node<'_>, source: &'s str) -> Option<Self> {
        let node = bare(node);
        match node.kind() {
            "identifier" => Self::named(text_of(node, source)),
            "member_expression" | "subscript_expression" => Self::modified(node, MODIFIERS, source),
            "call_expression" => Self::modified(bare(field(node, "function")?), FACTORIES, source),
            "ternary_expression" => {
                let branch = |name| Self::read(field(node, name)?, source);
                let (yes, no) = (branch("consequence"), branch("alternative"));
                Some(Self {
                    is_marked: true,
                    is_focused: yes.iter().chain(&no).any(|callee| callee.is_focused),
                    ..yes.or(no)?
                })
            }
            _ => None,
        }
    }

    pub(super) fn named(root: &'s str) -> Option<Self> {
        is_runner_name(root).then(|| Self {
            root,
            is_group: GROUPS.contains(&root),
            is_marked: root.starts_with(['x', 'f']),
            is_focused: root.starts_with('f'),
        })
    }

    fn modified(member: Node<'_>, allowed: &[&str], source: &'s str) -> Option<Self> {
        let name = match field(member, "index") {
            Some(index) => string_value(bare(index), source)?,
            None => text_of(field(member, "property")?, source).to_owned(),
        };
        let base = Self::read(field(member, "object")?, source)?;
        if allowed == MODIFIERS && matches!(&*name, "describe" | "suite" | "it" | "test") {
            // In node:test, these are members of `test`.
            let is_group = GROUPS.contains(&&*name);
            return (base.root == "test").then_some(Self { is_group, ..base });
        }
        allowed.contains(&&*name).then_some(Self {
            is_marked: true,
            is_focused: base.is_focused || name == "only",
            ..base
        })
    }
}

pub(super) struct Declaration<'t, 's> {
    pub callee: Callee<'s>,
    pub title: Option<Node<'t>>,
    /// The arguments after the title.
    pub rest: Vec<Node<'t>>,
}

impl<'t, 's> Declaration<'t, 's> {
    pub(super) fn read(call: Node<'t>, source: &'s str) -> Option<Self> {
        if call.kind() != "call_expression" {
            return None;
        }
        let callee = Callee::read(field(call, "function")?, source)?;
        let arguments = field(call, "arguments").filter(|list| list.kind() == "arguments")?;
        let mut rest: Vec<Node<'t>> = parts(arguments).into_iter().map(bare).collect();
        let first = *rest.first()?;
        // node:test needs no title.
        let is_untitled = first.kind() == "object" || is_function(first);
        let title = (!is_untitled).then(|| rest.remove(0));
        let is_text = matches!(first.kind(), "string" | "template_string");
        (is_text || !rest.is_empty()).then_some(Self {
            callee,
            title,
            rest,
        })
    }

    pub(super) fn is_focused(&self, source: &str) -> bool {
        let objects = self.rest.iter().filter(|node| node.kind() == "object");
        let mut options = objects.flat_map(|object| parts(*object));
        self.callee.is_focused
            || options.any(|option| {
                let key = field(option, "key").unwrap_or(option);
                text_of(key, source).trim_matches(['"', '\'']) == "only"
                    && field(option, "value").is_none_or(|value| bare(value).kind() != "false")
            })
    }

    /// The title's value, or else the code that computes it.
    pub(super) fn name(&self, source: &str) -> String {
        let Some(title) = self.title.or_else(|| field(*self.rest.last()?, "name")) else {
            return "<anonymous>".to_owned();
        };
        let name = joined(title, source).unwrap_or_else(|| {
            let mut writer = Writer::new(source);
            writer.code(title);
            writer.plain.trim_matches('`').to_owned()
        });
        name.replace(char::is_control, " ")
    }
}

fn joined(node: Node<'_>, source: &str) -> Option<String> {
    let node = bare(node);
    if field(node, "operator").is_some_and(|operator| operator.kind() == "+") {
        let side = |name| joined(field(node, name)?, source);
        return Some(side("left")? + &side("right")?);
    }
    string_value(node, source)
}
