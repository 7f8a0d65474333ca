//! Code outside a test that decides whether it runs.

use std::rc::Rc;

use tree_sitter::Node;

use super::super::Tokens;
use super::super::tree::text_of;
use super::{canonical, dotted, last_name, parts, unwrapped};

/// Names that runners read from a module, a class or a function.
pub(super) const SWITCHES: &[&str] = &[
    "pytestmark",
    "__test__",
    "__unittest_skip__",
    "__unittest_expecting_failure__",
];

/// Functions that runners call before each test in their namespace.
const SET_UP: &[&str] = &[
    "asyncSetUp",
    "pytest_generate_tests",
    "setUp",
    "setUpClass",
    "setUpModule",
    "setup",
    "setup_class",
    "setup_function",
    "setup_method",
    "setup_module",
];

pub(super) const SKIPS: &[&str] = &[
    "SkipTest",
    "exit",
    "_exit",
    "importorskip",
    "skip",
    "skipTest",
    "xfail",
];

#[derive(Clone)]
pub(super) struct Marker {
    pub tokens: Rc<Tokens>,
    /// One line, for people.
    pub text: Rc<str>,
}

impl Marker {
    /// Nodes that follow each other in the source.
    pub(super) fn code(nodes: &[Node<'_>], source: &str) -> Self {
        let span = nodes.first().zip(nodes.last());
        let text = span.and_then(|(first, last)| source.get(first.start_byte()..last.end_byte()));
        let words: Vec<_> = text.unwrap_or_default().split_whitespace().collect();
        Self {
            tokens: canonical::tokens(nodes, source).into(),
            text: words.join(" ").into(),
        }
    }

    /// A fact that no single piece of code states. Only `word` is digested.
    pub(super) fn fact(word: &str, text: &str) -> Self {
        let mut tokens = Tokens::default();
        tokens.word(word);
        Self {
            tokens: tokens.into(),
            text: format!("# {text}").into(),
        }
    }
}

/// Whether running this simple statement may skip tests or end the run.
pub(super) fn skips(node: Node<'_>, source: &str) -> bool {
    let names_skip = match node.kind() {
        "lambda" => return false,
        "call" => node
            .child(0)
            .is_some_and(|callee| match dotted(callee, source)[..] {
                // `pytest.mark.skip(…)` only makes a mark, and `cursor.skip(…)` is not pytest's.
                [name] | ["pytest" | "unittest" | "self" | "cls" | "sys" | "os", name] => {
                    SKIPS.contains(&name)
                }
                [.., name] => {
                    matches!(name, "importorskip" | "skipTest" | "SkipTest")
                        || has_word(node, "allow_module_level", source)
                }
                [] => false,
            }),
        "raise_statement" => has_word(node, "SkipTest", source) || has_word(node, "skip", source),
        _ => false,
    };
    names_skip || parts(node).into_iter().any(|part| skips(part, source))
}

/// Whether this function runs before every test in its namespace.
pub(super) fn sets_up(name: &str, decorators: &[Node<'_>], source: &str) -> bool {
    SET_UP.contains(&name)
        || decorators
            .iter()
            .any(|&node| has_word(node, "autouse", source))
}

pub(super) fn is_fixture(decorators: &[Node<'_>], source: &str) -> bool {
    let mut expressions = decorators.iter().flat_map(|&decorator| parts(decorator));
    expressions.any(|expression| last_name(expression, source) == "fixture")
}

fn has_word(node: Node<'_>, word: &str, source: &str) -> bool {
    (node.kind() == "identifier" && text_of(node, source) == word)
        || parts(node)
            .into_iter()
            .any(|part| has_word(part, word, source))
}

/// The dotted names that a simple statement assigns, deletes, imports or changes.
pub(super) fn targets<'t>(node: Node<'_>, source: &'t str) -> Vec<Vec<&'t str>> {
    let node = unwrapped(node);
    let within = |nodes: &[Node<'_>]| -> Vec<_> {
        nodes
            .iter()
            .flat_map(|&node| targets(node, source))
            .collect()
    };
    match (node.kind(), &parts(node)[..]) {
        ("expression_statement", all) => within(all),
        ("assignment", _) if node.child_by_field_name("right").is_none() => Vec::new(),
        ("assignment" | "augmented_assignment" | "named_expression", &[left, .., right]) => {
            [places(left, source), within(&[right])].concat()
        }
        ("delete_statement", &[all]) => places(all, source),
        ("import_statement", names) | ("import_from_statement", [_, names @ ..]) => {
            let bound = names.iter().filter_map(|&name| parts(name).pop());
            bound.map(|name| vec![text_of(name, source)]).collect()
        }
        ("call", &[callee, arguments]) => changed_by_call(callee, arguments, source),
        _ => Vec::new(),
    }
}

fn changed_by_call<'t>(
    callee: Node<'_>,
    arguments: Node<'_>,
    source: &'t str,
) -> Vec<Vec<&'t str>> {
    let mut path = dotted(callee, source);
    match (path.pop(), &parts(arguments)[..]) {
        (Some("setattr" | "delattr"), &[object, name, ..]) => {
            vec![[dotted(object, source), vec![quoted(name, source)]].concat()]
        }
        (Some("pop"), &[name, ..]) if is_namespace(callee.child(0), source) => {
            vec![vec![quoted(name, source)]]
        }
        _ if path.last() == Some(&"pytestmark") => vec![path],
        _ => Vec::new(),
    }
}

fn places<'t>(node: Node<'_>, source: &'t str) -> Vec<Vec<&'t str>> {
    match (node.kind(), &parts(node)[..]) {
        ("identifier" | "attribute", _) => vec![dotted(node, source)],
        ("subscript", &[object, key]) if is_namespace(Some(object), source) => {
            vec![vec![quoted(key, source)]]
        }
        ("subscript", &[object, ..]) => places(object, source),
        ("call", _) => Vec::new(),
        (_, all) => all.iter().flat_map(|&part| places(part, source)).collect(),
    }
}

fn is_namespace(node: Option<Node<'_>>, source: &str) -> bool {
    node.is_some_and(|node| matches!(last_name(node, source), "globals" | "locals" | "vars"))
}

fn quoted<'t>(node: Node<'_>, source: &'t str) -> &'t str {
    let mut pieces = text_of(node, source).split(['"', '\'']).skip(1);
    pieces.find(|piece| !piece.is_empty()).unwrap_or_default()
}
