//! Typed access to a map, which notices the keys that nobody asked for.

use super::{Member, Node, error_at};
use crate::text::{excerpt, nearest};
use crate::{Error, Result};

/// A map being read. A key with an empty value counts as absent.
pub(crate) struct Fields<'a> {
    title: String,
    line: usize,
    members: &'a [Member],
    known: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    /// `title` names the map in messages, as in "source 'api'".
    pub(crate) fn of(node: &'a Node, title: impl Into<String>) -> Result<Self> {
        let mut fields = Self::empty(node.line, title);
        if !node.is_null() {
            let wrong = || node.mismatch(&fields.title, "a map");
            fields.members = node.as_map().ok_or_else(wrong)?;
        }
        Ok(fields)
    }

    /// Stands for a map that was left out at `line`.
    pub(crate) fn empty(line: usize, title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            line,
            members: &[],
            known: Vec::new(),
        }
    }

    pub(crate) fn get(&mut self, key: &'static str) -> Option<&'a Node> {
        self.known.push(key);
        let member = self.members.iter().find(|member| member.key == key)?;
        Some(&member.value).filter(|value| !value.is_null())
    }

    /// Reads `key` with `convert`, which gives `None` for what is not `wanted`.
    pub(crate) fn read<T>(
        &mut self,
        key: &'static str,
        wanted: &str,
        convert: impl FnOnce(&'a Node) -> Option<T>,
    ) -> Result<Option<T>> {
        let wrong = |node: &Node| node.mismatch(format_args!("'{key}'"), wanted);
        self.get(key)
            .map(|node| convert(node).ok_or_else(|| wrong(node)))
            .transpose()
    }

    pub(crate) fn text(&mut self, key: &'static str) -> Result<Option<&'a str>> {
        self.read(key, "text", Node::as_text)
    }

    /// The value that goes with the word at `key`.
    pub(crate) fn choice<T, const N: usize>(
        &mut self,
        key: &'static str,
        choices: [(&str, T); N],
    ) -> Result<Option<T>> {
        let wanted = choices.each_ref().map(|(word, _)| format!("'{word}'"));
        self.read(key, &wanted.join(" or "), |node| {
            let given = node.as_text()?;
            let mut choices = choices.into_iter();
            Some(
                choices
                    .find(|(word, _)| word.eq_ignore_ascii_case(given))?
                    .1,
            )
        })
    }

    /// False if it is absent.
    pub(crate) fn flag(&mut self, key: &'static str) -> Result<bool> {
        Ok(self.choice(key, [("true", true), ("false", false)])? == Some(true))
    }

    pub(crate) fn list(&mut self, key: &'static str) -> Result<Option<&'a [Node]>> {
        self.read(key, "a list", Node::as_list)
    }

    pub(crate) fn map(&mut self, key: &'static str) -> Result<Option<&'a [Member]>> {
        self.read(key, "a map", Node::as_map)
    }

    /// The error for a key that must be there.
    pub(crate) fn missing(&self, key: &'static str) -> Error {
        let unread = self.unread().map(|member| member.key.as_str());
        let hint = match nearest(key, unread) {
            Some(typo) => format!("is '{typo}' meant to be '{key}'?"),
            None => format!("add '{key}'"),
        };
        error_at(self.line, format_args!("{} has no '{key}'", self.title)).with_hint(hint)
    }

    /// A warning for each key that was not asked for. Keys that start with
    /// `x-` are the user's own, for notes and anchors.
    pub(crate) fn unknown_keys(&self) -> Vec<String> {
        let warning = |Member { key, line, .. }: &Member| {
            let advice = match nearest(key, self.known.iter().copied()) {
                Some(known) => format!("did you mean '{known}'?"),
                None => format!("the keys are {}", self.known.join(", ")),
            };
            // In `{password:abc}`, the key has swallowed its value.
            let key = key.split_inclusive([':', '=']).next().unwrap_or(key);
            let (key, title) = (excerpt(key, 80), &self.title);
            format!("line {line}: unknown key '{key}' in {title}; {advice}")
        };
        let unknown = self.unread().filter(|member| !member.key.starts_with("x-"));
        unknown.map(warning).collect()
    }

    fn unread(&self) -> impl Iterator<Item = &'a Member> {
        let members = self.members.iter();
        members.filter(|member| !self.known.contains(&member.key.as_str()))
    }
}
