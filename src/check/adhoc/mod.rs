//! Two copies that no registry names: `compare`.

mod place;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use self::place::Place;
use super::registry::{self, Registry};
use super::source::rows::{self, Table};
use super::source::{Probe, side_by_side};
use super::{Options, Report, Status, explained, run};
use crate::process::Failure;
use crate::{Cancel, Error, ErrorKind, Result, yaml};

/// The keys that `rules` gives to both sources. All others go to the object.
const OF_SOURCES: [&str; 6] = [
    "rename",
    "time_zone",
    "where",
    "hash_in_database",
    "numbers",
    "timeout_sec",
];

/// A later rule adds to a map, or to what is excluded. It replaces anything else.
fn merge(into: &mut Map<String, Value>, more: impl IntoIterator<Item = (String, Value)>) {
    let list = |it: Value| it.as_array().cloned().unwrap_or_else(|| vec![it]);
    for (key, value) in more {
        match (into.get_mut(&key), value) {
            (Some(Value::Object(earlier)), Value::Object(more)) => merge(earlier, more),
            (Some(earlier), more) if key == "exclude" => {
                *earlier = [list(earlier.take()), list(more)].concat().into();
            }
            (_, value) => _ = into.insert(key, value),
        }
    }
}

/// What to compare.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Request {
    /// Two files, or URLs of databases.
    pub places: [String; 2],
    /// The columns that identify a row. By default the primary key, else `id`, else all.
    pub key: Vec<String>,
    /// The table, or the sheet.
    pub table: Option<String>,
    /// Lines of a registry, as YAML.
    pub rules: Vec<String>,
}

/// The tables that a request stands for.
pub struct Adhoc {
    places: [Place; 2],
    base: PathBuf,
    /// Each table, with its object.
    tables: Vec<(Option<String>, Value)>,
    /// Tables that only one place has, each with the other.
    missing: Vec<(String, String)>,
    /// What each place's `config` gets.
    of_sources: [Map<String, Value>; 2],
}

impl Adhoc {
    /// Asks both places for their tables and keys. Relative paths start at `base`.
    pub fn new(request: &Request, base: &Path, cancel: &Cancel) -> Result<Self> {
        let (mut object, mut of_sources) = (Map::new(), [Map::new(), Map::new()]);
        for text in &request.rules {
            let rules = yaml::parse(text)
                .map_err(|it| it.at("--rule"))?
                .to_json_lossless();
            let wrong = || {
                Error::input("a rule must be a key and its value")
                    .with_hint("write one as in the registry: 'exclude: [loaded_at]'")
            };
            for (key, value) in rules.as_object().ok_or_else(wrong)?.clone() {
                match value {
                    Value::Object(own) if key == "a" || key == "b" => {
                        merge(&mut of_sources[usize::from(key == "b")], own)
                    }
                    _ if OF_SOURCES.contains(&&*key) => (of_sources.iter_mut())
                        .for_each(|it| merge(it, [(key.clone(), value.clone())])),
                    _ => merge(&mut object, [(key, value)]),
                }
            }
        }
        let places = Place::pair(&request.places, base)?;
        let mut this = Self {
            places,
            base: base.to_owned(),
            tables: Vec::new(),
            missing: Vec::new(),
            of_sources,
        };
        for table in this.choose_tables(request.table.as_ref(), cancel)? {
            let mut object = Value::from(object.clone());
            if !request.key.is_empty() || object.get("identity_key").is_none() {
                let key = match request.key.is_empty() {
                    true => this.default_key(table.as_deref(), &object, cancel)?,
                    false => request.key.clone(),
                };
                object["identity_key"] = if key.len() == 1 {
                    json!(key[0])
                } else {
                    json!(key)
                };
            }
            this.tables.push((table, object));
        }
        Ok(this)
    }

    fn registry(&self, name: &str, table: Option<&str>, object: &Value) -> Result<Registry> {
        let sources = [0, 1].map(|at| {
            self.places[at].source(&self.places[at].name, name, table, &self.of_sources[at])
        });
        Registry::of_json(
            &json!({"objects": {name: object}, "sources": sources}),
            &self.base,
        )
        .map_err(Error::without_line)
    }

    /// What `ask` gives for each place's table.
    fn of_both<T: Send>(
        &self,
        (table, object): (Option<&str>, &Value),
        cancel: &Cancel,
        ask: impl Fn(&dyn Table, &Probe) -> Result<T, Failure> + Sync,
    ) -> Result<Vec<Result<T, Failure>>> {
        let (registry, probe) = (
            self.registry("table", table, object)?,
            Probe::new(&self.base, cancel),
        );
        let tables = Vec::from_iter(
            registry.objects[0]
                .sources
                .iter()
                .filter_map(|it| it.source.table()),
        );
        Ok(side_by_side(&tables, |it| ask(*it, &probe)))
    }

