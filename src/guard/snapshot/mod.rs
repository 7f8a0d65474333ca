//! The guards in a snapshot: the files of one commit, or of the work tree.
//! Each file is parsed at most once.

mod memory;
mod project;
mod recall;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use self::memory::Memory;
pub(super) use self::memory::{MANY_TESTS, this_build};
use self::project::Neighbours;
pub(super) use self::project::{Question, Questions};
use super::spec::{self, Spec};
use crate::entry::CommitId;
use crate::entry::Digest;
use crate::ledger::Ledger;
use crate::repo::Files;
use crate::syntax::{self, Language, Obstacle, SourceFile};
use crate::{Error, Hint, Result, text};

/// The largest file of specs that is read.
const MAX_SPEC_BYTES: usize = 4 << 20;

/// A guard as a file has it now.
#[derive(Clone, Debug)]
pub(super) struct Guard {
    pub name: String,
    pub path: String,
    pub line: usize,
    pub digest: Digest,
    /// What stands in a test's way.
    pub obstacles: Vec<Obstacle>,
    /// Those of them that its binding does not allow. A survey fills this in.
    pub new_obstacles: Vec<Obstacle>,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Spec(Box<Spec>),
    Test {
        scheme: &'static str,
        /// Its digest under its language's first scheme, if that is another.
        first_digest: Option<Digest>,
        text: Rc<str>,
    },
}

impl Guard {
    pub(super) fn spec(&self) -> Option<&Spec> {
        match &self.form {
            Form::Spec(spec) => Some(spec),
            Form::Test { .. } => None,
        }
    }

    /// Whether `digest` is its digest, under either scheme.
    pub(super) fn has_digest(&self, digest: Digest) -> bool {
        self.digest == digest || self.first_digest() == Some(digest)
    }

    pub(super) fn first_digest(&self) -> Option<Digest> {
        match self.form {
            Form::Test { first_digest, .. } => first_digest,
            Form::Spec(_) => None,
        }
    }

    /// Whether any binding would judge the two tests alike.
    pub(super) fn is_same_test(&self, other: &Self) -> bool {
        let parts = |it: &Self| (it.digest, it.first_digest(), Obstacle::ids(&it.obstacles));
        parts(self) == parts(other)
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
    head: OnceCell<Option<CommitId>>,
    pub(super) ledger: &'l Ledger,
    texts: RefCell<HashMap<String, Option<Rc<str>>>>,
    /// What each file puts in the way of the tests in others.
    obstacles: RefCell<HashMap<String, (Vec<Obstacle>, Questions)>>,
    /// What the tests of each parsed file depend on.
    pub(super) needs: RefCell<HashMap<String, Questions>>,
    /// What all else that was asked depends on.
    pub(super) other_needs: RefCell<Questions>,
    answers: RefCell<HashMap<Question, Digest>>,
    memory: RefCell<Option<Memory>>,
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
            head: head.map_or_else(OnceCell::new, |it| Some(it).into()),
            ledger,
            texts: RefCell::default(),
            obstacles: RefCell::default(),
            needs: RefCell::default(),
            other_needs: RefCell::default(),
            answers: RefCell::default(),
            memory: RefCell::default(),
            parsed: RefCell::default(),
            specs: OnceCell::new(),
        }
    }

    pub(super) fn head(&self) -> Result<Option<CommitId>> {
        if let Some(head) = self.head.get() {
            return Ok(*head);
        }
        let head = self.ledger.repo.resolve("HEAD")?;
        Ok(*self.head.get_or_init(|| head))
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.paths()
    }

    fn files_in(&self, folder: &str) -> impl Iterator<Item = &str> + use<'_, 'l> {
        let prefix = format!("{folder}/").trim_start_matches('/').to_owned();
        let length = prefix.len();
        (self.files.paths_from(prefix)).filter(move |path| !path[length..].contains('/'))
    }

    pub(super) fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.files.read(path, limit_for(path) + 1)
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
        let text = match decode(path, bytes) {
            Ok(text) => text,
            Err(error) => return Ok(Err(error)),
        };
        let guard = |name, line, digest, obstacles, form| {
            Rc::new(Guard {
                name,
                path: path.to_owned(),
                line,
                digest,
                obstacles,
                new_obstacles: Vec::new(),
                form,
            })
        };
        if spec::is_spec_path(path) {
            let of_spec = |spec: Spec| {
                guard(
                    spec.name.clone(),
                    spec.line,
                    spec.digest,
                    Vec::new(),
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
        let tests = self.tests_in(path, &text, language)?.map_err(|error| {
            Error::input(format!("line {}: {}", error.line, error.problem))
                .with_hint("fix the syntax, or split the file if it is past a limit")
        });
        let of_test = |test: syntax::Test| {
            let form = Form::Test {
                scheme: language.scheme_of(&test),
                first_digest: test.first_digest,
                text: test.text.into(),
            };
            let name = format!("{path}::{}", test.name);
            guard(name, test.line, test.digest, test.obstacles, form)
        };
        Ok(tests.map(|tests| tests.into_iter().map(of_test).collect()))
    }

    /// What `question` says of the file at `path`, if it is there and is text.
    pub(super) fn ask<T>(
        &self,
        path: &str,
        question: impl FnOnce(&SourceFile<'_>) -> T,
    ) -> Result<Option<T>> {
        let text = self.read_text(path)?;
        let found = text.map(|text| Neighbours::with(self, path, &text, question));
        let (answer, asked) = found.transpose()?.unzip();
        let own = Question::Text(path.to_owned());
        (self.other_needs.borrow_mut()).extend(asked.into_iter().flatten().chain([own]));
        Ok(answer)
    }

    fn read_text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.bytes(path)?.and_then(|it| decode(path, &it).ok()))
    }

    /// The text of a file that others depend on. It is kept.
    fn text(&self, path: &str) -> Result<Option<Rc<str>>> {
        if let Some(text) = self.texts.borrow().get(path) {
            return Ok(text.clone());
        }
        let text = self.read_text(path)?.map(Rc::from);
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

fn limit_for(path: &str) -> usize {
    match spec::is_spec_path(path) {
        true => MAX_SPEC_BYTES,
        false => syntax::MAX_FILE_BYTES,
    }
}

/// A checkout may turn LF into CRLF, which must not change a digest.
fn decode(path: &str, bytes: &[u8]) -> Result<String> {
    let bytes = text::uncut(bytes, limit_for(path))?;
    text::read_text(bytes, limit_for(path)).map(|text| without_carriage_returns(&text))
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
