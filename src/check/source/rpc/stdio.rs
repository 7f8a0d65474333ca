//! A server that is our child process, and speaks on its stdin and stdout.

use std::future::pending;
use std::time::Duration;

use serde_json::{Map, Value};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::process::ChildStdout;

use super::session::{Fault, Opening, converse};
use super::{Answer, MAX_OUTPUT_MIB};
use crate::process::{Cancel, Child, Deadline, Ending, Failure, Launch, block_on};
use crate::text::excerpt;

/// Starts the server, calls `tool`, and stops the server with all its children.
/// Blocks, so it must not be called from within an async runtime.
pub(crate) fn call_stdio(
    launch: &Launch,
    tool: Option<&str>,
    args: Map<String, Value>,
    cancel: &Cancel,
) -> Result<Answer, Failure> {
    let call = Call {
        launch,
        tool,
        args,
        deadline: Deadline::new(launch.timeout, cancel),
    };
    block_on(async {
        let first = match call.attempt(Opening::Initialize).await? {
            Attempt::Answered(answer) => return Ok(answer),
            Attempt::NotOpened(failure) => failure,
        };
        match call.attempt(Opening::Discover).await? {
            Attempt::Answered(answer) => Ok(answer),
            Attempt::NotOpened(_) => Err(first),
        }
    })
}

struct Call<'a> {
    launch: &'a Launch,
    tool: Option<&'a str>,
    args: Map<String, Value>,
    deadline: Deadline,
}

enum Attempt {
    Answered(Answer),
    /// The tool was not called, so it is safe to start again.
    NotOpened(Failure),
}

impl Call<'_> {
    /// Each opening gets a new process: a server may not survive the wrong one.
    async fn attempt(&self, opening: Opening) -> Result<Attempt, Failure> {
        self.deadline.check()?;
        let (mut child, stdin, stdout) = Child::spawn(self.launch)?;
        let (filtered, messages) = tokio::io::duplex(1 << 16);
        // Dropping the conversation closes the server's stdin.
        let result = tokio::select! {
            result = converse((messages, stdin), opening, self.tool, self.args.clone()) => result,
            Err(failure) = forward_messages(stdout, filtered) => Err(Fault::Failed(failure)),
            failure = self.deadline.passed() => Err(Fault::Failed(failure)),
            () = crashed(&mut child) => Err(Fault::Closed { opened: true }),
        };
        let ending = child.stop().await;
        match result {
            Ok(answer) => Ok(Attempt::Answered(answer)),
            Err(Fault::Declined(failure)) => Ok(Attempt::NotOpened(ending.explain(failure))),
            Err(Fault::Closed { opened: false }) => Ok(Attempt::NotOpened(hung_up(&ending))),
            Err(Fault::Closed { opened: true }) => Err(hung_up(&ending)),
            Err(Fault::Failed(failure)) => Err(ending.explain(failure)),
        }
    }
}

/// Notices a dead server whose children keep its stdout open. A launcher that
/// ends well may have left the real server running, so that one is waited for.
async fn crashed(child: &mut Child) {
    if child.exited().await.success() {
        pending::<()>().await;
    }
    // An answer may still be in the pipe.
    tokio::time::sleep(Duration::from_secs(1)).await;
}

fn hung_up(ending: &Ending) -> Failure {
    ending.explain(Failure::new(match ending.status {
        Some(status) => format!("the server exited before it answered ({status})"),
        None => "the server closed the connection before it answered".to_owned(),
    }))
}

/// Passes on the lines that are JSON-RPC. rmcp would answer a JSON log line
/// with an error, and wait in silence after a reply that it cannot parse.
async fn forward_messages(stdout: ChildStdout, mut session: DuplexStream) -> Result<(), Failure> {
    let mut stdout = BufReader::new(stdout).take((MAX_OUTPUT_MIB << 20) + 1);
    let mut line = Vec::new();
    while let Ok(1..) = stdout.read_until(b'\n', &mut line).await {
        if stdout.limit() == 0 {
            let cause = format!("the server sent more than {MAX_OUTPUT_MIB} MiB");
            return Err(Failure::new(cause));
        }
        if let Some(message) = message_in(&line)?
            && session.write_all(&[message, b"\n"].concat()).await.is_err()
        {
            break;
        }
        line.clear();
    }
    Ok(())
}

fn message_in(line: &[u8]) -> Result<Option<&[u8]>, Failure> {
    // A banner with no line break of its own ends up in front of a message.
    let Some(start) = memchr::memchr(b'{', line) else {
        return Ok(None);
    };
    let candidate = line[start..].trim_ascii_end();
    Failure::if_too_heavy(candidate)?;
    match serde_json::from_slice::<Value>(candidate) {
        // Behind other text, a request is the server logging one of ours.
        Ok(value) if start > 0 && value.get("method").is_some() => Ok(None),
        Ok(value) => Ok(value.get("jsonrpc").map(|_| candidate)),
        Err(error) if start == 0 && memchr::memmem::find(line, b"\"jsonrpc\"").is_some() => {
            let text = String::from_utf8_lossy(candidate);
            Err(Failure::new("the server sent a message that is not JSON")
                .with_detail(format_args!("{error}: {}", excerpt(&text, 200))))
        }
        Err(_) => Ok(None),
    }
}
