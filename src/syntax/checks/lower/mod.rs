//! Turns each grammar's tree into [`Term`]s. What the grammars share is here.

mod format;
mod go;
mod javascript;
mod python;
mod rust;

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use tree_sitter::Node;

use super::Dialect;
use super::term::{Kind, MAX_DEPTH, Origin, Term};
use crate::syntax::SourceFile;
use crate::syntax::tree::{line_of, parts, text_of};

/// The statements of a file, if it parses.
pub(super) fn file(dialect: Dialect, file: &SourceFile<'_>) -> Option<Term> {
    Some(parsed(dialect, &dialect.parse(file).ok()?))
}

pub(super) fn parsed(dialect: Dialect, (tree, text): &(tree_sitter::Tree, String)) -> Term {
    let mut reader = Reader::new(dialect, text, 0);
    if dialect == Dialect::Go {
        reader.structs = go::structs(&reader, tree.root_node());
    }
    reader.block(tree.root_node())
}

struct Reader {
    dialect: Dialect,
    source: Rc<str>,
    /// The fields of Go's named structs, each paired with its zero value.
    structs: HashMap<String, Vec<Term>>,
    /// How many Rust macros this text is inside.
    nesting: usize,
    depth: Cell<usize>,
}

impl Reader {
    fn new(dialect: Dialect, source: &str, nesting: usize) -> Self {
        Self {
            dialect,
            source: source.into(),
            structs: HashMap::new(),
            nesting,
            depth: Cell::new(0),
        }
    }

    fn term(&self, node: Node<'_>) -> Term {
        let depth = self.depth.get();
        if depth > MAX_DEPTH {
            return Term::too_deep(
                BuildHasherDefault::<DefaultHasher>::new().hash_one(self.text(node)),
            );
        }
        self.depth.set(depth + 1);
        let own = match self.dialect {
            Dialect::Python => python::term(self, node),
            Dialect::JavaScript => javascript::term(self, node),
            Dialect::Go => go::term(self, node),
            Dialect::Rust => rust::term(self, node),
        };
        let term = own.unwrap_or_else(|| self.shared(node));
        self.depth.set(depth);
        format::of(&term).unwrap_or(term).at(self.origin(node))
    }

    fn origin(&self, node: Node<'_>) -> Option<Origin> {
        Some(Origin {
            source: self.source.clone(),
            range: node.byte_range(),
            line: line_of(node),
        })
    }

    fn shared(&self, node: Node<'_>) -> Term {
        let field = |name| self.field(node, name);
        match node.kind() {
            "true" | "false" | "boolean_literal" => Term::atom(self.text(node).to_lowercase()),
            "none" | "null" | "nil" => Term::nil(),
            "undefined" => Term::atom("undefined"),
            "integer" | "float" | "number" | "int_literal" | "float_literal"
            | "integer_literal" => number(self.text(node)),
            "self" | "this" => Term::name("self"),
            kind if kind.contains("identifier") && node.child_count() == 0 => {
                Term::name(self.text(node))
            }
            "block" | "statement_block" | "statement_list" | "declaration_list" => self.block(node),
            "expression_statement"
            | "parenthesized_expression"
            | "else_clause"
            | "finally_clause"
            | "literal_element" => self.single(node),
            "list" | "tuple" | "array" | "array_expression" | "tuple_expression"
            | "expression_list" | "pattern_list" | "tuple_pattern" | "list_pattern"
            | "array_pattern" | "slice_pattern" => Term::of(Kind::List, self.each(node)),
            "call" | "call_expression" => field("function").call(self.list(node, "arguments")),
            "binary_expression" | "binary_operator" | "boolean_operator" => {
                let operator = match self.field_text(node, "operator") {
                    "and" => "&&",
                    "or" => "||",
                    other => other,
                };
                Term::op(operator, [field("left"), field("right")])
            }
            "unary_expression" | "unary_operator" | "not_operator" => {
                match node.child(0).map_or("", |it| self.text(it)) {
                    "*" => self.single(node),
                    "!" | "not" => Term::op("not", self.each(node)),
                    operator => Term::op(operator, self.each(node)),
                }
            }
            "augmented_assignment"
            | "augmented_assignment_expression"
            | "compound_assignment_expr" => {
                let operator = self.field_text(node, "operator").trim_end_matches('=');
                assign(
                    field("left"),
                    Term::op(operator, [field("left"), field("right")]),
                )
            }
            "assignment_expression" => assign(field("left"), field("right")),
            "await" | "await_expression" => Term::op("await", self.each(node)),
            "subscript" | "subscript_expression" | "index_expression" => {
                Term::op("index", self.each(node))
            }
            "list_splat"
            | "dictionary_splat"
            | "list_splat_pattern"
            | "spread_element"
            | "dictionary_splat_pattern"
            | "rest_pattern"
            | "variadic_argument" => Term::op("...", self.each(node)),
            "if_statement" | "if_expression" | "ternary_expression" => Term::of(
                Kind::If,
                ["condition", "consequence", "alternative"].map(field),
            ),
            "while_statement" | "while_expression" | "do_statement" | "loop_expression" => {
                repeat(field("condition"), field("body"))
            }
            "return_statement" | "return_expression" => self.jump("return", node),
            "raise_statement" | "throw_statement" => self.jump("raise", node),
            "break_statement" | "break_expression" => self.jump("break", node),
            "continue_statement" | "continue_expression" => self.jump("continue", node),
            "yield" | "yield_expression" => self.jump("yield", node),
            _ if node.named_child_count() == 0 => Term::op(self.text(node), []),
            kind => Term::op(kind, self.each(node)),
        }
    }

