//! Runs a plain command to its end, for what it prints.

use std::fs::File;
use std::io::Write;
use std::process::ExitStatus;
use std::time::Duration;

use tokio::io::AsyncReadExt;
use tokio::process::ChildStdout;

use super::{Cancel, Child, Deadline, Failure, Launch, block_on};
use crate::text::read_text;

const MAX_OUTPUT_MIB: u64 = 16;
const MAX_FILE_MIB: u64 = 64 << 10;

/// How long stdout may stay open after the program has ended. Something that it
/// started may still be writing, or may hold the pipe for ever.
const LINGER: Duration = Duration::from_secs(1);

/// The stdout of a program that exits with 0. It gets no input, and whatever it
/// leaves running is stopped. Blocks, so it must not be called from within an
/// async runtime.
pub(crate) fn output(launch: &Launch, cancel: &Cancel) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    output_into(launch, cancel, (&mut bytes, MAX_OUTPUT_MIB))?;
    Ok(bytes)
}

/// As [`output`], into a temporary file that has no name.
pub(crate) fn output_file(launch: &Launch, cancel: &Cancel) -> Result<File, Failure> {
    let mut file = tempfile::tempfile().map_err(unkept)?;
    output_into(launch, cancel, (&mut file, MAX_FILE_MIB))?;
    Ok(file)
}

fn unkept(error: std::io::Error) -> Failure {
    Failure::new("a temporary file cannot be used").with_detail(error)
}

/// Where the output goes, and how many MiB of it.
type Room<'a> = (&'a mut dyn Write, u64);

fn output_into(launch: &Launch, cancel: &Cancel, room: Room) -> Result<(), Failure> {
    let deadline = Deadline::new(launch.timeout, cancel);
    deadline.check()?;
    block_on(async {
        let (mut child, stdin, stdout) = Child::spawn(launch)?;
        drop(stdin);
        let ended = tokio::select! {
            ended = finish(&mut child, stdout, room) => ended,
            failure = deadline.passed() => Err(failure),
        };
        let ending = child.stop().await;
        match ended.map_err(|failure| ending.explain(failure))? {
            status if status.success() => Ok(()),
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
    room: Room<'_>,
) -> Result<ExitStatus, Failure> {
    let lingered = async {
        child.exited().await;
        tokio::time::sleep(LINGER).await;
    };
    tokio::select! {
        biased;
        read = read_all(stdout, room) => read?,
        () = lingered => {}
    }
    Ok(child.exited().await)
}

async fn read_all(mut stdout: ChildStdout, (into, most): Room<'_>) -> Result<(), Failure> {
    let unreadable = |error| Failure::new("the output could not be read").with_detail(error);
    let (mut chunk, mut total) = (vec![0; 64 << 10], 0);
    while let length @ 1.. = stdout.read(&mut chunk).await.map_err(unreadable)? {
        total += length as u64;
        if total > most << 20 {
            return Err(Failure::new(format!(
                "the command printed more than {most} MiB"
            )));
        }
        into.write_all(&chunk[..length]).map_err(unkept)?;
    }
    Ok(())
}
