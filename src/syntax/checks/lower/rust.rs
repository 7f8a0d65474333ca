//! Rust's own forms. A macro's arguments are parsed again, as those of a call.

use tree_sitter::{Node, Tree};

use super::{Dialect, Kind, Reader, Term, block, branches, declare, import, parts};
use crate::syntax::tree::{self, leaves};

/// A macro inside more macros than this is kept as its tokens.
const MAX_NESTING: usize = 4;

fn parse(text: &str) -> Option<Tree> {
    tree::parse(tree_sitter_rust::LANGUAGE, text).ok()
}

pub(super) fn term(reader: &Reader, node: Node<'_>) -> Option<Term> {
    let field = |name| reader.field(node, name);
    let name = || reader.field_text(node, "name");
    Some(match node.kind() {
        "string_literal" => reader.string(node, false),
        "raw_string_literal" => reader.string(node, true),
        "char_literal" => Term::string(reader.text(node).trim_matches('\'')),
        "unit_expression" => Term::nil(),
        "field_expression" => match field("field") {
            place if place.kind == Kind::Atom => Term::op("index", [field("value"), place]),
            name => field("value").member(&name.text),
        },
        "scoped_identifier" | "scoped_type_identifier" => {
            Term::op("::", [field("path"), Term::string(name())])
        }
        "super" | "crate" => Term::name(node.kind()),
        "generic_function" => field("function"),
        "generic_type" | "generic_type_with_turbofish" => field("type"),
        "reference_expression" if reader.text(node).starts_with("&mut ") => {
            Term::op("&", [field("value")])
        }
        "reference_expression" | "type_cast_expression" => field("value"),
        "mut_pattern" | "ref_pattern" | "reference_pattern" | "unsafe_block" | "async_block" => {
            reader.term(*parts(node).last()?)
        }
        "try_expression" => reader.first(node).member("unwrap").call([]),
        "range_expression" if !reader.text(node).contains("..=") => {
            Term::op("range", reader.each(node))
        }
        "let_declaration" => match node.child_by_field_name("alternative") {
            None => declare(field("pattern"), field("value")),
            Some(_) => {
                let fits = Term::op("fits", [field("value"), field("pattern")]);
                Term::of(Kind::If, [fits, Term::nil(), field("alternative")])
            }
        },
        "let_condition" => Term::op("fits", [field("value"), field("pattern")]),
        "let_chain" => reader
            .each(node)
            .into_iter()
            .reduce(|a, b| Term::op("&&", [a, b]))?,
        "const_item" | "static_item" => declare(field("name"), field("value")),
        "for_expression" => Term::of(Kind::For, ["pattern", "value", "body"].map(field)),
        "match_expression" => {
            let arm = |it| {
                (
                    fits(field("value"), reader.field(it, "pattern")),
                    reader.field(it, "value"),
                )
            };
            let mut arms = Vec::from_iter(
                parts(node.child_by_field_name("body")?)
                    .into_iter()
                    .map(arm),
            );
            // The last arm takes all that is left, and its pattern only binds.
            let (binding, last) = arms.pop()?;
            branches(arms, block([declare(Term::nil(), binding), last]))
        }
        "match_pattern" => match node.child_by_field_name("condition") {
            Some(_) => Term::op("if", [reader.first(node), field("condition")]),
            None => reader.first(node),
        },
        "tuple_struct_pattern" => Term::of(Kind::Call, reader.each(node)),
        "struct_expression" => {
            let class = reader
                .text(node.child_by_field_name("name")?)
                .rsplit("::")
                .next()?;
            Term::new(
                Kind::Record,
                class,
                reader.each(node.child_by_field_name("body")?),
            )
        }
        "struct_pattern" => Term::new(
            Kind::Record,
            reader.field_text(node, "type"),
            reader.each(node).split_off(1),
        ),
        "field_pattern" => Term::pair(name(), reader.term(*parts(node).last()?)),
        "field_initializer" => Term::pair(reader.field_text(node, "field"), field("value")),
        "shorthand_field_initializer" => Term::pair(reader.text(node), reader.first(node)),
        "closure_expression" => reader.function(node, parameters(reader, node)),
        "function_item" => reader.definition(node, parameters(reader, node)),
        "parameter" => field("pattern"),
        "self_parameter" => Term::name("self"),
        "impl_item" => {
            let class = reader.field_text(node, "type").split('<').next()?;
            Term::new(
                Kind::Class,
                class,
                [Term::of(Kind::List, []), field("body")],
            )
        }
        "mod_item" => match node.child_by_field_name("body") {
            Some(_) => Term::new(Kind::Module, name(), [field("body")]),
            None => import(name(), name(), None),
        },
        "use_declaration" => uses(reader, node.child_by_field_name("argument")?, None),
        "macro_invocation" => invocation(reader, node)?,
        "macro_definition" => definition(reader, node),
        "struct_item"
        | "enum_item"
        | "type_item"
        | "trait_item"
        | "inner_attribute_item"
        | "empty_statement"
        | "extern_crate_declaration" => block([]),
        _ => return None,
    })
}

