//! Finds the smallest pieces that must be hidden from a grammar for it to read the rest.
//!
//! Each statement is tried by itself. So what is hidden in a test does not depend on the
//! rest of its file, and an edit elsewhere cannot change the test's digest.

use super::outline::{Outline, Role};
use super::{Grammar, Hidden};
use crate::syntax::Tokens;

/// How many bytes may be parsed in trials: this much for each byte of the file, and a start.
const WORK_PER_BYTE: usize = 40;
const LEAST_WORK: usize = 4 << 20;

pub(super) struct Search<'a> {
    outline: &'a Outline<'a>,
    grammar: &'a Grammar<'a>,
    is_hidden: Vec<bool>,
    work_left: usize,
}

impl<'a> Search<'a> {
    /// The text with its placeholders, and what each stands for. `None` if there is no such text.
    pub(super) fn run(
        outline: &'a Outline<'a>,
        grammar: &'a Grammar<'a>,
    ) -> Option<(String, Vec<Hidden>)> {
        let mut search = Self {
            outline,
            grammar,
            is_hidden: vec![false; outline.pieces.len()],
            work_left: LEAST_WORK + WORK_PER_BYTE * outline.source.len(),
        };
        search.mend(0)?;
        let (mut text, mut hidden) = (String::new(), Vec::new());
        search.render(0, &mut text, &mut Some(&mut hidden));
        (!search.is_hidden[0]).then_some((text, hidden))
    }

    fn mend(&mut self, statement: usize) -> Option<()> {
        if self.parses(statement)? {
            return Some(());
        }
        let mut nested = Vec::new();
        self.statements_in(statement, &mut nested);
        nested.iter().try_for_each(|&inner| self.mend(inner))?;
        if nested.is_empty() || !self.parses(statement)? {
            self.open(statement, statement)?;
        }
        Some(())
    }

    fn statements_in(&self, index: usize, found: &mut Vec<usize>) {
        for &child in &self.outline.pieces[index].children {
            match self.outline.pieces[child].role {
                Role::Statement => found.push(child),
                _ => self.statements_in(child, found),
            }
        }
    }

    /// Shows as much of the piece `index` as `statement` still parses with.
    fn open(&mut self, statement: usize, index: usize) -> Option<()> {
        let mut children = self.outline.pieces[index].children.clone();
        self.set_hidden(&children, true);
        self.is_hidden[index] = false;
        if children.is_empty() || !self.parses(statement)? {
            self.is_hidden[index] = true;
            return Some(());
        }
        // Of two pieces that parse only apart, the one that may hold tests is shown.
        children.sort_by_key(|&child| std::cmp::Reverse(self.outline.pieces[child].weight));
        self.show(statement, &children)
    }

    fn show(&mut self, statement: usize, pieces: &[usize]) -> Option<()> {
        self.set_hidden(pieces, false);
        if self.parses(statement)? {
            return Some(());
        }
        self.set_hidden(pieces, true);
        if let [only] = pieces {
            return self.open(statement, *only);
        }
        let (first, second) = pieces.split_at(pieces.len() / 2);
        self.show(statement, first)?;
        self.show(statement, second)
    }

    fn set_hidden(&mut self, pieces: &[usize], is_hidden: bool) {
        pieces.iter().for_each(|&it| self.is_hidden[it] = is_hidden);
    }

    /// `None` once the work is used up.
    fn parses(&mut self, statement: usize) -> Option<bool> {
        let before = &self.outline.source[..self.outline.pieces[statement].span.start];
        let mut text = (self.grammar.lead_in)(before);
        self.render(statement, &mut text, &mut None);
        self.work_left = self.work_left.checked_sub(text.len() + 20)?;
        Some((self.grammar.parse)(&text).is_ok())
    }

    /// Without `hidden` to fill, it is a trial, and all placeholders are alike.
    fn render(&self, index: usize, out: &mut String, hidden: &mut Option<&mut Vec<Hidden>>) {
        let (source, piece) = (self.outline.source, &self.outline.pieces[index]);
        if self.is_hidden[index] {
            return self.placeholder(index, out, hidden);
        }
        let mut from = piece.span.start;
        for &child in &piece.children {
            let span = &self.outline.pieces[child].span;
            *out += &source[from..span.start];
            self.render(child, out, hidden);
            from = span.end;
        }
        *out += &source[from..piece.span.end];
    }

    fn placeholder(&self, index: usize, out: &mut String, hidden: &mut Option<&mut Vec<Hidden>>) {
        let (piece, mut name) = (&self.outline.pieces[index], super::PREFIX.to_owned());
        let (mut tokens, mut words) = (Tokens::default(), Vec::new());
        if hidden.is_some() {
            self.outline.write(index, &mut tokens, &mut words);
            name += &tokens.digest().to_string();
        }
        let placeholder = match piece.role {
            Role::Quoted => format!("\"{name}\""),
            Role::Statement | Role::Member => name + self.grammar.terminator,
            Role::Term | Role::Verbatim => name,
        };
        out.extend(out.ends_with(char::is_alphanumeric).then_some(' '));
        if let Some(hidden) = hidden {
            hidden.push(Hidden {
                at: out.len()..out.len() + placeholder.len(),
                original: self.outline.text(index).to_owned(),
                may_skip: words.iter().any(|word| (self.grammar.may_skip)(word)),
            });
        }
        *out += &placeholder;
        let after = &self.outline.source[piece.span.end..];
        out.extend(after.starts_with(char::is_alphanumeric).then_some(' '));
    }
}
