//! Where a number stands, in terms that the four grammars share.

use tree_sitter::Node;

use crate::syntax::tree::{line_of, text_of};
use crate::text::among;

/// How many words on each side of a number count, and in how much code they are sought. A formatter changes no word.
const NEAR_WORDS: usize = 8;
const NEAR_BYTES: usize = 1000;

/// Nodes that leave their operand as it is.
const WRAPPERS: &str = "parenthesized_expression unary_expression unary_operator negative_literal \
    literal_element type_cast_expression as_expression reference_expression match_pattern case_pattern";

const BLOCKS: &str = "module program source_file block statement_block statement_list class_body \
    declaration_list match_block switch_case switch_default expression_case default_case";

pub(super) fn is_function(node: Node<'_>) -> bool {
    let kinds = "function_definition lambda function_declaration function_expression arrow_function \
        method_definition generator_function generator_function_declaration method_declaration \
        func_literal function_item closure_expression";
    among(kinds, node.kind())
}

pub(super) struct Place<'a> {
    pub text: &'a str,
    pub spelling: &'a str,
    /// Without its sign. NaN if it is not in decimal.
    pub value: f64,
    /// The number, with its sign and its brackets.
    pub node: Node<'a>,
    /// The nodes around that, from the root.
    pub above: &'a [Node<'a>],
}

impl<'a> Place<'a> {
    pub(super) fn new(mut node: Node<'a>, mut above: &'a [Node<'a>], text: &'a str) -> Self {
        let spelling = text_of(node, text);
        let is_wrapper = |it: &Node<'_>| {
            among(WRAPPERS, it.kind())
                && !(it.kind() == "match_pattern" && it.named_child_count() > 1)
                || it.kind() == "expression_list" && it.named_child_count() == 1
        };
        while let Some((parent, rest)) = above.split_last().filter(|it| is_wrapper(it.0)) {
            (node, above) = (*parent, rest);
        }
        let digits = spelling.replace('_', "").to_lowercase();
        let is_octal = digits.len() > 1
            && digits.starts_with('0')
            && digits.bytes().all(|it| it.is_ascii_digit());
        let value = digits
            .split(['u', 'i', 'f', 'n', 'j'])
            .next()
            .and_then(|it| it.parse().ok());
        Self {
            text,
            spelling,
            value: value.filter(|_| !is_octal).unwrap_or(f64::NAN),
            node,
            above,
        }
    }

