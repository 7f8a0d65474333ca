//! The pieces of a file that a placeholder can stand for, as the language's own parser sees them.

use std::ops::Range;

use crate::syntax::Tokens;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::syntax) enum Role {
    /// It can be parsed by itself.
    Statement,
    /// A member of a class or an interface.
    Member,
    /// An expression, a type, a pattern or a name.
    Term,
    /// A string in quotes.
    Quoted,
    /// Text in which every character counts.
    Verbatim,
}

pub(super) struct Piece {
    pub span: Range<usize>,
    pub role: Role,
    pub children: Vec<usize>,
    /// How many pieces it holds.
    pub weight: usize,
}

/// A tree of pieces. The first is the whole file.
pub(in crate::syntax) struct Outline<'s> {
    pub(super) source: &'s str,
    pub(super) pieces: Vec<Piece>,
    /// In their order in the file.
    comments: Vec<Range<usize>>,
    /// The pieces that were entered and not yet left.
    open: Vec<usize>,
}

impl<'s> Outline<'s> {
    pub(in crate::syntax) fn new(source: &'s str, comments: Vec<Range<usize>>) -> Self {
        let mut outline = Self {
            source,
            pieces: Vec::new(),
            comments,
            open: Vec::new(),
        };
        outline.enter(Role::Statement, 0..source.len());
        outline
    }

    /// A piece that overlaps the one before, or leaves its parent, is no part of the tree.
    pub(in crate::syntax) fn enter(&mut self, role: Role, span: Range<usize>) {
        let index = self.pieces.len();
        if let Some(&parent) = self.open.last() {
            let outer = &self.pieces[parent];
            let last = outer.children.last().map(|&it| self.pieces[it].span.end);
            if span.start >= last.unwrap_or(outer.span.start)
                && span.end <= outer.span.end
                && self
                    .source
                    .get(span.clone())
                    .is_some_and(|it| !it.is_empty())
            {
                self.pieces[parent].children.push(index);
            }
        }
        self.open.push(index);
        self.pieces.push(Piece {
            span,
            role,
            children: Vec::new(),
            weight: 0,
        });
    }

    pub(in crate::syntax) fn leave(&mut self) {
        if let Some(index) = self.open.pop() {
            self.pieces[index].weight = self.pieces.len() - index;
        }
    }

    pub(super) fn text(&self, index: usize) -> &'s str {
        &self.source[self.pieces[index].span.clone()]
    }

    /// Writes a piece without its comments and layout, and notes each of its words.
    pub(super) fn write(&self, index: usize, out: &mut Tokens, words: &mut Vec<&'s str>) {
        let (piece, text) = (&self.pieces[index], self.text(index));
        out.open();
        match piece.role {
            Role::Quoted => out.string(text.get(1..text.len() - 1).unwrap_or(text)),
            Role::Verbatim => out.string(text),
            _ => {
                let mut from = piece.span.start;
                for &child in &piece.children {
                    self.write_between(from..self.pieces[child].span.start, out, words);
                    self.write(child, out, words);
                    from = self.pieces[child].span.end;
                }
                self.write_between(from..piece.span.end, out, words);
            }
        }
        out.close();
    }

    fn write_between(&self, span: Range<usize>, out: &mut Tokens, words: &mut Vec<&'s str>) {
        let first = self.comments.partition_point(|it| it.start < span.start);
        let comments = self.comments[first..].iter().cloned();
        let mut from = span.start;
        let ends = comments.take_while(|it| it.end <= span.end);
        for comment in ends.chain(std::iter::once(span.end..span.end)) {
            let mut rest = self.source[from..comment.start].trim_start();
            while let Some(first) = rest.chars().next() {
                let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
                let length = match is_in_word(first) {
                    true => rest.find(|it| !is_in_word(it)).unwrap_or(rest.len()),
                    false => first.len_utf8(),
                };
                let (word, after) = rest.split_at(length);
                rest = after.trim_start();
                // Formatters add and drop a last semicolon or comma. That of `(a,)` has a meaning.
                let is_last = rest.starts_with(['}', '>']);
                let is_optional = matches!(word, ";" | ",") && is_last
                    || word == ";" && rest.is_empty() && !self.source[span.end..].starts_with(')');
                if !is_optional {
                    out.word(word);
                    words.push(word);
                }
            }
            from = comment.end;
        }
    }
}
