//! Which columns of a table count, by the same rules in every store.

use std::collections::HashMap;

use jiff::tz::TimeZone;

use super::rules::{self, Rules};
use super::{Rule, Sql, rule};
use crate::Result;
use crate::check::source::Probe;
use crate::process::Failure;
use crate::text::excerpt;
use crate::yaml::{Fields, Node};

const TOLERANCE_IN_KEY: &str = "a tolerance does not apply to the columns that identify a row, \
    which without a key are all; choose a key from the exact ones";

/// The columns that the registry asks for.
pub(crate) struct Selection {
    key: Vec<String>,
    content: Option<Vec<String>>,
    updated_at: Option<String>,
    category: Option<String>,
    floats: bool,
    /// The store's names, each with the object's.
    renames: Vec<(String, String)>,
    zone: Option<TimeZone>,
    /// The object's rules, with this source's own `exclude` added.
    rules: Rules,
}

/// The columns that were read, as the store spells them unless they are renamed. All are
/// empty if the store has no rows, and so cannot name any.
#[derive(Clone, Default)]
pub(crate) struct Columns {
    /// Those that identify a row.
    pub(crate) key: Vec<String>,
    /// In the order in which they are hashed.
    pub(crate) content: Vec<String>,
    pub(crate) updated_at: Option<String>,
    /// Those that the registry leaves out.
    pub(crate) ignored: Vec<String>,
    /// Those that the registry names for this source.
    pub(crate) named: Vec<String>,
    /// Those that the store's schema calls text, if it could have said otherwise.
    pub(crate) declared_text: Vec<String>,
    /// Those that the store's schema makes its primary key.
    pub(crate) primary_key: Vec<String>,
    /// Those that the registry has a rule for.
    pub(crate) rules: HashMap<String, Rule>,
    /// The store's own name for each that is renamed.
    stored: HashMap<String, String>,
    pub(super) category: Option<String>,
    /// The zone of times without an offset.
    pub(crate) zone: Option<TimeZone>,
    /// Which table it was, if only the store can say.
    pub(crate) origin: Option<String>,
    /// How the database can hash them.
    pub(crate) sql: Option<Sql>,
    /// Whether the content was named, by the registry or by being called `body`.
    chosen: bool,
    /// Whether the key is all of a row.
    pub(crate) is_keyless: bool,
    /// Whether decimals count as the nearest float.
    pub(crate) floats: bool,
    /// Whether `where` or `query` chose the rows.
    pub(crate) is_filtered: bool,
    /// What else in the store goes unseen, as "a change in …".
    pub(crate) unseen: Vec<String>,
    /// How the store may have been misread, to be shown if its content differs.
    pub(crate) doubts: Vec<String>,
}

impl Columns {
    /// The key, and then the content.
    pub(crate) fn hashed(&self) -> impl Iterator<Item = &String> + Clone {
        self.key.iter().chain(&self.content)
    }

    /// Those that pair with another copy's by their names.
    pub(crate) fn by_name(&self) -> &[String] {
        if self.is_keyless {
            &self.key
        } else {
            &self.content
        }
    }

    /// The store's names of the cells that a row gives to the feed, in order. One may come twice.
    pub(crate) fn wanted(&self) -> Vec<&str> {
        let all = self.hashed().chain(&self.updated_at).chain(&self.category);
        all.map(|it| self.stored(it)).collect()
    }

    pub(crate) fn stored<'a>(&'a self, name: &'a str) -> &'a str {
        self.stored.get(name).map_or(name, String::as_str)
    }

    /// Those of the store's `names` that are hashed, as they are called here, in that order.
    pub(crate) fn called(&self, names: &[String]) -> Vec<String> {
        let by_store = HashMap::<_, _>::from_iter(self.hashed().map(|it| (self.stored(it), it)));
        names
            .iter()
            .filter_map(|it| by_store.get(&**it).map(|it| (*it).clone()))
            .collect()
    }

    /// The same, or none unless all are hashed.
    pub(crate) fn all_called(&self, names: &[String]) -> Vec<String> {
        Some(self.called(names))
            .filter(|it| it.len() == names.len())
            .unwrap_or_default()
    }

