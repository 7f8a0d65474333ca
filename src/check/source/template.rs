//! Text from the registry in which `~` and `${VAR}` expand.

use std::env::{self, VarError};
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use crate::Result;
use crate::process::Failure;
use crate::text::excerpt;
use crate::yaml::{Fields, Node};

/// Expands only when a source is read, so that an unset variable costs that
/// source alone. It displays as written.
#[derive(Clone, Debug)]
pub(crate) struct Template(String);

enum Piece<'a> {
    Text(&'a str),
    Variable(&'a str),
}

impl Template {
    pub(crate) fn read(fields: &mut Fields, key: &'static str) -> Result<Option<Self>> {
        let template = |node| Self::of(node, &format!("'{key}'"));
        fields.get(key).map(template).transpose()
    }

    pub(super) fn require(fields: &mut Fields, key: &'static str) -> Result<Self> {
        Self::read(fields, key)?.ok_or_else(|| fields.missing(key))
    }

    /// `name` says in an error which value this is.
    pub(super) fn of(node: &Node, name: &str) -> Result<Self> {
        let text = node.as_text().ok_or_else(|| node.mismatch(name, "text"))?;
        if pieces(text).is_none() {
            return Err(node
                .error(format_args!("{name} has a `${{` that starts no variable"))
                .with_hint("write ${NAME} for a variable, or $${ for the characters ${"));
        }
        Ok(Self::new(text))
    }

    pub(crate) fn new(text: &str) -> Self {
        Self(text.to_owned())
    }

    pub(super) fn expand(&self) -> Result<String, Failure> {
        let (mut out, rest) = match self.0.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with(std::path::is_separator) => {
                (home()?, rest)
            }
            _ => (String::new(), self.0.as_str()),
        };
        for piece in pieces(rest).ok_or_else(|| Failure::new("a `${` starts no variable"))? {
            match piece {
                Piece::Text(text) => out.push_str(text),
                Piece::Variable(name) => out.push_str(&variable(name)?),
            }
        }
        Ok(out)
    }

    /// The names of the variables in it.
    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        let pieces = pieces(&self.0).into_iter().flatten();
        pieces.filter_map(|piece| match piece {
            Piece::Variable(name) => Some(name),
            Piece::Text(_) => None,
        })
    }

    pub(crate) fn path(&self, base: &Path) -> Result<PathBuf, Failure> {
        Ok(base.join(self.expand()?))
    }
}

impl Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&excerpt(&self.0, 100))
    }
}

fn pieces(mut text: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some((before, after)) = text.split_once("${") {
        if let Some(before) = before.strip_suffix('$') {
            pieces.extend([Piece::Text(before), Piece::Text("${")]);
            text = after;
            continue;
        }
        let (name, rest) = after.split_once('}')?;
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            return None;
        }
        pieces.extend([Piece::Text(before), Piece::Variable(name)]);
        text = rest;
    }
    pieces.push(Piece::Text(text));
    Some(pieces)
}

fn variable(name: &str) -> Result<String, Failure> {
    env::var(name).map_err(|error| {
        let state = match error {
            VarError::NotPresent => "is not set",
            VarError::NotUnicode(_) => "is not UTF-8",
        };
        Failure::new(format!("the variable {} {state}", excerpt(name, 100)))
    })
}

fn home() -> Result<String, Failure> {
    env::home_dir()
        .and_then(|home| home.into_os_string().into_string().ok())
        .ok_or_else(|| Failure::new("there is no home folder for `~`"))
}
