//! An MCP server on stdio, of which one tool describes the object.

use serde_json::{Map, Value};

use super::program::Program;
use super::summary::Pointers;
use super::tool_call::ToolCall;
use super::{Kind, Probe, Reading, Rules, Source, ToolList};
use crate::Result;
use crate::check::source::rpc::call_stdio;
use crate::process::Failure;
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "mcp_stdio",
    configure,
};

struct Server {
    program: Program,
    call: ToolCall,
    pointers: Pointers,
}

fn configure(config: &mut Fields, _: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Server {
        program: Program::read(config, 30)?,
        call: ToolCall::read(config)?,
        pointers: Pointers::read(config)?,
    }))
}

impl Source for Server {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        let launch = self.program.launch(probe)?;
        let (tool, args) = self.call.expand()?;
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
