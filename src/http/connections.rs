//! Tracks the open connections of a server, so that it can time them out and limit their number.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::Notify;

/// How long a client must have kept the server waiting before a new connection can evict it.
const EVICTION_GRACE_PERIOD: Duration = Duration::from_secs(1);

/// What a connection is doing.
#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// The connection is between two requests.
    Idle,
    Receiving,
    /// The server is working on a request. In every other phase it waits for the client.
    Working,
    Sending,
}

/// The phase of a connection, with the time when it began.
#[derive(Clone, Copy)]
pub struct Activity {
    pub phase: Phase,
    pub since: Instant,
}

impl Activity {
    fn starting_now(phase: Phase) -> Activity {
        Activity {
            phase,
            since: Instant::now(),
        }
    }
}

/// The state of one open connection. It counts toward the limit until it is dropped.
pub struct Connection {
    activity: Mutex<Activity>,
    /// Tells the connection's task to close it, to make room for a new one.
    pub evicted: Notify,
}

impl Connection {
    pub fn activity(&self) -> Activity {
        *self.lock()
    }

    pub fn enter(&self, phase: Phase) {
        *self.lock() = Activity::starting_now(phase);
    }

    /// Enters the phase `to`, but only from the phase `from`.
    fn advance(&self, from: Phase, to: Phase) {
        let mut activity = self.lock();
        if activity.phase == from {
            *activity = Activity::starting_now(to);
        }
    }

    fn lock(&self) -> MutexGuard<'_, Activity> {
        self.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// What happened to a new connection.
pub enum Admission {
    Admitted(Arc<Connection>),
    /// The server was full, and another connection had to go.
    AdmittedByEviction(Arc<Connection>),
    /// The server is full of connections that are in use.
    Rejected,
}

/// All open connections of a server.
pub struct Connections {
    limit: usize,
    open: Mutex<Vec<Weak<Connection>>>,
}

impl Connections {
    pub fn new(limit: usize) -> Connections {
        Connections {
            limit,
            open: Mutex::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.lock_open().len()
    }

    /// Registers a new connection. At the limit it evicts the client that has been idle or slow for
    /// longest, because a few silent clients could otherwise shut out all others.
    pub fn admit(&self) -> Admission {
        let mut open = self.lock_open();
        let is_full = open.len() >= self.limit;
        if is_full {
            let Some(position) = longest_waiting(&open) else {
                return Admission::Rejected;
            };
            if let Some(evicted) = open.swap_remove(position).upgrade() {
                evicted.evicted.notify_one();
            }
        }

        // The TLS handshake counts as receiving, so it has the same deadline as a request.
        let connection = Arc::new(Connection {
            activity: Mutex::new(Activity::starting_now(Phase::Receiving)),
            evicted: Notify::new(),
        });
        open.push(Arc::downgrade(&connection));

        if is_full {
            Admission::AdmittedByEviction(connection)
        } else {
            Admission::Admitted(connection)
        }
    }

    /// Locks the list, and removes the connections that have been closed.
    fn lock_open(&self) -> MutexGuard<'_, Vec<Weak<Connection>>> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|connection| connection.strong_count() > 0);
        open
    }
}

/// Returns the position of the connection that is next to be evicted, if any may be.
fn longest_waiting(open: &[Weak<Connection>]) -> Option<usize> {
    let mut candidates = Vec::new();
    for (position, connection) in open.iter().enumerate() {
        let Some(connection) = connection.upgrade() else {
            continue;
        };
        let Activity { phase, since } = connection.activity();
        if phase != Phase::Working && since.elapsed() >= EVICTION_GRACE_PERIOD {
            candidates.push((since, position));
        }
    }
    let (_, position) = candidates.into_iter().min()?;
    Some(position)
}

/// A stream that updates its connection's phase when a request starts to arrive, and when a
/// response has left. hyper reports neither.
pub struct TrackedStream<S> {
    pub stream: S,
    pub connection: Arc<Connection>,
}

impl<S: AsyncRead + Unpin> AsyncRead for TrackedStream<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        let result = ready!(Pin::new(&mut self.stream).poll_read(context, buffer));
        self.connection.advance(Phase::Idle, Phase::Receiving);
        Poll::Ready(result)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for TrackedStream<S> {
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
        slices: &[io::IoSlice],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write_vectored(context, slices)
    }

    // Without this, hyper would copy each body into its own buffer.
    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        let result = ready!(Pin::new(&mut self.stream).poll_flush(context));
        self.connection.advance(Phase::Sending, Phase::Idle);
        Poll::Ready(result)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}
