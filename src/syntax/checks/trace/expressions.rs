//! The value of a term; functions and classes as values.

use super::super::logic::{binary, not, operation};
use super::super::term::keyed;
use super::{Class, Dialect, Function, Kind, Term, Tracer, synonyms};

impl Tracer<'_> {
    pub(super) fn value(&mut self, code: &Term) -> Term {
        if code.is_constant || !self.spend(1) {
            return code.clone();
        }
        self.run.depth += 1;
        let value = match code.kind {
            Kind::Name => self.named(code),
            Kind::Member => {
                let object = self.value(&code.kids[0]);
                self.member(&object, &code.text)
            }
            Kind::Call => self.call(code),
            Kind::TooDeep => self.give_up(),
            Kind::Op if code.kids.is_empty() => code.clone(),
            Kind::Op => self.operation(code),
            Kind::Pair => Term::of(Kind::Pair, [0, 1].map(|at| self.value(&code.kids[at])))
                .at(code.origin.clone()),
            Kind::Function => self.closure(Kind::Closure, code, Vec::new()),
            Kind::Definition => self.define(code, self.run.scope),
            Kind::Class => self.class(code),
            Kind::Module => self.inline_module(code, true),
            Kind::Import => self.import(code),
            Kind::Block => self.nested(code),
            Kind::Let => {
                let value = self.value(&code.kids[1]);
                self.bind(&code.kids[0], value.clone(), !code.text.is_empty());
                value
            }
            Kind::If => self.choice(code),
            Kind::For => self.each(code),
            Kind::Try => self.attempt(code),
            Kind::With => self.with(code),
            Kind::Jump => self.jump(code),
            _ => Term::new(code.kind, &code.text, self.values(&code.kids)).at(code.origin.clone()),
        };
        self.run.depth -= 1;
        value
    }

    /// With what is spread out in its place.
    pub(super) fn values(&mut self, codes: &[Term]) -> Vec<Term> {
        let mut values = Vec::new();
        for code in codes {
            let value = self.value(code);
            match value
                .kids
                .first()
                .filter(|_| value.is_op("..."))
                .map(Term::untouched)
            {
                Some(all)
                    if matches!(all.kind, Kind::List | Kind::Record)
                        && self.spend(all.kids.len()) =>
                {
                    values.extend(all.kids.iter().cloned());
                }
                _ => values.push(value),
            }
        }
        values
    }

    fn named(&mut self, code: &Term) -> Term {
        self.get(self.run.scope, &code.text).unwrap_or_else(|| {
            let mut globs = self
                .lineage(self.run.scope)
                .flat_map(|it| &self.scopes[it].globs);
            let is_code =
                self.dialect == Dialect::Python && globs.any(|it| it.kind == Kind::CodeModule);
            let kind = if is_code { Kind::Code } else { Kind::Name };
            synonyms::name(self.dialect, Term::new(kind, &code.text, []))
        })
    }

    fn operation(&mut self, code: &Term) -> Term {
        match &*code.text {
            "&" if code.kids.len() == 1 => self.value(&code.kids[0]),
            "await" => {
                let value = self.value(&code.kid(0));
                self.run.is_floating = false;
                value
            }
            "::" => self.path(code),
            "++" | "--" => {
                let value = Term::op(&code.text, [self.value(&code.kid(0))]);
                self.bind(&code.kid(0), value.clone(), true);
                value
            }
            "fits" => {
                let value = self.value(&code.kids[0]);
                self.bind(&code.kids[1], value.clone(), false);
                self.fits(&value, &code.kids[1])
            }
            // The right side is reached only if the left does not decide.
            name @ ("&&" | "||") => {
                let left = self.value(&code.kid(0));
                let reached = if name == "&&" {
                    left.clone()
                } else {
                    not(left.clone())
                };
                let reached = self.concrete(&reached);
                let right = self.under(&reached, |it| it.value(&code.kid(1)));
                binary(name, left, right)
            }
            name => {
                let mut kids = Vec::from_iter(code.kids.iter().map(|it| self.value(it)));
                match (name, &kids[..]) {
                    ("entries", [table]) => kids = vec![table.untouched().clone()],
                    ("index", [object, key]) if key.kind == Kind::Text => {
                        if let Some((_, value)) = self
                            .run
                            .fields
                            .get(&(object.untouched().identity(), key.text.clone()))
                        {
                            return value.clone();
                        }
                    }
                    _ => {}
                }
                self.spend(
                    kids.iter()
                        .map(|it| it.kids.len() + it.text.len() / 64)
                        .sum(),
                );
                match (self.dialect, name, &kids[..]) {
                    (Dialect::Go | Dialect::Rust, "==" | "!=", [value, known])
                        if known.is(Kind::Atom, "true") || known.is(Kind::Atom, "false") =>
                    {
                        let is_same = (name == "==") == (&*known.text == "true");
                        if is_same {
                            value.clone()
                        } else {
                            not(value.clone())
                        }
                    }
                    _ => operation(name, kids),
                }
            }
        }
    }

    fn fits(&mut self, value: &Term, pattern: &Term) -> Term {
        let is_ok = operation("ok", vec![value.clone()]);
        match (pattern.kind, pattern.last_name()) {
            (Kind::Call, "Some" | "Ok") => binary(
                "&&",
                is_ok,
                self.fits(&self.unwrapped(value), &pattern.kid(1)),
            ),
            (Kind::Call, "Err") => binary(
                "&&",
                not(is_ok),
                self.fits(&Term::op("error", [value.clone()]), &pattern.kid(1)),
            ),
            (Kind::Name, "None") => not(is_ok),
            (Kind::Name, name) if !name.starts_with(char::is_uppercase) => Term::atom(true),
            _ if pattern.is_nil() || pattern.is_op("_") => Term::atom(true),
            _ if pattern.is_constant || pattern.is_op("::") => {
                binary("==", value.clone(), self.value(pattern))
            }
            _ => Term::op("fits", [value.clone(), self.value(pattern)]),
        }
    }

    /// What a Rust `Ok` or `Some` holds.
    pub(super) fn unwrapped(&self, value: &Term) -> Term {
        let is_wrapped = value.kind == Kind::Call && matches!(value.last_name(), "Ok" | "Some");
        if is_wrapped {
            value.kid(1)
        } else {
            value.clone()
        }
    }

    pub(super) fn member(&mut self, object: &Term, name: &str) -> Term {
        let plain = object.untouched();
        if let Some((_, value)) = self.run.fields.get(&(plain.identity(), name.into())) {
            return value.clone();
        }
        let found = match plain.kind {
            Kind::Scope(scope) => {
                let found = self
                    .get(scope, name)
                    .or_else(|| self.submodule(scope, name));
                found.or_else(|| (name == "exports" || name == "default").then(|| object.clone()))
            }
            Kind::CodeModule => Some(self.code_member(object, name)),
            Kind::Record | Kind::Class => {
                let field =
                    keyed(&plain.kids, name).filter(|it| object == plain || it.holds_closure);
                field
                    .cloned()
                    .or_else(|| self.method(object, &plain.text, name))
            }
            Kind::Op if object.is_op("super") => {
                let bases = self
                    .classes
                    .get(&object.kid(0).text)
                    .map(|it| it.bases.clone());
                let bases = bases.unwrap_or_default();
                bases
                    .iter()
                    .find_map(|base| self.method(&object.kid(0), &base.text, name))
            }
            Kind::Op
                if object.is_op("error") && matches!(name, "value" | "exception" | "message") =>
            {
                Some(object.clone())
            }
            _ => None,
        };
        found.unwrap_or_else(|| match name {
            "out" | "err" if object.last_name() == "readouterr" => {
                binary("index", object.clone(), Term::atom(u8::from(name == "err")))
            }
            "length" => operation("len", vec![object.clone()]),
            _ => synonyms::name(self.dialect, object.clone().member(name)),
        })
    }

    /// A class of the test side, then those that it derives from.
    pub(super) fn ancestry(&self, class: &str) -> Vec<Class> {
        let (mut found, mut next) = (Vec::from_iter(self.classes.get(class).cloned()), 0);
        while let Some(class) = found.get(next).filter(|_| next < 32) {
            let bases = class.bases.iter().filter(|it| it.kind == Kind::Class);
            found.extend(Vec::from_iter(
                bases.filter_map(|it| self.classes.get(&it.text).cloned()),
            ));
            next += 1;
        }
        found
    }

    pub(super) fn method(&mut self, object: &Term, class: &str, name: &str) -> Option<Term> {
        let owner = self
            .ancestry(class)
            .into_iter()
            .find(|it| self.scopes[it.scope].names.contains_key(name))?;
        let value = self.get(owner.scope, name)?;
        let Some(function) = self.function_of(&value).cloned() else {
            return Some(value);
        };
        let is = |mark| function.marks.iter().any(|it| it.last_name() == mark);
        let is_static =
            object.kind == Kind::Class && self.dialect != Dialect::JavaScript && !is("classmethod");
        let (is_property, receiver) = (
            is("property"),
            (!is("staticmethod") && !is_static).then(|| object.clone()),
        );
        let bound = self.keep(
            Kind::Closure,
            Function {
                receiver,
                ..function
            },
        );
        Some(if is_property {
            self.apply(&bound, Vec::new())
        } else {
            bound
        })
    }

    pub(super) fn closure(
        &mut self,
        kind: fn(usize) -> Kind,
        code: &Term,
        marks: Vec<Term>,
    ) -> Term {
        if kind(0) == Kind::Closure(0) && code.kind != Kind::Function {
            return self.give_up();
        }
        let (code, scope) = (code.clone(), self.run.scope);
        self.keep(
            kind,
            Function {
                code,
                scope,
                receiver: None,
                marks,
            },
        )
    }

    /// A function that a library's decorator takes is that library's to call.
    pub(super) fn define(&mut self, code: &Term, owner: usize) -> Term {
        let marks = self.marks(&code.kids[1..]);
        let is_plain = |it: &Term| {
            it.last_name().ends_with("contextmanager")
                || it.last_name() == "wraps"
                || it.last_name().contains("cache")
        };
        let is_taken = self.dialect == Dialect::Python
            && !self.run.active.is_empty()
            && owner == self.run.scope
            && !marks.iter().all(is_plain);
        let mut value = self.closure(Kind::Closure, &code.kids[0], marks.clone());
        if is_taken {
            for mark in marks.iter().rev() {
                value = self.invoke(mark, vec![value]);
                // `@group.command()` changes the group.
                self.effect(
                    value.clone(),
                    &Vec::from_iter(mark.chain().into_iter().cloned()),
                );
            }
        }
        self.set(owner, &code.text, value.clone());
        value
    }

    pub(super) fn marks(&mut self, codes: &[Term]) -> Vec<Term> {
        // A `patch` that decorates one test is not in force for the others.
        let count = self.run.mocks.len();
        let marks = codes
            .iter()
            .map(|it| self.value(it).at(it.origin.clone()))
            .collect();
        self.run.mocks.truncate(count);
        marks
    }

    pub(super) fn class(&mut self, code: &Term) -> Term {
        // In Go and Rust, one type gets its methods from many places.
        let is_open = matches!(self.dialect, Dialect::Go | Dialect::Rust);
        let name = match self.classes.contains_key(&code.text) && !is_open {
            true => format!("{}#{}", code.text, self.classes.len()),
            false => code.text.to_string(),
        };
        let (bases, marks) = (self.values(&code.kids[0].kids), self.marks(&code.kids[2..]));
        let (outer, class) = (self.run.scope, Term::new(Kind::Class, &name, []));
        let scope = self
            .classes
            .get(&*name)
            .map(|it| it.scope)
            .unwrap_or_else(|| self.new_scope(outer));
        let fields = code.kids[1]
            .kids
            .iter()
            .filter(|it| it.is_op("field") || it.kind == Kind::Let);
        let fields = fields.map(|it| it.kid(0)).collect();
        self.classes.insert(
            name.into(),
            Class {
                scope,
                bases,
                fields,
                marks,
            },
        );
        self.set(outer, &code.text, class.clone());
        let around = self.new_scope(outer);
        self.set(around, "Self", class.clone());
        for item in &code.kids[1].kids {
            if item.kind == Kind::Definition {
                let marks = self.inside(scope, |it| it.marks(&item.kids[1..]));
                let method =
                    self.inside(around, |it| it.closure(Kind::Closure, &item.kids[0], marks));
                self.set(scope, &item.text, method);
            } else {
                self.inside(scope, |it| it.value(item));
            }
        }
        class
    }
}
