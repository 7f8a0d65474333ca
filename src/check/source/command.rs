//! A command that prints one JSON value, which describes the object.

use super::program::Program;
use super::summary::Pointers;
use super::{Kind, Probe, Reading, Rules, Source};
use crate::Result;
use crate::process::{Failure, output_text};
use crate::yaml::Fields;

pub(super) const KIND: Kind = Kind {
    name: "command",
    configure,
};

struct Command {
    program: Program,
    pointers: Pointers,
}

fn configure(config: &mut Fields, _: &Rules) -> Result<Box<dyn Source>> {
    Ok(Box::new(Command {
        program: Program::read(config)?,
        pointers: Pointers::read(config)?,
    }))
}

impl Source for Command {
    fn probe(&self, probe: &Probe) -> Result<Reading, Failure> {
        let text = output_text(&self.program.launch(probe)?, probe.cancel)?;
        Failure::if_too_heavy(text.as_bytes())?;
        let payload = serde_json::from_str(&text)
            .map_err(|error| Failure::new("the output is not one JSON value").with_detail(error))?;
        Ok(self.pointers.summarise(payload))
    }
}
