//! Calls one HTTPS server over connections that are kept. It follows no redirect and obeys no proxy variable, so a
//! request goes only where the command line says.

use std::io::{self, BufReader, ErrorKind};
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, StreamOwned};

use super::message::{self, Afterwards, Request, Response};
use super::socket::{Socket, time_left};

/// Shorter than the 90 seconds after which Go's servers commonly close a connection.
const LONGEST_IDLE: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_millis(50);
/// So that a request which crashes the server is not sent to it over and over.
const MOST_SENDS: usize = 3;

#[derive(Clone, Debug)]
pub struct Url {
    /// The host and port as they were written.
    authority: String,
    host: ServerName<'static>,
    port: u16,
    /// Empty, or a path without a final slash.
    prefix: String,
}

impl std::str::FromStr for Url {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Url, &'static str> {
        let rest = text.strip_prefix("https://").ok_or("the URL must start with `https://`")?;
        if rest.contains(|c: char| !c.is_ascii_graphic() || "?#@".contains(c)) {
            return Err("the URL must have only a host, a port and a path");
        }
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (host, port) = match authority.rsplit_once(':').filter(|_| !authority.ends_with(']')) {
            Some((host, port)) => (host, port.parse().map_err(|_| "the URL's port is not a number up to 65535")?),
            None => (authority, 443),
        };
        let host = ServerName::try_from(host.trim_matches(['[', ']']).to_owned());
        let (host, prefix) = (host.map_err(|_| "the URL has no valid host")?, path.trim_end_matches('/').to_owned());
        Ok(Url { authority: authority.to_owned(), host, port, prefix })
    }
}

impl std::fmt::Display for Url {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "https://{}{}", self.authority, self.prefix)
    }
}

type Connection = BufReader<StreamOwned<ClientConnection, Socket>>;

pub struct Client {
    pub url: Url,
    /// For how long a server that refuses or drops connections is tried again.
    patience: Duration,
    pool: Mutex<Pool>,
}

struct Pool {
    tls: Arc<ClientConfig>,
    /// With the time of their last use, the newest last.
    idle: Vec<(Instant, Connection)>,
}

impl Client {
    pub fn new(url: Url, tls: Arc<ClientConfig>, patience: Duration) -> Client {
        Client { url, patience, pool: Mutex::new(Pool { tls, idle: Vec::new() }) }
    }

    pub fn replace_tls(&self, tls: Arc<ClientConfig>) {
        *self.pool() = Pool { tls, idle: Vec::new() };
    }

    /// The request may be sent again if its connection breaks, so it must be idempotent.
    pub fn send(&self, request: &Request, deadline: Instant) -> io::Result<Response> {
        let (last_try, mut sends) = (deadline.min(Instant::now() + self.patience), 0);
        let mut kept = self.take_idle();
        loop {
            let was_kept = kept.is_some();
            let outcome = kept.take().map_or_else(|| self.connect(deadline), Ok).and_then(|connection| {
                sends += 1;
                self.exchange(connection, request, deadline)
            });
            match outcome {
                Err(error) if is_lost_connection(&error) && was_kept => {}
                Err(error) if is_lost_connection(&error) && sends < MOST_SENDS && Instant::now() < last_try => {
                    std::thread::sleep(RETRY_PAUSE);
                }
                outcome => return outcome,
            }
        }
    }

    fn pool(&self) -> MutexGuard<'_, Pool> {
        self.pool.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_idle(&self) -> Option<Connection> {
        let newest = || {
            let idle = &mut self.pool().idle;
            idle.drain(..idle.partition_point(|(used, _)| used.elapsed() > LONGEST_IDLE));
            idle.pop().map(|(_, connection)| connection)
        };
        std::iter::from_fn(newest).find(|it| it.buffer().is_empty() && it.get_ref().sock.is_quiet())
    }

    fn connect(&self, deadline: Instant) -> io::Result<Connection> {
        let mut connected = Err(io::Error::other("the host has no address"));
        for address in self.resolve(deadline)? {
            connected = connected.or_else(|_| TcpStream::connect_timeout(&address, time_left(deadline)?));
        }
        let (mut socket, tls) = (Socket::new(connected?, deadline)?, self.pool().tls.clone());
        let mut session = ClientConnection::new(tls, self.url.host.clone()).map_err(io::Error::other)?;
        session.complete_io(&mut socket)?;
        Ok(BufReader::new(StreamOwned::new(session, socket)))
    }

    /// The system's resolver takes no deadline, so it gets a thread of its own.
    fn resolve(&self, deadline: Instant) -> io::Result<Vec<SocketAddr>> {
        if let ServerName::IpAddress(address) = self.url.host {
            return Ok(vec![(IpAddr::from(address), self.url.port).into()]);
        }
        let ((sender, receiver), name) = (mpsc::channel(), (self.url.host.to_str().into_owned(), self.url.port));
        std::thread::Builder::new().spawn(move || sender.send(name.to_socket_addrs().map(Vec::from_iter)).is_ok())?;
        receiver.recv_timeout(time_left(deadline)?).map_err(|_| ErrorKind::TimedOut)?
    }

    fn exchange(&self, mut connection: Connection, request: &Request, deadline: Instant) -> io::Result<Response> {
        connection.get_mut().sock.deadline = deadline;
        request.write(connection.get_mut(), &self.url.authority, &self.url.prefix)?;
        let (response, afterwards) = message::read(&mut connection, |_| Ok(()))?;
        if afterwards == Afterwards::KeepOpen {
            self.pool().idle.push((Instant::now(), connection));
        }
        Ok(response)
    }
}

fn is_lost_connection(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionRefused, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionRefused | ConnectionReset | UnexpectedEof)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_a_host_with_an_optional_port_and_path() {
        let parts =
            |text: &str| text.parse::<Url>().ok().map(|it| format!("{} {} {}", it.host.to_str(), it.port, it.prefix));
        assert_eq!(parts("https://a.example/").as_deref(), Some("a.example 443 "));
        assert_eq!(parts("https://[::1]:9443/base/").as_deref(), Some("::1 9443 /base"));
        assert_eq!(parts("https://[::1]").as_deref(), Some("::1 443 "));
        for wrong in ["http://a", "https://", "https://a:x", "https://u@a", "https://a/b?c", "https://a/b\r\nc"] {
            assert_eq!(parts(wrong), None, "{wrong}");
        }
    }
}
