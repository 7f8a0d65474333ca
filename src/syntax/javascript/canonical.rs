//! Writes code as the tokens that no formatter changes.
//!
//! The stream is flat but for brackets around each statement, body and
//! infix operation. So it is the same from the JavaScript and the TypeScript
//! grammar, and does not depend on how either of them nests the rest.

use tree_sitter::Node;

use super::grouping::{associative_operator, is_operation, is_trailing_comma, parentheses_matter};
use super::infix::{self, Grouped};
use super::jsx::{self, Piece};
use super::{bare, field, literal, parts};
use crate::syntax::Tokens;
use crate::syntax::tree::{children, text_of};

pub(super) struct Writer<'s> {
    source: &'s str,
    pub tokens: Tokens,
    /// The same code without brackets or layout, to name a computed title by.
    pub plain: String,
}

impl<'s> Writer<'s> {
    pub(super) fn new(source: &'s str) -> Self {
        Self {
            source,
            tokens: Tokens::default(),
            plain: String::new(),
        }
    }

    pub(super) fn word(&mut self, text: &str) {
        self.tokens.word(text);
        if self.plain.ends_with(char::is_alphanumeric) && text.starts_with(char::is_alphanumeric) {
            self.plain.push(' ');
        }
        self.plain += text;
    }

    pub(super) fn code(&mut self, node: Node<'_>) {
        let node = bare(node);
        let text = text_of(node, self.source);
        if let Some(value) = literal::string(node, self.source) {
            return self.quoted(value);
        }
        if infix::is_run(node) {
            return self.infix(node);
        }
        if let Some(operator) = associative_operator(node) {
            return self.chain(node, operator);
        }
        match node.kind() {
            "number" => self.word(&literal::number(text)),
            "regex" => self.regex(text),
            "template_string" | "template_literal_type" => self.template(node, literal::cook),
            "statement_block" => self.body(node),
            "class_body" | "object_type" | "interface_body" => self.members(node),
            "jsx_element" => self.element(node),
            "for_statement" => self.for_statement(node),
            "empty_statement" => {}
            kind if is_operation(kind) => self.bracket(|this| this.inside(node)),
            _ if node.child_count() == 0 => self.word(text),
            _ => self.inside(node),
        }
    }

    fn infix(&mut self, run: Node<'_>) {
        for part in infix::grouped(run) {
            match part {
                Grouped::Open => self.tokens.open(),
                Grouped::Close => self.tokens.close(),
                Grouped::Operator(text) => self.word(text),
                Grouped::Code { parent, child } => self.child(parent, child),
            }
        }
    }

    fn bracket(&mut self, write: impl FnOnce(&mut Self)) {
        self.tokens.open();
        write(self);
        self.tokens.close();
    }

    fn string(&mut self, units: Vec<u16>) {
        self.plain += &String::from_utf16_lossy(&units);
        let bytes: Vec<u8> = units.into_iter().flat_map(u16::to_be_bytes).collect();
        self.tokens.string(bytes);
    }

    fn quoted(&mut self, units: Vec<u16>) {
        self.plain.push('\'');
        self.string(units);
        self.plain.push('\'');
    }

    fn inside(&mut self, node: Node<'_>) {
        let all = children(node);
        for (index, &child) in all.iter().enumerate() {
            if child.kind() != ";" && !is_trailing_comma(&all, index) {
                self.child(node, child);
            }
        }
        if node.kind() == "new_expression" && field(node, "arguments").is_none() {
            self.word("(");
            self.word(")");
        }
    }

    /// Writes `child`, whose meaning may depend on its place in `parent`.
    pub(super) fn child(&mut self, parent: Node<'_>, child: Node<'_>) {
        let is = |name| field(parent, name) == Some(child);
        match (parent.kind(), child.kind()) {
            ("arrow_function", _) if is("parameter") => {
                self.word("(");
                self.code(child);
                self.word(")");
            }
            ("arrow_function", kind) if kind != "statement_block" && is("body") => {
                self.bracket(|this| this.returned(child));
            }
            ("if_statement", _) if is("consequence") => self.body(child),
            ("else_clause", _) if child.is_named() => self.body(child),
            (kind, _) if kind.ends_with("_statement") && is("body") => self.body(child),
            ("switch_case" | "switch_default", _) if child.is_named() && !is("value") => {
                self.statement(child);
            }
            ("call_expression", "template_string") if is("arguments") => self.tagged(parent, child),
            ("jsx_attribute", "string") => {
                self.quoted(utf16(&jsx::attribute(child, self.source)));
            }
            (kind, "string")
                if kind == "enum_body" || is("key") || is("name") || is("property") =>
            {
                match super::string_value(child, self.source) {
                    Some(key) => self.word(&key),
                    None => self.code(child),
                }
            }
            _ if parentheses_matter(parent, child) => self.bracket(|this| this.code(child)),
            _ => self.code(child),
        }
    }

