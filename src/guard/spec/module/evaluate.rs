//! Works out the expressions whose value the source alone decides.

use std::collections::BTreeMap;

use serde_json::Value;
use tree_sitter::Node;

use super::mutation::{EXPORTS, Mutations};
use super::top_level::{TopLevel, unwrapped};
use super::value::{Known, Member, Object, Unknown, apply, number, spelling};
use crate::Result;
use crate::syntax::javascript::literal::cook;
use crate::syntax::tree::{children, line_of, parts, text_of};
use crate::text::excerpt;
use crate::yaml::error_at;

/// Constants that use each other twice can double a value with every line.
const MAX_BYTES: usize = 8 << 20;
const BYTES_PER_VALUE: usize = 64;
const MAX_DEPTH: usize = 150;

type Step<'t, T = Known<'t>> = Result<T, Unknown<'t>>;

pub(super) struct Evaluator<'a, 't> {
    top_level: &'a TopLevel<'t>,
    mutations: &'a Mutations<'t>,
    source: &'t str,
    /// The constants that are being worked out.
    open: Vec<&'t str>,
    depth: usize,
    spent: usize,
}

impl<'a, 't> Evaluator<'a, 't> {
    pub(super) fn new(
        top_level: &'a TopLevel<'t>,
        mutations: &'a Mutations<'t>,
        source: &'t str,
    ) -> Self {
        Self {
            top_level,
            mutations,
            source,
            open: Vec::new(),
            depth: 0,
            spent: 0,
        }
    }

