//! The guards in a snapshot: the files of one commit, or of the work tree.
//! Each file is parsed at most once.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::spec::{self, Spec};
use crate::entry::CommitId;
use crate::entry::Digest;
use crate::ledger::Ledger;
use crate::repo::Files;
use crate::syntax::{Language, SourceFile};
use crate::{Error, Hint, Result, text};

/// The largest spec or test file that is read.
const MAX_FILE_BYTES: usize = 4 << 20;

/// A guard as a file has it now.
#[derive(Debug)]
pub(super) struct Guard {
    pub name: String,
    pub path: String,
    pub line: usize,
    pub digest: Digest,
    pub form: Form,
}

#[derive(Debug)]
pub(super) enum Form {
    Spec(Box<Spec>),
    Test { scheme: &'static str, text: String },
}

impl Guard {
    pub(super) fn spec(&self) -> Option<&Spec> {
        match &self.form {
            Form::Spec(spec) => Some(spec),
            Form::Test { .. } => None,
        }
    }

    /// What its digest covers, in lines that people can compare.
    pub(super) fn text(&self) -> String {
        match &self.form {
            Form::Spec(spec) => spec
                .fields
                .iter()
                .map(|(key, value)| format!("{key}: {value}\n"))
                .collect(),
            Form::Test { text, .. } => format!("{}\n", text.trim_end()),
        }
    }
}

/// A file that cannot be read or parsed.
#[derive(Clone, Debug)]
pub(super) struct Unreadable {
    pub error: Error,
    /// Tells one broken version of the file from another.
    pub content: Digest,
}

/// The guards of one file. A file that does not exist has none.
pub(super) type Parsed = Rc<Result<Vec<Rc<Guard>>, Unreadable>>;

pub(crate) struct Snapshot<'l> {
    files: Files<'l>,
    /// The commit that the files are from, or that the work tree stands on.
    head: Option<CommitId>,
    pub(super) ledger: &'l Ledger,
    texts: RefCell<HashMap<String, Option<Rc<str>>>>,
    parsed: RefCell<HashMap<String, Parsed>>,
    specs: OnceCell<Specs>,
}

impl<'l> Snapshot<'l> {
    /// The files of `rev`, else of the work tree, else of a bare repository's HEAD.
    pub(super) fn of(ledger: &'l Ledger, rev: Option<&str>) -> Result<Self> {
        match (rev, ledger.repo.work_tree()) {
            (None, Some(root)) => Ok(Self::new(ledger, ledger.repo.work_tree_files(root)?, None)),
            (rev, _) => {
                let rev = rev.unwrap_or("HEAD");
                let commit = ledger.repo.resolve(rev)?.ok_or_else(|| {
                    Error::input(format!("'{rev}' names no commit here"))
                        .with_hint(Hint::NameARevision)
                })?;
                Self::of_commit(ledger, commit)
            }
        }
    }

    pub(crate) fn of_commit(ledger: &'l Ledger, commit: CommitId) -> Result<Self> {
        Ok(Self::new(
            ledger,
            ledger.repo.commit_files(commit)?,
            Some(commit),
        ))
    }

    pub(super) fn new(ledger: &'l Ledger, files: Files<'l>, head: Option<CommitId>) -> Self {
        Self {
            files,
            head,
            ledger,
            texts: RefCell::default(),
            parsed: RefCell::default(),
            specs: OnceCell::new(),
        }
    }

    pub(super) fn head(&self) -> Result<Option<CommitId>> {
        self.head
            .map_or_else(|| self.ledger.repo.resolve("HEAD"), |head| Ok(Some(head)))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.paths()
    }

