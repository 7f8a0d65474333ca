//! Which columns of a table count, by the same rules in every store.

use crate::Result;
use crate::check::source::rules::{self, As, Rules};
use crate::process::Failure;
use crate::text::excerpt;
use crate::yaml::{Fields, Node};

/// The columns that the registry asks for.
pub(crate) struct Selection {
    id: String,
    content: Option<Vec<String>>,
    updated_at: Option<String>,
    category: Option<String>,
    floats: bool,
    /// The object's rules, with this source's own `exclude` added.
    rules: Rules,
}

/// The columns that were read, as the store spells them. All are empty if the
/// store has no rows, and so cannot name any.
#[derive(Default)]
pub(crate) struct Columns {
    pub(crate) id: String,
    /// In the order in which they are hashed.
    pub(crate) content: Vec<String>,
    pub(crate) updated_at: Option<String>,
    /// Those that the registry leaves out.
    pub(crate) ignored: Vec<String>,
    /// Those that the registry names for this source.
    pub(crate) named: Vec<String>,
    /// Those that the store's schema calls text, if it could have said otherwise.
    pub(crate) declared_text: Vec<String>,
    /// Those that the registry gives a type.
    pub(crate) typed: Vec<(String, As)>,
    pub(super) category: Option<String>,
    /// Which table it was, if only the store can say.
    pub(crate) origin: Option<String>,
    /// Whether the content was named, by the registry or by being called `body`.
    chosen: bool,
    /// Whether decimals count as the nearest float.
    pub(crate) floats: bool,
    /// What else in the store goes unseen, as "a change in …".
    pub(crate) unseen: Vec<String>,
    /// How the store may have been misread, to be shown if its content differs.
    pub(crate) doubts: Vec<String>,
}

impl Columns {
    /// The id, and then the content.
    pub(crate) fn hashed(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.id).chain(&self.content)
    }

    pub(super) fn type_of(&self, name: &str) -> Option<As> {
        self.typed.iter().find(|it| it.0 == name).map(|it| it.1)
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
        let (ours, theirs) = (&self.content, &other.content);
        let same_names = || {
            ours.iter()
                .zip(theirs)
                .all(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        let lone = ours.len() == 1 && (self.chosen || other.chosen);
        self.id.is_empty()
            || other.id.is_empty()
            || ours.len() == theirs.len() && (lone || same_names())
    }
}

impl Selection {
    pub(crate) fn read(config: &mut Fields, rules: &Rules) -> Result<Self> {
        let names = |node: &Node| {
            let both = node.error("'columns' and 'body_column' are both given");
            Some((node.as_list().and(rules::names(node))?, both))
        };
        let id = config.text("id_column")?.unwrap_or(&rules.identity_key);
        let mut rules = rules.clone();
        rules.exclude.extend(rules::read_exclude(config, id)?);
        let columns = config.read("columns", "a list of column names", names)?;
        let content = match (columns, config.text("body_column")?) {
            (Some((_, both)), Some(_)) => return Err(both.with_hint("keep one of the two")),
            (Some((columns, _)), None) => Some(columns),
            (None, body) => body.map(|body| vec![body.to_owned()]),
        };
        let updated_at = config.text("updated_at_column")?.map(str::to_owned);
        let floats = config.choice("numbers", [("exact", false), ("float", true)])?;
        Ok(Self {
            id: id.to_owned(),
            rules,
            content,
            updated_at,
            category: config.text("category_column")?.map(str::to_owned),
            floats: floats.unwrap_or_default(),
        })
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    /// Finds the columns among those `available`, ignoring ASCII case as SQL does.
    pub(crate) fn resolve(&self, available: &[String]) -> Result<Columns, Failure> {
        let find = |name: &str| {
            let exact = available.iter().find(|column| *column == name);
            let alike = || available.iter().find(|it| it.eq_ignore_ascii_case(name));
            exact.or_else(alike).cloned()
        };
        let require = |name: &String| {
            find(name).ok_or_else(|| {
                let cause = format!("there is no column '{}'", excerpt(name, 100));
                Failure::new(cause).with_detail(format_args!("the columns are {available:?}"))
            })
        };
        let id = require(&self.id)?;
        let updated_at = match &self.updated_at {
            Some(name) => Some(require(name)?),
            None => find("updated_at"),
        };
        let others = available.iter().filter(|name| **name != id).cloned();
        let mut content: Vec<_> = match &self.content {
            Some(names) => names.iter().map(require).collect::<Result<_, _>>()?,
            None => others.clone().collect(),
        };
        let excluded = |name: &str| {
            let mut listed = self.rules.exclude.iter();
            listed.any(|it| it.eq_ignore_ascii_case(name))
        };
        content.retain(|name| *name != id && !excluded(name));
        let is_body = matches!(&content[..], [only] if only.eq_ignore_ascii_case("body"));
        content.sort_by_cached_key(|name| (name.to_ascii_lowercase(), name.clone()));
        content.dedup();
        let ignored = others.filter(|name| !content.contains(name)).collect();
        let typed = |name: &String| Some((name.clone(), self.rules.type_of(name)?));
        let listed = self.content.iter().flatten().chain(&self.rules.exclude);
        Ok(Columns {
            named: listed.chain([&self.id]).cloned().collect(),
            typed: content.iter().chain([&id]).filter_map(typed).collect(),
            id,
            content,
            updated_at,
            ignored,
            category: self.category.as_ref().map(require).transpose()?,
            chosen: self.content.is_some() || is_body,
            floats: self.floats,
            ..Columns::default()
        })
    }
}
