//! Runs a long command, and hands over what it prints line by line.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tokio::sync::mpsc;

use super::{Deadline, Failure, Launch, block_on};
use crate::platform::process::Group;
use crate::text::{excerpt, without_colours};

/// The rest of a longer line is dropped.
const MAX_LINE_BYTES: usize = 1 << 20;
const TAIL_LINES: usize = 20;
const POLL: Duration = Duration::from_millis(5);
/// How long the program gets to clean up, before it is killed.
const GRACE: Duration = Duration::from_secs(1);

pub(crate) trait Listener {
    /// A line of stdout or stderr, without colours. Says whether it is meant for people.
    fn line(&mut self, _line: &str) -> bool {
        true
    }

    /// Called many times a second while the program runs.
    fn tick(&mut self) {}
}

/// A program that ended by itself.
pub(crate) struct Finished {
    pub(crate) status: ExitStatus,
    tail: VecDeque<String>,
}

impl Finished {
    /// Adds the end of the output to the detail of `failure`.
    pub(crate) fn explain(&self, failure: Failure) -> Failure {
        self.tail.iter().fold(failure, Failure::with_detail)
    }

    /// Whether the end of the output holds `text`.
    pub(crate) fn said(&self, text: &str) -> bool {
        self.tail.iter().any(|line| line.contains(text))
    }
}

/// Runs the program with no input, and stops whatever it leaves running. Should we be
/// killed, it is stopped too, and the folder `temporary` is removed.
pub(crate) fn stream(
    launch: &Launch,
    deadline: &Deadline,
    temporary: &Path,
    listener: &mut dyn Listener,
) -> Result<Finished, Failure> {
    deadline.check()?;
    block_on(async {
        let (mut group, mut chunks) =
            start(launch, temporary).map_err(|error| launch.not_started(error))?;
        let mut lines = Splitter {
            listener,
            line: Vec::new(),
            tail: VecDeque::new(),
        };
        let ended = loop {
            lines.pump(&mut chunks).await;
            lines.listener.tick();
            if let Err(failure) = deadline.check() {
                group.abandon();
                break Err(failure);
            } else if let Some(status) = group.status() {
                break Ok(status);
            }
        };
        group.terminate();
        let asked = Instant::now();
        // Where nobody reaps orphans, a group is never gone. Its pipe closes all the same.
        while !group.is_gone() && asked.elapsed() < GRACE {
            if !lines.pump(&mut chunks).await && group.status().is_some() {
                break;
            }
        }
        group.kill();
        // A process that left the group may hold the pipe open for ever.
        let killed = Instant::now();
        while lines.pump(&mut chunks).await && killed.elapsed() < GRACE {}
        lines.end_line();
        let tail = lines.tail;
        match ended {
            Ok(status) => Ok(Finished { status, tail }),
            Err(failure) => Err(tail.iter().fold(failure, Failure::with_detail)),
        }
    })
}

/// stdout and stderr share a pipe, which keeps their lines in order.
fn start(launch: &Launch, temporary: &Path) -> io::Result<(Group, mpsc::Receiver<Vec<u8>>)> {
    let (mut reader, writer) = io::pipe()?;
    let (sender, chunks) = mpsc::channel(16);
    std::thread::Builder::new().spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        loop {
            match reader.read(&mut chunk) {
                Ok(length @ 1..) if sender.blocking_send(chunk[..length].to_vec()).is_ok() => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    })?;
    let mut command = launch.command()?;
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    Ok((
        Group::spawn_watched(command.into(), Some(temporary))?,
        chunks,
    ))
}

struct Splitter<'a> {
    listener: &'a mut dyn Listener,
    line: Vec<u8>,
    tail: VecDeque<String>,
}

impl Splitter<'_> {
    /// Takes what arrives within a moment. Says whether more may come.
    async fn pump(&mut self, chunks: &mut mpsc::Receiver<Vec<u8>>) -> bool {
        match tokio::time::timeout(POLL, chunks.recv()).await {
            Ok(Some(chunk)) => {
                for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
                    let room = MAX_LINE_BYTES - self.line.len();
                    self.line.extend_from_slice(&piece[..piece.len().min(room)]);
                    if piece.ends_with(b"\n") {
                        self.end_line();
                    }
                }
                true
            }
            Ok(None) => {
                tokio::time::sleep(POLL).await;
                false
            }
            Err(_) => true,
        }
    }

    fn end_line(&mut self) {
        let text = String::from_utf8_lossy(&self.line);
        let text = without_colours(text.trim_end_matches(['\n', '\r']));
        if self.listener.line(&text) && !text.trim().is_empty() {
            if self.tail.len() == TAIL_LINES {
                self.tail.pop_front();
            }
            self.tail.push_back(excerpt(&text, 300).into_owned());
        }
        self.line.clear();
    }
}