    pub(super) fn export(&mut self, node: Node<'t>) -> Result<Known<'t>> {
        let value = self.value(node);
        let value = self.after_mutations(EXPORTS, node, value);
        if self.spent > MAX_BYTES {
            let problem = "this export grows past the limit of 8 MiB when it is written out";
            return Err(error_at(line_of(node), problem));
        }
        Ok(value.unwrap_or_else(Known::Unknown))
    }

    fn value(&mut self, node: Node<'t>) -> Known<'t> {
        self.step(node).unwrap_or_else(Known::Unknown)
    }

    fn step(&mut self, node: Node<'t>) -> Step<'t> {
        self.spend(BYTES_PER_VALUE, node)?;
        if self.depth == MAX_DEPTH {
            let problem = format!("values are nested deeper than the limit of {MAX_DEPTH}");
            return Err(Unknown::new(node, problem));
        }
        self.depth += 1;
        let value = self.expression(unwrapped(node));
        self.depth -= 1;
        match value? {
            Known::Unknown(unknown) => Err(unknown),
            known => Ok(known),
        }
    }

    fn spend(&mut self, bytes: usize, node: Node<'t>) -> Step<'t, ()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > MAX_BYTES {
            return Err(Unknown::new(node, "the value is too large"));
        }
        Ok(())
    }

    fn expression(&mut self, node: Node<'t>) -> Step<'t> {
        let scalar = match node.kind() {
            "identifier" | "shorthand_property_identifier" => return self.constant(node),
            "object" => return Ok(self.object(node)),
            "array" => return self.list(node).map(Known::List),
            "call_expression" => return self.call(node),
            "member_expression" => return self.member(node),
            "undefined" => return Ok(Known::Undefined),
            "null" => Some(Value::Null),
            "true" | "false" => Some((node.kind() == "true").into()),
            "number" => number(text_of(node, self.source)),
            "string" | "template_string" => Some(self.string(node)?.into()),
            "unary_expression" | "binary_expression" => self.operation(node)?,
            _ => None,
        };
        scalar.map(Known::Scalar).ok_or_else(|| self.code(node))
    }

    fn code(&self, node: Node<'t>) -> Unknown<'t> {
        let start = excerpt(text_of(node, self.source), 40);
        let start = start.lines().next().unwrap_or_default();
        Unknown::new(
            node,
            format!("`{start}` cannot be read without running code"),
        )
    }

    fn field(&self, node: Node<'t>, name: &str) -> Step<'t, Node<'t>> {
        node.child_by_field_name(name)
            .ok_or_else(|| self.code(node))
    }

    fn constant(&mut self, node: Node<'t>) -> Step<'t> {
        let name = text_of(node, self.source);
        let refuse = |code, why| Unknown {
            code,
            line: line_of(node),
            problem: format!("`{}` {why}", excerpt(name, 40)),
        };
        let variable = self.top_level.variables.get(name);
        let variable = variable.ok_or_else(|| refuse(node, "is not a constant of this file"))?;
        if !variable.is_constant {
            return Err(refuse(
                variable.value,
                "can change: declare it with `const`",
            ));
        }
        if self.open.contains(&name) {
            return Err(refuse(node, "is defined by itself"));
        }
        self.open.push(name);
        let value = self.step(variable.value);
        self.open.pop();
        self.after_mutations(name, variable.value, value?)
    }

    fn after_mutations(&mut self, name: &str, code: Node<'t>, mut value: Known<'t>) -> Step<'t> {
        for mutation in self.mutations.get(name).into_iter().flatten() {
            self.spend(BYTES_PER_VALUE, code)?;
            let (line, name) = (mutation.line, excerpt(name, 40));
            let problem = format!("`{name}` is changed here, after it was written down");
            let unknown = Unknown {
                code,
                line,
                problem,
            };
            match (&mut value, mutation.key) {
                (Known::Scalar(_) | Known::Undefined, _) => {}
                (Known::Object(object), Some(key)) if object.members.contains_key("name") => {
                    let value = Known::Unknown(unknown);
                    object
                        .members
                        .insert(key.to_owned(), Member { line, value });
                }
                _ => return Err(unknown),
            }
        }
        Ok(value)
    }

    fn object(&mut self, node: Node<'t>) -> Known<'t> {
        let mut object = Object {
            node,
            members: BTreeMap::new(),
            gap: None,
        };
        for part in parts(node) {
            if let Err(unknown) = self.add_member(part, &mut object) {
                object.gap.get_or_insert(unknown);
            }
        }
        Known::Object(object)
    }

    fn add_member(&mut self, part: Node<'t>, object: &mut Object<'t>) -> Step<'t, ()> {
        let (key, value) = match part.kind() {
            "pair" => (self.field(part, "key")?, self.field(part, "value")?),
            "method_definition" => (self.field(part, "name")?, part),
            "spread_element" => {
                let Known::Object(spread) = self.operand(part)? else {
                    return Err(self.code(part));
                };
                object.members.extend(spread.members);
                return spread.gap.map_or(Ok(()), Err);
            }
            _ => (part, part),
        };
        let (line, value) = (line_of(part), self.value(value));
        object
            .members
            .insert(self.key(key)?, Member { line, value });
        Ok(())
    }

    fn key(&mut self, node: Node<'t>) -> Step<'t, String> {
        let text = text_of(node, self.source);
        self.spend(text.len(), node)?;
        let key = match node.kind() {
            "computed_property_name" => self.operand(node)?,
            "string" | "number" => self.step(node)?,
            _ if text.contains('\\') => return Err(self.code(node)),
            _ => return Ok(text.to_owned()),
        };
        self.text(key, node)
    }

    /// The value of the one expression inside `node`.
    fn operand(&mut self, node: Node<'t>) -> Step<'t> {
        match parts(node)[..] {
            [inner] => self.step(inner),
            _ => Err(self.code(node)),
        }
    }

    fn list(&mut self, node: Node<'t>) -> Step<'t, Vec<Known<'t>>> {
        let (mut items, mut after_item) = (Vec::new(), false);
        for child in children(node) {
            match child.kind() {
                "," if !after_item => items.push(Known::Undefined),
                "spread_element" => match self.operand(child)? {
                    Known::List(spread) => items.extend(spread),
                    _ => return Err(self.code(child)),
                },
                _ if child.is_named() => items.push(self.value(child)),
                _ => {}
            }
            after_item = child.is_named();
        }
        Ok(items)
    }

    fn member(&mut self, node: Node<'t>) -> Step<'t> {
        let key = text_of(self.field(node, "property")?, self.source);
        let member = match self.step(self.field(node, "object")?)? {
            Known::Object(Object { gap: Some(gap), .. }) => return Err(gap),
            Known::Object(mut object) => object.members.remove(key),
            _ => None,
        };
        member.map(|it| it.value).ok_or_else(|| self.code(node))
    }

    fn call(&mut self, node: Node<'t>) -> Step<'t> {
        let (function, arguments) = (
            self.field(node, "function")?,
            self.field(node, "arguments")?,
        );
        let method = function.child_by_field_name("property");
        match method.map(|method| text_of(method, self.source)) {
            _ if arguments.kind() != "arguments" => Err(self.code(node)),
            _ if text_of(function, self.source) == "Object.freeze" => self.operand(arguments),
            Some("join") => {
                let separator = match parts(arguments)[..] {
                    [] => ",".to_owned(),
                    _ => self.operand(arguments).and_then(|it| self.text(it, node))?,
                };
                let Known::List(items) = self.step(self.field(function, "object")?)? else {
                    return Err(self.code(node));
                };
                self.spend(separator.len().saturating_mul(items.len()), node)?;
                let texts = items.into_iter().map(|item| match item {
                    Known::Scalar(Value::Null) | Known::Undefined => Ok(String::new()),
                    item => self.text(item, node),
                });
                let texts = texts.collect::<Step<'t, Vec<_>>>()?;
                Ok(Known::Scalar(texts.join(&separator).into()))
            }
            _ => Err(self.code(node)),
        }
    }

    fn operation(&mut self, node: Node<'t>) -> Step<'t, Option<Value>> {
        let operator = self.field(node, "operator")?.kind();
        let mut operands = Vec::new();
        for part in parts(node) {
            match self.step(part)? {
                Known::Scalar(value) => operands.push(value),
                _ => return Ok(None),
            }
        }
        Ok(apply(operator, &operands))
    }

    fn string(&mut self, node: Node<'t>) -> Step<'t, String> {
        let mut joined = String::new();
        let mut from = node.start_byte() + 1;
        for part in parts(node) {
            if part.kind() == "template_substitution" {
                joined += &self.between(from, part.start_byte(), node)?;
                joined += &self.operand(part).and_then(|it| self.text(it, part))?;
                from = part.end_byte();
            }
        }
        Ok(joined + &self.between(from, node.end_byte() - 1, node)?)
    }

    /// The literal text in a stretch of a string or a template.
    fn between(&mut self, from: usize, to: usize, template: Node<'t>) -> Step<'t, String> {
        let raw = self.source.get(from..to).unwrap_or_default();
        self.spend(raw.len(), template)?;
        String::from_utf16(&cook(raw)).map_err(|_| self.code(template))
    }

    fn text(&self, value: Known<'t>, node: Node<'t>) -> Step<'t, String> {
        match value {
            Known::Scalar(value) => spelling(&value).ok_or_else(|| self.code(node)),
            Known::Unknown(unknown) => Err(unknown),
            _ => Err(self.code(node)),
        }
    }
}
