//! JavaScript and TypeScript as oxc reads them, for files that the grammars refuse.

use oxc_allocator::Allocator;
use oxc_ast::ast;
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType, Span};

use crate::syntax::SyntaxError;
use crate::syntax::mend::{Outline, Role};
use crate::syntax::tree::error_in;

pub(super) fn of<'s>(extension: &str, source: &'s str) -> Result<Outline<'s>, SyntaxError> {
    let kind = match extension {
        "ts" | "mts" | "cts" => SourceType::ts(),
        "tsx" => SourceType::tsx(),
        _ => SourceType::jsx(),
    };
    let options = ParseOptions {
        allow_return_outside_function: true,
        ..ParseOptions::default()
    };
    let allocator = Allocator::default();
    let parse = |kind| {
        Parser::new(&allocator, source, kind)
            .with_options(options)
            .parse()
    };
    let mut parsed = parse(kind.with_module(true));
    if !parsed.diagnostics.is_empty() {
        let script = parse(kind.with_script(true));
        parsed = if script.diagnostics.is_empty() {
            script
        } else {
            parsed
        };
    }
    if let Some(error) = parsed.diagnostics.first() {
        let offset = error
            .labels
            .first()
            .map_or(0, |label| label.offset() as usize);
        return Err(error_in(
            source,
            offset,
            &format!("a syntax error: {error}"),
        ));
    }
    let comments = parsed.program.comments.iter().map(|it| range(it.span));
    let mut pieces = Pieces(Outline::new(source, comments.collect()));
    pieces.visit_program(&parsed.program);
    Ok(pieces.0)
}

fn range(span: Span) -> std::ops::Range<usize> {
    span.start as usize..span.end as usize
}

struct Pieces<'s>(Outline<'s>);

/// Each line is a method of the visitor, the kind of node, its role, and how to go inside.
macro_rules! pieces {
    ($($method:ident: $node:ident, $role:ident, $walk:ident;)*) => {$(
        fn $method(&mut self, node: &ast::$node<'a>) {
            self.0.enter(Role::$role, range(node.span()));
            walk::$walk(self, node);
            self.0.leave();
        }
    )*};
}

impl<'a> Visit<'a> for Pieces<'_> {
    pieces! {
        visit_statement: Statement, Statement, walk_statement;
        visit_class_element: ClassElement, Member, walk_class_element;
        visit_ts_signature: TSSignature, Member, walk_ts_signature;
        visit_expression: Expression, Term, walk_expression;
        visit_object_property_kind: ObjectPropertyKind, Term, walk_object_property_kind;
        visit_binding_pattern: BindingPattern, Term, walk_binding_pattern;
        visit_ts_type: TSType, Term, walk_ts_type;
        visit_ts_type_parameter: TSTypeParameter, Term, walk_ts_type_parameter;
        visit_string_literal: StringLiteral, Quoted, walk_string_literal;
        visit_template_element: TemplateElement, Verbatim, walk_template_element;
        visit_reg_exp_literal: RegExpLiteral, Verbatim, walk_reg_exp_literal;
        visit_jsx_text: JSXText, Verbatim, walk_jsx_text;
    }
}
