//! An MCP server on stdio, of which one tool describes the object.

use std::path::is_separator;
use std::time::Duration;

use serde_json::{Map, Value};

use super::summary::Pointers;
use super::{Kind, Probe, Reading, Source, Template, ToolList, read_timeout};
use crate::Result;
use crate::mcp::client::call_stdio;
use crate::process::{Failure, Launch};
use crate::yaml::{Fields, Member};

pub(super) const KIND: Kind = Kind {
    name: "mcp_stdio",
    configure,
};

struct Server {
    command: Template,
    args: Vec<Template>,
    cwd: Option<Template>,
    env: Vec<(String, Template)>,
    tool: Template,
    tool_args: Map<String, Value>,
    timeout: Duration,
    pointers: Pointers,
}

fn configure(config: &mut Fields, _identity_key: &str) -> Result<Box<dyn Source>> {
    let argument = |node| Template::of(node, "each of 'args'");
    let variable = |Member { key, value, .. }: &Member| {
        Ok((key.clone(), Template::of(value, "each value in 'env'")?))
    };
    let tool_argument = |Member { key, value, .. }: &Member| Ok((key.clone(), value.to_json()?));
    let args = config.list("args")?.unwrap_or_default().iter();
    let env = config.map("env")?.unwrap_or_default().iter();
    let tool_args = config.map("tool_args")?.unwrap_or_default().iter();
    Ok(Box::new(Server {
        command: Template::require(config, "command")?,
        args: args.map(argument).collect::<Result<_>>()?,
        cwd: Template::read(config, "cwd")?,
        env: env.map(variable).collect::<Result<_>>()?,
        tool: Template::read(config, "tool")?.unwrap_or(Template::new("get_kernel_status")),
        tool_args: tool_args.map(tool_argument).collect::<Result<_>>()?,
        timeout: read_timeout(config, 30)?,
        pointers: Pointers::read(config)?,
    }))
}

impl Source for Server {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        let launch = self.launch(probe)?;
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
        Ok(call_stdio(&self.launch(probe)?, None, Map::new(), probe.cancel)?.tools)
    }
}

impl Server {
    fn launch(&self, probe: &Probe) -> Result<Launch, Failure> {
        let mut program = self.command.expand()?;
        // A bare name is looked up on PATH.
        if program.contains(is_separator) {
            program = probe.base.join(program).to_string_lossy().into_owned();
        }
        let args = self.args.iter().map(Template::expand);
        let variable = |(name, value): &(String, Template)| Ok((name.clone(), value.expand()?));
        let env = self.env.iter().map(variable);
        Ok(Launch {
            program,
            args: args.collect::<Result<_, _>>()?,
            cwd: match &self.cwd {
                Some(cwd) => cwd.path(probe.base)?,
                None => probe.base.to_owned(),
            },
            env: env.collect::<Result<_, Failure>>()?,
            timeout: self.timeout,
        })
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
