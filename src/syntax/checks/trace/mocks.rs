//! What a test puts in place of the real thing.

use super::{Dialect, Kind, Mock, Term, Tracer};

/// What belongs to a runner, or decides its assertions.
const RUNNERS: &[&str] = &[
    "_pytest", "assert", "builtins", "chai", "expect", "pytest", "unittest",
];

/// Matchers that `expect.extend` can replace.
const MATCHERS: &[&str] = &[
    "toBe",
    "toBeCloseTo",
    "toContain",
    "toEqual",
    "toHaveLength",
    "toMatch",
    "toMatchObject",
    "toStrictEqual",
    "toThrow",
];

impl Tracer<'_> {
    pub(super) fn mock(&mut self, target: &str, is_vital: bool) {
        let (target, statement) = (target.to_owned(), self.statement());
        self.run.mocks.push(Mock {
            target,
            is_vital,
            statement,
        });
    }

    pub(super) fn note_mock(&mut self, call: &Term) {
        let (chain, first) = (call.chain(), call.kid(1));
        let has = |name: &str| chain.iter().any(|it| it.last_name() == name);
        let is_by = |names: &[&str]| names.iter().any(|it| has(it));
        match call.last_name() {
            "mock" | "doMock" | "unstable_mockModule" | "module"
                if is_by(&["vi", "jest", "mock"]) && first.kind == Kind::Text =>
            {
                let module = self.import(&Term::new(Kind::Import, &first.text, []));
                let name = first
                    .text
                    .rsplit('/')
                    .next()
                    .and_then(|it| it.split('.').next());
                self.mock(
                    name.unwrap_or_default(),
                    module.kind != Kind::Name || RUNNERS.contains(&&*module.text),
                );
            }
            "patch" | "setattr"
                if first.kind == Kind::Text
                    && first.text.contains('.')
                    && !first.text.contains('/') =>
            {
                let top = first.text.split('.').next().unwrap_or_default();
                let module = self.import(&Term::new(Kind::Import, top, []));
                self.replace(
                    &module,
                    first.text.rsplit('.').next().unwrap_or_default(),
                    true,
                );
            }
            "setattr" | "stub" | "replace" | "replaceProperty" | "defineProperty" | "method"
            | "object" | "setitem"
                if is_by(&[
                    "setattr", "setitem", "sinon", "jest", "mock", "patch", "Object",
                ]) =>
            {
                self.replace(&first, &call.kid(2).text, true);
            }
            "dict" | "multiple" if has("patch") => {
                let pairs = call.all().into_iter().filter(|it| it.kind == Kind::Pair);
                pairs.for_each(|pair| self.replace(&first, &pair.kids[0].text, true));
            }
            "write_text" | "write_bytes" => self.note_write(&call.kid(0).kid(0)),
            "writeFileSync" | "writeFile" | "WriteFile" => self.note_write(&first),
            "write" if call.kid(0).kind == Kind::Name => self.note_write(&first),
            "open" if call.kid(2).text.starts_with('w') => self.note_write(&first),
            "stubGlobal" => self.mock(&first.text, RUNNERS.contains(&&*first.text)),
            "extend" if has("expect") => {
                let names = first.kids.iter().map(|it| it.kid(0));
                names.for_each(|it| self.mock(&it.text, MATCHERS.contains(&&*it.text)));
            }
            name if name.starts_with("mockImpl")
                || name.starts_with("mockRe") && name.contains("Value") =>
            {
                if let Some(spy) = chain
                    .iter()
                    .find(|it| it.kind == Kind::Call && it.last_name() == "spyOn")
                {
                    self.replace(&spy.kid(1), &spy.kid(2).text, true);
                }
            }
            _ => {}
        }
    }

    /// A test that writes its golden file agrees with it, whatever the code does.
    fn note_write(&mut self, path: &Term) {
        let is_temporary = |it: &&Term| {
            ["tmp", "temp"]
                .iter()
                .any(|word| it.last_name().to_lowercase().contains(word))
        };
        if !path.all().iter().any(is_temporary) {
            self.mock(&path.hash.to_string(), false);
        }
    }

    /// An assignment to a member.
    pub(super) fn note_replacement(&mut self, object: &Term, key: &Term, value: &Term) {
        if object.is(Kind::Name, "module") && &*key.text == "exports" {
            let pairs = value.kids.iter().filter(|it| it.kind == Kind::Pair);
            pairs.for_each(|it| self.set(self.run.scope, &it.kids[0].text, it.kid(1)));
            return self.set(self.run.scope, "default", value.clone());
        }
        if object.last_name() == "exports" {
            return self.set(self.run.scope, &key.text, value.clone());
        }
        let is_double = |it: &&Term| it.last_name().ends_with("Mock") || it.last_name() == "fn";
        let is_behaviour =
            value.holds_closure || value.kind == Kind::Code || value.chain().iter().any(is_double);
        if key.kind == Kind::Text
            && (is_behaviour
                || object.chain().iter().all(|it| it.kind != Kind::Call)
                || self.dialect == Dialect::Python && value.is_constant)
        {
            self.replace(object, &key.text, is_behaviour);
        }
    }

    /// `is_behaviour` says that more than a setting is replaced.
    fn replace(&mut self, object: &Term, member: &str, is_behaviour: bool) {
        let (chain, name) = (
            object.chain(),
            member.rsplit('.').next().unwrap_or_default(),
        );
        if object.last_name() == "modules" || object.is(Kind::Text, "sys.modules") {
            let module = self.import(&Term::new(Kind::Import, member, []));
            return self.mock(name, module.kind == Kind::CodeModule);
        }
        let root = chain[0].untouched();
        let is_made = chain.iter().any(|it| it.kind == Kind::Call);
        let is_vital = match root.kind {
            Kind::Code | Kind::CodeModule => is_behaviour && !is_made,
            Kind::Scope(_) => is_behaviour,
            Kind::Name if matches!(&*root.text, "globalThis" | "global" | "builtins") => {
                RUNNERS.contains(&name) || name == "AssertionError"
            }
            Kind::Name => RUNNERS.contains(&&*root.text) && is_behaviour,
            Kind::Record | Kind::Class => name.starts_with("assert") || name == "fail",
            _ => false,
        };
        if is_vital || root.kind != Kind::Record {
            self.mock(name, is_vital);
        }
    }
}
