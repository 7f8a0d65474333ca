//! Python code as tokens that no formatter changes.

use tree_sitter::Node;

use super::super::Tokens;
use super::super::tree::{children, leaves, text_of};
use super::precedence::{self, Item, Precedence};
use super::{literal, parts, unwrapped};

/// The tokens of `nodes`, which follow each other in one statement.
pub(super) fn tokens(nodes: &[Node<'_>], source: &str) -> Tokens {
    let mut row = Row::new(source);
    nodes.iter().for_each(|&node| row.node(node));
    row.finish()
}

struct Row<'t> {
    source: &'t str,
    items: Vec<Item>,
}

impl<'t> Row<'t> {
    fn new(source: &'t str) -> Self {
        let items = Vec::new();
        Self { source, items }
    }

    fn finish(self) -> Tokens {
        let mut out = Tokens::default();
        precedence::write(&self.items, &mut out);
        out
    }

    fn word(&mut self, text: &str) {
        self.items.push(Item::word(text));
    }

    fn nested(&self, fill: impl FnOnce(&mut Self)) -> Tokens {
        let mut row = Self::new(self.source);
        fill(&mut row);
        row.finish()
    }

    /// Brackets of the source's own, which hide their operators from this row.
    fn enclosed(&mut self, fill: impl FnOnce(&mut Self)) {
        self.items.push(Item::Plain(self.nested(fill)));
    }

    fn node(&mut self, node: Node<'_>) {
        let (source, all) = (self.source, children(node));
        match node.kind() {
            "string" | "concatenated_string" => {
                self.items
                    .push(Item::Plain(literal::string(node, source, tokens)));
            }
            "integer" | "float" => self.word(&literal::number(text_of(node, source))),
            "block" => self.items.push(Item::Plain(block(node, source))),
            "parenthesized_expression" | "tuple_pattern" if unwrapped(node) != node => {
                self.parenthesized(unwrapped(node));
            }
            "tuple" | "tuple_pattern" | "expression_list" | "pattern_list" => self.tuple(&all),
            "expression_statement" => self.maybe_tuple(&all),
            "call" | "subscript" | "generic_type" => self.trailer(node, &all),
            "delete_statement" => {
                self.word("del");
                self.deleted(&all);
            }
            "with_clause" => self.with_items(node),
            "except_clause" | "match_statement" | "case_clause" => self.header_with_list(&all),
            "type_alias_statement" => self.type_alias(node, &all),
            // `class A():` is `class A:`.
            "argument_list" if all.len() == 2 => {}
            _ if all.is_empty() => self.word(text_of(node, source)),
            _ if all.last().is_some_and(is_closer) && all.first().is_some_and(is_opener) => {
                self.enclosed(|row| row.sequence(node, &all));
            }
            _ => self.sequence(node, &all),
        }
    }

