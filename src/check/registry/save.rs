//! Adds an object to a registry's file, and keeps the text that is there.

use std::path::Path;

use serde_json::Value;

use super::{MAX_BYTES, load};
use crate::text::read_file;
use crate::{Error, Result, yaml};

pub(in crate::check) fn add_object(
    path: &Path,
    name: &str,
    object: &Value,
    sources: &[Value],
) -> Result<()> {
    let old = path
        .exists()
        .then(|| read_file(path, MAX_BYTES))
        .transpose()?;
    let old = old
        .filter(|it| !it.trim().is_empty())
        .unwrap_or_else(|| "version: 1\n".to_owned());
    let additions = [
        (
            "objects",
            vec![format!(
                "{}: {}",
                yaml::inline(&name.into()),
                yaml::inline(object)
            )],
        ),
        (
            "sources",
            sources
                .iter()
                .map(|it| format!("- {}", yaml::inline(it)))
                .collect(),
        ),
    ];
    let before = yaml::parse(&old)
        .map_err(|it| it.at(path.display()))?
        .to_json_lossless();
    if before["objects"].get(name).is_some() {
        return Err(
            Error::input(format!("{} has an object '{name}' already", path.display()))
                .with_hint("choose another name"),
        );
    }
    let new = additions
        .iter()
        .try_fold(old, |text, (key, lines)| extended(&text, key, lines));
    let is_right = |text: &String| {
        let count = |it: &Value| {
            it["objects"].as_object().map_or(0, |it| it.len())
                + it["sources"].as_array().map_or(0, Vec::len)
        };
        yaml::parse(text)
            .is_ok_and(|it| count(&it.to_json_lossless()) == count(&before) + 1 + sources.len())
    };
    let new = new.filter(is_right).ok_or_else(|| {
        let lines = additions
            .iter()
            .map(|(key, lines)| format!("under {key}:\n  {}", lines.join("\n  ")));
        Error::input(format!(
            "{} is laid out in a way that cannot be added to",
            path.display()
        ))
        .with_hint(format!(
            "add these lines yourself, {}",
            Vec::from_iter(lines).join("\nand ")
        ))
    })?;
    load::objects(&yaml::parse(&new)?).map_err(|it| it.at(path.display()))?;
    crate::platform::fs::write_with_folders(path, new.as_bytes())
        .map_err(|it| Error::file("write", path, it))
}

/// `text` with more lines at the end of its section `key`.
fn extended(text: &str, key: &str, more: &[String]) -> Option<String> {
    let (root, mut lines) = (
        yaml::parse(text).ok()?,
        Vec::from_iter(text.lines().map(str::to_owned)),
    );
    let members = root.as_map()?;
    let (start, end) = match members.iter().position(|it| it.key == key) {
        Some(at) => (
            members[at].line,
            members.get(at + 1).map_or(lines.len(), |it| it.line - 1),
        ),
        None => {
            lines.push(format!("{key}:"));
            (lines.len(), lines.len())
        }
    };
    let heading = lines.get_mut(start.checked_sub(1)?)?;
    if heading.trim_end().ends_with(": {}") || heading.trim_end().ends_with(": []") {
        *heading = format!("{key}:");
    }
    let is_content = |it: &String| !it.trim().is_empty() && !it.trim_start().starts_with('#');
    let section = lines.get(start..end)?;
    let indent = section
        .iter()
        .find(|it| is_content(it))
        .map_or(2, |it| it.len() - it.trim_start().len());
    let at = start + section.iter().rposition(is_content).map_or(0, |it| it + 1);
    lines.splice(at..at, more.iter().map(|it| format!("{:indent$}{it}", "")));
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Some(lines.join(ending) + ending)
}
