//! Undoes what rustfmt may change. This is part of the frozen scheme.
//!
//! The rules work on tokens and ask no grammar. So they apply alike inside
//! macro arguments, which rustfmt also rewrites, and no upgrade can move them.
//! A bracket is dropped only where separators already bound what it holds,
//! which keeps precedence.

use super::imports;
use super::lex::{Token, TokenTree};
use crate::syntax::Tokens;

/// After one of these words, an operand starts.
const BEFORE_OPERAND: &[&str] = &[
    "as", "async", "break", "const", "else", "for", "if", "in", "let", "match", "move", "mut",
    "return", "static", "while", "yield",
];

/// Statements that are complete at their closing brace.
const END_AT_BRACE: &[&str] = &[
    "enum", "fn", "for", "impl", "loop", "mod", "struct", "trait", "while",
];

pub(super) fn tokens(trees: &[TokenTree]) -> Tokens {
    let mut tokens = Tokens::default();
    write(&sequence(trees, '['), &mut tokens);
    tokens
}

pub(super) fn write(trees: &[TokenTree], tokens: &mut Tokens) {
    for tree in trees {
        match &tree.token {
            Token::Word(text) | Token::Mark(text) => tokens.word(text),
            Token::Literal(kind, value) => {
                tokens.word(kind);
                tokens.string(value);
            }
            Token::Group(bracket, inner) => {
                tokens.open();
                tokens.word(&bracket.to_string());
                write(inner, tokens);
                tokens.close();
            }
        }
    }
}

/// The canonical form of what stands inside `bracket`.
fn sequence(trees: &[TokenTree], bracket: char) -> Vec<TokenTree> {
    let mut trees = spelling(groups(trees));
    if bracket == '{' {
        trees = semicolons(imports::hoist(&trees, write));
    }
    trees = wrappers(trees);
    if bracket == '{' && trees.iter().any(|tree| tree.is("=>")) {
        trees = arms(trees);
    }
    trees
}

fn groups(trees: &[TokenTree]) -> Vec<TokenTree> {
    let canonical = |(at, tree): (usize, &TokenTree)| match &tree.token {
        Token::Group(bracket, inner) => group(&trees[..at], *bracket, inner),
        _ => tree.clone(),
    };
    trees.iter().enumerate().map(canonical).collect()
}

fn group(before: &[TokenTree], bracket: char, inner: &[TokenTree]) -> TokenTree {
    let is_macro = matches!(before, [.., name, bang] if bang.is("!") && is_name(name));
    let is_call = is_macro || before.last().is_some_and(ends_operand);
    let is_vec = is_macro && matches!(before, [.., name, _] if name.is("vec"));
    let bracket = if is_vec { '[' } else { bracket };
    let may_be_tuple = bracket == '(' && !is_call;
    let mut inner = sequence(inner, bracket);
    let commas = inner.iter().filter(|tree| tree.is(",")).count();
    if commas > 1 || !may_be_tuple {
        inner.pop_if(|last| last.is(","));
    }
    if may_be_tuple && matches!(&inner[..], [only] if only.inside('(').is_some()) {
        return inner.remove(0);
    }
    Token::Group(bracket, inner).into()
}

fn is_name(tree: &TokenTree) -> bool {
    matches!(&tree.token, Token::Word(word) if !BEFORE_OPERAND.contains(&word.as_str()))
}

fn ends_operand(tree: &TokenTree) -> bool {
    match &tree.token {
        Token::Word(_) => is_name(tree),
        Token::Mark(mark) => mark == "?" || mark == ">",
        Token::Literal(..) => true,
        Token::Group(bracket, _) => *bracket != '{',
    }
}

/// Optional commas outside brackets, and small things with two spellings.
fn spelling(trees: Vec<TokenTree>) -> Vec<TokenTree> {
    let (mut out, mut in_where) = (Vec::<TokenTree>::new(), false);
    for mut tree in trees {
        let ends_where = in_where && (tree.is_block() || tree.is(";"));
        if ends_where || tree.is(">") {
            out.pop_if(|last| last.is(",") || (ends_where && last.is("where")));
        }
        in_where = tree.is("where") || (in_where && !ends_where);
        let last = out.last().map_or("", TokenTree::text);
        match (last, &mut tree.token) {
            ("extern", Token::Literal(_, abi)) if abi == b"C" => continue,
            ("pub", Token::Group('(', path)) if path.len() == 2 && path[0].is("in") => {
                path.remove(0);
            }
            ("<", Token::Mark(mark)) if mark == ">" => {
                out.pop();
                out.pop_if(|last| last.is("::"));
                continue;
            }
            _ => {}
        }
        out.push(tree);
        merge_derives(&mut out);
    }
    out
}