    fn sequence(&mut self, parent: Node<'_>, all: &[Node<'_>]) {
        for (index, &child) in all.iter().enumerate() {
            if child.kind() == "," && all.get(index + 1).is_none_or(is_closer) {
                continue;
            }
            let is_token = !child.is_named() && child.child_count() == 0;
            let precedence = is_token.then(|| Precedence::of(parent.kind(), child.kind()));
            match precedence.flatten() {
                Some(precedence) => {
                    let word = self.nested(|row| row.node(child));
                    self.items.push(Item::Operator(word, precedence));
                }
                None => self.node(child),
            }
        }
    }

    fn parenthesized(&mut self, inner: Node<'_>) {
        let mut row = Self::new(self.source);
        row.node(inner);
        self.items.push(Item::Parenthesized(row.items));
    }

    /// Each element with a comma after it.
    fn elements(&mut self, nodes: &[Node<'_>]) {
        for &element in nodes.iter().filter(|node| node.is_named()) {
            self.node(element);
            self.word(",");
        }
    }

    fn list(&mut self, nodes: &[Node<'_>]) {
        self.word("(");
        self.elements(nodes);
        self.word(")");
    }

    fn tuple(&mut self, nodes: &[Node<'_>]) {
        self.enclosed(|row| row.list(nodes));
    }

    fn maybe_tuple(&mut self, nodes: &[Node<'_>]) {
        if nodes.iter().any(|node| node.kind() == ",") {
            self.tuple(nodes);
        } else {
            nodes.iter().for_each(|&node| self.node(node));
        }
    }

    fn trailer(&mut self, node: Node<'_>, all: &[Node<'_>]) {
        let (head, rest) = match all {
            [head, generator] if generator.kind() == "generator_expression" => {
                (head, vec![*generator])
            }
            [head, brackets] => (head, children(*brackets)),
            [head, rest @ ..] => (head, rest.to_vec()),
            [] => return,
        };
        self.node(*head);
        let tokens = self.nested(|row| match &rest[..] {
            [_, inner @ .., _] if node.kind() != "call" => {
                row.word("[");
                row.maybe_tuple(inner);
                row.word("]");
            }
            arguments => row.list(arguments),
        });
        self.items.push(Item::Operator(tokens, Precedence::TRAILER));
    }

    /// `del a,` and `del (a, (b,))` delete the names in them, however they are grouped.
    fn deleted(&mut self, nodes: &[Node<'_>]) {
        for &node in nodes.iter().filter(|node| node.is_named()) {
            let node = unwrapped(node);
            match node.kind() {
                "tuple" | "expression_list" => self.deleted(&parts(node)),
                _ => self.elements(&[node]),
            }
        }
    }

    /// `with (a, b):` has two items, also where the grammar sees one tuple.
    fn with_items(&mut self, clause: Node<'_>) {
        let mut items = parts(clause);
        if let [only] = items[..]
            && let [value] = parts(only)[..]
            && value.kind() == "tuple"
        {
            items = parts(value);
        }
        self.elements(&items);
    }

    /// A keyword, then what may be a tuple without parentheses.
    fn header_with_list(&mut self, all: &[Node<'_>]) {
        let ends_list = |node: &Node<'_>| matches!(node.kind(), ":" | "as" | "if_clause");
        let (header, rest) = all.split_at(all.iter().position(ends_list).unwrap_or(0));
        let (keywords, list) = header.split_at(header.iter().position(Node::is_named).unwrap_or(0));
        keywords.iter().for_each(|&node| self.node(node));
        self.maybe_tuple(list);
        rest.iter().for_each(|&node| self.node(node));
    }

    /// The grammar takes `type(x).a = 1` for an alias. It is written as the call it is.
    fn type_alias(&mut self, node: Node<'_>, all: &[Node<'_>]) {
        let start = self.items.len();
        self.sequence(node, all);
        if let Some(item) = self.items.get_mut(start + 1)
            && let Item::Parenthesized(inner) = item
        {
            let mut row = Self::new(self.source);
            row.word("(");
            row.items.append(inner);
            row.word(",");
            row.word(")");
            *item = Item::Operator(row.finish(), Precedence::TRAILER);
        }
    }
}

fn is_opener(node: &Node<'_>) -> bool {
    matches!(node.kind(), "(" | "[" | "{")
}

fn is_closer(node: &Node<'_>) -> bool {
    matches!(node.kind(), ")" | "]" | "}")
}

fn is_import(node: &Node<'_>) -> bool {
    matches!(
        node.kind(),
        "import_statement" | "import_from_statement" | "future_import_statement"
    )
}

fn block(node: Node<'_>, source: &str) -> Tokens {
    let mut out = Tokens::default();
    out.open();
    for run in parts(node).chunk_by(|a, b| is_import(a) && is_import(b)) {
        out.open();
        match run {
            [statement] if !is_import(statement) => {
                let docstring = literal::docstring(*statement, source, tokens);
                out.extend(&docstring.unwrap_or_else(|| tokens(run, source)));
            }
            _ => imports(run, source, &mut out),
        }
        out.close();
    }
    out.close();
    out
}

/// Imports that follow each other, one name at a time and sorted.
fn imports(statements: &[Node<'_>], source: &str, out: &mut Tokens) {
    let mut lines = Vec::new();
    for &statement in statements {
        let all = children(statement);
        let keyword = all.iter().position(|node| node.kind() == "import");
        let (from, names) = all.split_at(keyword.map_or(0, |index| index + 1));
        for name in names.iter().filter(|name| name.is_named()) {
            let mut words = Vec::new();
            for &node in from.iter().chain([name]) {
                words.extend(leaves(node, source));
            }
            lines.push(words);
        }
    }
    lines.sort();
    lines.dedup();
    lines.iter().flatten().for_each(|word| out.word(word));
}
