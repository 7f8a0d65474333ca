//! A program that a source runs, as the registry describes it.

use std::path::is_separator;
use std::time::Duration;

use super::{Probe, Template, read_timeout};
use crate::Result;
use crate::process::{Failure, Launch};
use crate::yaml::{Fields, Member};

pub(super) struct Program {
    command: Template,
    args: Vec<Template>,
    cwd: Option<Template>,
    env: Vec<(String, Template)>,
    timeout: Duration,
}

impl Program {
    pub(super) fn read(config: &mut Fields, default_seconds: u64) -> Result<Self> {
        let argument = |node| Template::of(node, "each of 'args'");
        let variable = |Member { key, value, .. }: &Member| {
            Ok((key.clone(), Template::of(value, "each value in 'env'")?))
        };
        let args = config.list("args")?.unwrap_or_default().iter();
        let env = config.map("env")?.unwrap_or_default().iter();
        Ok(Self {
            command: Template::require(config, "command")?,
            args: args.map(argument).collect::<Result<_>>()?,
            cwd: Template::read(config, "cwd")?,
            env: env.map(variable).collect::<Result<_>>()?,
            timeout: read_timeout(config, default_seconds)?,
        })
    }

    pub(super) fn launch(&self, probe: &Probe) -> Result<Launch, Failure> {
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
