//! The suites of a work tree or a commit, and the tree that they would test.

use super::config::{self, SUITES_PATH, Suite};
use super::side;
use crate::entry::CommitId;
use crate::repo::{Changes, Checkout, Filters, Repo};
use crate::syntax::Language;
use crate::{Result, text};

const MAX_SUITES_BYTES: usize = 1 << 20;

/// What runners and installers leave behind, in a project that does not ignore it.
const LEAVINGS: [&str; 6] = [
    "__pycache__",
    "node_modules",
    "target",
    ".venv",
    "venv",
    ".tox",
];

/// Those of `commit`, else of the work tree. Without the file there are none.
pub(super) fn suites_at(repo: &Repo, commit: Option<CommitId>) -> Result<Vec<Suite>> {
    let path = (repo.work_tree().map(|root| root.join(SUITES_PATH))).filter(|it| it.exists());
    let commit = match commit {
        None if path.is_none() && repo.left_out_files()?.contains(SUITES_PATH) => {
            repo.resolve("HEAD")?
        }
        given => given,
    };
    let text = match (commit, path) {
        (Some(commit), _) => (repo
            .unlisted_files(commit)
            .read(SUITES_PATH, MAX_SUITES_BYTES + 1)?)
        .map(|bytes| text::read_text(&bytes[..], MAX_SUITES_BYTES)),
        (None, path) => path.map(|it| text::read_regular_file(&it, MAX_SUITES_BYTES)),
    };
    let suites = text.map_or(Ok(Vec::new()), |text| config::parse(&text?));
    suites.map_err(|error| match commit {
        Some(commit) => error.at(format_args!("{}:{SUITES_PATH}", commit.short())),
        None => error.at(SUITES_PATH),
    })
}

/// The same for a reference. One whose file cannot be read has none, or no change could mend it.
pub(super) fn suites_of_reference(repo: &Repo, commit: CommitId) -> Result<Vec<Suite>> {
    match suites_at(repo, Some(commit)) {
        Err(error) if error.kind() == crate::ErrorKind::Input => Ok(Vec::new()),
        suites => suites,
    }
}

/// The work tree with its new source and test files, and the id of each file in it.
pub(super) fn tested_tree(
    repo: &Repo,
    suites: &[Suite],
    filters: Filters,
) -> Result<Option<(Checkout, Changes)>> {
    let counts = |path: &str| {
        !path.split('/').any(|part| LEAVINGS.contains(&part))
            && (path == SUITES_PATH
                || Language::of(path).is_some()
                || suites.iter().any(|suite| side::may_hold(suite, path)))
    };
    repo.checkout_with(filters, Some(&counts))
}

/// The work tree's suites by name, and the tree that a receipt for it would name.
pub(crate) fn present(repo: &Repo) -> Result<(Vec<String>, Option<String>)> {
    let suites = suites_at(repo, None)?;
    let tree = tested_tree(repo, &suites, Filters::Skip)?.map(|(it, _)| it.tree);
    Ok((suites.into_iter().map(|it| it.name).collect(), tree))
}

/// Each of `paths`, with its blob in `tree`.
pub(super) fn with_blobs(paths: Vec<String>, tree: &Changes) -> Changes {
    let with_blob = |path: String| {
        let blob = tree.get(&path).cloned().flatten();
        (path, blob)
    };
    paths.into_iter().map(with_blob).collect()
}
