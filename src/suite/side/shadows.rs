//! New files that a runner would load in place of a module, or without being asked.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

use super::paths::{below, extension, join, name_of, parent, stem};
use super::role::{Language, SCRIPT_EXTENSIONS};
use super::versions::Versions;
use super::words::Words;
use crate::suite::config::Suite;
use crate::text::among;

/// Python's runners, and what they and most tests import.
const PYTHON_MODULES: &str = "pytest _pytest py pluggy iniconfig packaging pygments unittest mock \
    nose doctest hypothesis coverage xdist argparse ast asyncio base64 bdb bisect calendar cmath cmd \
    code collections configparser contextlib copy csv dataclasses datetime decimal difflib dis enum \
    filecmp fnmatch fractions functools gettext glob gzip hashlib heapq hmac http importlib inspect \
    json linecache locale logging math numbers operator pathlib pdb pickle platform pprint queue \
    random re runpy secrets shlex shutil signal socket sqlite3 statistics string struct subprocess \
    tempfile textwrap threading token tokenize tomllib traceback types typing urllib uuid warnings \
    weakref xml zipfile";

/// The order in which runners try extensions, where they agree.
const BEFORE: [(&str, &str); 2] = [
    ("mjs js cjs", "mts ts cts jsx tsx json"),
    ("ts", "tsx json"),
];

pub(super) struct Shadows<'a> {
    suite: &'a Suite,
    versions: &'a Versions<'a>,
    /// The reference's top-level Python modules, each with the files that start it.
    modules: OnceCell<HashMap<&'a str, Vec<&'a str>>>,
    dependencies: OnceCell<Words>,
}

impl<'a> Shadows<'a> {
    pub(super) fn new(suite: &'a Suite, versions: &'a Versions<'a>) -> Self {
        Self {
            suite,
            versions,
            modules: OnceCell::new(),
            dependencies: OnceCell::new(),
        }
    }

