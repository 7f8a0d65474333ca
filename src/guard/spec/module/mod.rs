//! Specs that a JavaScript or TypeScript module exports. Nothing is executed.

mod evaluate;
mod mutation;
mod top_level;
mod value;

use std::collections::HashSet;

use tree_sitter::{Language, Node};

use self::evaluate::Evaluator;
use self::top_level::TopLevel;
use self::value::{Known, Object};
use super::DIGESTED;
use super::draft::{Draft, Field};
use crate::syntax::tree::{self, children, text_of};
use crate::yaml::error_at;
use crate::{Error, Result};

pub(super) fn read(grammar: impl Into<Language>, source: &str) -> Result<Vec<Draft>> {
    let tree = tree::parse(grammar, source).map_err(crate::syntax::SyntaxError::from);
    let tree = tree.map_err(|it| error_at(it.line, it.problem))?;
    let top_level = TopLevel::of(tree.root_node(), source);
    let mutations = mutation::find(tree.root_node(), &top_level, source);
    let mut evaluator = Evaluator::new(&top_level, &mutations, source);
    let mut exports = Exports::default();
    for &export in &top_level.exports {
        exports.add(evaluator.export(export)?, source);
    }
    exports.into_drafts()
}

/// What a module exports, sorted by whether it is meant as a spec.
#[derive(Default)]
struct Exports<'t> {
    specs: Vec<Object<'t>>,
    /// Objects with a name alone, or without one: parts, if there are real specs.
    partial: Vec<Object<'t>>,
    unreadable_spec: Option<Error>,
    unreadable_other: Option<Error>,
    seen: HashSet<usize>,
}

impl<'t> Exports<'t> {
    fn add(&mut self, export: Known<'t>, source: &str) {
        match export {
            Known::Object(object) => self.add_object(object, source),
            Known::List(items) => items.into_iter().for_each(|item| self.add(item, source)),
            Known::Unknown(unknown) if mentions_spec_key(unknown.code, source) => {
                self.unreadable_spec.get_or_insert(unknown.error());
            }
            Known::Unknown(unknown) => {
                self.unreadable_other.get_or_insert(unknown.error());
            }
            Known::Scalar(_) | Known::Undefined => {}
        }
    }

    fn add_object(&mut self, object: Object<'t>, source: &str) {
        let digested = DIGESTED
            .iter()
            .filter(|key| object.members.contains_key(**key));
        let (digested, named) = (digested.count(), object.members.contains_key("name"));
        if digested == 0 {
            // Such as `module.exports = { first, second }`.
            let members = object.members.into_values().map(|member| member.value);
            let members = members.chain(object.gap.map(Known::Unknown));
            members.for_each(|member| self.add(member, source));
        } else if self.seen.insert(object.node.id()) {
            if named && (digested > 1 || object.gap.is_some()) {
                self.specs.push(object);
            } else {
                self.partial.push(object);
            }
        }
    }

    fn into_drafts(mut self) -> Result<Vec<Draft>> {
        if let Some(error) = self.unreadable_spec {
            return Err(error);
        }
        if self.specs.is_empty() {
            self.specs = std::mem::take(&mut self.partial);
        }
        let drafts: Result<Vec<_>> = self.specs.into_iter().map(draft).collect();
        let mut drafts = drafts?;
        let Some(first) = drafts.first_mut() else {
            return Err(self.unreadable_other.unwrap_or_else(|| {
                error_at(1, "the module exports no guard spec")
                    .with_hint("export an object literal that has a 'name'")
            }));
        };
        first.warnings.extend(self.partial.iter().map(|object| {
            let line = tree::line_of(object.node);
            format!("line {line}: this export is no spec, which needs 'name' and a field to pin")
        }));
        Ok(drafts)
    }
}

fn draft(object: Object<'_>) -> Result<Draft> {
    if let Some(gap) = object.gap {
        return Err(gap.error());
    }
    let fields = object.members.into_iter().filter_map(|(key, member)| {
        Some(Field {
            value: member.value.into_json().transpose()?,
            line: member.line,
            key,
        })
    });
    Ok(Draft {
        line: tree::line_of(object.node),
        fields: fields.collect(),
        warnings: Vec::new(),
    })
}

/// Whether code that cannot be read seems to build a spec, as `define({…})` does.
fn mentions_spec_key(code: Node<'_>, source: &str) -> bool {
    let key = code.child_by_field_name("key");
    let key = key.map(|key| text_of(key, source).trim_matches(['"', '\'']));
    let mut inner = children(code).into_iter();
    key.is_some_and(|key| DIGESTED[1..].contains(&key))
        || !top_level::is_function(code) && inner.any(|node| mentions_spec_key(node, source))
}
