//! The own forms of JavaScript and TypeScript.

use tree_sitter::Node;

use super::{Kind, Reader, Term, block, branches, declare, import, parts, repeat};

pub(super) fn term(reader: &Reader, node: Node<'_>) -> Option<Term> {
    let field = |name| reader.field(node, name);
    let parameters = || {
        [
            reader.list(node, "parameters"),
            reader.list(node, "parameter"),
        ]
        .concat()
    };
    Some(match node.kind() {
        "string" | "template_string" => reader.string(node, false),
        "regex" => Term::string(reader.field_text(node, "pattern")),
        "member_expression" => field("object").member(reader.field_text(node, "property")),
        "new_expression" => field("constructor").call(reader.list(node, "arguments")),
        "call_expression"
            if matches!(reader.field_text(node, "function"), "require" | "import") =>
        {
            Term::new(
                Kind::Import,
                &reader.list(node, "arguments").first()?.text,
                [],
            )
        }
        "call_expression" if reader.field_text(node, "arguments").starts_with('`') => {
            let pieces = parts(node.child_by_field_name("arguments")?);
            let head = Term::string(pieces.first().map_or("", |it| reader.text(*it)));
            let cells = pieces
                .into_iter()
                .filter(|it| it.kind() == "template_substitution");
            let table = Vec::from_iter([head].into_iter().chain(cells.map(|it| reader.first(it))));
            let is_table = matches!(field("function").last_name(), "each" | "for");
            field("function").call([if is_table {
                Term::op("template", table)
            } else {
                field("arguments")
            }])
        }
        "binary_expression" => {
            let operator = match reader.field_text(node, "operator") {
                "===" | "!==" => "is",
                "==" | "!=" => "alike",
                "instanceof" => "isa",
                _ => return None,
            };
            let same = Term::op(operator, [field("left"), field("right")]);
            match reader.field_text(node, "operator").starts_with('!') {
                true => Term::op("not", [same]),
                false => same,
            }
        }
        "object" | "object_pattern" => Term::of(
            Kind::Record,
            reader.each(node).into_iter().map(entry).collect::<Vec<_>>(),
        ),
        "pair" | "pair_pattern" => match field("key") {
            key if key.kind == Kind::Name => Term::pair(&key.text, field("value")),
            key => Term::of(Kind::Pair, [key, field("value")]),
        },
        "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "computed_property_name" => reader.first(node),
        "lexical_declaration" | "variable_declaration" | "class_body" => reader.block(node),
        "variable_declarator" | "public_field_definition" => declare(field("name"), field("value")),
        "arrow_function" | "function_expression" | "generator_function" => {
            reader.function(node, parameters())
        }
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            reader.definition(node, parameters())
        }
        "required_parameter" | "optional_parameter" => match node.child_by_field_name("value") {
            Some(_) => Term::op("default", [field("pattern"), field("value")]),
            None => field("pattern"),
        },
        "assignment_pattern" | "object_assignment_pattern" => {
            Term::op("default", [field("left"), field("right")])
        }
        "class_declaration" => {
            let heritage = parts(node)
                .into_iter()
                .filter(|it| it.kind() == "class_heritage");
            let bases = Term::of(
                Kind::List,
                Vec::from_iter(heritage.map(|it| reader.first(it))),
            );
            Term::new(
                Kind::Class,
                reader.field_text(node, "name"),
                [bases, field("body")],
            )
        }
        "extends_clause" => reader.first(node),
        "for_in_statement" => match reader.field_text(node, "operator") {
            "of" => Term::of(Kind::For, ["left", "right", "body"].map(field)),
            _ => {
                let keys = field("right").member("keys").call([]);
                Term::of(Kind::For, [field("left"), keys, field("body")])
            }
        },
        "for_statement" => counted(
            field("initializer"),
            field("condition"),
            field("increment"),
            field("body"),
        ),
        "update_expression" => Term::op(reader.field_text(node, "operator"), [field("argument")]),
        "try_statement" => {
            let handler = node.child_by_field_name("handler").map(|it| {
                let [name, body] = ["parameter", "body"].map(|name| reader.field(it, name));
                Term::of(Kind::List, [Term::nil(), name, body])
            });
            let handlers = Term::of(Kind::List, Vec::from_iter(handler));
            Term::of(
                Kind::Try,
                [field("body"), handlers, Term::nil(), field("finalizer")],
            )
        }
        "switch_statement" => {
            let arm = |it| {
                let mut body = reader.fields(it, "body");
                body.pop_if(|last| last.is(Kind::Jump, "break"));
                (
                    Term::op("is", [field("value"), reader.field(it, "value")]),
                    block(body),
                )
            };
            let cases = parts(node.child_by_field_name("body")?);
            branches(cases.into_iter().map(arm).collect(), Term::nil())
        }
        "import_statement" | "export_statement" => module_statement(reader, node),
        "type_alias_declaration" | "interface_declaration" | "empty_statement" => block([]),
        _ => return None,
    })
}

/// `{a}` is `{a: a}`.
fn entry(term: Term) -> Term {
    match term.kind {
        Kind::Name => Term::pair(&term.text.clone(), term),
        Kind::Definition => Term::pair(&term.text, term.kid(0)),
        _ if term.is_op("default") => Term::pair(&term.kid(0).text, term),
        _ => term,
    }
}

/// A loop with a counter. The usual one goes over a range.
pub(super) fn counted(start: Term, condition: Term, step: Term, body: Term) -> Term {
    let first = if start.kind == Kind::Block {
        start.kid(0)
    } else {
        start.clone()
    };
    let counter = first.kid(0);
    if step.is_op("++") && condition.is_op("<") && condition.kid(0) == counter {
        let range = Term::op("range", [first.kid(1), condition.kid(1)]);
        return Term::of(Kind::For, [counter, range, body]);
    }
    let unknown = declare(counter.clone(), Term::op("counter", [first.kid(1), step]));
    block([start, unknown, repeat(condition, body)])
}

fn module_statement(reader: &Reader, node: Node<'_>) -> Term {
    let (module, mut all) = (reader.field(node, "source"), Vec::new());
    let from = (!module.is_nil()).then_some(&*module.text);
    let mut pending = parts(node);
    while let Some(part) = pending.pop() {
        match (part.kind(), from) {
            ("import_clause" | "named_imports" | "export_clause", _) => pending.extend(parts(part)),
            ("import_specifier" | "export_specifier", _) => {
                let name = reader.field_text(part, "name");
                let local = part
                    .child_by_field_name("alias")
                    .map_or(name, |it| reader.text(it));
                all.push(match from {
                    Some(from) => import(local, from, Some(name)),
                    None => declare(Term::name(local), Term::name(name)),
                });
            }
            ("identifier", Some(from)) => {
                all.push(import(reader.text(part), from, Some("default")))
            }
            ("namespace_import", Some(from)) => {
                all.push(import(&reader.first(part).text, from, None))
            }
            (_, Some(_)) => {}
            (_, None) => {
                let item = reader.term(part);
                if reader.text(node).starts_with("export default") {
                    let value = if item.kind == Kind::Definition {
                        item.kid(0)
                    } else {
                        item.clone()
                    };
                    all.push(declare(Term::name("default"), value));
                }
                all.push(item);
            }
        }
    }
    // `import "x"` runs it, and `export * from "x"` takes its names.
    let whole = from
        .filter(|_| all.is_empty())
        .map(|it| import("*", it, None));
    block(all.into_iter().chain(whole))
}
