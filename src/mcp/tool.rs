//! What a tool consists of, and how a client is told of it.

use std::sync::Arc;

use rmcp::model::{self, ToolAnnotations, object};
use serde_json::{Map, Value, json};

use super::arguments::{self, Parameter};
use super::call::Call;
use super::error::Result;

pub(super) struct Tool {
    pub(super) name: &'static str,
    /// Backticks are for the members of its output, and for nothing else.
    pub(super) description: &'static str,
    pub(super) parameters: &'static [Parameter],
    /// The members that every result has, with their types joined by `|`.
    pub(super) output: &'static [(&'static str, &'static str)],
    pub(super) effect: Effect,
    pub(super) run: fn(&mut Call) -> Result<Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effect {
    Reads,
    /// Moves this clone's mark of what it has verified.
    Remembers,
    Appends,
    /// Starts the project's commands, which may do anything.
    RunsSources,
}

impl Tool {
    pub(super) fn listed(&self) -> model::Tool {
        let hints = ToolAnnotations::new()
            .read_only(self.effect == Effect::Reads)
            .destructive(self.effect == Effect::RunsSources)
            .idempotent(matches!(self.effect, Effect::Reads | Effect::Remembers))
            .open_world(self.effect == Effect::RunsSources);
        let input = object(arguments::schema(self.parameters));
        model::Tool::new(self.name, self.description, input)
            .with_raw_output_schema(Arc::new(object(self.output_schema())))
            .with_annotations(hints)
    }

    /// Further members are allowed, so that a later release may add some.
    fn output_schema(&self) -> Value {
        let member = |&(name, types): &(&str, &str)| {
            let types = match types.split_once('|') {
                Some(_) => json!(types.split('|').collect::<Vec<_>>()),
                None => json!(types),
            };
            (name.to_owned(), json!({"type": types}))
        };
        json!({
            "type": "object",
            "properties": self.output.iter().map(member).collect::<Map<_, _>>(),
            "required": self.output.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        })
    }
}