    pub(super) fn rule_of(&self, name: &str) -> Option<&Rule> {
        self.rules.get(name)
    }

    /// Where in the content the category is, if it is hashed with it.
    pub(crate) fn category_place(&self) -> Option<usize> {
        self.content
            .iter()
            .position(|name| Some(name) == self.category.as_ref())
    }

    /// Whether the content of the two can be compared. Columns pair by name, except
    /// that one lone column, if it was chosen, pairs with any other.
    pub(crate) fn pairs_with(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.by_name(), other.by_name());
        let lone = ours.len() == 1 && theirs.len() == 1 && (self.chosen || other.chosen);
        self.key.is_empty() || other.key.is_empty() || lone || are_alike(ours, theirs)
    }

    /// Fails unless another part of the same source has these columns too.
    pub(crate) fn ensure_like(&self, part: &Self) -> Result<(), Failure> {
        if are_alike(self.by_name(), part.by_name()) && self.wanted().len() == part.wanted().len() {
            return Ok(());
        }
        Err(Failure::new("its files do not all have the same columns")
            .with_detail(format_args!("the first has {:?}", self.by_name()))
            .with_detail(format_args!("this one has {:?}", part.by_name())))
    }
}

fn are_alike(a: &[String], b: &[String]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.eq_ignore_ascii_case(b))
}

fn has(list: &[String], name: &str) -> bool {
    list.iter().any(|it| it.eq_ignore_ascii_case(name))
}

impl Selection {
    pub(crate) fn read(config: &mut Fields, rules: &Rules) -> Result<Self> {
        let names = |node: &Node| {
            let both = node.error("'columns' and 'body_column' are both given");
            Some((node.as_list().and(rule::texts(node))?, both))
        };
        let key = rules::read_key(config, "id_column")?.unwrap_or_else(|| rules.key.clone());
        let mut rules = rules.clone();
        rules.exclude.extend(rules::read_exclude(config, &key)?);
        if let Some(node) = config
            .get("id_column")
            .filter(|_| key.len() != rules.key.len())
        {
            return Err(node
                .error("'id_column' and the object's 'identity_key' differ in length")
                .with_hint("name one column for each of the key's"));
        }
        let columns = config.read("columns", "a list of column names", names)?;
        let content = match (columns, config.text("body_column")?) {
            (Some((_, both)), Some(_)) => return Err(both.with_hint("keep one of the two")),
            (Some((columns, _)), None) => Some(columns),
            (None, body) => body.map(|body| vec![body.to_owned()]),
        };
        let renames = config.read("rename", "a map from its names to the object's", |node| {
            let pair =
                |it: &crate::yaml::Member| Some((it.key.clone(), it.value.as_text()?.to_owned()));
            node.as_map()?.iter().map(pair).collect()
        })?;
        Ok(Self {
            key,
            rules,
            content,
            updated_at: config.text("updated_at_column")?.map(str::to_owned),
            floats: config.choice("numbers", [("exact", false), ("float", true)])? == Some(true),
            category: config.text("category_column")?.map(str::to_owned),
            renames: renames.unwrap_or_default(),
            zone: config.read(
                "time_zone",
                "a zone such as America/New_York, or +05:30",
                |node| {
                    let parser = jiff::fmt::temporal::DateTimeParser::new();
                    parser.parse_time_zone(node.as_text()?).ok()
                },
            )?,
        })
    }

    /// The store's name for the first column of the key, if there is a key.
    pub(crate) fn id(&self) -> Option<&str> {
        let first = self.key.first()?;
        let renamed = self
            .renames
            .iter()
            .find(|it| it.1.eq_ignore_ascii_case(first));
        Some(renamed.map_or(first, |it| &it.0))
    }

