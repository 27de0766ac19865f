//! An HTTPS server in which every wait for a client has a deadline.

use std::convert::Infallible;
use std::io::ErrorKind;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use rustls::ServerConfig;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::body::Budget;
use super::connections::{Connections, Phase, Seat, Watched};
use super::{Request, Response};

/// Longer than the 90 seconds for which Go's clients keep a connection, so that they are the ones to close it.
const LONGEST_IDLE: Duration = Duration::from_secs(120);
/// For how long a refused request is still read. To close at once could destroy the answer on its way.
const LINGER: Duration = Duration::from_secs(1);
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
/// hyper's buffer for each connection, which also bounds the head of a request.
const BUFFER_BYTES: usize = 32 << 10;

pub trait Service: Send + Sync + 'static {
    /// `is_certified` says whether the client has shown a certificate that is trusted.
    fn answer(
        self: Arc<Self>,
        request: Request,
        is_certified: bool,
    ) -> impl Future<Output = Response> + Send;

    fn dropped(&self, reason: Dropped);

    fn server(&self) -> &Server;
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
    tls: RwLock<Arc<ServerConfig>>,
    pub connections: Connections,
    /// For a client to send a request, and to take a response.
    client_timeout: Duration,
    requests: Budget,
    stopping: watch::Sender<bool>,
}

impl Server {
    pub fn new(tls: Arc<ServerConfig>, most: usize, client_timeout: Duration) -> Server {
        let (connections, stopping) = (Connections::new(most), watch::Sender::new(false));
        Server {
            tls: RwLock::new(tls),
            connections,
            client_timeout,
            requests: Budget::default(),
            stopping,
        }
    }

    /// Connections that are open go on as they are.
    pub fn replace_tls(&self, tls: Arc<ServerConfig>) {
        *self.tls.write().unwrap_or_else(PoisonError::into_inner) = tls;
    }

    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    pub fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }

    async fn stopped(&self) {
        _ = self
            .stopping
            .subscribe()
            .wait_for(|is_stopping| *is_stopping)
            .await;
    }

    /// Ends when the client has kept the server waiting too long, and says in which phase.
    async fn overdue(&self, seat: &Seat) -> Phase {
        loop {
            let (phase, since) = *seat.phase();
            // No phase that starts from now on can end sooner than this.
            let next_look = Instant::now() + self.client_timeout;
            let deadline = match phase {
                Phase::Working => next_look,
                Phase::Idle => since + LONGEST_IDLE,
                Phase::Receiving | Phase::Sending => since + self.client_timeout,
            };
            if deadline <= Instant::now() {
                return phase;
            }
            tokio::time::sleep_until(deadline.min(next_look).into()).await;
        }
    }
}

/// Returns after [`Server::stop`], once every request under way has its answer.
pub async fn serve<S: Service>(listener: TcpListener, service: Arc<S>) {
    let (server, mut conversations) = (service.server(), JoinSet::new());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            Some(_) = conversations.join_next() => continue,
            () = server.stopped() => break,
        };
        let Ok((stream, _)) = accepted else {
            // There may be no file descriptor left.
            tokio::time::sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let admitted = server.connections.admit();
        if admitted
            .as_ref()
            .is_none_or(|(_, displaced_another)| *displaced_another)
        {
            service.dropped(Dropped::OverCap);
        }
        if let Some((seat, _)) = admitted {
            conversations.spawn(supervise(stream, seat, service.clone()));
        }
    }
    drop(listener);
    conversations.join_all().await;
}

async fn supervise<S: Service>(stream: TcpStream, seat: Arc<Seat>, service: Arc<S>) {
    let fault = tokio::select! {
        fault = converse(stream, &seat, &service) => fault,
        phase = service.server().overdue(&seat) => (phase != Phase::Idle).then_some(Dropped::Slow),
        () = seat.displaced.notified() => None,
    };
    fault.into_iter().for_each(|reason| service.dropped(reason));
}

/// A client that goes away is at no fault.
async fn converse<S: Service>(
    stream: TcpStream,
    seat: &Arc<Seat>,
    service: &Arc<S>,
) -> Option<Dropped> {
    let server = service.server();
    stream.set_nodelay(true).ok()?;
    let acceptor = TlsAcceptor::from(
        server
            .tls
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone(),
    );
    let stream = match acceptor.accept(stream).await {
        Ok(stream) => stream,
        Err(error) => {
            return (error.kind() == ErrorKind::InvalidData).then_some(Dropped::Handshake);
        }
    };
    let is_certified = stream.get_ref().1.peer_certificates().is_some();
    let answer = |request| {
        Box::pin(respond(
            request,
            is_certified,
            seat.clone(),
            service.clone(),
        ))
    };
    let io = TokioIo::new(Watched {
        stream,
        seat: seat.clone(),
    });
    let mut connection = http1::Builder::new()
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(io, hyper::service::service_fn(answer));

    let ended = tokio::select! {
        ended = std::future::poll_fn(|context| connection.poll_without_shutdown(context)) => ended,
        () = server.stopped() => {
            std::pin::Pin::new(&mut connection).graceful_shutdown();
            std::future::poll_fn(|context| connection.poll_without_shutdown(context)).await
        }
    };
    let is_malformed = ended.is_err_and(|error| error.is_parse());
    if is_malformed {
        service.dropped(Dropped::Malformed);
    }
    let may_be_sending = is_malformed || !server.is_stopping();
    let mut stream = connection.into_parts().io.into_inner().stream;
    let close = async {
        if stream.shutdown().await.is_ok() && may_be_sending {
            _ = tokio::io::copy(stream.get_mut().0, &mut tokio::io::sink()).await;
        }
    };
    _ = tokio::time::timeout(LINGER, close).await;
    None
}

async fn respond<S: Service>(
    request: hyper::Request<Incoming>,
    is_certified: bool,
    seat: Arc<Seat>,
    service: Arc<S>,
) -> Result<hyper::Response<Full<hyper::body::Bytes>>, Infallible> {
    let (head, body) = request.into_parts();
    let response = match service.server().requests.read(body).await {
        Ok(body) => {
            seat.enter(Phase::Working);
            service
                .answer(Request::from_parts(head, body), is_certified)
                .await
        }
        Err(error) => {
            let is_large = error.kind() == ErrorKind::FileTooLarge;
            service.dropped(if is_large {
                Dropped::TooLarge
            } else {
                Dropped::Malformed
            });
            let mut refusal = super::text(if is_large { 413 } else { 400 }, error);
            refusal.headers_mut().insert(
                "connection",
                hyper::header::HeaderValue::from_static("close"),
            );
            refusal
        }
    };
    seat.enter(Phase::Sending);
    Ok(response.map(Full::new))
}
