//! Lines in and out. rmcp's own transport would parse a payload, and so change
//! it, before anyone could refuse it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread;

use git_meta_ledger::Cancel;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use super::request::{self, MAX_REQUEST_BYTES, Request};

/// A request that is too long is still read this far, for the id to answer to.
const MAX_READ_BYTES: u64 = 4 * MAX_REQUEST_BYTES as u64;

/// A line to write, and who waits for that.
type Outgoing = (Vec<u8>, oneshot::Sender<io::Result<()>>);

pub(super) struct Lines {
    incoming: mpsc::Receiver<ClientJsonRpcMessage>,
    outgoing: mpsc::UnboundedSender<Outgoing>,
}

/// Cancels `hung_up` once the client is gone. Each direction has a plain thread,
/// because a runtime would wait for a blocked one when it shuts down.
pub(super) fn open(
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
    hung_up: &Cancel,
) -> io::Result<Lines> {
    let (messages, incoming) = mpsc::channel(1);
    let (outgoing, lines) = mpsc::unbounded_channel();
    let (replies, hung_up) = (outgoing.clone(), hung_up.clone());
    thread::Builder::new().spawn(move || write_lines(output, lines))?;
    thread::Builder::new().spawn(move || {
        read_messages(BufReader::new(input), &messages, &replies);
        hung_up.cancel();
    })?;
    Ok(Lines { incoming, outgoing })
}

fn read_messages(
    mut input: impl BufRead,
    messages: &mpsc::Sender<ClientJsonRpcMessage>,
    replies: &mpsc::UnboundedSender<Outgoing>,
) {
    while let Ok(Some(line)) = next_line(&mut input) {
        let is_heard = match request::read(&line) {
            Request::Message(message) => messages.blocking_send(*message).is_ok(),
            Request::Reply(reply) => matches!(queue(replies, &reply).blocking_recv(), Ok(Ok(()))),
            Request::Nothing => true,
        };
        // The refusal goes out first, as the rest of the line may never end.
        let is_cut = line.len() as u64 == MAX_READ_BYTES && !line.ends_with(b"\n");
        if !is_heard || is_cut && input.skip_until(b'\n').is_err() {
            return;
        }
    }
}

fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let length = input.take(MAX_READ_BYTES).read_until(b'\n', &mut line)?;
    Ok((length > 0).then_some(line))
}

fn write_lines(mut output: impl Write, mut lines: mpsc::UnboundedReceiver<Outgoing>) {
    while let Some((line, written)) = lines.blocking_recv() {
        let _ = written.send(output.write_all(&line).and_then(|()| output.flush()));
    }
}

/// The line is written whole, whether or not anyone waits for the result.
fn queue(
    outgoing: &mpsc::UnboundedSender<Outgoing>,
    message: &impl Serialize,
) -> oneshot::Receiver<io::Result<()>> {
    let (written, result) = oneshot::channel();
    if let Ok(mut line) = serde_json::to_vec(message) {
        line.push(b'\n');
        let _ = outgoing.send((line, written));
    }
    result
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let written = queue(&self.outgoing, &message);
        async { written.await.map_err(io::Error::other)? }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
