//! From the YAML tree to objects and their sources.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value, json};

use super::{Contract, Declared, MaxAge, Object, Reads, unknown};
use crate::check::source::secrets::{self, Secrets};
use crate::check::source::{KINDS, Kind, Rules, Template};
use crate::entry::json::digest;
use crate::yaml::{Fields, Member, Node, error_at};
use crate::{Error, ErrorKind, Hint, Result};

/// These two keep every verdict within the size of a ledger entry.
pub(crate) const MAX_SOURCES: usize = 64;
const MAX_NAME_BYTES: usize = 200;

/// The objects, and a warning for each key that was not understood.
pub(super) fn objects(root: &Node) -> Result<(Vec<Object>, Vec<String>)> {
    let mut fields = Fields::of(root, "the registry")?;
    check_version(&mut fields)?;
    let (objects, sources) = (fields.map("objects")?, fields.list("sources")?);
    let objects = objects.ok_or_else(|| fields.missing("objects"))?;
    let mut loader = Loader {
        warnings: fields.unknown_keys(),
        secrets: Secrets::named_by(sources.unwrap_or_default()),
        ..Loader::default()
    };
    for member in objects {
        loader.add_object(member)?;
    }
    for node in sources.unwrap_or_default() {
        loader.add_source(node)?;
    }
    let objects: Result<_> = loader.drafts.into_iter().map(Draft::finish).collect();
    Ok((objects?, loader.warnings))
}

fn check_version(fields: &mut Fields) -> Result<()> {
    let number = |node: &Node| {
        let version: f64 = node.as_text()?.parse().ok()?;
        (version >= 1.0).then_some((version, node.line))
    };
    match fields.read("version", "1", number)? {
        Some((version, line)) if version > 1.0 => {
            let message = format!("line {line}: this release reads version 1, not {version}");
            Err(Error::new(ErrorKind::Upgrade, message).with_hint(Hint::Upgrade))
        }
        _ => Ok(()),
    }
}

#[derive(Default)]
struct Loader<'a> {
    drafts: Vec<Draft>,
    draft_index: HashMap<&'a str, usize>,
    source_lines: HashMap<&'a str, usize>,
    secrets: Secrets,
    warnings: Vec<String>,
}

/// An object that is still collecting its sources.
struct Draft {
    object: Object,
    written: Value,
    written_sources: Map<String, Value>,
}

impl Draft {
    fn finish(mut self) -> Result<Object> {
        let definition = json!({"object": self.written, "sources": self.written_sources});
        self.object.digest = digest(&definition)?;
        Ok(self.object)
    }
}

impl<'a> Loader<'a> {
    fn add_object(&mut self, Member { key, line, value }: &'a Member) -> Result<()> {
        check_name(key, *line)?;
        let mut fields = Fields::of(value, format!("object '{key}'"))?;
        let count = |node: &Node| {
            let count: f64 = node.as_text()?.parse().ok()?;
            (count >= 1.0 && count.fract() == 0.0).then_some(count as usize)
        };
        let object = Object {
            name: key.clone(),
            line: *line,
            description: fields.text("description")?.map(str::to_owned),
            rules: Rules::read(&mut fields, &mut self.warnings)?,
            count_suffices: fields
                .choice("min_basis", [("content", false), ("count", true)])?
                .unwrap_or(false),
            contract: contract(&mut fields)?,
            min_sources: fields.read("min_sources", "a whole number from 1 up", count)?,
            max_age: fields.read("max_age", "an age such as 90m, 36h, 7d or 2w", |node| {
                MaxAge::parse(node.as_text()?)
            })?,
            sources: Vec::new(),
            digest: String::new(),
        };
        self.warnings.extend(fields.unknown_keys());
        self.draft_index.insert(key, self.drafts.len());
        self.drafts.push(Draft {
            object,
            written: value.to_json_lossless(),
            written_sources: Map::new(),
        });
        Ok(())
    }