/// The statements of a block. A function or a module takes the attributes before it.
pub(super) fn items(reader: &Reader, node: Node<'_>) -> Vec<Term> {
    let (mut all, mut attributes) = (Vec::new(), Vec::new());
    for part in parts(node) {
        if part.kind() == "attribute_item" {
            attributes.extend(parts(part).first().map(|it| attribute(reader, *it)));
            continue;
        }
        let (item, attributes) = (reader.term(part), std::mem::take(&mut attributes));
        let condition = attributes.iter().find(|it| it.last_name() == "cfg");
        all.push(match (item.kind, condition) {
            (Kind::Definition | Kind::Module, _) => {
                let kids = [item.kids.clone(), attributes].concat();
                Term::new(item.kind, &item.text, kids).at(item.origin.clone())
            }
            (_, Some(condition)) if node.kind() == "block" => {
                Term::of(Kind::If, [condition.clone(), item, Term::nil()])
            }
            _ => item,
        });
    }
    all
}

fn attribute(reader: &Reader, node: Node<'_>) -> Term {
    let path = reader
        .text(node)
        .split(['(', '='])
        .next()
        .unwrap_or_default()
        .trim();
    let name = if path.starts_with("case::") {
        "case"
    } else {
        path
    };
    let arguments = node
        .child_by_field_name("arguments")
        .map(|it| arguments(reader, it));
    Term::name(name)
        .call(arguments.unwrap_or_else(|| reader.fields(node, "value")))
        .at(reader.origin(node))
}

fn parameters(reader: &Reader, node: Node<'_>) -> Vec<Term> {
    let all = node
        .child_by_field_name("parameters")
        .map(tree::children)
        .unwrap_or_default();
    let is_parameter =
        |it: &Node<'_>| it.kind() == "_" || it.is_named() && it.kind() != "attribute_item";
    all.into_iter()
        .filter(is_parameter)
        .map(|it| reader.term(it))
        .collect()
}

fn fits(value: Term, pattern: Term) -> Term {
    match pattern.is_op("if") {
        true => Term::op("&&", [fits(value, pattern.kid(0)), pattern.kid(1)]),
        false => Term::op("fits", [value, pattern]),
    }
}

