//! The text of a hook: filling it in, and recognising it later.

use std::path::Path;
use std::{fs, io};

use crate::ledger::Ledger;
use crate::{Error, Result};

/// How every release knows its own scripts, so it must never change.
const MARK: &str = "# Written by `git meta hooks install`.";

/// One of git's hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Hook {
    /// Runs on the server, where no pusher can skip it.
    PreReceive,
    /// Runs in a clone, as advice.
    PrePush,
}

impl Hook {
    /// git's name for it.
    pub fn name(self) -> &'static str {
        match self {
            Self::PreReceive => "pre-receive",
            Self::PrePush => "pre-push",
        }
    }

    fn template(self) -> &'static str {
        match self {
            Self::PreReceive => include_str!("../../hooks/pre-receive"),
            Self::PrePush => include_str!("../../hooks/pre-push"),
        }
    }
}

/// What differs between two installations of a hook.
pub(super) struct Settings {
    pub(super) program: String,
    /// `None` follows `meta.ref` at the time of each push.
    pub(super) ledger_ref: Option<String>,
}

impl Settings {
    pub(super) fn new(program: &Path, ledger: &Ledger) -> Result<Self> {
        let usable = |text: &&str| program.is_absolute() && !text.contains(char::is_control);
        let text = program.to_str().filter(usable).ok_or_else(|| {
            Error::input(format!("a hook cannot call {}", program.display()))
                .with_hint("give the program a full path in UTF-8, without control characters")
        })?;
        Ok(Self {
            program: crate::platform::path::with_slashes(text),
            ledger_ref: ledger.is_named.then(|| ledger.ref_name().to_owned()),
        })
    }

    pub(super) fn read(script: &str) -> Option<Self> {
        let value = |name: &str| {
            let quoted = script.lines().find_map(|line| line.strip_prefix(name))?;
            let inner = quoted.strip_prefix("='")?.strip_suffix('\'')?;
            Some(inner.replace(r"'\''", "'"))
        };
        Some(Self {
            program: value("program")?,
            ledger_ref: Some(value("ledger")?).filter(|name| !name.is_empty()),
        })
    }

    pub(super) fn script(&self, hook: Hook) -> String {
        let assign =
            |name: &str, value: &str| format!("{name}='{}'\n", value.replace('\'', r"'\''"));
        let fill = |line: &str| match line {
            "program=''" => assign("program", &self.program),
            "ledger=''" => assign("ledger", self.ledger_ref.as_deref().unwrap_or_default()),
            _ => format!("{line}\n"),
        };
        hook.template().lines().map(fill).collect()
    }

    /// The ref that the hook would protect in `ledger`'s repository today.
    pub(super) fn protected_ref(&self, ledger: &Ledger) -> String {
        let name = (self.ledger_ref.clone()).or_else(|| ledger.repo.stored_config("meta.ref"));
        crate::ledger::full_name(name)
    }
}

/// What is at a hook's path.
pub(super) enum Found {
    Nothing,
    Foreign,
    /// One of our scripts, possibly edited.
    Ours(String),
}

impl Found {
    pub(super) fn at(path: &Path) -> Result<Self> {
        use io::ErrorKind::{NotADirectory, NotFound};
        match fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned()) {
            Ok(text) if text.lines().any(|line| line.starts_with(MARK)) => Ok(Self::Ours(text)),
            Ok(_) => Ok(Self::Foreign),
            Err(cause) if !matches!(cause.kind(), NotFound | NotADirectory) => {
                Err(Error::file("read", path, cause))
            }
            Err(_) if path.is_symlink() => Ok(Self::Foreign),
            Err(_) => Ok(Self::Nothing),
        }
    }
}

pub(super) fn is_unmodified(script: &str, hook: Hook) -> bool {
    Settings::read(script).is_some_and(|settings| settings.script(hook) == script)
}
