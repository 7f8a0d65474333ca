//! A number's class, going by the code around it.

use std::collections::HashMap;

use tree_sitter::Node;

use super::place::{Place, is_function};
use super::{Class, idioms};
use crate::syntax::tree::{parts, text_of};
use crate::text::among;

const COLLECTIONS: &str = "list tuple set dictionary array object literal_value array_expression \
    tuple_expression field_initializer_list token_tree";

/// Nodes between a table and its cells.
const CELLS: &str = "pair keyed_element literal_element composite_literal field_initializer \
    struct_expression unary_operator unary_expression range_expression";

const ARITHMETIC: &str = "binary_operator binary_expression parenthesized_expression unary_operator \
    unary_expression expression_list type_cast_expression";

/// Fewer values are a pair of choices, and no table.
const LEAST_ROWS: usize = 3;

/// A shorter name says nothing.
const LEAST_NAME: usize = 3;

/// For a function, by its node, how often it assigns to each name.
pub(super) type Assignments = HashMap<usize, HashMap<String, usize>>;

pub(super) fn of(place: &Place<'_>, memory: &mut Assignments) -> Class {
    if [0.0, 1.0, 2.0].contains(&place.value) || is_of_a_type(place) {
        Class::Trivial
    } else if is_default(place) {
        Class::Configurable
    } else if is_in_table(place) {
        Class::Data
    } else if is_named(place, memory) {
        Class::Named
    } else if idioms::is_width(place) {
        Class::Data
    } else if idioms::is_fixed(place) {
        Class::Trivial
    } else {
        Class::Inline
    }
}

/// An enum's value, a type's part, or an array's length.
fn is_of_a_type(place: &Place<'_>) -> bool {
    let kinds =
        "enum_variant enum_assignment array_type literal_type type_arguments type field_expression";
    let is_type = |(it, child): (Node<'_>, Node<'_>)| match it.kind() {
        "field_expression" => it.child_by_field_name("field") == Some(child),
        "array_expression" => it.child_by_field_name("length") == Some(child),
        kind => among(kinds, kind),
    };
    let scope = place
        .outward()
        .map(|it| it.0)
        .find(|it| is_function(*it) || among("class_definition const_declaration", it.kind()));
    let is_enum = scope.is_some_and(|it| {
        let first = it.named_child(0).map_or("", |it| place.field(it, "value"));
        ["Enum", "Flag"]
            .iter()
            .any(|word| place.field(it, "superclasses").contains(word))
            || first.contains("iota")
    });
    is_enum || place.in_statement().any(is_type)
}

fn is_default(place: &Place<'_>) -> bool {
    let kinds = "default_parameter typed_default_parameter assignment_pattern object_assignment_pattern \
        required_parameter optional_parameter";
    let own = place.in_statement().take_while(|it| !is_function(it.0));
    if own.clone().any(|it| among(kinds, it.0.kind())) {
        return true;
    }
    let function = place.outward().find(|it| is_function(it.0));
    let name = function.map_or("", |it| place.field(it.0, "name"));
    if name.to_lowercase().starts_with("default") || place.keyword().starts_with("default") {
        return true;
    }
    let (operator, callee) = (place.operator(), place.callee());
    let is_chosen = among(
        "ternary_expression conditional_expression",
        place.parent().kind(),
    );
    let is_fallback =
        is_chosen || among("|| or", operator) || operator.is_empty() && !callee.is_empty();
    let settings =
        "env environ getenv flag flags pflag config cfg settings setting options opts viper kwargs";
    let is_reading = is_chosen
        || !operator.is_empty()
        || [
            "get", "unwrapor", "mapor", "int", "uint", "float", "duration", "pop", "env", "lookup",
        ]
        .iter()
        .any(|it| callee.starts_with(it));
    let is_in_attribute = own.clone().any(|it| it.0.kind() == "attribute_item");
    let is_option = || {
        place.other_words().len() == 1
            || place
                .words()
                .iter()
                .any(|it| among("props params args", it) || among(settings, it))
    };
    operator.starts_with("??") && is_option()
        || callee.contains("default")
        || is_in_attribute && place.words().iter().any(|it| it == "default")
        || is_fallback
            && is_reading
            && !(callee == "get" && place.keyword().contains("timeout"))
            && place.words().iter().any(|it| among(settings, it))
}

