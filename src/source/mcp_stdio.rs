//! An MCP server on stdio, of which one tool describes the object.

use serde_json::{Map, Value};

use super::program::Program;
use super::summary::Pointers;
use super::{Kind, Probe, Reading, Source, Template, ToolList};
use crate::Result;
use crate::mcp::client::call_stdio;
use crate::process::Failure;
use crate::yaml::{Fields, Member};

pub(super) const KIND: Kind = Kind {
    name: "mcp_stdio",
    configure,
};

struct Server {
    program: Program,
    tool: Template,
    tool_args: Map<String, Value>,
    pointers: Pointers,
}

fn configure(config: &mut Fields, _identity_key: &str) -> Result<Box<dyn Source>> {
    let tool_argument = |Member { key, value, .. }: &Member| Ok((key.clone(), value.to_json()?));
    let tool_args = config.map("tool_args")?.unwrap_or_default().iter();
    Ok(Box::new(Server {
        program: Program::read(config)?,
        tool: Template::read(config, "tool")?.unwrap_or(Template::new("get_kernel_status")),
        tool_args: tool_args.map(tool_argument).collect::<Result<_>>()?,
        pointers: Pointers::read(config)?,
    }))
}

impl Source for Server {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        let launch = self.program.launch(probe)?;
        let tool = self.tool.expand()?;
        let mut args = self.tool_args.clone();
        args.values_mut().try_for_each(expand_texts)?;
        let answer = call_stdio(&launch, Some(&tool), args, probe.cancel)?;
        Ok(self.pointers.summarise_answer(answer, &tool))
    }

    fn server(&self) -> Option<&dyn ToolList> {
        Some(self)
    }
}

impl ToolList for Server {
    fn tools(&self, probe: &Probe) -> Result<Vec<Value>, Failure> {
        Ok(call_stdio(&self.program.launch(probe)?, None, Map::new(), probe.cancel)?.tools)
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
