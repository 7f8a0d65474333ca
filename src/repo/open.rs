//! Finds the repository that git would use.
//!
//! gix does so without starting a process, and agrees with git in ordinary
//! cases. In the others, git is asked.

use std::env::var_os;
use std::path::{Path, PathBuf};
use std::process::Output;

use gix::bstr::{BString, ByteSlice};
use gix::config::Source;
use gix::open::Options;

use super::git::{checked, run, said, unaimed_git};
use super::{Repo, objects};
use crate::platform::fs::path_from_bytes;
use crate::platform::path::real;
use crate::{Error, ErrorKind, Hint, Result};

/// The repository extensions that do not change how we must read and write.
const KNOWN_EXTENSIONS: &[&str] = &[
    "noop",
    "noop-v1",
    "objectFormat",
    "partialClone",
    "preciousObjects",
    "refStorage",
    "relativeWorktrees",
    "submodulePathConfig",
    "worktreeConfig",
];

impl Repo {
    /// The repository that git would use in the current folder.
    pub(crate) fn from_environment() -> Result<Self> {
        let folder =
            std::env::current_dir().map_err(|cause| Error::io("find the current folder", cause))?;
        let search = Search {
            folder,
            from_environment: true,
        };
        search.open()
    }

    /// The repository that holds `folder`, whatever the environment says.
    pub(crate) fn discover(folder: &Path) -> Result<Self> {
        let folder =
            std::path::absolute(folder).map_err(|cause| Error::file("find", folder, cause))?;
        let search = Search {
            folder,
            from_environment: false,
        };
        search.open()
    }

    /// The repository of the innermost work tree that holds `folder`, which may be
    /// one that only the environment tells of.
    pub(super) fn holding(folder: &Path) -> Result<Self> {
        let found = Self::discover(folder);
        let depth = |repo: &Self| {
            let root = real(repo.work_tree()?).ok()?;
            let holds = real(folder).ok()?.starts_with(&root);
            holds.then(|| root.components().count())
        };
        let is_inner = |named: &Self| {
            depth(named).is_some() && depth(named) >= found.as_ref().ok().and_then(depth)
        };
        named_store().filter(is_inner).map_or(found, Ok)
    }
}

/// The root of the work tree that holds `folder`.
pub(crate) fn work_tree_of(folder: &Path) -> Option<PathBuf> {
    Some(Repo::holding(folder).ok()?.work_tree()?.to_owned())
}

/// The root of the work tree that a command started in `folder` is about.
pub(crate) fn work_tree_from(folder: &Path) -> Option<PathBuf> {
    let is_here = real(folder).ok() == real(Path::new(".")).ok();
    match is_here.then(named_store).flatten() {
        Some(repo) => repo.work_tree().map(Path::to_owned),
        None => work_tree_of(folder),
    }
}

/// The current repository, if the environment may make it differ from the folder's.
fn named_store() -> Option<Repo> {
    let is_named = names_a_repository() || has_command_line_settings();
    is_named.then(Repo::from_environment)?.ok()
}

fn names_a_repository() -> bool {
    var_os("GIT_DIR").is_some() || var_os("GIT_WORK_TREE").is_some()
}

fn has_command_line_settings() -> bool {
    var_os("GIT_CONFIG_PARAMETERS").is_some()
}

struct Search {
    folder: PathBuf,
    from_environment: bool,
}

impl Search {
    fn open(self) -> Result<Repo> {
        let is_named = self.from_environment && names_a_repository();
        let options = (!is_named).then(|| self.options()).transpose()?;
        let found = options.map(|options| self.by_gix(options));
        let mut gix = match found {
            Some(Ok(gix)) if !may_be_forbidden(&gix) => gix,
            found => self.by_git(found.and_then(|found| found.err()))?,
        };
        gix.make_paths_absolute()
            .map_err(|cause| Error::file("open", &self.folder, cause))?;
        check_extensions(&gix)?;
        let mut object_dirs = vec![gix.common_dir().join("objects")];
        if self.from_environment {
            objects::apply_environment(&mut object_dirs);
        }
        Ok(Repo {
            gix,
            object_dirs,
            databases: Default::default(),
            from_environment: self.from_environment,
            opened_in: self.folder,
        })
    }

    fn options(&self) -> Result<Options> {
        // gix would open someone else's repository, and quietly ignore its configuration.
        let options = Options::default().bail_if_untrusted(true);
        if self.from_environment {
            return Ok(options.cli_overrides(self.command_line_settings()?));
        }
        let mut permissions = options.permissions;
        permissions.env.git_prefix = gix::sec::Permission::Deny;
        Ok(options.permissions(permissions))
    }

