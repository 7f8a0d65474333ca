//! Which parentheses and commas carry meaning.

use tree_sitter::Node;

use super::{bare, parts};
use crate::syntax::tree::children;

pub(super) fn is_operation(kind: &str) -> bool {
    matches!(
        kind,
        "arrow_function"
            | "assignment_expression"
            | "augmented_assignment_expression"
            | "conditional_type"
            | "constructor_type"
            | "function_type"
            | "new_expression"
            | "ternary_expression"
            | "yield_expression"
    )
}

pub(super) fn associative_operator(node: Node<'_>) -> Option<&'static str> {
    match node.kind() {
        "union_type" => Some("|"),
        "intersection_type" => Some("&"),
        "sequence_expression" => Some(","),
        // The grammar reads `readonly A[] | B` as `readonly (A[] | B)`.
        "readonly_type" => associative_operator(*parts(node).first()?),
        _ => None,
    }
}

/// The last comma of `[a, ,]` makes a hole, so it is not one of these.
pub(super) fn is_trailing_comma(siblings: &[Node<'_>], index: usize) -> bool {
    let kind = |index: usize| siblings.get(index).map(Node::kind);
    kind(index) == Some(",")
        && matches!(kind(index + 1), Some(")" | "]" | "}" | ">"))
        && !matches!(kind(index.wrapping_sub(1)), Some("," | "["))
}

/// Prefix and postfix operations have no brackets of their own, since the
/// TypeScript grammar nests them wrongly in `await f<T>()`. They need them only
/// in `(await a).b` and its like, and where `(a?.b).c` ends an optional chain.
pub(super) fn parentheses_matter(parent: Node<'_>, child: Node<'_>) -> bool {
    let inner = bare(child);
    if inner == child || parts(parent).first() != Some(&child) {
        return false;
    }
    let is_access = is_access(parent) || parent.kind() == "new_expression";
    match inner.kind() {
        "await_expression" | "unary_expression" | "update_expression" | "type_assertion" => {
            is_access
        }
        "index_type_query" | "readonly_type" | "infer_type" => {
            matches!(parent.kind(), "array_type" | "lookup_type")
        }
        _ => is_access && !is_optional(parent) && is_optional_chain(inner),
    }
}

fn is_access(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "member_expression" | "subscript_expression" | "call_expression"
    )
}

fn is_optional(access: Node<'_>) -> bool {
    let is_mark = |child: &Node<'_>| matches!(child.kind(), "?." | "optional_chain");
    children(access).iter().any(is_mark)
}

fn is_optional_chain(last: Node<'_>) -> bool {
    std::iter::successors(Some(last), |link| parts(*link).first().copied().map(bare))
        .take_while(|link| is_access(*link))
        .any(is_optional)
}
