//! Python's own forms.

use tree_sitter::Node;

use super::super::logic::operation;
use super::{Kind, Reader, Term, assign, block, branches, declare, import, parts};
use crate::syntax::tree::children;

pub(super) fn term(reader: &Reader, node: Node<'_>) -> Option<Term> {
    let field = |name| reader.field(node, name);
    Some(match node.kind() {
        "string" => {
            let prefix = reader.text(node).split(['"', '\'']).next()?;
            reader.string(node, prefix.contains(['r', 'R']))
        }
        "call" => {
            let call = field("function").call(reader.list(node, "arguments"));
            shorter(&call).unwrap_or(call)
        }
        "concatenated_string" => operation("join", reader.each(node)),
        "attribute" => field("object").member(reader.field_text(node, "attribute")),
        "keyword_argument" => Term::pair(reader.field_text(node, "name"), field("value")),
        "pair" => Term::of(Kind::Pair, [field("key"), field("value")]),
        "dictionary" => Term::of(Kind::Record, reader.each(node)),
        "set" => Term::name("set").call([Term::of(Kind::List, reader.each(node))]),
        "assert_statement" => Term::name("assert").call([reader.first(node)]),
        "assignment" if node.child_by_field_name("right").is_none() => {
            Term::op("field", [Term::string(reader.field_text(node, "left"))])
        }
        "assignment" => declare(field("left"), field("right")),
        "named_expression" => declare(field("name"), field("value")),
        "delete_statement" => assign(reader.first(node), Term::op("deleted", [])),
        "pass_statement" | "ellipsis" | "future_import_statement" => block([]),
        "comparison_operator" => comparison(reader, node),
        "conditional_expression" => {
            let all = Term::of(Kind::List, reader.each(node));
            Term::of(Kind::If, [1, 0, 2].map(|at| all.kid(at)))
        }
        "lambda" => reader.function(node, reader.list(node, "parameters")),
        "function_definition" => reader.definition(node, reader.list(node, "parameters")),
        "typed_parameter" | "decorator" | "as_pattern_target" => reader.first(node),
        "default_parameter" | "typed_default_parameter" => {
            Term::op("default", [field("name"), field("value")])
        }
        "class_definition" => {
            let bases = Term::of(Kind::List, reader.list(node, "superclasses"));
            Term::new(
                Kind::Class,
                reader.field_text(node, "name"),
                [bases, field("body")],
            )
        }
        "decorated_definition" => {
            let mut decorators = reader.each(node);
            let inner = decorators.pop()?;
            Term::new(
                inner.kind,
                &inner.text,
                [inner.kids.clone(), decorators].concat(),
            )
        }
        "if_statement" => {
            let clauses = parts(node)
                .into_iter()
                .filter(|it| it.kind() == "elif_clause");
            let arm = |it| {
                (
                    reader.field(it, "condition"),
                    reader.field(it, "consequence"),
                )
            };
            let arms = [node].into_iter().chain(clauses).map(arm).collect();
            branches(arms, clause(reader, node, "else_clause"))
        }
        "for_statement" => {
            let each = Term::of(Kind::For, ["left", "right", "body"].map(field));
            block([each].into_iter().chain(reader.fields(node, "alternative")))
        }
        "list_comprehension"
        | "generator_expression"
        | "set_comprehension"
        | "dictionary_comprehension" => {
            let clauses = parts(node).into_iter().skip(1).rev();
            let all = clauses.fold(field("body"), |body, it| match it.kind() {
                "if_clause" => Term::of(Kind::If, [reader.first(it), body, Term::nil()]),
                _ => {
                    let kids = [reader.field(it, "left"), reader.field(it, "right"), body];
                    Term::new(Kind::For, "collect", kids)
                }
            });
            match node.kind() {
                "set_comprehension" => Term::name("set").call([all]),
                _ => all,
            }
        }
        "with_statement" => {
            let items = parts(*parts(node).first()?).into_iter().rev();
            items.fold(field("body"), |body, item| {
                let (context, name) = aliased(reader.field(item, "value"));
                Term::of(Kind::With, [context, name, body])
            })
        }
        "try_statement" => {
            let handler = |it| {
                let mut all = reader.each(it);
                let body = all.pop().unwrap_or_else(Term::nil);
                let (class, name) = aliased(all.first().cloned().unwrap_or_else(Term::nil));
                Term::of(
                    Kind::List,
                    [class, all.get(1).cloned().unwrap_or(name), body],
                )
            };
            let handlers = parts(node)
                .into_iter()
                .filter(|it| it.kind().starts_with("except"));
            let handlers = Term::of(Kind::List, Vec::from_iter(handlers.map(handler)));
            let [otherwise, last] =
                ["else_clause", "finally_clause"].map(|it| clause(reader, node, it));
            Term::of(Kind::Try, [field("body"), handlers, otherwise, last])
        }
        "case_clause" => Term::of(
            Kind::If,
            [reader.first(node), field("consequence"), Term::nil()],
        ),
        "import_statement" | "import_from_statement" => imports(reader, node),
        _ => return None,
    })
}

