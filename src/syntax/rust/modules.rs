//! From the name that a test program gives a test to the file that declares it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::items::{self, Shape};
use super::lex::{self, TokenTree};
use super::reach::{self, Place};
use crate::syntax::project::{join, parent};

/// A file, and the folder of its own `mod` declarations.
type Module = (String, String);

/// What one file declares, by names such as `tests::adds`.
#[derive(Default)]
struct Outline {
    /// How often each is declared.
    functions: HashMap<String, usize>,
    inline: HashSet<String>,
    /// An `include!` is under the name of the module that it stands in.
    modules: HashMap<String, Vec<Module>>,
}

/// A crate, whose files are read as they are needed.
pub(crate) struct Crate<'a> {
    root: Module,
    source: &'a dyn Fn(&str) -> Option<String>,
    outlines: HashMap<Module, Option<Rc<Outline>>>,
}

impl<'a> Crate<'a> {
    pub(crate) fn new(root: &str, source: &'a dyn Fn(&str) -> Option<String>) -> Self {
        Self {
            root: (root.to_owned(), parent(root).to_owned()),
            source,
            outlines: HashMap::new(),
        }
    }

    /// Every file that it may compile.
    pub(crate) fn files(&mut self) -> HashSet<String> {
        let (mut pending, mut files) = (
            vec![self.root.clone()],
            HashSet::from([self.root.0.clone()]),
        );
        while let Some(module) = pending.pop() {
            if let Some(outline) = self.outline(&module) {
                let modules = outline.modules.values().flatten();
                pending.extend(modules.filter(|it| files.insert(it.0.clone())).cloned());
            }
        }
        files
    }

    /// The file, the test's name there without the cases that a macro made of it, and
    /// how many functions have that name.
    pub(crate) fn locate(&mut self, test: &str) -> (String, String, usize) {
        let mut nearest = (self.root.0.clone(), test.to_owned(), 0);
        let (mut pending, mut seen) = (vec![(self.root.clone(), test)], HashSet::new());
        while let Some((module, name)) = pending.pop() {
            let Some(outline) = self
                .outline(&module)
                .filter(|_| seen.insert((module.0.clone(), name)))
            else {
                continue;
            };
            if name.len() < nearest.1.len() {
                nearest = (module.0.clone(), name.to_owned(), 0);
            }
            let ends = name.match_indices("::").map(|it| it.0).chain([name.len()]);
            pending.extend(
                outline
                    .modules
                    .get("")
                    .into_iter()
                    .flatten()
                    .map(|it| (it.clone(), name)),
            );
            for end in ends {
                let (head, rest) = (&name[..end], name.get(end + 2..));
                let modules = outline.modules.get(head);
                let is_module =
                    rest.is_some() && (modules.is_some() || outline.inline.contains(head));
                if let Some(count) = outline.functions.get(head).filter(|_| !is_module) {
                    return (module.0, head.to_owned(), *count);
                } else if let Some((modules, rest)) = modules.zip(rest) {
                    pending.extend(modules.iter().map(|it| (it.clone(), rest)));
                }
            }
        }
        nearest
    }

    fn outline(&mut self, module: &Module) -> Option<Rc<Outline>> {
        let read = || {
            let (file, folder) = module;
            let source = &(self.source)(file)?;
            let mut outline = Outline::default();
            outline.visit(
                &lex::trees(source).ok()?,
                "",
                Place {
                    file,
                    source,
                    folder,
                    base: parent(file),
                },
            );
            Some(Rc::new(outline))
        };
        self.outlines
            .entry(module.clone())
            .or_insert_with(read)
            .clone()
    }
}

impl Outline {
    fn visit(&mut self, trees: &[TokenTree], prefix: &str, place: Place<'_>) {
        for item in &items::split(trees) {
            match item.shape() {
                Shape::Function(name) => {
                    *self.functions.entry(format!("{prefix}{name}")).or_default() += 1
                }
                Shape::Module(name, None) => {
                    self.modules
                        .entry(format!("{prefix}{name}"))
                        .or_default()
                        .extend(reach::files(item, name, place));
                }
                Shape::Module(name, Some(inner)) => {
                    self.inline.insert(format!("{prefix}{name}"));
                    let folder = &reach::folder_of(item, name, place);
                    self.visit(
                        inner,
                        &format!("{prefix}{name}::"),
                        Place {
                            folder,
                            base: folder,
                            ..place
                        },
                    );
                }
                Shape::Include(path) => {
                    let path = join(parent(place.file), path);
                    let module = (path.clone(), parent(&path).to_owned());
                    self.modules
                        .entry(prefix.trim_end_matches(':').to_owned())
                        .or_default()
                        .push(module);
                }
                Shape::Wrapper(_, inner) => self.visit(inner, prefix, place),
                Shape::Other => {}
            }
        }
    }
}