fn is_in_table(place: &Place<'_>) -> bool {
    let is_collection = |it: &Node<'_>| match it.kind() {
        "token_tree" => text_of(*it, place.text).starts_with('['),
        kind => among(COLLECTIONS, kind),
    };
    let around = place.outward().map(|it| it.0);
    let is_argument =
        |it: &Node<'_>| among("arguments argument_list call call_expression", it.kind());
    let mut around = around.peekable();
    // A row may be a constructor's call.
    let is_row = std::iter::from_fn(|| around.next_if(is_argument)).count() > 0;
    let all = around.take_while(|it| is_collection(it) || among(CELLS, it.kind()));
    let all = Vec::from_iter(all.filter(is_collection));
    let has_rows = |it: &Node<'_>| {
        let first = it.named_child(0);
        let key = first
            .filter(|it| among("pair keyed_element field_initializer", it.kind()))
            .and_then(|it| it.named_child(0));
        // Fields with names are options, unless they make a row.
        let has_fields =
            key.is_some_and(|it| text_of(it, place.text).starts_with(char::is_alphabetic));
        it.named_child_count() >= LEAST_ROWS
            && !has_fields
            && (!is_row || first.is_some_and(|it| it.kind().starts_with("call")))
    };
    let is_list = |it: &Node<'_>| {
        among(
            "list array array_expression literal_value token_tree",
            it.kind(),
        ) && it.named_child_count() > 1
    };
    all.iter().any(has_rows) || !is_row && all.iter().skip(1).any(is_list) || is_in_arms(place)
}

/// Whether it is an arm's pattern or all its result, among enough arms.
fn is_in_arms(place: &Place<'_>) -> bool {
    let between = "return_statement expression_list statement_list or_pattern union_pattern match_pattern case_pattern block";
    let mut around = place
        .outward()
        .map(|it| it.0)
        .skip_while(|it| among(between, it.kind()));
    let is_arm = around.next().is_some_and(|it| {
        among(
            "match_arm case_clause switch_case expression_case",
            it.kind(),
        )
    });
    is_arm
        && around.next().is_some_and(|it| {
            it.named_child_count()
                >= LEAST_ROWS + usize::from(it.kind().contains("switch_statement"))
        })
}

/// Whether it is in a constant, or is all that a local variable ever holds.
fn is_named(place: &Place<'_>, memory: &mut Assignments) -> bool {
    let own = place.in_statement().take_while(|it| !is_function(it.0));
    let Some((declaration, target)) = own.clone().find_map(|it| Some((it.0, target_of(it.0)?)))
    else {
        return false;
    };
    let name = text_of(target, place.text);
    let is_constant = among("const_item static_item const_spec", declaration.kind())
        || name.contains(char::is_uppercase) && !name.contains(char::is_lowercase);
    let function = place.outward().map(|it| it.0).find(|it| is_function(*it));
    if is_constant && declaration.child_by_field_name("operator").is_none() {
        return true;
    }
    // A value that is worked out from a variable is no constant.
    let is_made_of_numbers = |it: Node<'_>| {
        let is_duration = |call: Node<'_>| {
            ["Duration", "timedelta", "Decimal"]
                .iter()
                .any(|it| place.field(call, "function").contains(it))
        };
        let is_variable = |it: &Node<'_>| {
            it.kind() == "identifier" && text_of(*it, place.text).contains(char::is_lowercase)
                || among(
                    "call call_expression attribute member_expression field_expression subscript",
                    it.kind(),
                )
        };
        match it.kind() {
            kind if among(ARITHMETIC, kind) => (0..it.named_child_count().min(4))
                .filter_map(|at| it.named_child(at as _))
                .all(|it| !is_variable(&it)),
            "call" | "call_expression" => is_duration(it),
            "arguments" | "argument_list" | "keyword_argument" => true,
            kind => function.is_none() && (among(COLLECTIONS, kind) || among(CELLS, kind)),
        }
    };
    let mut between = own.map(|it| it.0).take_while(|it| *it != declaration);
    if is_update(declaration, place) || !between.all(is_made_of_numbers) {
        return false;
    }
    function.is_none_or(|function| {
        let counts = memory
            .entry(function.id())
            .or_insert_with(|| assignments(function, place.text));
        target.kind() != "subscript"
            && !name.contains('[')
            && name.len() >= LEAST_NAME
            && counts.get(name) == Some(&1)
    })
}

fn is_update(node: Node<'_>, place: &Place<'_>) -> bool {
    !matches!(place.field(node, "operator"), "" | "=")
}

/// What a declaration or an assignment gives a value to.
fn target_of(node: Node<'_>) -> Option<Node<'_>> {
    node.child_by_field_name(match node.kind() {
        "assignment"
        | "augmented_assignment"
        | "assignment_expression"
        | "augmented_assignment_expression"
        | "compound_assignment_expr"
        | "short_var_declaration"
        | "assignment_statement" => "left",
        "variable_declarator"
        | "public_field_definition"
        | "const_spec"
        | "var_spec"
        | "const_item"
        | "static_item" => "name",
        "field_definition" => "property",
        "let_declaration" => "pattern",
        _ => return None,
    })
}

fn assignments(function: Node<'_>, text: &str) -> HashMap<String, usize> {
    let (mut counts, mut pending) = (HashMap::new(), vec![function]);
    while let Some(node) = pending.pop() {
        if let Some(target) = target_of(node) {
            *counts.entry(text_of(target, text).to_owned()).or_default() += 1;
        }
        pending.extend(parts(node));
    }
    counts
}
