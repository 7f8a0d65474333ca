//! Go's own forms.

use std::collections::HashMap;

use tree_sitter::Node;

use super::javascript::counted;
use super::{Kind, Reader, Term, assign, block, branches, declare, import, parts, repeat};

pub(super) fn term(reader: &Reader, node: Node<'_>) -> Option<Term> {
    let field = |name| reader.field(node, name);
    Some(match node.kind() {
        "interpreted_string_literal" => reader.string(node, false),
        "raw_string_literal" => reader.string(node, true),
        "selector_expression" => field("operand").member(reader.field_text(node, "field")),
        "expression_list" | "defer_statement" => reader.single(node),
        "type_conversion_expression" | "type_assertion_expression" => field("operand"),
        "go_statement" => {
            let function = Term::of(
                Kind::Function,
                [Term::of(Kind::List, []), reader.first(node)],
            );
            Term::name("go").call([function])
        }
        "short_var_declaration" => declare(field("left"), field("right")),
        "assignment_statement" => match reader.field_text(node, "operator").trim_end_matches('=') {
            "" => assign(field("left"), field("right")),
            operator => assign(
                field("left"),
                Term::op(operator, [field("left"), field("right")]),
            ),
        },
        "inc_statement" => Term::op("++", reader.each(node)),
        "var_declaration" | "const_declaration" | "var_spec_list" | "import_declaration"
        | "import_spec_list" | "type_declaration" => reader.block(node),
        "var_spec" | "const_spec" => {
            let zero = || zero(reader.field_text(node, "type"));
            let value = node
                .child_by_field_name("value")
                .map_or_else(zero, |it| reader.term(it));
            match <[Term; 1]>::try_from(reader.fields(node, "name")) {
                Ok([name]) => declare(name, value),
                Err(names) => declare(Term::of(Kind::List, names), value),
            }
        }
        "import_spec" => {
            let path = field("path");
            let is_version = |it: &&str| {
                it.strip_prefix('v')
                    .is_some_and(|it| it.parse::<u8>().is_ok())
            };
            let last = path.text.rsplit('/').find(|it| !is_version(it))?;
            match reader.field_text(node, "name") {
                "" => import(last, &path.text, None),
                "." => import("*", &path.text, None),
                name => import(name, &path.text, None),
            }
        }
        "package_clause" | "type_spec" | "type_alias" => block([]),
        "func_literal" => reader.function(node, parameters(reader, node, "parameters")),
        "function_declaration" => reader.definition(node, parameters(reader, node, "parameters")),
        "method_declaration" => {
            let receiver = *parts(node.child_by_field_name("receiver")?).first()?;
            let class = reader.field_text(receiver, "type").trim_start_matches('*');
            let all = ["receiver", "parameters"].map(|it| parameters(reader, node, it));
            let body = block([reader.definition(node, all.concat())]);
            Term::new(Kind::Class, class, [Term::of(Kind::List, []), body])
        }
        "composite_literal" => literal(
            reader,
            node.child_by_field_name("type"),
            node.child_by_field_name("body")?,
        ),
        "if_statement" => {
            let choice = Term::of(
                Kind::If,
                ["condition", "consequence", "alternative"].map(field),
            );
            let start = reader.fields(node, "initializer");
            block(start.into_iter().chain([choice.at(reader.origin(node))]))
        }
        "for_statement" => each(reader, node)?,
        "expression_switch_statement" | "type_switch_statement" | "select_statement" => {
            switch(reader, node)
        }
        _ => return None,
    })
}

fn each(reader: &Reader, node: Node<'_>) -> Option<Term> {
    let (head, body) = (*parts(node).first()?, reader.field(node, "body"));
    let field = |name| reader.field(head, name);
    Some(match head.kind() {
        "range_clause" => {
            let pattern = match field("left") {
                both if both.kind == Kind::List => both,
                key => Term::of(Kind::List, [key]),
            };
            Term::of(
                Kind::For,
                [pattern, Term::op("entries", [field("right")]), body],
            )
        }
        "for_clause" => counted(
            field("initializer"),
            field("condition"),
            field("update"),
            body,
        ),
        "block" => repeat(Term::nil(), body),
        _ => repeat(reader.term(head), body),
    })
}

