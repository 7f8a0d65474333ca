//! A command that prints one JSON value, which describes the object, or else its rows.

use super::input::Input;
use super::program::Program;
use super::summary::Pointers;
use super::{Kind, Probe, Reading, Rules, Source, csv, json};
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

fn configure(config: &mut Fields, rules: &Rules) -> Result<Box<dyn Source>> {
    type Reader = fn(Input, &mut Fields, &Rules) -> Result<Box<dyn Source>>;
    if let Some(reader) = config.choice("rows", [("csv", csv::of as Reader), ("json", json::of)])? {
        return reader(Input::of_command(config)?, config, rules);
    }
    Ok(Box::new(Command {
        program: Program::read(config, 30)?,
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
