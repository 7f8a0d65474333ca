//! Reads a batch. Each entry needs the hash of the one before, so writing is
//! serial; a second thread parses the lines ahead of it.

use std::ops::Range;
use std::sync::mpsc;
use std::thread;

use crate::entry::{self, Kind, Payload, act, json};
use crate::text::Lines;
use crate::{Error, Result};

const CHUNK_BYTES: usize = 1 << 16;
const CHUNKS_AHEAD: usize = 4;

/// Lines in a row, and what they hold once they are parsed.
#[derive(Default)]
struct Chunk {
    text: String,
    lines: Vec<(u64, Range<usize>)>,
    items: Vec<(Kind, Payload)>,
    /// What is wrong right after the last item.
    failure: Option<Error>,
}

impl Chunk {
    /// Takes the next lines. Returns whether more may follow.
    fn read(&mut self, lines: &mut Lines<'_>) -> bool {
        self.text.clear();
        self.lines.clear();
        while self.text.len() < CHUNK_BYTES {
            match lines.next_line() {
                Ok(Some((number, line))) => {
                    let start = self.text.len();
                    self.text.push_str(line);
                    self.lines.push((number, start..self.text.len()));
                }
                end => {
                    self.failure = end.err();
                    return false;
                }
            }
        }
        true
    }

    fn parse(mut self) -> Self {
        // Freeing is cheapest on the thread that allocated.
        self.items.clear();
        for (number, range) in &self.lines {
            match batch_item(&self.text[range.clone()]) {
                Ok(item) => self.items.push(item),
                Err(error) => {
                    self.failure = Some(error.at(format_args!("line {number}")));
                    break;
                }
            }
        }
        self
    }
}

/// Gives `add` each item in order, up to the first line that fails.
pub(super) fn for_each(
    lines: &mut Lines<'_>,
    mut add: impl FnMut(&Kind, &Payload) -> Result<()>,
) -> Result<()> {
    let stopped = || Error::io("read the batch", "its parser stopped");
    thread::scope(|scope| {
        let (to_parser, unparsed) = mpsc::channel::<Chunk>();
        let (to_writer, parsed) = mpsc::channel();
        let parser = move || {
            unparsed
                .iter()
                .all(|chunk| to_writer.send(chunk.parse()).is_ok())
        };
        (thread::Builder::new().spawn_scoped(scope, parser))
            .map_err(|cause| Error::io("start a thread", cause))?;
        let mut spare: Vec<_> = (0..CHUNKS_AHEAD).map(|_| Chunk::default()).collect();
        let mut more = true;
        while more || spare.len() < CHUNKS_AHEAD {
            while more && let Some(mut chunk) = spare.pop() {
                more = chunk.read(lines);
                to_parser.send(chunk).map_err(|_| stopped())?;
            }
            let mut chunk = parsed.recv().map_err(|_| stopped())?;
            for ((number, _), (kind, payload)) in chunk.lines.iter().zip(&chunk.items) {
                add(kind, payload).map_err(|error| error.at(format_args!("line {number}")))?;
            }
            chunk.failure.take().map_or(Ok(()), Err)?;
            spare.push(chunk);
        }
        Ok(())
    })
}

fn batch_item(line: &str) -> Result<(Kind, Payload)> {
    let value = json::parse_nested(line, 1).map_err(|error| explain_layout(error, line))?;
    let [kind, payload] = entry::members(&value, ["kind", "payload"])?;
    let (kind, payload) = (Kind::from_value(kind)?, Payload::from_value(payload)?);
    act::check_free_to_append(&kind, &payload)?;
    Ok((kind, payload))
}

/// A file of sound JSON may still not be JSON Lines, and then the syntax is not the cause.
fn explain_layout(error: Error, line: &str) -> Error {
    match line.trim() {
        "[" | "{" => error.with_hint(
            "a batch has one whole object a line: `jq -c .` joins spread objects, `jq -c '.[]'` unpacks an array",
        ),
        _ => error,
    }
}