fn switch(reader: &Reader, node: Node<'_>) -> Term {
    let (value, mut arms, mut otherwise) = (reader.field(node, "value"), Vec::new(), Term::nil());
    for case in parts(node)
        .into_iter()
        .filter(|it| it.kind().ends_with("_case"))
    {
        let mut all = reader.each(case);
        match case.kind() {
            "default_case" => otherwise = block(all),
            _ if all.is_empty() => {}
            _ if value.is_nil() => arms.push((all.remove(0), block(all))),
            _ => arms.push((Term::op("==", [value.clone(), all.remove(0)]), block(all))),
        }
    }
    block(
        reader
            .fields(node, "initializer")
            .into_iter()
            .chain([branches(arms, otherwise)]),
    )
}

fn parameters(reader: &Reader, node: Node<'_>, list: &str) -> Vec<Term> {
    let all = node
        .child_by_field_name(list)
        .map(parts)
        .unwrap_or_default();
    let names = |it: Node<'_>| match reader.fields(it, "name") {
        names if it.kind().starts_with("variadic") => vec![Term::op("...", names)],
        names if names.is_empty() => vec![Term::nil()],
        names => names,
    };
    all.into_iter().flat_map(names).collect()
}

/// The structs that the file declares, at any depth.
pub(super) fn structs(reader: &Reader, root: Node<'_>) -> HashMap<String, Vec<Term>> {
    let (mut found, mut pending) = (HashMap::new(), vec![root]);
    while let Some(node) = pending.pop() {
        match node
            .child_by_field_name("type")
            .filter(|_| node.kind() == "type_spec")
        {
            Some(body) => {
                found.insert(
                    reader.field_text(node, "name").to_owned(),
                    fields(reader, body),
                );
            }
            None => pending.extend(parts(node)),
        }
    }
    found
}

/// Each field of a struct, with its zero value.
fn fields(reader: &Reader, class: Node<'_>) -> Vec<Term> {
    if class.kind() != "struct_type" {
        let name = reader.text(class).trim_start_matches('*');
        return reader.structs.get(name).cloned().unwrap_or_default();
    }
    let declared = |it| {
        let zero = zero(reader.field_text(it, "type"));
        (reader.fields(it, "name").into_iter()).map(move |it| Term::pair(&it.text, zero.clone()))
    };
    parts(class)
        .into_iter()
        .flat_map(parts)
        .flat_map(declared)
        .collect()
}

fn zero(class: &str) -> Term {
    match class.trim_end_matches(|it: char| it.is_ascii_digit()) {
        "bool" => Term::atom(false),
        "string" => Term::string(""),
        "int" | "uint" | "float" | "byte" | "rune" => Term::atom(0),
        name if name.is_empty() || name == "error" || name.starts_with(['*', '[']) => Term::nil(),
        name if name.starts_with("func") || name.starts_with("map") => Term::nil(),
        _ => Term::op("zero", []),
    }
}

fn literal(reader: &Reader, class: Option<Node<'_>>, body: Node<'_>) -> Term {
    let inner = |name| class.and_then(|it| it.child_by_field_name(name));
    let element = inner("element").or(inner("value"));
    let value = |node: Node<'_>| match parts(node).first() {
        Some(&body) if body.kind() == "literal_value" => {
            literal(reader, element, body).at(reader.origin(body))
        }
        _ => reader.term(node),
    };
    let declared = class.map(|it| fields(reader, it)).unwrap_or_default();
    let item = |(at, node): (usize, Node<'_>)| match (node.kind(), &parts(node)[..]) {
        ("keyed_element", &[key, it]) if element.is_none() => {
            Term::pair(reader.text(key), value(it))
        }
        ("keyed_element", &[key, it]) => Term::of(Kind::Pair, [value(key), value(it)]),
        _ => match declared.get(at) {
            Some(field) => Term::of(Kind::Pair, [field.kid(0), value(node)]),
            None => value(node),
        },
    };
    let mut items = Vec::from_iter(parts(body).into_iter().enumerate().map(item));
    if inner("element").is_some() {
        return Term::of(Kind::List, items);
    }
    let is_unset = |field: &&Term| items.iter().all(|it| it.kid(0) != field.kid(0));
    items.extend(Vec::from_iter(declared.iter().filter(is_unset).cloned()));
    let name = class.filter(|it| it.kind() != "struct_type" && element.is_none());
    let name = name.and_then(|it| reader.text(it).rsplit(['.', '*']).next());
    Term::new(Kind::Record, name.unwrap_or_default(), items)
}