    fn choose_tables(
        &mut self,
        given: Option<&String>,
        cancel: &Cancel,
    ) -> Result<Vec<Option<String>>> {
        let chooses =
            |it: &Map<String, Value>| it.contains_key("table") || it.contains_key("query");
        let mut sides = self.places.iter().zip(&self.of_sources);
        let Some((open, _)) =
            sides.find(|(place, own)| given.is_none() && place.is_database() && !chooses(own))
        else {
            return Ok(vec![given.cloned()]);
        };
        if self.of_sources.iter().any(chooses) {
            let why = format!("it is unclear which table of {} is meant", open.name);
            return Err(Error::input(why).with_hint("name it with --table"));
        }
        let listed = self.of_both((None, &json!({})), cancel, |table, probe| {
            let names = table
                .listing()
                .map(|query| table.ask(probe, query))
                .transpose()?;
            Ok(names.map(|it| BTreeSet::from_iter(it.into_iter().flatten().flatten())))
        })?;
        let named = |(place, listed): (&Place, Result<_, Failure>)| {
            listed.map_err(|it| {
                Error::new(
                    ErrorKind::Unverified,
                    place.hide(&format!("{}: {}", place.name, explained(&it))),
                )
            })
        };
        let mut listed = self
            .places
            .iter()
            .zip(listed)
            .map(named)
            .collect::<Result<Vec<_>>>()?;
        // SQLite finds a table in any case, so it is asked by the other's name.
        if let Some(at) = self.places.iter().rposition(|it| !it.is_server())
            && let (Some(own), Some(other)) = (&listed[at], &listed[1 - at])
        {
            let theirs = |name: &String| {
                let alike = || other.iter().find(|it| it.eq_ignore_ascii_case(name));
                other.get(name).or_else(alike).unwrap_or(name).clone()
            };
            listed[at] = Some(own.iter().map(theirs).collect());
        }
        let tables = match (&listed[0], &listed[1]) {
            (Some(a), Some(b)) => {
                let lacking = |own: &BTreeSet<String>, other, at: usize| {
                    Vec::from_iter(
                        own.difference(other)
                            .map(|it| (it.clone(), self.places[at].name.clone())),
                    )
                };
                self.missing = [lacking(a, b, 1), lacking(b, a, 0)].concat();
                Vec::from_iter(a & b)
            }
            (a, b) => {
                let all = a.as_ref().or(b.as_ref()).cloned().unwrap_or_default();
                let is_meant = |it: &&String| {
                    all.len() == 1
                        || self.places.iter().any(|place| {
                            !place.is_database() && place.stem().eq_ignore_ascii_case(it)
                        })
                };
                let hint = || {
                    format!(
                        "name one with --table: {}",
                        crate::text::excerpt(&Vec::from_iter(all.clone()).join(", "), 400)
                    )
                };
                let meant = all.iter().find(is_meant).cloned();
                vec![meant.ok_or_else(|| {
                    Error::input("it is unclear which table is meant").with_hint(hint())
                })?]
            }
        };
        if tables.is_empty() && self.missing.is_empty() {
            return Err(Error::new(
                ErrorKind::Unverified,
                "neither database has a table",
            ));
        }
        Ok(tables.into_iter().map(Some).collect())
    }

    fn default_key(
        &self,
        table: Option<&str>,
        object: &Value,
        cancel: &Cancel,
    ) -> Result<Vec<String>> {
        let peek = |key: Value| {
            let mut object = object.clone();
            object["identity_key"] = key;
            self.of_both((table, &object), cancel, rows::peek)
        };
        let keyless = Vec::from_iter(peek(json!([]))?.into_iter().flatten());
        let is_in_all = |name: &String| {
            keyless.iter().all(|it| {
                it.key.is_empty() || it.key.iter().any(|it| it.eq_ignore_ascii_case(name))
            })
        };
        let mut keys = keyless.iter().map(|it| &it.primary_key);
        if let Some(key) = keys.find(|it| !it.is_empty() && it.iter().all(is_in_all)) {
            return Ok(key.clone());
        }
        // A header is surer to be found by its key.
        let id = "id".to_owned();
        let has_id =
            keyless.len() == 2 && is_in_all(&id) || peek(json!(id))?.iter().all(Result::is_ok);
        Ok(Vec::from_iter(has_id.then_some(id)))
    }

    /// A report for each table, with its key. It records nothing.
    pub fn run(&self, shows_values: bool, cancel: &Cancel) -> Result<Vec<(Report, Value)>> {
        let options = Options {
            detail: true,
            values: shows_values,
            ..Options::default()
        };
        let mut reports = Vec::new();
        for (table, place) in &self.missing {
            let mut report = Report::new(table, Status::Divergent);
            report
                .warnings
                .push(format!("MISSING: {place} — it has no such table"));
            reports.push((report, Value::Null));
        }
        for (table, object) in self.tables.iter().filter(|_| !cancel.is_cancelled()) {
            let name = crate::text::printable(table.as_deref().unwrap_or("rows"));
            let name = crate::text::excerpt(&name, 45);
            let found = run(
                &self.registry(&name, table.as_deref(), object)?,
                &[&name],
                &options,
                cancel,
            );
            reports.extend(
                found
                    .into_iter()
                    .map(|it| (it, object["identity_key"].clone())),
            );
        }
        Ok(reports)
    }

    /// Adds the one table to the registry at `path`, or else to the usual one. Gives that file,
    /// and the variables that it names in place of passwords.
    pub fn save(&self, name: &str, path: Option<&Path>) -> Result<(PathBuf, Vec<String>)> {
        let ([(table, object)], []) = (&self.tables[..], &self.missing[..]) else {
            return Err(
                Error::input("an object is one table, and there are several")
                    .with_hint("name one with --table"),
            );
        };
        let path = path.map_or_else(
            || registry::default_path(&self.base),
            |it| Ok(it.to_owned()),
        )?;
        let (base, mut variables) = (registry::base_of(&path)?, Vec::new());
        let source = |(place, letter): (&Place, &str)| {
            let own = format!("{name}_{letter}");
            let more = &self.of_sources[usize::from(letter == "b")];
            let (place, variable) = place.for_keeping((&own, more), &self.base, &base)?;
            variables.extend(variable);
            Ok(place.source(&own, name, table.as_deref(), more))
        };
        let sources = self
            .places
            .iter()
            .zip(["a", "b"])
            .map(source)
            .collect::<Result<Vec<_>>>()?;
        registry::add_object(&path, name, object, &sources)?;
        Ok((path, variables))
    }
}
