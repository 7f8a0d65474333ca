//! One tree for the code of every language, and for the values that the code computes.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::{Deref, Range};
use std::rc::Rc;

/// A deeper value is kept as its hash alone, so that walking one is safe.
pub(super) const MAX_DEPTH: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Name,
    /// A name that is imported from the project's code.
    Code,
    /// A module of the project's code.
    CodeModule,
    /// A number, `true`, `false` or `nil`.
    Atom,
    Text,
    List,
    /// Pairs. The text is its type, if it has one.
    Record,
    Pair,
    /// The text is the member's name.
    Member,
    /// The callee, then the arguments.
    Call,
    /// Any other operation, named by the text.
    Op,
    /// Parameters and body. The text is `async`, or empty.
    Function,
    /// A named function, then its decorators or attributes.
    Definition,
    /// Bases, body and decorators. As a value, it has only its name.
    Class,
    /// A Rust module's body.
    Module,
    /// The text names a module; a child, if there is one, names a member.
    Import,
    Block,
    /// Pattern and value. The text is `=` if it declares nothing.
    Let,
    /// Condition and both branches.
    If,
    /// Pattern, collection and body.
    For,
    /// Body, handlers (each a list of type, pattern and body), `else` and `finally`.
    Try,
    /// Context, pattern and body.
    With,
    /// `return`, `break`, `continue`, `raise` or `yield`, with its value.
    Jump,
    TooDeep,
    /// A function as a value, by its place in the tracer's table.
    Closure(usize),
    /// A value that is worked out when it is first used, from the same table.
    Deferred(usize),
    /// A module of the test side, by its scope.
    Scope(usize),
}

/// Where code stands in its file.
#[derive(Clone, Debug)]
pub(super) struct Origin {
    pub source: Rc<str>,
    pub range: Range<usize>,
    pub line: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    pub kind: Kind,
    pub text: Rc<str>,
    pub kids: Vec<Term>,
    pub hash: u64,
    /// Whether it is made of literals alone.
    pub is_constant: bool,
    pub holds_closure: bool,
    pub origin: Option<Origin>,
    /// How many nodes it would have if none were shared.
    pub size: usize,
    depth: usize,
}

/// Two terms are equal if they are spelled alike. One that is shared is one object.
#[derive(Clone, Debug)]
pub(super) struct Term(Rc<Node>);

impl Deref for Term {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Term {
    pub(super) fn new(kind: Kind, text: &str, kids: impl Into<Vec<Self>>) -> Self {
        let (kids, mut hasher): (Vec<Self>, _) = (kids.into(), DefaultHasher::new());
        (kind, text).hash(&mut hasher);
        kids.iter().for_each(|kid| kid.hash.hash(&mut hasher));
        let depth = kids.iter().map(|kid| kid.depth + 1).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Self::too_deep(hasher.finish());
        }
        let is_data = matches!(kind, Kind::List | Kind::Record | Kind::Pair) && text.is_empty();
        Self(Rc::new(Node {
            kind,
            text: text.into(),
            hash: hasher.finish(),
            is_constant: matches!(kind, Kind::Atom | Kind::Text)
                || is_data && kids.iter().all(|kid| kid.is_constant),
            holds_closure: matches!(kind, Kind::Closure(_))
                || kids.iter().any(|kid| kid.holds_closure),
            origin: None,
            size: (kids.iter()).fold(1, |sum, kid| kid.size.saturating_add(sum)),
            depth,
            kids,
        }))
    }

    /// Stands for a term that is too deep to keep.
    pub(super) fn too_deep(hash: u64) -> Self {
        Self::new(Kind::TooDeep, &hash.to_string(), [])
    }

    pub(super) fn of(kind: Kind, kids: impl Into<Vec<Self>>) -> Self {
        Self::new(kind, "", kids)
    }

    pub(super) fn op(name: &str, kids: impl Into<Vec<Self>>) -> Self {
        Self::new(Kind::Op, name, kids)
    }

