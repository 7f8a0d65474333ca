//! The stream from the server, which refuses a huge message by its header.
//! The driver would buffer it whole.

use std::convert::Infallible;
use std::future::{Ready, ready};
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_postgres::tls::{ChannelBinding, TlsConnect, TlsStream};

use crate::check::source::file::MAX_RECORD;
use crate::process::Failure;

/// Remembers a refusal, which the driver reports only as a closed connection.
#[derive(Clone, Default)]
pub(super) struct Limit(Arc<AtomicBool>);

impl Limit {
    pub(super) fn on<S>(&self, stream: S) -> Wire<S> {
        Wire {
            stream,
            limit: self.clone(),
            header: Vec::new(),
            body: 0,
        }
    }

    pub(super) fn failure(&self) -> Option<Failure> {
        self.0.load(Ordering::Relaxed).then(|| {
            Failure::new(format!("a row is longer than {} MiB", MAX_RECORD >> 20))
                .with_detail("leave its largest column out, or read a view that hashes it")
        })
    }
}

pub(super) struct Wire<S> {
    stream: S,
    limit: Limit,
    /// What has come of the next message's tag and length.
    header: Vec<u8>,
    /// How many bytes of the current message are still to come.
    body: usize,
}

impl<S> Wire<S> {
    fn follow(&mut self, mut bytes: &[u8]) -> io::Result<()> {
        while let Some((&byte, rest)) = bytes.get(self.body..).and_then(<[u8]>::split_first) {
            (self.body, bytes) = (0, rest);
            self.header.push(byte);
            if let [_tag, a, b, c, d] = self.header[..] {
                self.header.clear();
                // The length counts its own four bytes.
                self.body = (u32::from_be_bytes([a, b, c, d]) as usize).saturating_sub(4);
                if self.body > MAX_RECORD {
                    self.limit.0.store(true, Ordering::Relaxed);
                    return Err(io::ErrorKind::InvalidData.into());
                }
            }
        }
        self.body -= bytes.len();
        Ok(())
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Wire<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let start = buffer.filled().len();
        std::task::ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        let followed = self.follow(&buffer.filled()[start..]);
        Poll::Ready(followed.inspect_err(|_| buffer.set_filled(start)))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Wire<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl<S: TlsStream + Unpin> TlsStream for Wire<S> {
    fn channel_binding(&self) -> ChannelBinding {
        self.stream.channel_binding()
    }
}

/// Hands the driver a stream whose TLS handshake is done.
pub(super) struct Encrypted;

impl<S: TlsStream + Unpin> TlsConnect<S> for Encrypted {
    type Stream = S;
    type Error = Infallible;
    type Future = Ready<Result<S, Infallible>>;

    fn connect(self, stream: S) -> Self::Future {
        ready(Ok(stream))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_message_past_the_limit_is_refused_however_the_bytes_arrive() {
        for (length, refused) in [(MAX_RECORD, false), (MAX_RECORD + 1, true)] {
            let mut bytes = b"Z\0\0\0\x04D\0\0\0\x0a\xff\xff\xff\xff\xff\xffD".to_vec();
            bytes.extend((length as u32 + 4).to_be_bytes());
            for size in 1..=bytes.len() {
                let limit = Limit::default();
                let mut wire = limit.on(());
                let read = bytes.chunks(size).try_for_each(|chunk| wire.follow(chunk));
                assert_eq!([read.is_err(), limit.failure().is_some()], [refused; 2]);
            }
        }
    }
}
