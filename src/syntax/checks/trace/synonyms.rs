//! What a standard library has under two names. Linters' fixes swap one for the other.

use super::{Dialect, Kind, Term};

const GO: &[[&str; 2]] = &[
    ["context.TODO", "context.Background"],
    ["ioutil.Discard", "io.Discard"],
    ["ioutil.NopCloser", "io.NopCloser"],
    ["ioutil.ReadAll", "io.ReadAll"],
    ["ioutil.ReadDir", "os.ReadDir"],
    ["ioutil.ReadFile", "os.ReadFile"],
    ["ioutil.TempDir", "os.MkdirTemp"],
    ["ioutil.TempFile", "os.CreateTemp"],
    ["ioutil.WriteFile", "os.WriteFile"],
    ["reflect.Ptr", "reflect.Pointer"],
    ["reflect.PtrTo", "reflect.PointerTo"],
    ["sort.Ints", "slices.Sort"],
    ["sort.Strings", "slices.Sort"],
];
const PYTHON: &[[&str; 2]] = &[
    ["EnvironmentError", "OSError"],
    ["IOError", "OSError"],
    ["asyncio.TimeoutError", "TimeoutError"],
    ["datetime.timezone.utc", "datetime.UTC"],
    ["io.open", "open"],
    ["os.error", "OSError"],
    ["socket.error", "OSError"],
    ["socket.timeout", "TimeoutError"],
    ["unittest.mock", "mock"],
];
const JAVASCRIPT: &[[&str; 2]] = &[
    ["Number.NaN", "NaN"],
    ["Number.POSITIVE_INFINITY", "Infinity"],
    ["Number.parseFloat", "parseFloat"],
    ["Number.parseInt", "parseInt"],
    ["global", "globalThis"],
    ["vi", "jest"],
];

/// A name that is not the project's, in one spelling.
pub(super) fn name(dialect: Dialect, name: Term) -> Term {
    let pairs = match dialect {
        Dialect::Go => GO,
        Dialect::Python => PYTHON,
        Dialect::JavaScript => JAVASCRIPT,
        Dialect::Rust => &[],
    };
    let Some([_, other]) = pairs.iter().find(|it| is_spelled(&name, it[0])) else {
        return name;
    };
    let mut parts = other.split('.');
    let first = Term::name(parts.next().unwrap_or_default());
    parts.fold(first, Term::member)
}

/// A path that is joined from literals, or Go's `Replace` with no limit.
pub(super) fn call(callee: &Term, arguments: &[Term]) -> Option<Term> {
    let joins = ["filepath.Join", "os.path.join", "path.Join", "path.join"];
    // Joining also cleans a path.
    let is_clean = |it: &Term| {
        it.kind == Kind::Text && it.text.split('/').all(|it| !matches!(it, "" | "." | ".."))
    };
    if joins.iter().any(|it| is_spelled(callee, it)) && arguments.iter().all(is_clean) {
        return Some(Term::string(
            &Vec::from_iter(arguments.iter().map(|it| &*it.text)).join("/"),
        ));
    }
    let (limit, rest) = arguments.split_last()?;
    let replaces = is_spelled(callee, "strings.Replace") || is_spelled(callee, "bytes.Replace");
    (replaces && limit.number()? < 0.0)
        .then(|| callee.kid(0).member("ReplaceAll").call(rest.to_vec()))
}

fn is_spelled(term: &Term, dotted: &str) -> bool {
    match dotted.rsplit_once('.') {
        Some((start, last)) => term.is(Kind::Member, last) && is_spelled(&term.kids[0], start),
        None => term.is(Kind::Name, dotted),
    }
}