fn clause(reader: &Reader, node: Node<'_>, kind: &str) -> Term {
    let found = parts(node).into_iter().find(|it| it.kind() == kind);
    found.map_or_else(Term::nil, |it| reader.term(it))
}

/// Both sides of `a as b`.
fn aliased(term: Term) -> (Term, Term) {
    match term.is_op("as_pattern") {
        true => (term.kid(0), term.kid(1)),
        false => (term, Term::nil()),
    }
}

fn comparison(reader: &Reader, node: Node<'_>) -> Term {
    let operands = reader.each(node);
    let operators = children(node).into_iter().filter(|it| !it.is_named());
    let links = operators
        .zip(operands.windows(2))
        .map(|(it, pair)| match it.kind() {
            "not in" => Term::op("not", [Term::op("in", pair)]),
            "is not" => Term::op("not", [Term::op("is", pair)]),
            operator => Term::op(operator, pair),
        });
    (links.reduce(|all, next| Term::op("&&", [all, next]))).unwrap_or_else(Term::nil)
}

fn imports(reader: &Reader, node: Node<'_>) -> Term {
    let from = reader.field_text(node, "module_name");
    let one = |item: Node<'_>| {
        let (name, alias) = match item.kind() {
            "aliased_import" => (
                reader.field_text(item, "name"),
                reader.field_text(item, "alias"),
            ),
            _ => (reader.text(item), ""),
        };
        let top = name.split('.').next().unwrap_or(name);
        match (from, name, alias) {
            ("", _, "") => import(top, top, None),
            ("", ..) => import(alias, name, None),
            (_, "*", _) => import("*", from, None),
            (_, _, "") => import(name, from, Some(name)),
            _ => import(alias, from, Some(name)),
        }
    };
    block(
        parts(node)
            .into_iter()
            .skip(usize::from(!from.is_empty()))
            .map(one),
    )
}

/// A call as linters shorten it.
fn shorter(call: &Term) -> Option<Term> {
    let (callee, is_text) = (call.kid(0), |it: &Term| it.kind == Kind::Text);
    Some(match (callee.last_name(), &call.kids[1..]) {
        ("open", [path, mode]) if mode.is(Kind::Text, "r") => callee.call([path.clone()]),
        ("Decimal", [it]) if is_text(it) => callee.call([Term::atom(it.text.parse::<i64>().ok()?)]),
        ("getattr", [object, name]) if is_text(name) => object.clone().member(&name.text),
        ("encode", [] | [_])
            if callee.kid(0).kind == Kind::Text && callee.kid(0).text.is_ascii() =>
        {
            let is_utf8 = call.kids.get(1).is_none_or(|it| it.is(Kind::Text, "utf-8"));
            is_utf8.then(|| callee.kid(0))?
        }
        ("dict", [all])
            if all.kind == Kind::For
                && all.kid(2).kind == Kind::List
                && all.kid(2).kids.len() == 2 =>
        {
            let pair = Term::of(Kind::Pair, all.kid(2).kids.clone());
            Term::new(Kind::For, &all.text, [all.kid(0), all.kid(1), pair])
        }
        _ => return None,
    })
}
