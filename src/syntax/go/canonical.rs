//! Go code as tokens that gofmt does not change.
//!
//! Syntax alone cannot tell a call from a conversion, or an index from a type
//! argument, and a grammar has to guess. Each pair is written alike here.

use tree_sitter::Node;

use super::super::Tokens;
use super::super::tree::{children, text_of};
use super::{literal, parts};

pub(super) fn write(node: Node<'_>, source: &str, out: &mut Tokens) {
    let text = text_of(node, source);
    match node.kind() {
        "interpreted_string_literal" | "raw_string_literal" => out.string(literal::string(text)),
        "rune_literal" => out.word(&literal::rune(text)),
        "int_literal" | "float_literal" | "imaginary_literal" => out.word(&literal::number(text)),
        "parenthesized_expression" | "parenthesized_type" => {
            parts(node)
                .into_iter()
                .for_each(|inner| write(inner, source, out));
        }
        // These brackets stand for the parentheses.
        "binary_expression" | "unary_expression" | "pointer_type" | "channel_type"
        | "function_type" => bracketed(node, source, out),
        // The brackets around each statement replace the semicolons.
        "const_spec" | "var_spec" | "type_spec" | "type_alias" | "field_declaration" => {
            bracketed(node, source, out);
        }
        "statement_list" => statements(node, source, out),
        "for_clause" => for_clause(node, source, out),
        "empty_statement" => {}
        _ if node.child_count() == 0 => out.word(text),
        _ => sequence(node, source, out),
    }
}

fn bracketed(node: Node<'_>, source: &str, out: &mut Tokens) {
    out.open();
    sequence(node, source, out);
    out.close();
}

fn sequence(node: Node<'_>, source: &str, out: &mut Tokens) {
    let (all, result) = (children(node), node.child_by_field_name("result"));
    for (index, &child) in all.iter().enumerate() {
        let closes = |next: &Node<'_>| matches!(next.kind(), ")" | "]" | "}");
        match child.kind() {
            "," if all.get(index + 1).is_none_or(closes) => {}
            ";" if matches!(
                node.kind(),
                "if_statement" | "expression_switch_statement" | "type_switch_statement"
            ) =>
            {
                out.word(";")
            }
            ";" | "\n" | "\0" => {}
            "parameter_list" if Some(child) == result => results(child, source, out),
            _ => write(child, source, out),
        }
    }
}

fn statements(list: Node<'_>, source: &str, out: &mut Tokens) {
    for statement in parts(list) {
        let mut rest = Some(statement);
        // A label is a statement of its own, as it may stand before an empty one.
        while let Some(next) = rest.filter(|next| next.kind() != "empty_statement") {
            out.open();
            rest = None;
            if next.kind() == "labeled_statement" {
                let all = children(next);
                all.iter()
                    .take(2)
                    .for_each(|&token| write(token, source, out));
                rest = all.get(2).copied();
            } else {
                write(next, source, out);
            }
            out.close();
        }
    }
}

/// `for ; x; {` is `for x {`.
fn for_clause(clause: Node<'_>, source: &str, out: &mut Tokens) {
    let has = |field| clause.child_by_field_name(field).is_some();
    let needs_semicolons = has("initializer") || has("update");
    for child in children(clause) {
        if child.is_named() || needs_semicolons {
            write(child, source, out);
        }
    }
}

/// `func() (int)` is `func() int`, and `func() ()` is `func()`.
fn results(list: Node<'_>, source: &str, out: &mut Tokens) {
    match parts(list)[..] {
        [] => {}
        [only] if only.child_by_field_name("name").is_none() => write(only, source, out),
        _ => write(list, source, out),
    }
}
