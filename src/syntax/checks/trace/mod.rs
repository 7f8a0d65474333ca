//! Follows a test through the test side's code, with terms for values.
//!
//! A call of a helper is entered, and a loop over a table is unrolled. A call of the
//! project's code, or of a library, stays a term. Both branches of an `if` are followed,
//! each under its condition.

mod assertions;
mod builtins;
mod calls;
mod claims;
mod errors;
mod expressions;
mod groups;
mod mocks;
mod modules;
mod runners;
mod statements;
mod synonyms;
mod variables;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::logic::{conjuncts, truth};
use super::term::{Kind, Term};
use super::{Check, Dialect, Library, Mock};
use crate::syntax::{Project, SourceFile};

/// How many terms are worked out for one test, or for the top level of its files.
const MOST_STEPS: usize = 1_000_000;

/// How deep terms and calls may nest, together.
const MAX_DEPTH: usize = 160;

pub(super) struct Tracer<'a> {
    library: &'a mut Library,
    project: &'a dyn Project,
    dialect: Dialect,
    scopes: Vec<Scope>,
    functions: Vec<Function>,
    classes: HashMap<Rc<str>, Class>,
    /// The scope of each file or package that was loaded.
    modules: HashMap<String, usize>,
    files: Vec<String>,
    code_modules: Vec<String>,
    /// The scopes that set a test up: those of other files, then its own file's.
    roots: Vec<usize>,
    /// JavaScript's tests, by their lines.
    cases: HashMap<usize, Vec<groups::Case>>,
    /// What the top level of the files did.
    top: Run,
    run: Run,
    /// The scopes below this outlive the test, so its changes to them are undone.
    floor: usize,
    undo: Vec<(usize, Rc<str>, Option<Variable>)>,
}

#[derive(Default)]
struct Scope {
    parent: Option<usize>,
    path: Rc<str>,
    names: HashMap<Rc<str>, Variable>,
    /// The modules all of whose names it has imported.
    globs: Vec<Term>,
    /// Functions that run around each of its tests. Those that come after have `true`.
    hooks: Vec<(bool, Term)>,
    /// The fixtures that each of its tests gets unasked.
    automatic: Vec<Rc<str>>,
}

#[derive(Clone)]
struct Variable {
    value: Term,
    /// The hash of the innermost condition under which it was set.
    under: u64,
}

#[derive(Clone)]
struct Function {
    code: Term,
    scope: usize,
    receiver: Option<Term>,
    /// The values of its decorators or attributes.
    marks: Vec<Term>,
}

#[derive(Clone)]
struct Class {
    scope: usize,
    bases: Vec<Term>,
    /// In their order, for a class without a constructor.
    fields: Vec<Term>,
    marks: Vec<Term>,
}

/// What a jump leaves, from the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Turn,
    Loop,
    Function,
    Test,
}

/// The state of one pass through a test.
#[derive(Clone, Default)]
struct Run {
    scope: usize,
    steps_taken: usize,
    depth: usize,
    is_cut_short: bool,
    /// The conditions of the branches around this point.
    branches: Vec<Term>,
    /// For each jump that may have been taken, the condition that it was not.
    passed: Vec<(Exit, Term)>,
    /// How many of `branches` are outside the loop, and outside the function.
    loop_base: usize,
    function_base: usize,
    /// The jump that is being taken.
    leaving: Option<Exit>,
    /// Whether this branch has failed the test.
    has_failed: bool,
    /// Whether the last call gave a promise that nothing has waited for.
    is_floating: bool,
    returned: Vec<Term>,
    /// The code of the functions that are being run.
    active: Vec<usize>,
    /// The statement that is being run, in each of those.
    statements: Vec<Term>,
    row: Option<Term>,
    /// A `with` whose context is being worked out, and its scope.
    body: Option<(usize, Term)>,
    /// Members that were assigned, by their object's identity. The object is kept alive.
    fields: HashMap<(usize, Rc<str>), (Term, Term)>,
    /// Calls that were made for their effect, and the places of those that touch each object.
    effects: Vec<Term>,
    touched: HashMap<usize, Vec<usize>>,
    /// How many of `effects` came before the last `yield`.
    yielded_after: Option<usize>,
    /// The calls that were made in the function that is being handed over.
    calls: Vec<Term>,
    fixtures: HashMap<String, Term>,
    /// Which row of each table this pass takes, and how many there are.
    choices: Vec<(usize, usize)>,
    next_choice: usize,
    checks: Vec<Check>,
    mocks: Vec<Mock>,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(
        library: &'a mut Library,
        file: &SourceFile<'a>,
        dialect: Dialect,
        set_up: &[String],
    ) -> Self {
        let mut tracer = Self {
            library,
            project: file.project,
            dialect,
            scopes: vec![Scope::default()],
            functions: Vec::new(),
            classes: HashMap::new(),
            modules: HashMap::new(),
            files: Vec::new(),
            code_modules: Vec::new(),
            roots: Vec::new(),
            cases: HashMap::new(),
            top: Run::default(),
            run: Run::default(),
            floor: 0,
            undo: Vec::new(),
        };
        tracer.load_roots(file.path, set_up);
        tracer.top = std::mem::take(&mut tracer.run);
        tracer
    }

