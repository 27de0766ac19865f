//! The open connections of a server: what each is doing and since when, and who makes room at the cap.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::Notify;

/// How long a connection must have kept the server waiting before it loses its place to a new one.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Between two requests.
    Idle,
    Receiving,
    Working,
    Sending,
}

/// A connection's place under the cap, which is free again when it is dropped.
pub struct Seat {
    phase: Mutex<(Phase, Instant)>,
    pub displaced: Notify,
}

impl Seat {
    pub fn phase(&self) -> MutexGuard<'_, (Phase, Instant)> {
        self.phase.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn enter(&self, phase: Phase) {
        *self.phase() = (phase, Instant::now());
    }

    fn advance(&self, from: Phase, to: Phase) {
        let mut phase = self.phase();
        if phase.0 == from {
            *phase = (to, Instant::now());
        }
    }
}

pub struct Connections {
    most: usize,
    seats: Mutex<Vec<Weak<Seat>>>,
}

impl Connections {
    pub fn new(most: usize) -> Connections {
        Connections {
            most,
            seats: Mutex::default(),
        }
    }

    fn taken(&self) -> MutexGuard<'_, Vec<Weak<Seat>>> {
        let mut seats = self.seats.lock().unwrap_or_else(PoisonError::into_inner);
        seats.retain(|seat| seat.strong_count() > 0);
        seats
    }

    pub fn count(&self) -> usize {
        self.taken().len()
    }

    /// At the cap, the client that has been idle or slow for longest makes room. Otherwise a few silent clients could
    /// shut out all others. It also says whether that happened.
    pub fn admit(&self) -> Option<(Arc<Seat>, bool)> {
        let mut seats = self.taken();
        let is_full = seats.len() >= self.most;
        if is_full {
            let waiting_since = |seat: &Weak<Seat>| {
                let (phase, since) = *seat.upgrade()?.phase();
                (phase != Phase::Working && since.elapsed() >= GRACE).then_some(since)
            };
            let (_, longest) = seats
                .iter()
                .enumerate()
                .filter_map(|(at, seat)| Some((waiting_since(seat)?, at)))
                .min()?;
            seats
                .swap_remove(longest)
                .upgrade()
                .into_iter()
                .for_each(|seat| seat.displaced.notify_one());
        }
        let seat = Arc::new(Seat {
            phase: Mutex::new((Phase::Receiving, Instant::now())),
            displaced: Notify::new(),
        });
        seats.push(Arc::downgrade(&seat));
        Some((seat, is_full))
    }
}

/// A stream that tells its seat when a request starts, and when an answer has left. hyper does not say.
pub struct Watched<S> {
    pub stream: S,
    pub seat: Arc<Seat>,
}

impl<S: AsyncRead + Unpin> AsyncRead for Watched<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let read = ready!(Pin::new(&mut self.stream).poll_read(context, buffer));
        self.seat.advance(Phase::Idle, Phase::Receiving);
        Poll::Ready(read)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Watched<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(context, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        parts: &[io::IoSlice],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, parts)
    }

    /// Without this, hyper would copy each body.
    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let flushed = ready!(Pin::new(&mut self.stream).poll_flush(context));
        self.seat.advance(Phase::Sending, Phase::Idle);
        Poll::Ready(flushed)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