    fn add_source(&mut self, node: &'a Node) -> Result<()> {
        let mut fields = Fields::of(node, "this source")?;
        let name = self.source_name(&mut fields)?;
        let index = self.object_of(&mut fields)?;
        let kind = kind_of(&mut fields)?;
        let mut config = section(&mut fields, "config", name, node.line)?;
        let mut freshness = section(&mut fields, "freshness", name, node.line)?;
        let draft = &mut self.drafts[index];
        if draft.object.sources.len() == MAX_SOURCES {
            let problem = format!("an object can have at most {MAX_SOURCES} sources");
            return Err(node.error(problem).with_hint("split the object"));
        }
        let written = node.to_json_lossless();
        draft.object.sources.push(Declared {
            reads: reads(&written["config"]),
            name: name.to_owned(),
            kind: kind.name,
            source: self
                .secrets
                .guard((kind.configure)(&mut config, &draft.object.rules)?),
            git_repo: Template::read(&mut freshness, "git_repo")?,
            input_schema: config.get("input_schema").map(Node::to_json).transpose()?,
            output_schema: config.get("output_schema").map(Node::to_json).transpose()?,
        });
        draft.written_sources.insert(name.to_owned(), written);
        self.warnings.extend(secrets::written_out(node, name));
        for map in [fields, config, freshness] {
            self.warnings.extend(map.unknown_keys());
        }
        Ok(())
    }

    fn source_name(&mut self, fields: &mut Fields<'a>) -> Result<&'a str> {
        let (name, line) = word(fields, "name")?;
        check_name(name, line)?;
        let Some(first) = self.source_lines.insert(name, line) else {
            return Ok(name);
        };
        let problem = format!("duplicate source name '{name}', first given on line {first}");
        Err(error_at(line, problem).with_hint("rename one of the two"))
    }

    fn object_of(&self, fields: &mut Fields) -> Result<usize> {
        let (name, line) = word(fields, "object")?;
        let known = self.drafts.iter().map(|draft| draft.object.name.as_str());
        let index = self.draft_index.get(name).copied();
        index.ok_or_else(|| unknown("object", name, known).at(format_args!("line {line}")))
    }
}

fn reads(config: &Value) -> Reads {
    match (&config["command"], &config["path"]) {
        (Value::Null, Value::Null) => Reads::Server,
        (Value::Null, Value::String(path)) => Reads::File(Template::new(path)),
        _ => Reads::Anything,
    }
}

/// Text that must be there, and its line.
fn word<'a>(fields: &mut Fields<'a>, key: &'static str) -> Result<(&'a str, usize)> {
    let found = fields.read(key, "text", |node| Some((node.as_text()?, node.line)))?;
    found.ok_or_else(|| fields.missing(key))
}

fn section<'a>(
    fields: &mut Fields<'a>,
    key: &'static str,
    source: &str,
    line: usize,
) -> Result<Fields<'a>> {
    let title = format!("the {key} of source '{source}'");
    match fields.get(key) {
        Some(node) => Fields::of(node, title),
        None => Ok(Fields::empty(line, title)),
    }
}

fn kind_of(fields: &mut Fields) -> Result<&'static Kind> {
    let (name, line) = word(fields, "kind")?;
    let known = KINDS.iter().map(|kind| kind.name);
    let found = KINDS.iter().find(|kind| kind.name == name);
    found.ok_or_else(|| unknown("kind", name, known).at(format_args!("line {line}")))
}

fn check_name(name: &str, line: usize) -> Result<()> {
    if (1..=MAX_NAME_BYTES).contains(&name.len()) && !name.contains(char::is_control) {
        return Ok(());
    }
    let problem = format!("a name must be one line of 1 to {MAX_NAME_BYTES} bytes");
    Err(error_at(line, problem).with_hint("choose another name"))
}

fn contract(fields: &mut Fields) -> Result<Contract> {
    let wanted = "a map of field names to type hints, or a list of names";
    let expected = fields.read("expected_fields", wanted, expected_fields)?;
    let enforced = fields.choice("contract", [("warn", false), ("enforce", true)])?;
    Ok(Contract {
        fields: expected.unwrap_or_default(),
        enforced: enforced.unwrap_or(false),
    })
}

fn expected_fields(node: &Node) -> Option<BTreeMap<String, Value>> {
    if let Some(names) = node.as_list() {
        let unhinted = |name: &Node| Some((name.as_text()?.to_owned(), Value::Null));
        return names.iter().map(unhinted).collect();
    }
    let hinted = |field: &Member| (field.key.clone(), field.value.to_json_lossless());
    Some(node.as_map()?.iter().map(hinted).collect())
}
