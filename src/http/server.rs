//! An HTTPS server with a thread for each connection. Every wait for a client has a deadline.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::connections::{Connections, Phase, Seat};
use super::message::{self, Afterwards, Request, Response};
use super::socket::Socket;

/// Longer than the 90 seconds for which Go's clients keep a connection, so that they are the ones to close it.
const LONGEST_IDLE: Duration = Duration::from_secs(120);
/// For how long a refused request is still read. To close at once could destroy the answer on its way.
const LINGER: Duration = Duration::from_secs(1);
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

pub trait Service: Sync {
    /// `is_certified` says whether the client has shown a certificate that is trusted.
    fn answer(&self, request: Request, is_certified: bool) -> Response;
    fn dropped(&self, reason: Dropped);
}

/// Why the server ended a connection.
#[derive(Clone, Copy)]
pub enum Dropped {
    OverCap,
    Slow,
    Handshake,
    Malformed,
    TooLarge,
}

pub struct Server {
    pub address: SocketAddr,
    tls: RwLock<Arc<ServerConfig>>,
    pub connections: Connections,
    /// For a client to send a request, and to take a response.
    client_timeout: Duration,
}

type Stream = BufReader<StreamOwned<ServerConnection, Socket>>;

impl Server {
    pub fn new(address: SocketAddr, tls: Arc<ServerConfig>, most: usize, client_timeout: Duration) -> Server {
        Server { address, tls: RwLock::new(tls), connections: Connections::new(most), client_timeout }
    }

    /// Connections that are open go on as they are.
    pub fn replace_tls(&self, tls: Arc<ServerConfig>) {
        *self.tls.write().unwrap_or_else(PoisonError::into_inner) = tls;
    }

    /// Returns after [`stop`](Self::stop), once every request under way has its answer.
    pub fn run(&self, listener: TcpListener, service: &dyn Service) {
        std::thread::scope(|scope| {
            while !self.connections.is_stopping() {
                let Ok((stream, _)) = listener.accept() else {
                    // There may be no file descriptor left.
                    std::thread::sleep(ACCEPT_PAUSE);
                    continue;
                };
                let seat = self.connections.admit(&stream);
                let is_clean = seat.is_some_and(|seat| {
                    let displaced_another = seat.displaced_another;
                    let work = move || self.converse(stream, &seat, service).map_err(|reason| service.dropped(reason));
                    std::thread::Builder::new().spawn_scoped(scope, work).is_ok() && !displaced_another
                });
                if !is_clean {
                    service.dropped(Dropped::OverCap);
                }
            }
            drop(listener);
        });
    }

    pub fn stop(&self) {
        self.connections.stop();
        // Only a connection wakes a thread that waits for one.
        let mut own = self.address;
        if own.ip().is_unspecified() {
            own.set_ip(if own.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
        }
        let _ = TcpStream::connect_timeout(&own, LINGER);
    }

    fn converse(&self, stream: TcpStream, seat: &Seat, service: &dyn Service) -> Result<(), Dropped> {
        let mut stream = match self.shake_hands(stream) {
            Ok(stream) => stream,
            Err(error) => return blame(&error, Dropped::Handshake),
        };
        let is_certified = stream.get_ref().conn.peer_certificates().is_some();
        let allow = |stream: &mut Stream, time| stream.get_mut().sock.deadline = Instant::now() + time;
        loop {
            let proceed = |stream: &mut Stream| stream.get_mut().write_all(b"HTTP/1.1 100 Continue\r\n\r\n");
            let (request, mut afterwards): (Request, _) = match message::read(&mut stream, proceed) {
                Ok(read) => read,
                Err(error) => return refuse(stream, &error),
            };
            if !seat.enter(Phase::Work) {
                return Ok(());
            }
            // The answer to HEAD has a body all the same, which must not be taken for the next one.
            let is_head = request.method == "HEAD";
            let response = service.answer(request, is_certified);
            if !seat.enter(Phase::Transfer) || self.connections.is_stopping() || is_head {
                afterwards = Afterwards::Close;
            }
            allow(&mut stream, self.client_timeout);
            if let Err(error) = response.write(stream.get_mut(), afterwards) {
                return blame(&error, Dropped::Malformed);
            }
            drop(response);
            allow(&mut stream, LONGEST_IDLE);
            if afterwards == Afterwards::Close
                || !seat.enter(Phase::Idle)
                || !stream.fill_buf().is_ok_and(|bytes| !bytes.is_empty())
                || !seat.enter(Phase::Transfer)
            {
                close(&mut stream);
                return Ok(());
            }
            allow(&mut stream, self.client_timeout);
        }
    }

    fn shake_hands(&self, stream: TcpStream) -> io::Result<Stream> {
        let tls = self.tls.read().unwrap_or_else(PoisonError::into_inner).clone();
        let mut socket = Socket::new(stream, Instant::now() + self.client_timeout)?;
        let mut session = ServerConnection::new(tls).map_err(io::Error::other)?;
        session.complete_io(&mut socket)?;
        Ok(BufReader::new(StreamOwned::new(session, socket)))
    }
}

/// A client that goes away is at no fault.
fn blame(error: &io::Error, for_bad_data: Dropped) -> Result<(), Dropped> {
    match error.kind() {
        ErrorKind::TimedOut => Err(Dropped::Slow),
        ErrorKind::FileTooLarge => Err(Dropped::TooLarge),
        ErrorKind::InvalidData => Err(for_bad_data),
        _ => Ok(()),
    }
}

fn refuse(mut stream: Stream, error: &io::Error) -> Result<(), Dropped> {
    let verdict = blame(error, Dropped::Malformed);
    let status = match verdict {
        Err(Dropped::TooLarge) => 413,
        Err(Dropped::Malformed) => 400,
        _ => return verdict,
    };
    stream.get_mut().sock.deadline = Instant::now() + LINGER;
    let _ = Response::text(status, error).write(stream.get_mut(), Afterwards::Close);
    close(&mut stream);
    let _ = io::copy(&mut stream.get_mut().sock, &mut io::sink());
    verdict
}

fn close(stream: &mut Stream) {
    let StreamOwned { conn, sock } = stream.get_mut();
    sock.deadline = Instant::now() + LINGER;
    conn.send_close_notify();
    let _ = conn.write_tls(sock);
    let _ = sock.stream.shutdown(Shutdown::Write);
}
