//! Runs a plain command to its end, for what it prints.

use std::process::ExitStatus;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;

use super::{Cancel, Child, Deadline, Failure, Launch, block_on};
use crate::text::read_text;

const MAX_OUTPUT_MIB: usize = 16;

/// How long stdout may stay open after the program has ended. Something that it
/// started may still be writing, or may hold the pipe for ever.
const LINGER: Duration = Duration::from_secs(1);

/// The stdout of a program that exits with 0. It gets no input, and whatever it
/// leaves running is stopped. Blocks, so it must not be called from within an
/// async runtime.
pub(crate) fn output(launch: &Launch, cancel: &Cancel) -> Result<Vec<u8>, Failure> {
    let deadline = Deadline::new(launch.timeout, cancel);
    deadline.check()?;
    block_on(async {
        let (mut child, stdin, stdout) = Child::spawn(launch)?;
        drop(stdin);
        let mut bytes = Vec::new();
        let ended = tokio::select! {
            ended = finish(&mut child, stdout, &mut bytes) => ended,
            failure = deadline.passed() => Err(failure),
        };
        let ending = child.stop().await;
        match ended.map_err(|failure| ending.explain(failure))? {
            status if status.success() => Ok(bytes),
            status => Err(ending.explain(Failure::new(format!("the command failed ({status})")))),
        }
    })
}

/// As [`output`], for a program that must print text.
pub(crate) fn output_text(launch: &Launch, cancel: &Cancel) -> Result<String, Failure> {
    let bytes = output(launch, cancel)?;
    // UTF-16 grows by at most a half on its way to UTF-8.
    read_text(&bytes[..], 2 * bytes.len())
        .map_err(|error| Failure::new("the output is not text").with_detail(error))
}

async fn finish(
    child: &mut Child,
    stdout: ChildStdout,
    bytes: &mut Vec<u8>,
) -> Result<ExitStatus, Failure> {
    let lingered = async {
        child.exited().await;
        tokio::time::sleep(LINGER).await;
    };
    tokio::select! {
        biased;
        read = read_all(stdout, bytes) => read?,
        () = lingered => {}
    }
    Ok(child.exited().await)
}

async fn read_all(mut stdout: ChildStdout, bytes: &mut Vec<u8>) -> Result<(), Failure> {
    let unreadable = |error| Failure::new("the output could not be read").with_detail(error);
    while stdout.read_buf(bytes).await.map_err(unreadable)? > 0 {
        if bytes.len() > MAX_OUTPUT_MIB << 20 {
            let cause = format!("the command printed more than {MAX_OUTPUT_MIB} MiB");
            return Err(Failure::new(cause));
        }
    }
    Ok(())
}