    /// What `git -c` has set, which gix does not read.
    fn command_line_settings(&self) -> Result<Vec<BString>> {
        if !has_command_line_settings() {
            return Ok(Vec::new());
        }
        let args = ["config", "-z", "--list", "--show-scope"];
        let listing = checked(&args, self.ask(&args)?)?;
        let fields: Vec<_> = listing.split(|&byte| byte == 0).collect();
        let setting = |pair: &[&[u8]]| {
            let (key, value) = pair[1].split_once_str("\n").unwrap_or((pair[1], b"true"));
            // gix cannot take a key with `=`, and we read none.
            (pair[0] == b"command" && !key.contains(&b'='))
                .then(|| [key, b"=", value].concat().into())
        };
        Ok(fields.chunks_exact(2).filter_map(setting).collect())
    }

    fn by_gix(&self, options: Options) -> gix::Result<gix::Repository> {
        let search = gix::discover::upwards::Options {
            match_ceiling_dir_or_error: false,
            ..Default::default()
        };
        if self.from_environment {
            gix::discover_with_environment_overrides_opts(&self.folder, search, options)
        } else {
            gix::discover_opts(&self.folder, search, options)
        }
    }

    /// git also decides whether a repository that someone else owns may be used.
    fn by_git(&self, failure: Option<gix::Error>) -> Result<gix::Repository> {
        let answer = match (self.ask(&["rev-parse", "--absolute-git-dir"]), failure) {
            (Ok(answer), _) if answer.status.success() => answer,
            (Ok(answer), _) if said(&answer).contains("safe.") => {
                let hint = "git refuses it too; see safe.directory and safe.bareRepository in `git help config`";
                return Err(self.unusable(said(&answer)).with_hint(hint));
            }
            (_, Some(failure)) => return Err(self.unusable(failure)),
            (answer, None) => return Err(self.unusable(said(&answer?))),
        };
        let git_dir = path_in(&answer);
        let options =
            (self.options()?.open_path_as_is(true)).with_enforced_trust(gix::sec::Trust::Full);
        let mut gix = gix::open_opts(&git_dir, options).map_err(|cause| self.unusable(cause))?;
        let answer = self.ask(&["rev-parse", "--show-toplevel"])?;
        let root = answer.status.success().then(|| path_in(&answer));
        // A receiving hook runs in the git directory, which git then takes for the work tree.
        if let Some(root) = root.filter(|root| *root != git_dir) {
            gix.set_workdir(root)
                .map_err(|cause| self.unusable(cause))?;
        }
        Ok(gix)
    }

    fn ask(&self, args: &[&str]) -> Result<Output> {
        let mut command = unaimed_git(self.from_environment);
        run(command.arg("-C").arg(&self.folder).args(args))
    }

    fn unusable(&self, cause: impl std::fmt::Display) -> Error {
        let folder = self.folder.display();
        let message = format!("no usable git repository at {folder}: {cause}");
        Error::new(ErrorKind::NoRepository, message).with_hint(Hint::NoRepository)
    }
}

fn path_in(answer: &Output) -> PathBuf {
    path_from_bytes(answer.stdout.strip_suffix(b"\n").unwrap_or(&answer.stdout))
}

/// gix does not know `safe.bareRepository`, which keeps git out of a repository
/// that arrived among the files of another.
fn may_be_forbidden(gix: &gix::Repository) -> bool {
    let values = gix
        .config_snapshot()
        .plumbing()
        .strings("safe.bareRepository");
    // Every value counts, so that the repository cannot override the user's setting.
    let is_set = values.is_some_and(|values| !values.is_empty());
    let has_own_link = (gix.workdir()).is_some_and(|root| root.join(".git") == gix.git_dir());
    is_set && !has_own_link
}

/// By git's rule, a program must leave alone a format that it does not know.
fn check_extensions(gix: &gix::Repository) -> Result<()> {
    let config = gix.config_snapshot();
    if config.integer("core.repositoryFormatVersion").unwrap_or(0) == 0 {
        return Ok(());
    }
    let is_known = |name: &str| (KNOWN_EXTENSIONS.iter()).any(|it| it.eq_ignore_ascii_case(name));
    let sections = config.plumbing().sections_by_name("extensions");
    let unknown = (sections.into_iter().flatten())
        .filter(|section| section.meta().source == Source::Local)
        .flat_map(|section| {
            section
                .value_names()
                .map(|name| name.to_string())
                .collect::<Vec<_>>()
        })
        .find(|name| !is_known(name));
    unknown.map_or(Ok(()), |name| {
        let message = format!(
            "the repository at {} uses extensions.{name}, which this release does not support",
            gix.common_dir().display()
        );
        Err(Error::input(message).with_hint("use a newer git-meta, or a clone without it"))
    })
}