    pub(super) fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.files.read(path, MAX_FILE_BYTES + 1)
    }

    pub(super) fn guards_in(&self, path: &str) -> Result<Parsed> {
        if let Some(parsed) = self.parsed.borrow().get(path) {
            return Ok(parsed.clone());
        }
        let parsed = Rc::new(match self.bytes(path)? {
            None => Ok(Vec::new()),
            Some(bytes) => self.parse(path, &bytes)?.map_err(|error| Unreadable {
                error: error.at(path),
                content: Digest::of(&[without_carriage_returns(&String::from_utf8_lossy(&bytes))]),
            }),
        });
        self.parsed
            .borrow_mut()
            .insert(path.to_owned(), parsed.clone());
        Ok(parsed)
    }

    /// The outer error is a failure of I/O; the inner one is a fault in the file.
    fn parse(&self, path: &str, bytes: &[u8]) -> Result<Result<Vec<Rc<Guard>>>> {
        let text = match decode(bytes) {
            Ok(text) => text,
            Err(error) => return Ok(Err(error)),
        };
        let guard = |name, line, digest, form| {
            Rc::new(Guard {
                name,
                path: path.to_owned(),
                line,
                digest,
                form,
            })
        };
        if spec::is_spec_path(path) {
            let of_spec = |spec: Spec| {
                guard(
                    spec.name.clone(),
                    spec.line,
                    spec.digest,
                    Form::Spec(Box::new(spec)),
                )
            };
            return Ok(
                spec::read(path, &text).map(|specs| specs.into_iter().map(of_spec).collect())
            );
        }
        let Some(language) = Language::of(path) else {
            return Ok(Ok(Vec::new()));
        };
        let failure = RefCell::new(None);
        let neighbour = |path: &str| {
            self.text(path)
                .unwrap_or_else(|error| failure.replace(Some(error)).and(None))
        };
        let tests = (language.tests)(&SourceFile {
            path,
            text: &text,
            neighbour: &neighbour,
        });
        if let Some(error) = failure.take() {
            return Err(error);
        }
        let tests = tests.map_err(|error| {
            Error::input(format!("line {}: {}", error.line, error.problem)).with_hint(
                "fix the syntax; if the file is valid, move the tests to one that can be read",
            )
        });
        let of_test = |test: crate::syntax::Test| {
            let form = Form::Test {
                scheme: language.scheme,
                text: test.text,
            };
            guard(
                format!("{path}::{}", test.name),
                test.line,
                test.digest,
                form,
            )
        };
        Ok(tests.map(|tests| tests.into_iter().map(of_test).collect()))
    }

    fn text(&self, path: &str) -> Result<Option<Rc<str>>> {
        if let Some(text) = self.texts.borrow().get(path) {
            return Ok(text.clone());
        }
        let text = self
            .bytes(path)?
            .and_then(|bytes| decode(&bytes).ok())
            .map(Rc::from);
        self.texts
            .borrow_mut()
            .insert(path.to_owned(), text.clone());
        Ok(text)
    }

    pub(super) fn specs(&self) -> Result<&Specs> {
        if let Some(specs) = self.specs.get() {
            return Ok(specs);
        }
        let mut specs = Specs::default();
        for path in self.paths().filter(|path| spec::is_spec_path(path)) {
            match &*self.guards_in(path)? {
                Ok(guards) => {
                    for guard in guards {
                        specs
                            .by_name
                            .entry(guard.name.clone())
                            .or_default()
                            .push(guard.clone());
                    }
                }
                Err(unreadable) => {
                    drop(specs.unreadable.insert(path.to_owned(), unreadable.clone()))
                }
            }
        }
        Ok(self.specs.get_or_init(|| specs))
    }
}

/// A checkout may turn LF into CRLF, which must not change a digest.
fn decode(bytes: &[u8]) -> Result<String> {
    let bytes = text::uncut(bytes, MAX_FILE_BYTES)?;
    text::read_text(bytes, MAX_FILE_BYTES).map(|text| without_carriage_returns(&text))
}

fn without_carriage_returns(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// All the specs of a snapshot.
#[derive(Default)]
pub(super) struct Specs {
    pub by_name: BTreeMap<String, Vec<Rc<Guard>>>,
    pub unreadable: BTreeMap<String, Unreadable>,
}

impl Specs {
    /// Each spec, unless two share a name.
    pub(super) fn distinct(&self) -> Result<impl Iterator<Item = &Rc<Guard>>> {
        match self
            .by_name
            .values()
            .find_map(|twins| duplicate_error(twins))
        {
            Some(error) => Err(error),
            None => Ok(self.by_name.values().flatten()),
        }
    }

    pub(super) fn require_readable(&self, matters: impl Fn(&str) -> bool) -> Result<()> {
        let mut unreadable = self.unreadable.iter().filter(|(path, _)| matters(path));
        unreadable
            .next()
            .map_or(Ok(()), |(_, file)| Err(file.error.clone()))
    }
}

pub(super) fn duplicate_error(twins: &[Rc<Guard>]) -> Option<Error> {
    let [first, second, ..] = twins else {
        return None;
    };
    let message = format!(
        "two specs are named '{}': {} (line {}) and {} (line {})",
        first.name, first.path, first.line, second.path, second.line
    );
    Some(Error::input(message).with_hint("rename or remove one of them"))
}
