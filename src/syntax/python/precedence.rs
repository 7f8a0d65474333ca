//! Decides which parentheses matter.
//!
//! The grammar groups a few operators otherwise than Python does (`a & b ^ c`,
//! `x := a if b else c`), and a later one may mend that. So an expression is taken
//! as a flat row, and Python's own table says which parentheses it needs.

use super::super::Tokens;

/// An operator, an operand or a parenthesized row.
pub(super) enum Item {
    Plain(Tokens),
    Operator(Tokens, Precedence),
    Parenthesized(Vec<Item>),
}

/// How tightly an operator binds, and the loosest operator that may stand
/// without parentheses on each side of it.
#[derive(Clone, Copy)]
pub(super) struct Precedence {
    own: u8,
    left: u8,
    right: u8,
}

impl Precedence {
    /// The precedence of a call, a subscript or a dot.
    pub(super) const TRAILER: Self = Self::new(16, 16, 0);

    /// The precedence of `text` in a `parent` node, if it is an operator there.
    pub(super) fn of(parent: &str, text: &str) -> Option<Self> {
        let leftward = |own| Self::new(own, own, own + 1);
        let prefix = |own| Self::new(own, 0, own);
        Some(match (parent, text) {
            ("named_expression", ":=") | ("yield", "yield" | "from") => Self::new(0, 0, 1),
            ("as_pattern", "as") => Self::new(0, 0, 0),
            ("lambda", "lambda" | ":") => prefix(1),
            ("conditional_expression", "if") => Self::new(2, 3, 3),
            ("conditional_expression", "else") => Self::new(2, 3, 1),
            ("boolean_operator", "or") => leftward(3),
            ("boolean_operator", "and") => leftward(4),
            ("not_operator", _) => prefix(5),
            ("comparison_operator" | "not in" | "is not", _) => Self::new(6, 7, 7),
            ("binary_operator" | "union_type" | "union_pattern", "|") => leftward(7),
            ("binary_operator", "^") => leftward(8),
            ("binary_operator", "&") => leftward(9),
            ("binary_operator", "<<" | ">>") => leftward(10),
            ("binary_operator", "+" | "-") => leftward(11),
            ("binary_operator", "**") => Self::new(14, 15, 13),
            ("binary_operator", _) => leftward(12),
            ("unary_operator", _) => prefix(13),
            ("await", _) => Self::new(15, 0, 16),
            ("attribute" | "member_type", ".") => Self::TRAILER,
            _ => return None,
        })
    }

    const fn new(own: u8, left: u8, right: u8) -> Self {
        Self { own, left, right }
    }
}

impl Item {
    pub(super) fn word(text: &str) -> Self {
        let mut tokens = Tokens::default();
        tokens.word(text);
        Self::Plain(tokens)
    }

    fn precedence(&self) -> Option<Precedence> {
        match self {
            Self::Operator(_, precedence) => Some(*precedence),
            _ => None,
        }
    }
}

/// Writes a row, with brackets for the parentheses that change its meaning.
pub(super) fn write(row: &[Item], out: &mut Tokens) {
    for (index, item) in row.iter().enumerate() {
        match item {
            Item::Plain(tokens) | Item::Operator(tokens, _) => out.extend(tokens),
            Item::Parenthesized(inner) if needs_parentheses(inner, row, index) => {
                out.open();
                write(inner, out);
                out.close();
            }
            Item::Parenthesized(inner) => write(inner, out),
        }
    }
}

fn needs_parentheses(inner: &[Item], row: &[Item], index: usize) -> bool {
    let precedence = |index: Option<usize>| row.get(index?)?.precedence();
    let before = precedence(index.checked_sub(1)).map_or(0, |operator| operator.right);
    let after = precedence(Some(index + 1)).map_or(0, |operator| operator.left);
    let mut operators = inner.iter().filter_map(Item::precedence);
    operators.any(|operator| operator.own < before.max(after))
}