    fn returned(&mut self, value: Node<'_>) {
        self.bracket(|this| {
            this.word("return");
            this.code(value);
        });
    }

    fn statement(&mut self, node: Node<'_>) {
        if node.kind() != "empty_statement" {
            self.bracket(|this| this.code(node));
        }
    }

    /// A block, or the one statement that stands for it.
    fn body(&mut self, node: Node<'_>) {
        self.bracket(|this| match node.kind() {
            "statement_block" => parts(node).into_iter().for_each(|s| this.statement(s)),
            _ => this.statement(node),
        });
    }

    fn members(&mut self, node: Node<'_>) {
        self.word("{");
        for member in parts(node) {
            self.code(member);
            // One grammar puts a method's decorators beside it, and one inside it.
            if member.kind() != "decorator" {
                self.word(";");
            }
        }
        self.word("}");
    }

    fn for_statement(&mut self, node: Node<'_>) {
        self.word("for");
        for name in ["initializer", "condition", "increment"] {
            self.bracket(|this| field(node, name).into_iter().for_each(|n| this.code(n)));
        }
        field(node, "body").into_iter().for_each(|n| self.body(n));
    }

    /// `A | (B | C)` is `A | B | C`, and `| A` is `A`.
    fn chain(&mut self, node: Node<'_>, operator: &str) {
        let (mut operands, mut pending) = (Vec::new(), vec![node]);
        while let Some(next) = pending.pop().map(bare) {
            if associative_operator(next) == Some(operator) {
                pending.extend(children(next).into_iter().rev());
            } else if next.kind() != operator {
                operands.push(next);
            }
        }
        if let [only] = operands[..] {
            return self.code(only);
        }
        self.tokens.open();
        for (index, &operand) in operands.iter().enumerate() {
            if index > 0 && operands[index - 1].kind() != "readonly" {
                self.word(operator);
            }
            self.code(operand);
        }
        self.tokens.close();
    }

    fn regex(&mut self, text: &str) {
        let (pattern, flags) = text.rsplit_once('/').unwrap_or((text, ""));
        let mut flags: Vec<char> = flags.chars().collect();
        flags.sort_unstable();
        self.word(&format!("{pattern}/{}", String::from_iter(flags)));
    }

    /// A tag sees the text as written, but formatters align the columns of a table.
    fn tagged(&mut self, call: Node<'_>, template: Node<'_>) {
        let tag = field(call, "function").and_then(|tag| field(bare(tag), "property"));
        if tag.is_some_and(|tag| matches!(text_of(tag, self.source), "each" | "for")) {
            self.template(template, |raw| {
                utf16(&String::from_iter(raw.split_whitespace()))
            });
        } else {
            self.template(template, utf16);
        }
    }

    fn template(&mut self, node: Node<'_>, read: fn(&str) -> Vec<u16>) {
        let source = self.source;
        let between = |from, to| read(source.get(from..to).unwrap_or_default());
        let mut from = node.start_byte() + 1;
        self.word("`");
        for substitution in literal::substitutions(node) {
            self.string(between(from, substitution.start_byte()));
            self.inside(substitution);
            from = substitution.end_byte();
        }
        self.string(between(from, node.end_byte().saturating_sub(1)));
        self.word("`");
    }

    fn element(&mut self, node: Node<'_>) {
        for piece in jsx::pieces(node, self.source) {
            match piece {
                Piece::Text(text) => self.string(utf16(&text)),
                Piece::Code(code) => self.code(code),
            }
        }
    }
}

fn utf16(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}
