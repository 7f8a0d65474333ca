//! What must be settled between an object's copies before any is read.

use std::collections::HashMap;

use super::registry::Declared;
use super::source::rows::{self, Form, Types};
use super::source::{Probe, Scope, side_by_side};
use super::{Asked, Options};

/// The form follows from what is declared, so an outage changes no hash.
pub(super) fn probe_for<'a>(
    asked: &Asked,
    options: Option<&Options>,
    probe: &Probe<'a>,
) -> Probe<'a> {
    let tables = asked.sources.iter().filter_map(|it| it.source.table());
    let stores: Vec<_> = tables.map(|table| table.types()).collect();
    let form = if stores.contains(&Types::None) {
        Form::Text
    } else if stores.iter().any(|store| *store != stores[0]) {
        Form::Mixed
    } else {
        Form::Stored
    };
    let rules = &asked.object.rules;
    let keeps_rows = options
        .is_some_and(|it| rules.is_unique || stores.len() > 1 && (it.detail || rules.needs_join()));
    Probe {
        form,
        keeps_rows,
        ..*probe
    }
}

#[derive(Default)]
pub(super) struct Plan {
    scope: Scope,
    /// By the source's name.
    conditions: HashMap<String, String>,
    /// Why every row is read, though a database may hash its own.
    unhashed: Option<String>,
}

impl Plan {
    pub(super) fn of(&self, source: &Declared) -> (Scope, Option<String>) {
        let condition = self.conditions.get(&source.name).cloned();
        let may_hash = source.source.table().is_some_and(|it| it.hashes_itself());
        (
            Scope {
                condition,
                ..self.scope.clone()
            },
            self.unhashed.clone().filter(|_| may_hash),
        )
    }
}

pub(super) fn plan(asked: &Asked, probe: &Probe) -> Plan {
    let full = asked
        .sources
        .iter()
        .filter_map(|it| Some((it.name.clone(), it.source.table()?)));
    let (names, tables): (Vec<_>, Vec<_>) = full.unzip();
    let (rules, mut plan) = (&asked.object.rules, Plan::default());
    if rules.is_shared {
        let peeked = side_by_side(&tables, |it| rows::peek(*it, probe).ok());
        let lists = peeked.into_iter().flatten().filter(|it| !it.key.is_empty());
        let lists =
            lists.map(|it| Vec::from_iter(it.by_name().iter().map(|it| it.to_ascii_lowercase())));
        plan.scope.shared =
            lists.reduce(|all, own| all.into_iter().filter(|it| own.contains(it)).collect());
    }
    let hashing = tables.iter().filter(|it| it.hashes_itself()).count();
    let narrowed = match hashing {
        0 => return plan,
        _ if hashing < tables.len().max(2) => {
            Err("that takes two or more copies, all with 'hash_in_database'".to_owned())
        }
        _ => rows::narrow(
            &tables,
            rules.is_unique,
            &Probe {
                scope: &plan.scope,
                ..*probe
            },
        )
        .map_err(|it| it.cause),
    };
    match narrowed {
        Ok((conditions, unread)) => {
            (plan.conditions, plan.scope.unread) =
                (names.into_iter().zip(conditions).collect(), unread)
        }
        Err(why) => plan.unhashed = Some(why),
    }
    plan
}