    fn jump(&self, word: &str, node: Node<'_>) -> Term {
        Term::new(Kind::Jump, word, self.each(node))
    }

    fn text(&self, node: Node<'_>) -> &str {
        text_of(node, &self.source)
    }

    fn field_text(&self, node: Node<'_>, name: &str) -> &str {
        node.child_by_field_name(name)
            .map_or("", |it| self.text(it))
    }

    fn field(&self, node: Node<'_>, name: &str) -> Term {
        (node.child_by_field_name(name)).map_or_else(Term::nil, |it| self.term(it))
    }

    /// Every child with this field name.
    fn fields(&self, node: Node<'_>, name: &str) -> Vec<Term> {
        let mut cursor = node.walk();
        let all = node.children_by_field_name(name, &mut cursor);
        all.filter(Node::is_named).map(|it| self.term(it)).collect()
    }

    fn list(&self, node: Node<'_>, name: &str) -> Vec<Term> {
        match node.child_by_field_name(name) {
            Some(list)
                if list.kind().contains("argument") || list.kind().contains("parameters") =>
            {
                self.each(list)
            }
            other => Vec::from_iter(other.map(|it| self.term(it))),
        }
    }

    fn each(&self, node: Node<'_>) -> Vec<Term> {
        parts(node).into_iter().map(|it| self.term(it)).collect()
    }

    /// Its one child, or else a list of all.
    fn single(&self, node: Node<'_>) -> Term {
        match <[Term; 1]>::try_from(self.each(node)) {
            Ok([only]) => only,
            Err(all) => Term::of(Kind::List, all),
        }
    }

    fn first(&self, node: Node<'_>) -> Term {
        (parts(node).first()).map_or_else(Term::nil, |it| self.term(*it))
    }

    fn block(&self, node: Node<'_>) -> Term {
        match self.dialect {
            Dialect::Rust => block(rust::items(self, node)),
            // A string alone is a docstring, or a directive.
            _ => block(
                self.each(node)
                    .into_iter()
                    .filter(|it| it.kind != Kind::Text),
            ),
        }
    }

    fn function(&self, node: Node<'_>, parameters: Vec<Term>) -> Term {
        let head = self
            .text(node)
            .split(['(', '|', '='])
            .next()
            .unwrap_or_default();
        let is_async = head.split_whitespace().any(|it| it == "async");
        let kids = [Term::of(Kind::List, parameters), self.field(node, "body")];
        Term::new(Kind::Function, if is_async { "async" } else { "" }, kids)
    }

    fn definition(&self, node: Node<'_>, parameters: Vec<Term>) -> Term {
        let name = self.field_text(node, "name");
        Term::new(Kind::Definition, name, [self.function(node, parameters)])
    }

    /// A string, with the values that are put into it.
    fn string(&self, node: Node<'_>, is_raw: bool) -> Term {
        let piece = |part: Node<'_>| match part.kind() {
            "string_start" | "string_end" => None,
            "interpolation" | "template_substitution" => {
                let spec =
                    ["type_conversion", "format_specifier"].map(|it| self.field_text(part, it));
                Some(format::shown(self.first(part), &spec.concat()))
            }
            _ if is_raw => Some(Term::string(self.text(part))),
            _ => Some(Term::string(&unescaped(self.text(part)))),
        };
        super::logic::operation("join", parts(node).into_iter().filter_map(piece).collect())
    }
}

fn block(statements: impl IntoIterator<Item = Term>) -> Term {
    let mut all = Vec::new();
    for statement in statements {
        match statement.kind {
            Kind::Block => all.extend(statement.kids.iter().cloned()),
            _ => all.push(statement),
        }
    }
    Term::of(Kind::Block, all)
}

fn declare(pattern: Term, value: Term) -> Term {
    Term::of(Kind::Let, [pattern, value])
}

fn assign(target: Term, value: Term) -> Term {
    Term::new(Kind::Let, "=", [target, value])
}

fn import(local: &str, module: &str, member: Option<&str>) -> Term {
    let member = Vec::from_iter(member.map(Term::string));
    declare(Term::name(local), Term::new(Kind::Import, module, member))
}

fn repeat(condition: Term, body: Term) -> Term {
    Term::of(
        Kind::For,
        [Term::nil(), Term::op("while", [condition]), body],
    )
}

/// Branches, each with its condition, as one `if`.
fn branches(arms: Vec<(Term, Term)>, otherwise: Term) -> Term {
    (arms.into_iter().rev()).fold(otherwise, |rest, (condition, body)| {
        let origin = condition.origin.clone();
        Term::of(Kind::If, [condition, body, rest]).at(origin)
    })
}

fn number(spelling: &str) -> Term {
    let plain = spelling.replace('_', "").to_lowercase();
    let whole = match plain.strip_prefix("0x") {
        Some(digits) => i128::from_str_radix(digits, 16).ok(),
        None => plain
            .split(['u', 'i', 'n'])
            .next()
            .and_then(|it| it.parse().ok()),
    };
    let real = plain
        .split('f')
        .next()
        .and_then(|it| it.parse::<f64>().ok());
    (whole.map(Term::atom).or(real.map(Term::atom))).unwrap_or_else(|| Term::atom(plain))
}

fn unescaped(text: &str) -> String {
    let (mut value, mut rest) = (String::new(), text.chars());
    while let Some(next) = rest.next() {
        match (next == '\\').then(|| rest.next()).flatten() {
            None => value.push(next),
            Some('n') => value.push('\n'),
            Some('t') => value.push('\t'),
            Some('\n') => {}
            Some(quoted @ ('\\' | '"' | '\'' | '`')) => value.push(quoted),
            Some(other) => value.extend(['\\', other]),
        }
    }
    value
}