    /// Each of the store's names as it is called here, and the way back.
    fn rename(
        &self,
        available: &[String],
    ) -> Result<(Vec<String>, HashMap<String, String>), Failure> {
        let (mut names, mut stored) = (available.to_vec(), HashMap::new());
        for (from, to) in &self.renames {
            let exact = available.iter().position(|it| it == from);
            if let Some(at) = exact.or_else(|| {
                available
                    .iter()
                    .position(|it| it.eq_ignore_ascii_case(from))
            }) {
                names[at].clone_from(to);
                stored.insert(to.clone(), available[at].clone());
            }
        }
        match stored.keys().find(|to| {
            names
                .iter()
                .filter(|it| it.eq_ignore_ascii_case(to))
                .count()
                > 1
        }) {
            Some(to) => Err(Failure::new(format!(
                "'rename' gives two columns the name '{}'",
                excerpt(to, 100)
            ))),
            None => Ok((names, stored)),
        }
    }

    /// Finds the columns among those `available`, ignoring ASCII case as SQL does.
    pub(crate) fn resolve(&self, available: &[String], probe: &Probe) -> Result<Columns, Failure> {
        let (names, stored) = self.rename(available)?;
        let find = |name: &str| {
            let exact = names.iter().position(|column| column == name);
            let alike = |list: &[String]| list.iter().position(|it| it.eq_ignore_ascii_case(name));
            Some(
                names[exact
                    .or_else(|| alike(&names))
                    .or_else(|| alike(available))?]
                .clone(),
            )
        };
        let require = |name: &String| {
            find(name).ok_or_else(|| {
                let cause = format!("there is no column '{}'", excerpt(name, 100));
                Failure::new(cause).with_detail(format_args!("the columns are {names:?}"))
            })
        };
        let mut key: Vec<_> = self.key.iter().map(require).collect::<Result<_, _>>()?;
        let updated_at = match &self.updated_at {
            Some(name) => Some(require(name)?),
            None => find("updated_at"),
        };
        let others = names.iter().filter(|name| !key.contains(name)).cloned();
        let mut content: Vec<_> = match &self.content {
            Some(names) => names.iter().map(require).collect::<Result<_, _>>()?,
            None => others.clone().collect(),
        };
        let is_excluded = |name: &String| {
            has(&self.rules.exclude, name)
                || stored
                    .get(name)
                    .is_some_and(|it| has(&self.rules.exclude, it))
                || probe.scope.shared.as_ref().is_some_and(|it| !has(it, name))
        };
        content.retain(|name| !key.contains(name) && !is_excluded(name));
        let is_body = matches!(&content[..], [only] if only.eq_ignore_ascii_case("body"));
        content.sort_by_cached_key(|name| (name.to_ascii_lowercase(), name.clone()));
        content.dedup();
        let ignored = others.filter(|name| !content.contains(name)).collect();
        let ruled = |name: &String, alias: &str| {
            Some((name.clone(), self.rules.rule_of(&[name, alias])?.clone()))
        };
        let of_key = key
            .iter()
            .zip(&self.rules.key)
            .filter_map(|(name, alias)| ruled(name, alias));
        let mut rules: HashMap<_, _> = content
            .iter()
            .filter_map(|it| ruled(it, it))
            .chain(of_key)
            .collect();
        if self.key.is_empty() {
            key = std::mem::take(&mut content);
        }
        if key.is_empty() {
            return Err(Failure::new("no column is left to compare"));
        }
        let mut doubts = Vec::new();
        for name in &key {
            if let Some(rule) = rules.get_mut(name).filter(|it| it.has_tolerance()) {
                (rule.tolerance, rule.relative_tolerance) = (None, None);
                if self.key.is_empty() || key.len() > 1 {
                    doubts = vec![TOLERANCE_IN_KEY.to_owned()];
                }
            }
        }
        let listed = self
            .content
            .iter()
            .flatten()
            .chain(&self.rules.exclude)
            .chain(&self.key);
        let listed = listed
            .chain(stored.keys())
            .chain(self.rules.columns.iter().map(|it| &it.0));
        Ok(Columns {
            named: listed.cloned().collect(),
            category: self.category.as_ref().map(require).transpose()?,
            key,
            content,
            updated_at,
            ignored,
            rules,
            stored,
            zone: self.zone.clone(),
            chosen: self.content.is_some() || is_body,
            is_keyless: self.key.is_empty(),
            floats: self.floats,
            doubts,
            ..Columns::default()
        })
    }
}