    pub(super) fn parent(&self) -> Node<'a> {
        self.above.last().copied().unwrap_or(self.node)
    }

    /// Each node around it, from the nearest, with the child that holds it.
    pub(super) fn outward(&self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> + Clone {
        let parents = self.above.iter().rev().copied();
        parents.clone().zip([self.node].into_iter().chain(parents))
    }

    /// The same, up to its statement.
    pub(super) fn in_statement(&self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> + Clone {
        self.outward().take_while(|it| !among(BLOCKS, it.0.kind()))
    }

    pub(super) fn field(&self, node: Node<'_>, name: &str) -> &'a str {
        node.child_by_field_name(name)
            .map_or("", |it| text_of(it, self.text))
    }

    /// Its statement or clause, and the body that follows the head in which it stands.
    fn statement(&self) -> (Node<'a>, Option<Node<'a>>) {
        let with_body = |(it, _): (Node<'a>, _)| {
            let body = ["consequence", "body"]
                .iter()
                .find_map(|name| it.child_by_field_name(name));
            let is_block =
                |it: &Node<'_>| it.kind().contains("block") || it.kind().ends_with("statement");
            Some((
                it,
                Some(
                    body.filter(is_block)
                        .filter(|it| it.start_byte() > self.node.start_byte())?,
                ),
            ))
        };
        let whole = || {
            (
                self.in_statement().last().map_or(self.node, |it| it.0),
                None,
            )
        };
        self.in_statement()
            .find_map(with_body)
            .unwrap_or_else(whole)
    }

    /// The first and the last line of its statement, or of that statement's head.
    pub(super) fn statement_lines(&self) -> [usize; 2] {
        let (statement, body) = self.statement();
        let mut head = std::iter::successors(body, Node::prev_sibling).skip(1);
        let last = head.find(|it| !it.is_extra()).unwrap_or(statement);
        [line_of(statement), last.end_position().row + 1]
    }

    /// The operator of which it is an operand.
    pub(super) fn operator(&self) -> &'a str {
        let parent = self.parent();
        let is_operator = |it: &&str| among("< <= > >= == != === !== + - * / % << >> & | ^", it);
        match parent.kind() {
            "comparison_operator" | "token_tree" => {
                let beside = [self.node.prev_sibling(), self.node.next_sibling()];
                let mut texts = beside
                    .into_iter()
                    .flatten()
                    .map(|it| text_of(it, self.text));
                texts.find(is_operator).unwrap_or_default()
            }
            _ => self.field(parent, "operator"),
        }
    }

    /// The words of the operand beside it.
    pub(super) fn other_words(&self) -> Vec<String> {
        let is_first = self.node.prev_sibling().is_none();
        let other = if is_first {
            self.node.next_named_sibling()
        } else {
            self.node.prev_named_sibling()
        };
        let code = other
            .filter(|_| !self.operator().is_empty())
            .map_or("", |it| text_of(it, self.text));
        words(&code[code.ceil_char_boundary(code.len().saturating_sub(NEAR_BYTES))..])
    }

    pub(super) fn role(&self) -> &'static str {
        match self.operator() {
            it if among("< <= > >= == != === !==", it) => "compared",
            it if it.contains(['*', '/', '%']) => "factor",
            _ if self.is_a_choice() => "compared",
            _ => "other",
        }
    }

    /// As in Python's `k in {13, 17}`.
    fn is_a_choice(&self) -> bool {
        let list = self.parent();
        let before = list.prev_sibling().map_or("", |it| it.kind());
        among("set tuple list", list.kind())
            && ["in", "not in"].contains(&before)
            && list
                .parent()
                .is_some_and(|it| it.kind() == "comparison_operator")
    }

    /// The name that it is passed or stored under.
    pub(super) fn keyword(&self) -> String {
        let named = self
            .in_statement()
            .take(2)
            .find_map(|(it, _)| match it.kind() {
                "keyword_argument" => it.child_by_field_name("name"),
                "pair" | "keyed_element" | "field_initializer" => it.named_child(0),
                _ => None,
            });
        plain(named.map_or("", |it| text_of(it, self.text)))
    }

    /// The last name of the function that it is an argument of, in lower case.
    pub(super) fn callee(&self) -> String {
        let is_call =
            |it: &(Node<'_>, _)| among("call call_expression new_expression", it.0.kind());
        let call = self.in_statement().take(4).find(is_call);
        let path = call.map_or("", |(it, _)| match it.kind() {
            "new_expression" => self.field(it, "constructor"),
            _ => self.field(it, "function"),
        });
        plain(path.rsplit(['.', ':']).next().unwrap_or_default())
    }

    /// The words of its statement's head near it, in lower case. `statusCode` is two.
    pub(super) fn words(&self) -> Vec<String> {
        let (mut whole, mut body) = self.statement();
        // What a pattern stands for is said by its `match`.
        if whole == self.node || among("match_arm case_clause", whole.kind()) {
            let is_choice = |it: &Node<'_>| {
                it.kind().contains("switch_statement")
                    || among("match_expression match_statement", it.kind())
            };
            if let Some(choice) = self.outward().map(|it| it.0).take(4).find(is_choice) {
                (whole, body) = (choice, choice.child_by_field_name("body"));
            }
        }
        let end = body.map_or(whole.end_byte(), |it| it.start_byte());
        let at = self.node.start_byte().min(end);
        let read = |from: usize, to: usize| {
            words(&String::from_utf8_lossy(&self.text.as_bytes()[from..to]))
        };
        let before = read(whole.start_byte().max(at.saturating_sub(NEAR_BYTES)), at);
        let after = read(at, end.min(at + NEAR_BYTES));
        (before.into_iter().rev().take(NEAR_WORDS))
            .chain(after.into_iter().take(NEAR_WORDS))
            .collect()
    }
}

fn plain(name: &str) -> String {
    String::from_iter(name.chars().take(40).filter(|it| it.is_alphanumeric())).to_lowercase()
}

fn words(code: &str) -> Vec<String> {
    let (mut spaced, mut last) = (String::new(), ' ');
    for next in code.chars() {
        spaced.extend((last.is_lowercase() && next.is_uppercase()).then_some(' '));
        spaced.push(if next.is_alphabetic() {
            next.to_ascii_lowercase()
        } else {
            ' '
        });
        last = next;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}