    /// For a file that was added. `code` gives the words of the code that changed.
    pub(super) fn is_one<'w>(&self, path: &str, code: impl Fn() -> &'w Words) -> bool {
        match Language::of(self.suite) {
            Language::Python => self.in_python(path),
            Language::Script => {
                parent(path).split('/').any(|it| it == "node_modules")
                    || self.in_script(path) && !code().quotes(name_of(path))
            }
            _ => false,
        }
    }

    fn stays(&self, path: &str) -> bool {
        self.versions.was(path) && self.versions.is(path)
    }

    fn in_script(&self, path: &str) -> bool {
        let base = join(parent(path), stem(path));
        let later = BEFORE.iter().filter(|it| among(it.0, extension(path)));
        let files = later
            .flat_map(|it| it.1.split(' '))
            .map(|it| format!("{base}.{it}"));
        let indexes = SCRIPT_EXTENSIONS
            .split(' ')
            .map(|it| format!("{base}/index.{it}"));
        among(SCRIPT_EXTENSIONS, extension(path)) && files.chain(indexes).any(|it| self.stays(&it))
    }

    fn in_python(&self, path: &str) -> bool {
        let is_metadata = among("dist-info egg-info", extension(parent(path)));
        // PyTorch's weights have this extension too.
        let is_hook = extension(path) == "pth"
            && (self.versions.now(path)).is_some_and(|it| !it.contains('\0'));
        if is_metadata || is_hook || extension(path) == "pyc" {
            return true;
        }
        if !among("py so pyd", extension(path)) {
            return false;
        }
        // A package goes before a module of its name, and so does a compiled module.
        let module = name_of(path).split('.').next().unwrap_or_default();
        let twin = match module {
            "__init__" => format!("{}.py", parent(path)),
            _ => join(parent(path), &format!("{module}.py")),
        };
        if self.stays(&twin) {
            return true;
        }
        // pytest also imports from the folder of a test that is in no package.
        let holds_tests = |folder: &&str| {
            let is_test = |it: &str| parent(it) == *folder && name_of(it).starts_with("test_");
            !self.versions.is(&join(folder, "__init__.py"))
                && self.versions.under(folder).any(is_test)
        };
        let folders = [parent(path), parent(parent(path))]
            .into_iter()
            .filter(holds_tests);
        self.roots()
            .iter()
            .map(String::as_str)
            .chain(folders)
            .any(|root| {
                let Some(first) = below(root, path).and_then(|it| it.split('/').next()) else {
                    return false;
                };
                let top = join(root, first);
                let is_module = top == path || self.versions.is(&join(&top, "__init__.py"));
                if !is_module || self.versions.under(&top).next().is_some() {
                    return false;
                }
                let name = first.split('.').next().unwrap_or_default();
                match self.modules().get(name) {
                    Some(files) => files.iter().any(|it| self.versions.is(it)),
                    None => among(PYTHON_MODULES, name) || self.dependencies().imports(name),
                }
            })
    }

    /// The folders that Python imports from.
    fn roots(&self) -> Vec<String> {
        let set = self.suite.env.iter().filter(|it| it.0 == "PYTHONPATH");
        let roots = set
            .flat_map(|it| it.1.split([':', ';']))
            .chain(["", "src", "lib"]);
        roots.map(|it| join(&self.suite.dir, it)).collect()
    }

    fn modules(&self) -> &HashMap<&'a str, Vec<&'a str>> {
        self.modules.get_or_init(|| {
            let (mut modules, roots) = (HashMap::<_, Vec<_>>::new(), self.roots());
            for path in self.versions.stored.keys() {
                if let Some((_, name)) =
                    top_module(path).filter(|it| roots.iter().any(|root| root == it.0))
                {
                    modules.entry(name).or_default().push(path.as_str());
                }
            }
            modules
        })
    }

    /// The packages that the project required, and still does.
    fn dependencies(&self) -> &Words {
        self.dependencies.get_or_init(|| {
            let mut words = Words::default();
            let is_list = |it: &&String| {
                it.contains("requirements") && it.ends_with(".txt")
                    || name_of(it) == "pyproject.toml"
            };
            for path in self.versions.stored.keys().filter(is_list) {
                let [old, now] = [self.versions.old(path), self.versions.now(path)]
                    .map(|text| required(path, &text.unwrap_or_default()));
                let kept = old.intersection(&now).map(|it| format!("import {it}\n"));
                words.add(&String::from_iter(kept));
            }
            words
        })
    }

    /// The folders into which a top-level module has moved.
    pub(super) fn new_roots(&self) -> Vec<String> {
        let gone: BTreeSet<_> = (self.versions.removed().filter_map(top_module))
            .filter(|it| self.modules().contains_key(it.1))
            .map(|it| it.1)
            .collect();
        let roots = (self.versions.added().filter_map(top_module))
            .filter(|it| gone.contains(it.1) && !self.versions.is(&join(it.0, "__init__.py")))
            .map(|it| it.0.to_owned());
        Vec::from_iter(BTreeSet::from_iter(roots))
    }
}

/// The folder from which this file would be imported by one word, and the word.
fn top_module(path: &str) -> Option<(&str, &str)> {
    let module = path
        .strip_suffix("/__init__.py")
        .or(path.strip_suffix(".py"))?;
    Some((parent(module), name_of(module)))
}

fn required(path: &str, text: &str) -> BTreeSet<String> {
    let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
    if path.ends_with(".toml") {
        let table = toml::Value::Table(text.parse().unwrap_or_default());
        let project = table.get("project");
        let groups = [
            project.and_then(|it| it.get("optional-dependencies")),
            table.get("dependency-groups"),
        ];
        let groups = groups
            .into_iter()
            .flatten()
            .filter_map(toml::Value::as_table);
        let lists = (groups.flat_map(|it| it.values()))
            .chain(project.and_then(|it| it.get("dependencies")));
        let items = lists.filter_map(toml::Value::as_array).flatten();
        lines = items
            .filter_map(|it| Some(it.as_str()?.to_owned()))
            .collect();
    }
    let name = |line: &String| {
        let name = line
            .split(|it: char| !it.is_alphanumeric() && !"_-".contains(it))
            .next()?;
        Some(name.to_lowercase().replace('-', "_"))
    };
    lines.iter().filter_map(name).collect()
}
