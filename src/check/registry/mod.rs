//! The registry: which objects exist, where their copies are, and what is
//! expected of them. Its owner writes it; this tool only reads it, and adds to it on request.

mod load;
mod max_age;
mod save;

use std::collections::BTreeMap;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::{Path, PathBuf};

use serde_json::Value;

pub(crate) use load::MAX_SOURCES;
pub(crate) use max_age::MaxAge;
pub(super) use save::add_object;

use crate::check::source::{Rules, Source, Template};
use crate::repo::{work_tree_from, work_tree_of};
use crate::text::{excerpt, nearest, read_file};
use crate::{Error, Result, yaml};

const DEFAULT_PATH: &str = "config/sources.yaml";
const MAX_BYTES: usize = 4 << 20;

/// A registry file, read and validated. Reading it runs nothing.
pub struct Registry {
    /// Where relative paths start.
    pub(crate) base: PathBuf,
    pub(crate) objects: Vec<Object>,
    path_in_work_tree: Option<String>,
    warnings: Vec<String>,
}

/// Something of which there are copies.
pub(crate) struct Object {
    pub(crate) name: String,
    line: usize,
    pub(crate) description: Option<String>,
    pub(crate) rules: Rules,
    pub(crate) contract: Contract,
    pub(crate) min_sources: Option<usize>,
    /// Whether agreement on a count alone is enough.
    pub(crate) count_suffices: bool,
    pub(crate) max_age: Option<MaxAge>,
    pub(crate) sources: Vec<Declared>,
    /// Of the object and its sources as written, with no variable expanded.
    pub(crate) digest: String,
}

/// What the payloads of an object's summary sources should hold.
pub(crate) struct Contract {
    /// Each field's type hint: a name, a nested map or a list; null if none.
    pub(crate) fields: BTreeMap<String, Value>,
    pub(crate) enforced: bool,
}

/// One copy of an object.
pub(crate) struct Declared {
    pub(crate) name: String,
    pub(crate) kind: &'static str,
    pub(crate) source: Box<dyn Source>,
    pub(crate) reads: Reads,
    pub(crate) git_repo: Option<Template>,
    pub(crate) input_schema: Option<Value>,
    pub(crate) output_schema: Option<Value>,
}

/// What on this machine decides a source's answer.
pub(crate) enum Reads {
    Server,
    File(Template),
    /// A program may read any file.
    Anything,
}

impl Registry {
    /// Reads the registry at `path`. Errors name the file and the line.
    pub fn load(path: &Path) -> Result<Self> {
        let text = read_file(path, MAX_BYTES)?;
        let (objects, warnings) = yaml::parse(&text)
            .and_then(|root| load::objects(&root))
            .map_err(|error| error.at(path.display()))?;
        let in_file = |warning| format!("{}: {warning}", path.display());
        Ok(Self {
            base: base_of(path)?,
            path_in_work_tree: path_in_work_tree(path),
            objects,
            warnings: warnings.into_iter().map(in_file).collect(),
        })
    }

    /// One that no file holds. An unknown key is an error.
    pub(super) fn of_json(registry: &Value, base: &Path) -> Result<Self> {
        let (objects, warnings) = load::objects(&yaml::parse(&registry.to_string())?)?;
        match warnings.into_iter().find(|it| it.contains("unknown key")) {
            Some(warning) => Err(Error::input(warning)),
            None => Ok(Self {
                base: base.to_owned(),
                objects,
                path_in_work_tree: None,
                warnings: Vec::new(),
            }),
        }
    }

    /// Reads `config/sources.yaml`: the one in `dir`, else the one at the root
    /// of the work tree that holds `dir`.
    pub fn discover(dir: &Path) -> Result<Self> {
        let path = default_path(dir)?;
        if path.exists() {
            return Self::load(&path);
        }
        Err(
            Error::input(format!("there is no registry at {}", path.display()))
                .with_hint("list your objects and sources there, or name a file with --registry"),
        )
    }

    /// As [`discover`](Self::discover), for a caller that can do without one.
    pub fn discover_if_any(dir: &Path) -> Result<Option<Self>> {
        let path = default_path(dir)?;
        // A link that leads nowhere is a broken registry, not an absent one.
        let is_absent = (path.symlink_metadata())
            .is_err_and(|cause| matches!(cause.kind(), NotFound | NotADirectory));
        (!is_absent).then(|| Self::load(&path)).transpose()
    }

