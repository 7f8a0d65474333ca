//! Which tool of an MCP server is called, and with what.

use serde_json::{Map, Value};

use super::Template;
use crate::Result;
use crate::process::Failure;
use crate::yaml::{Fields, Member};

pub(super) struct ToolCall {
    tool: Template,
    args: Map<String, Value>,
}

impl ToolCall {
    pub(super) fn read(config: &mut Fields) -> Result<Self> {
        let argument = |Member { key, value, .. }: &Member| Ok((key.clone(), value.to_json()?));
        let args = config.map("tool_args")?.unwrap_or_default().iter();
        Ok(Self {
            tool: Template::read(config, "tool")?.unwrap_or(Template::new("get_kernel_status")),
            args: args.map(argument).collect::<Result<_>>()?,
        })
    }

    /// The tool's name and its arguments.
    pub(super) fn expand(&self) -> Result<(String, Map<String, Value>), Failure> {
        let tool = self.tool.expand()?;
        let mut args = self.args.clone();
        args.values_mut().try_for_each(expand_texts)?;
        Ok((tool, args))
    }
}

fn expand_texts(value: &mut Value) -> Result<(), Failure> {
    match value {
        Value::String(text) => Template::new(text).expand().map(|full| *text = full),
        Value::Array(items) => items.iter_mut().try_for_each(expand_texts),
        Value::Object(members) => members.values_mut().try_for_each(expand_texts),
        _ => Ok(()),
    }
}
