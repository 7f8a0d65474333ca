//! Python as Ruff's parser reads it, for files that the grammar refuses.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor};
use ruff_python_ast::{Expr, Pattern, Stmt, TypeParam};
use ruff_text_size::Ranged;

use crate::syntax::SyntaxError;
use crate::syntax::mend::{Outline, Role};
use crate::syntax::tree::error_in;

pub(super) fn of(source: &str) -> Result<Outline<'_>, SyntaxError> {
    let parsed = ruff_python_parser::parse_module(source).map_err(|it| {
        let problem = format!("a syntax error: {}", it.error);
        error_in(source, it.location.start().into(), &problem)
    })?;
    let comments = parsed
        .tokens()
        .iter()
        .filter(|it| it.kind() == TokenKind::Comment);
    let comments = comments.map(|it| it.range().into()).collect();
    let mut pieces = Pieces(Outline::new(source, comments));
    pieces.visit_body(parsed.suite());
    Ok(pieces.0)
}

/// An indented statement needs a block to stand in.
pub(super) fn lead_in(before: &str) -> String {
    let rest = before.trim_end_matches([' ', '\t']);
    match &before[rest.len()..] {
        indentation if !indentation.is_empty() && rest.ends_with('\n') => {
            format!("if 1:\n{indentation}")
        }
        _ => String::new(),
    }
}

struct Pieces<'s>(Outline<'s>);

impl Pieces<'_> {
    fn piece(&mut self, role: Role, node: impl Ranged, inside: impl FnOnce(&mut Self)) {
        self.0.enter(role, node.range().into());
        inside(self);
        self.0.leave();
    }
}

impl<'a> SourceOrderVisitor<'a> for Pieces<'_> {
    fn visit_stmt(&mut self, node: &'a Stmt) {
        self.piece(Role::Statement, node, |it| {
            source_order::walk_stmt(it, node)
        });
    }

    fn visit_expr(&mut self, node: &'a Expr) {
        match node {
            Expr::StringLiteral(_)
            | Expr::BytesLiteral(_)
            | Expr::FString(_)
            | Expr::TString(_) => {
                self.piece(Role::Verbatim, node, |_| {});
            }
            _ => self.piece(Role::Term, node, |it| source_order::walk_expr(it, node)),
        }
    }

    fn visit_pattern(&mut self, node: &'a Pattern) {
        self.piece(Role::Term, node, |it| source_order::walk_pattern(it, node));
    }

    fn visit_type_param(&mut self, node: &'a TypeParam) {
        self.piece(Role::Term, node, |it| {
            source_order::walk_type_param(it, node)
        });
    }
}