    /// Keys that were not understood, each with its file and line.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The objects' names, in the file's order.
    pub fn object_names(&self) -> impl Iterator<Item = &str> {
        self.objects.iter().map(|object| object.name.as_str())
    }

    /// The file, from the root of the work tree that holds it, if one does.
    pub fn path_in_work_tree(&self) -> Option<&str> {
        self.path_in_work_tree.as_deref()
    }

    /// The line on which the object `name` is declared, from 1.
    pub fn line_of(&self, name: &str) -> Option<usize> {
        Some(self.object(name).ok()?.line)
    }

    /// Fails, with a suggestion, unless an object is called `name`.
    pub fn ensure_object(&self, name: &str) -> Result<()> {
        self.object(name).map(drop)
    }

    /// The names under `base` of the file at `path`: as written, and with links
    /// followed. `None` if it is not known which files it stands for.
    pub(crate) fn paths_inside(&self, path: &Template) -> Option<Vec<String>> {
        let written = path.path(&self.base).ok().filter(|it| !it.is_dir())?;
        let base = crate::platform::path::real(&self.base).ok()?;
        let followed = crate::platform::path::real(&written).ok();
        let inside = [
            written.strip_prefix(&self.base).ok(),
            followed.as_ref().and_then(|it| it.strip_prefix(base).ok()),
        ];
        let name = |path: &Path| {
            Vec::from_iter(
                path.iter()
                    .filter(|it| *it != ".")
                    .map(|it| it.to_string_lossy()),
            )
            .join("/")
        };
        let names = Vec::from_iter(inside.into_iter().flatten().map(name));
        (!names.iter().any(|name| name.contains(['*', '?', '[']))).then_some(names)
    }

    pub(crate) fn find(&self, name: &str) -> Option<&Object> {
        self.objects.iter().find(|object| object.name == name)
    }

    pub(crate) fn object(&self, name: &str) -> Result<&Object> {
        let found = self.find(name);
        found.ok_or_else(|| unknown("object", name, self.object_names()))
    }

    pub(crate) fn source(&self, name: &str) -> Result<&Declared> {
        let all = || self.objects.iter().flat_map(|object| &object.sources);
        let found = all().find(|source| source.name == name);
        found.ok_or_else(|| unknown("source", name, all().map(|source| source.name.as_str())))
    }
}

pub(super) fn default_path(dir: &Path) -> Result<PathBuf> {
    let here = dir.join(DEFAULT_PATH);
    if here.exists() {
        return Ok(here.strip_prefix(".").unwrap_or(&here).to_owned());
    }
    let dir = absolute(dir)?;
    Ok(work_tree_from(&dir).unwrap_or(dir).join(DEFAULT_PATH))
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|cause| Error::file("find", path, cause))
}

pub(super) fn base_of(file: &Path) -> Result<PathBuf> {
    let mut folder = absolute(file)?;
    folder.pop();
    // Through `..` or a link, a path can pass a work tree that does not hold it.
    let folder = crate::platform::path::real(&folder).unwrap_or(folder);
    let nearest = folder.ancestors().find(|it| it.exists());
    Ok(nearest.and_then(work_tree_of).unwrap_or(folder))
}

fn path_in_work_tree(file: &Path) -> Option<String> {
    let file = crate::platform::path::real(file).ok()?;
    let inside = file.strip_prefix(work_tree_of(file.parent()?)?).ok()?;
    let parts: Option<Vec<_>> = inside.iter().map(|part| part.to_str()).collect();
    Some(parts?.join("/"))
}

fn unknown<'a>(noun: &str, name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let known: Vec<_> = known.collect();
    let hint = match nearest(name, known.iter().copied()) {
        Some(near) => format!("did you mean '{near}'?"),
        None if known.is_empty() => format!("the registry declares no {noun}"),
        None => format!("choose from: {}", excerpt(&known.join(", "), 400)),
    };
    Error::input(format!("unknown {noun} '{}'", excerpt(name, 80))).with_hint(hint)
}
