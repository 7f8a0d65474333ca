//! Whether a repository is really protected.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::script::{Found, Settings, is_unmodified};
use super::{Hook, place};
use crate::ledger::Ledger;
use crate::platform::fs::is_executable;
use crate::process::{self, Launch};
use crate::repo::{full_ref_name, is_valid_ref_name};
use crate::{Cancel, Error, Outcome, Result};

/// The state of a repository's hooks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Status {
    /// The hook that protects.
    pub pre_receive: HookStatus,
    /// The hook that advises.
    pub pre_push: HookStatus,
    /// The values of `meta.guardBranch`.
    pub guarded_branches: Vec<String>,
}

impl Status {
    /// Whether a push that damages the ledger would be refused here.
    pub fn is_protected(&self) -> bool {
        self.pre_receive.is_in_force()
    }

    /// Holds only if the repository is protected.
    pub fn outcome(&self) -> Outcome {
        if self.is_protected() {
            Outcome::Holds
        } else {
            Outcome::Unverified
        }
    }
}

/// The state of one hook.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HookStatus {
    /// Where git, or the host, looks for it.
    pub path: PathBuf,
    /// Whether our script is there.
    pub installed: bool,
    /// Why it cannot be relied on.
    pub problems: Vec<String>,
}

impl HookStatus {
    /// Whether it is installed, with nothing wrong.
    pub fn is_in_force(&self) -> bool {
        self.installed && self.problems.is_empty()
    }
}

/// Inspects the hooks, and tries the program that they call. Blocks, so it must
/// not be called from within an async runtime.
pub fn status(ledger: &Ledger) -> Result<Status> {
    Ok(Status {
        pre_receive: inspect(ledger, Hook::PreReceive)?,
        pre_push: inspect(ledger, Hook::PrePush)?,
        guarded_branches: guarded_branches(ledger)?,
    })
}

/// A value that can name no branch would guard nothing, without a word.
pub(super) fn guarded_branches(ledger: &Ledger) -> Result<Vec<String>> {
    let names = ledger.repo.config_values("meta.guardBranch");
    match names
        .iter()
        .find(|name| !is_valid_ref_name(&full_ref_name(name)))
    {
        None => Ok(names),
        Some(name) => Err(Error::input(format!(
            "meta.guardBranch '{name}' is not a branch's name"
        ))
        .with_hint("it takes no patterns: name each branch on the server with `git config --add`")),
    }
}

/// What to say of a value of `meta.guardChanges` that has no meaning.
pub(super) fn unknown_guard_changes(value: &str) -> Option<String> {
    let value = crate::text::excerpt(value, 50);
    (value != "strict" && value != "tested").then(|| {
        format!("the server's meta.guardChanges is '{value}', not 'strict' or 'tested', so it counts as 'strict'")
    })
}

fn inspect(ledger: &Ledger, hook: Hook) -> Result<HookStatus> {
    let path = place::in_force(&ledger.repo, hook)?;
    let (installed, problems) = match Found::at(&path)? {
        Found::Ours(script) => (true, faults(ledger, hook, &path, &script)),
        Found::Nothing | Found::Foreign => (false, strays(ledger, hook)?),
    };
    Ok(HookStatus {
        path,
        installed,
        problems,
    })
}

fn strays(ledger: &Ledger, hook: Hook) -> Result<Vec<String>> {
    let paths = place::all(&ledger.repo, hook)?.into_iter();
    Ok(paths
        .filter(|path| matches!(Found::at(path), Ok(Found::Ours(_))))
        .map(|path| format!("the script at {} is not where git looks", path.display()))
        .collect())
}

fn faults(ledger: &Ledger, hook: Hook, path: &Path, script: &str) -> Vec<String> {
    let mut faults = Vec::new();
    if !is_executable(path) {
        faults.push("it is not executable, so it is skipped".to_owned());
    }
    if place::lacks_its_host(&ledger.repo, path) {
        faults.push(
            "only GitLab runs custom_hooks, and this does not look like GitLab's storage; \
             on another host, remove that folder first"
                .to_owned(),
        );
    }
    let Some(settings) = Settings::read(script).filter(|_| is_unmodified(script, hook)) else {
        faults.push("it was modified, or written by another release".to_owned());
        return faults;
    };
    let protected = settings.protected_ref(ledger);
    if protected != ledger.ref_name() {
        faults.push(format!(
            "it protects {protected}, not {}",
            ledger.ref_name()
        ));
    }
    if let Err(why) = try_program(&settings.program, hook, ledger.repo.common_dir()) {
        faults.push(format!(
            "its program {} does not work: {why}",
            settings.program
        ));
    }
    faults
}

/// Exiting with 0 is not enough: a program that always does would allow every push.
fn try_program(program: &str, hook: Hook, folder: &Path) -> Result<(), String> {
    let launch = Launch {
        program: program.to_owned(),
        args: ["hooks", hook.name(), "--help"].map(str::to_owned).into(),
        cwd: folder.to_owned(),
        env: vec![("NO_COLOR".to_owned(), "1".to_owned())],
        timeout: Duration::from_secs(20),
    };
    let help = process::output(&launch, &Cancel::default()).map_err(|failure| failure.cause)?;
    if String::from_utf8_lossy(&help).contains(&format!("git meta hooks {}", hook.name())) {
        Ok(())
    } else {
        Err("it is another program".to_owned())
    }
}
