//! The open connections of a server: it keeps to a cap, and closes the idle ones at a stop.

use std::collections::BTreeMap;
use std::net::{Shutdown, TcpStream};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a connection must have kept the server waiting before it loses its place to a new one.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// Between two requests.
    Idle,
    /// Receiving a request or sending a response, at the client's pace.
    Transfer,
    Work,
}

pub struct Connections {
    most: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    open: BTreeMap<u64, Entry>,
    next_id: u64,
    is_stopping: bool,
}

struct Entry {
    stream: TcpStream,
    phase: Phase,
    since: Instant,
}

/// A connection's place under the cap.
pub struct Seat<'a> {
    connections: &'a Connections,
    id: u64,
    pub displaced_another: bool,
}

impl Connections {
    pub fn new(most: usize) -> Connections {
        Connections { most, state: Mutex::default() }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self) -> usize {
        self.state().open.len()
    }

    pub fn is_stopping(&self) -> bool {
        self.state().is_stopping
    }

    /// At the cap, the client that has been idle or slow for longest makes room. Otherwise a few silent clients could
    /// shut out all others.
    pub fn admit(&self, stream: &TcpStream) -> Option<Seat<'_>> {
        let (stream, mut state) = (stream.try_clone().ok()?, self.state());
        let displaced_another = state.open.len() >= self.most;
        if displaced_another {
            let waiting = state.open.iter().filter(|(_, it)| it.phase != Phase::Work && it.since.elapsed() >= GRACE);
            let longest = *waiting.min_by_key(|(_, it)| it.since)?.0;
            let _ = state.open.remove(&longest)?.stream.shutdown(Shutdown::Both);
        }
        state.next_id += 1;
        let id = state.next_id;
        state.open.insert(id, Entry { stream, phase: Phase::Transfer, since: Instant::now() });
        Some(Seat { connections: self, id, displaced_another })
    }

    pub fn stop(&self) {
        let mut state = self.state();
        state.is_stopping = true;
        state.open.retain(|_, it| it.phase != Phase::Idle || it.stream.shutdown(Shutdown::Both).is_err());
    }
}

impl Seat<'_> {
    /// Returns whether the connection may go on.
    pub fn enter(&self, phase: Phase) -> bool {
        let mut state = self.connections.state();
        let is_over = state.is_stopping && phase == Phase::Idle;
        let entry = state.open.get_mut(&self.id);
        entry.map(|entry| (entry.phase, entry.since) = (phase, Instant::now())).is_some() && !is_over
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.connections.state().open.remove(&self.id);
    }
}