fn uses(reader: &Reader, node: Node<'_>, prefix: Option<&Term>) -> Term {
    let path = |text: &str| {
        let names = text
            .split("::")
            .map(str::trim)
            .filter(|it| !matches!(*it, "" | "*" | "self"));
        names.fold(prefix.cloned(), |path, name| {
            Some(path.map_or_else(
                || Term::name(name),
                |it| Term::op("::", [it, Term::string(name)]),
            ))
        })
    };
    let bind = |local: &str, text: &str| {
        let path = path(text).filter(|it| !it.is(Kind::Name, local));
        block(path.map(|it| declare(Term::name(local), it)))
    };
    match node.kind() {
        "use_list" => block(parts(node).into_iter().map(|it| uses(reader, it, prefix))),
        "scoped_use_list" => {
            let (prefix, list) = (
                path(reader.field_text(node, "path")),
                node.child_by_field_name("list"),
            );
            block(list.map(|it| uses(reader, it, prefix.as_ref())))
        }
        "use_as_clause" => bind(
            reader.field_text(node, "alias"),
            reader.field_text(node, "path"),
        ),
        "self" => block(prefix.map(|it| bind(&it.kids.last().unwrap_or(it).text, ""))),
        _ => bind(
            reader.text(node).rsplit("::").next().unwrap_or_default(),
            reader.text(node),
        ),
    }
}

/// The first statement of `code`.
fn reread(reader: &Reader, code: &str) -> Option<Term> {
    let text = format!("fn f() {{ {code} }}");
    let tree = (reader.nesting < MAX_NESTING).then(|| parse(&text))??;
    let inner = Reader::new(Dialect::Rust, &text, reader.nesting + 1);
    inner.depth.set(reader.depth.get());
    let file = inner.block(tree.root_node());
    Some(file.kid(0).kid(0).kid(1).kid(0))
}

fn inside<'r>(reader: &'r Reader, tokens: Node<'_>) -> &'r str {
    let text = reader.text(tokens);
    text.get(1..text.len().saturating_sub(1))
        .unwrap_or_default()
}

fn tokens(reader: &Reader, node: Node<'_>) -> Term {
    let words = leaves(node, &reader.source).into_iter().map(Term::string);
    Term::of(Kind::List, Vec::from_iter(words))
}

fn arguments(reader: &Reader, list: Node<'_>) -> Vec<Term> {
    let call = reread(reader, &format!("f({}\n)", inside(reader, list)));
    let all = call.and_then(|it| Some(it.kids.get(1..)?.to_vec()));
    all.unwrap_or_else(|| vec![tokens(reader, list)])
}

fn invocation(reader: &Reader, node: Node<'_>) -> Option<Term> {
    let name = reader.field_text(node, "macro").rsplit("::").next()?;
    let list = *parts(node).last()?;
    if name.ends_with("matches") {
        let comma = tree::children(list)
            .into_iter()
            .find(|it| it.kind() == ",")?;
        let value = reader
            .source
            .get(list.start_byte() + 1..comma.start_byte())?;
        let pattern = reader.source.get(comma.end_byte()..list.end_byte() - 1)?;
        let pattern = pattern.trim_end().trim_end_matches(',');
        let test = reread(
            reader,
            &format!("match {value} {{ {pattern} => 1, _ => 0 }}"),
        )?
        .kid(0);
        return Some(if name == "matches" {
            test
        } else {
            Term::name("assert").call([test])
        });
    }
    Some(match name {
        "vec" => Term::of(Kind::List, arguments(reader, list)),
        _ => Term::name(&format!("{name}!")).call(arguments(reader, list)),
    })
}

/// A macro with one plain rule is a function. Any other checks something unknown.
fn definition(reader: &Reader, node: Node<'_>) -> Term {
    let plain = || {
        let [_, rule] = parts(node)[..] else {
            return None;
        };
        let names = parts(rule.child_by_field_name("left")?).into_iter();
        let names = Vec::from_iter(names.map(|it| reader.field_text(it, "name")));
        let code = format!(
            "|{}| {{ {} }}",
            names.join(","),
            inside(reader, rule.child_by_field_name("right")?)
        );
        reread(reader, &code.replace('$', "macro_"))
    };
    let function = plain().unwrap_or_else(|| {
        let all = Term::op("...", [Term::name("all")]);
        let body = Term::name("assert_by_macro").call([tokens(reader, node), all.clone()]);
        Term::of(Kind::Function, [Term::of(Kind::List, [all]), body])
    });
    Term::new(
        Kind::Definition,
        &format!("{}!", reader.field_text(node, "name")),
        [function],
    )
}
