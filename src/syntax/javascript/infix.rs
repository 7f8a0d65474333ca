//! Groups infix operators by the language's own precedence. The TypeScript
//! grammar nests `a && b as T` and `a + f<T>()` wrongly, and a digest must not
//! depend on that.

use tree_sitter::Node;

use super::{bare, parts};
use crate::syntax::tree::children;

/// From the loosest to the tightest.
const PRECEDENCE: &[&[&str]] = &[
    &["??"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!=", "===", "!=="],
    &["<", ">", "<=", ">=", "in", "instanceof", "as", "satisfies"],
    &["<<", ">>", ">>>"],
    &["+", "-"],
    &["*", "/", "%"],
    &["**"],
];

#[derive(Clone, Copy)]
enum Item<'t> {
    Operator {
        text: &'static str,
        level: usize,
    },
    /// An operand, or a piece of one.
    Code {
        parent: Node<'t>,
        child: Node<'t>,
    },
}

/// A part of an expression, once its operators are grouped.
pub(super) enum Grouped<'t> {
    Open,
    Close,
    Operator(&'static str),
    Code { parent: Node<'t>, child: Node<'t> },
}

/// Whether `node` has an infix operator outside all brackets.
pub(super) fn is_run(mut node: Node<'_>) -> bool {
    while let Some(operand) = only_operand(node) {
        node = operand;
    }
    matches!(
        node.kind(),
        "binary_expression" | "as_expression" | "satisfies_expression"
    )
}

/// What a prefix or postfix operation applies to.
fn only_operand(node: Node<'_>) -> Option<Node<'_>> {
    match node.kind() {
        "await_expression"
        | "unary_expression"
        | "call_expression"
        | "member_expression"
        | "subscript_expression"
        | "instantiation_expression" => parts(node).first().copied(),
        _ => None,
    }
}

/// The parts of `run`, with brackets around each operation.
pub(super) fn grouped(run: Node<'_>) -> Vec<Grouped<'_>> {
    let mut out = Vec::new();
    group(&mut out, &items(run), "");
    out
}

fn items(run: Node<'_>) -> Vec<Item<'_>> {
    let (mut found, only) = (Vec::new(), only_operand(run));
    for child in children(run) {
        let operator = PRECEDENCE
            .iter()
            .enumerate()
            .find_map(|(level, operators)| {
                let text = operators.iter().find(|text| **text == child.kind())?;
                Some(Item::Operator { text, level })
            });
        if let Some(operator) = operator.filter(|_| only.is_none()) {
            found.push(operator);
        } else if only.is_none_or(|only| only == child) && is_run(child) {
            found.extend(items(child));
        } else {
            found.push(Item::Code { parent: run, child });
        }
    }
    found
}

/// `outer` is the operator that `run` is an operand of: `a && (b && c)` is `a && b && c`.
fn group<'t>(out: &mut Vec<Grouped<'t>>, run: &[Item<'t>], outer: &str) {
    let Some((at, text)) = last_to_apply(run, 0) else {
        return operand(out, run, outer);
    };
    let needs_brackets = text != outer || !matches!(text, "&&" | "||" | "??");
    if needs_brackets {
        out.push(Grouped::Open);
    }
    group(out, &run[..at], text);
    out.push(Grouped::Operator(text));
    group(out, &run[at + 1..], text);
    if needs_brackets {
        out.push(Grouped::Close);
    }
}

fn last_to_apply(run: &[Item<'_>], from: usize) -> Option<(usize, &'static str)> {
    let operators = (from..run.len()).filter_map(|at| match run[at] {
        Item::Operator { text, level } => Some((at, text, level)),
        Item::Code { .. } => None,
    });
    let (at, text, _) = operators
        .min_by_key(|&(at, text, level)| (level, if text == "**" { at } else { run.len() - at }))?;
    // A type is no operand: `a as T + 1` adds to the cast.
    let after_cast = matches!(text, "as" | "satisfies").then(|| last_to_apply(run, at + 1));
    after_cast.flatten().or(Some((at, text)))
}

fn operand<'t>(out: &mut Vec<Grouped<'t>>, pieces: &[Item<'t>], outer: &str) {
    if let [Item::Code { child, .. }] = *pieces
        && is_run(bare(child))
    {
        return group(out, &items(bare(child)), outer);
    }
    for piece in pieces {
        if let Item::Code { parent, child } = *piece {
            out.push(Grouped::Code { parent, child });
        }
    }
}