fn merge_derives(out: &mut Vec<TokenTree>) {
    let derived = |hash: &TokenTree, attribute: &TokenTree| match attribute.inside('[')? {
        [name, list] if hash.is("#") && name.is("derive") => list.inside('(').map(<[_]>::len),
        _ => None,
    };
    if let [.., a, first, b, second] = &mut out[..]
        && derived(a, first).and(derived(b, second)).is_some()
        && let (Token::Group(_, first), Token::Group(_, second)) =
            (&mut first.token, &mut second.token)
        && let (Token::Group(_, first), Token::Group(_, second)) =
            (&mut first[1].token, &mut second[1].token)
    {
        first.push(TokenTree::mark(","));
        first.append(second);
        out.truncate(out.len() - 2);
    }
}

/// Drops each `;` that ends nothing, or that follows a block's final jump.
fn semicolons(trees: Vec<TokenTree>) -> Vec<TokenTree> {
    let (mut out, mut head, mut at_start) = (Vec::<TokenTree>::new(), String::new(), true);
    for tree in trees {
        if tree.is(";") {
            at_start = true;
            let idle = out.last().is_none_or(|last| {
                last.is(";") || (last.is_block() && END_AT_BRACE.contains(&head.as_str()))
            });
            if idle {
                continue;
            }
        } else if tree.is_block() {
            at_start = true;
        } else if at_start && !is_preamble(&tree, out.last()) {
            at_start = false;
            if !matches!(tree.text(), "else" | "in" | "=" | "as" | ".") {
                tree.text().clone_into(&mut head);
            }
        }
        out.push(tree);
    }
    if matches!(head.as_str(), "return" | "break" | "continue") {
        out.pop_if(|last| last.is(";"));
    }
    out
}

/// Part of a label, attribute or qualifier in front of a statement.
fn is_preamble(tree: &TokenTree, last: Option<&TokenTree>) -> bool {
    matches!(tree.text(), "#" | ":" | "pub" | "async")
        || tree.text().starts_with('\'')
        || last.is_some_and(|last| last.is("#"))
}

/// Drops the braces around a closure's only expression, and the parentheses
/// around a whole argument, element or value.
fn wrappers(trees: Vec<TokenTree>) -> Vec<TokenTree> {
    let (mut out, mut trees) = (Vec::<TokenTree>::new(), trees.into_iter().peekable());
    while let Some(tree) = trees.next() {
        let is_last = trees.peek().is_none_or(|next| next.is(",") || next.is(";"));
        match tree.token {
            Token::Group('{', inner)
                if is_last && is_expression(&inner) && ends_closure_head(&out) =>
            {
                out.extend(inner);
            }
            Token::Group('(', inner) if is_last && is_single(&inner) && starts_value(&out) => {
                out.extend(inner);
            }
            _ => out.push(tree),
        }
    }
    out
}

fn is_expression(block: &[TokenTree]) -> bool {
    !block.is_empty() && !block.iter().any(|tree| tree.is(";"))
}

fn is_single(list: &[TokenTree]) -> bool {
    !list.is_empty() && !list.iter().any(|tree| tree.is(","))
}

fn starts_value(before: &[TokenTree]) -> bool {
    match before {
        [] => true,
        // Not the end of a comparison or a range, as in `a == (b || c)`.
        [.., operator, last] if last.is("=") => {
            !matches!(operator.text(), "=" | "!" | "<" | ">" | ".")
        }
        [.., last] => matches!(last.text(), "," | "=>" | "return") || ends_closure_head(before),
    }
}

/// Tells `|a|` from the end of `x | a |`.
fn ends_closure_head(before: &[TokenTree]) -> bool {
    let [before @ .., last] = before else {
        return false;
    };
    if !last.is("|") {
        return false;
    }
    let opening = before.iter().rposition(|tree| tree.is("|"));
    opening.is_some_and(|at| match &before[..at] {
        [.., operand, bar] if bar.is("|") => !ends_operand(operand) || at + 1 == before.len(),
        [.., previous] => !ends_operand(previous),
        [] => true,
    })
}

/// Gives match arms one form: no leading `|`, no braces around a single
/// expression, and a comma after each arm that does not end in a brace.
fn arms(trees: Vec<TokenTree>) -> Vec<TokenTree> {
    let mut out = Vec::<TokenTree>::new();
    for tree in trees {
        let is_body = out.last().is_some_and(|last| last.is("=>"));
        match tree.token {
            Token::Group('{', inner) if is_body && is_expression(&inner) => {
                for tree in inner.into_iter().chain([TokenTree::mark(",")]) {
                    push_to_arms(&mut out, tree);
                }
            }
            _ => push_to_arms(&mut out, tree),
        }
    }
    out
}

fn push_to_arms(out: &mut Vec<TokenTree>, tree: TokenTree) {
    let between = out
        .last()
        .is_none_or(|last| last.is(",") || last.is_block());
    if !(between && (tree.is(",") || tree.is("|"))) {
        out.push(tree);
    }
}