    fn spend(&mut self, steps: usize) -> bool {
        self.run.steps_taken += steps;
        self.run.is_cut_short |= self.run.steps_taken > MOST_STEPS || self.run.depth > MAX_DEPTH;
        !self.run.is_cut_short
    }

    fn give_up(&mut self) -> Term {
        self.run.is_cut_short = true;
        Term::nil()
    }

    fn new_scope(&mut self, parent: usize) -> usize {
        let (path, parent) = (self.scopes[parent].path.clone(), Some(parent));
        self.scopes.push(Scope {
            parent,
            path,
            ..Scope::default()
        });
        self.scopes.len() - 1
    }

    fn inside<T>(&mut self, scope: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.run.scope, scope);
        let result = work(self);
        self.run.scope = outer;
        result
    }

    /// Does `work` under one more condition.
    fn under<T>(&mut self, condition: &Term, work: impl FnOnce(&mut Self) -> T) -> T {
        let (outer, origin) = (self.run.branches.len(), self.statement().origin.clone());
        let parts = conjuncts(condition)
            .into_iter()
            .filter(|it| truth(it) != Some(true));
        self.run
            .branches
            .extend(parts.map(|it| it.at(origin.clone())));
        let result = work(self);
        self.run.branches.truncate(outer);
        result
    }

    fn lineage(&self, scope: usize) -> impl Iterator<Item = usize> + use<'_, 'a> {
        std::iter::successors(Some(scope), |&it| self.scopes[it].parent)
    }

    /// The scope that has `name`: this one, one around it, or one that they import whole.
    fn home(&self, scope: usize, name: &str) -> Option<usize> {
        let (mut pending, mut seen) = (vec![scope], HashSet::new());
        while let Some(next) = pending.pop() {
            let scope = &self.scopes[next];
            if scope.names.contains_key(name) {
                return Some(next);
            }
            if scope.globs.is_empty() || seen.insert(next) {
                pending.extend(scope.parent);
                pending.extend(scope.globs.iter().filter_map(|it| match it.kind {
                    Kind::Scope(inner) => Some(inner),
                    _ => None,
                }));
            }
        }
        None
    }

    fn get(&mut self, scope: usize, name: &str) -> Option<Term> {
        let home = self.home(scope, name)?;
        let value = self.scopes[home].names[name].value.clone();
        let Kind::Deferred(index) = value.kind else {
            return Some(value);
        };
        self.set(home, name, Term::name(name));
        let Function { code, scope, .. } = self.functions[index].clone();
        let value = self.inside(scope, |it| it.value(&code));
        self.set(home, name, value.clone());
        Some(value)
    }

    fn set(&mut self, scope: usize, name: &str, value: Term) {
        let under = self.run.branches.last().map_or(0, |it| it.hash);
        let marks = self.function_of(&value).map_or(&[][..], |it| &it.marks);
        if marks.iter().any(|it| {
            super::term::keyed(&it.kids, "autouse").is_some_and(|it| truth(it) != Some(false))
        }) {
            self.scopes[scope].automatic.push(name.into());
        }
        let former = self.scopes[scope]
            .names
            .insert(name.into(), Variable { value, under });
        if scope < self.floor {
            self.undo.push((scope, name.into(), former));
        }
    }

    fn keep(&mut self, kind: fn(usize) -> Kind, function: Function) -> Term {
        self.functions.push(function);
        Term::of(kind(self.functions.len() - 1), [])
    }

    fn function_of(&self, value: &Term) -> Option<&Function> {
        match value.kind {
            Kind::Closure(index) => self.functions.get(index),
            _ => None,
        }
    }

    fn statement(&self) -> Term {
        self.run
            .statements
            .last()
            .cloned()
            .unwrap_or_else(Term::nil)
    }
}