    pub(super) fn name(text: &str) -> Self {
        Self::new(Kind::Name, text, [])
    }

    pub(super) fn atom(text: impl ToString) -> Self {
        Self::new(Kind::Atom, &text.to_string(), [])
    }

    pub(super) fn string(text: &str) -> Self {
        Self::new(Kind::Text, text, [])
    }

    pub(super) fn nil() -> Self {
        Self::atom("nil")
    }

    pub(super) fn pair(key: &str, value: Self) -> Self {
        Self::of(Kind::Pair, [Self::string(key), value])
    }

    pub(super) fn member(self, name: &str) -> Self {
        Self::new(Kind::Member, name, [self])
    }

    pub(super) fn call(self, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::of(
            Kind::Call,
            Vec::from_iter([self].into_iter().chain(arguments)),
        )
    }

    pub(super) fn at(mut self, origin: Option<Origin>) -> Self {
        if self.origin.is_none() {
            Rc::make_mut(&mut self.0).origin = origin;
        }
        self
    }

    /// Its child, or `nil`.
    pub(super) fn kid(&self, index: usize) -> Self {
        self.kids.get(index).cloned().unwrap_or_else(Self::nil)
    }

    pub(super) fn is(&self, kind: Kind, text: &str) -> bool {
        self.kind == kind && *self.text == *text
    }

    pub(super) fn is_op(&self, name: &str) -> bool {
        self.is(Kind::Op, name)
    }

    pub(super) fn is_nil(&self) -> bool {
        self.is(Kind::Atom, "nil")
    }

    pub(super) fn number(&self) -> Option<f64> {
        self.text.parse().ok().filter(|_| self.kind == Kind::Atom)
    }

    /// The value before it was handed to a call that may have changed it.
    pub(super) fn untouched(&self) -> &Self {
        self.kids
            .first()
            .filter(|_| self.is_op("after"))
            .unwrap_or(self)
    }

    pub(super) fn identity(&self) -> usize {
        Rc::as_ptr(&self.0) as usize
    }

    /// The `c` of `a.b.c` and of `a.b.c(…)`.
    pub(super) fn last_name(&self) -> &str {
        match self.kind {
            Kind::Call => self.kids.first().map_or("", Self::last_name),
            Kind::Name | Kind::Code | Kind::Member | Kind::Class => &self.text,
            _ => "",
        }
    }

    /// The `a` of `a.b(…).c`, then each part that is built on it.
    pub(super) fn chain(&self) -> Vec<&Self> {
        let mut chain = Vec::from_iter(std::iter::successors(Some(self), |it| {
            let goes_on = matches!(it.kind, Kind::Member | Kind::Call) || it.is_op("index");
            it.kids.first().filter(|_| goes_on)
        }));
        chain.reverse();
        chain
    }

    /// It and all below it, each object once.
    pub(super) fn all(&self) -> Vec<&Self> {
        let (mut found, mut seen, mut next) = (vec![self], HashSet::new(), 0);
        while let Some(&term) = found.get(next) {
            found.extend(term.kids.iter().filter(|it| seen.insert(it.identity())));
            next += 1;
        }
        found
    }

    pub(super) fn source(&self) -> &str {
        let origin = self.origin.as_ref();
        (origin.and_then(|it| it.source.get(it.range.clone()))).unwrap_or_default()
    }

    /// The start of its source, on one line.
    pub(super) fn quote(&self) -> String {
        let words = Vec::from_iter(self.source().split_whitespace().take(40));
        crate::text::excerpt(&words.join(" "), 100).to_string()
    }
}

/// The value of the pair with this key.
pub(super) fn keyed<'t>(pairs: &'t [Term], key: &str) -> Option<&'t Term> {
    let is_it = |it: &&Term| it.kind == Kind::Pair && *it.kids[0].text == *key;
    pairs.iter().rfind(is_it).map(|it| &it.kids[1])
}
