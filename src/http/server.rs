//! An HTTPS server in which every wait for a client has a deadline.

use std::convert::Infallible;
use std::future::poll_fn;
use std::io::ErrorKind;
use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::StatusCode;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONNECTION, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use rustls::ServerConfig;
use tokio::io::{AsyncWriteExt, copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, sleep_until, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::body::{BodyError, MemoryBudget};
use super::connections::{Activity, Admission, Connection, Connections, Phase, TrackedStream};
use super::message::{Request, Response, text_response};

/// This is longer than the 90 seconds for which Go's clients keep an idle connection, so that they
/// are the ones to close it.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// For how long the rest of a rejected request is still read. Closing a socket with unread data
/// resets the connection, which can destroy the response on its way.
const LINGER_TIMEOUT: Duration = Duration::from_secs(1);
const ACCEPT_RETRY_PAUSE: Duration = Duration::from_millis(50);
/// The size of hyper's buffer for each connection, which also limits the headers of a request.
const BUFFER_BYTES: usize = 32 << 10;

/// The application behind a [`Server`].
pub trait Service: Send + Sync + 'static {
    fn server(&self) -> &Server;

    fn handle(
        self: Arc<Self>,
        request: Request,
        client: ClientAuth,
    ) -> impl Future<Output = Response> + Send;

    /// Is called when the server has ended a connection, for logs and metrics.
    fn connection_dropped(&self, reason: DropReason);
}

/// Whether a client has presented a trusted certificate.
#[derive(Clone, Copy, PartialEq)]
pub enum ClientAuth {
    Authenticated,
    Anonymous,
}

/// The reason why the server ended a connection.
#[derive(Clone, Copy)]
pub enum DropReason {
    TooManyConnections,
    SlowClient,
    HandshakeFailed,
    MalformedRequest,
    BodyTooLarge,
}

/// The state that all connections of a server share.
pub struct Server {
    tls: RwLock<Arc<ServerConfig>>,
    connections: Connections,
    /// How long a client may take to send a request, and again to read the response.
    client_timeout: Duration,
    request_budget: MemoryBudget,
    stopping: watch::Sender<bool>,
}

impl Server {
    pub fn new(tls: Arc<ServerConfig>, max_connections: usize, client_timeout: Duration) -> Server {
        Server {
            tls: RwLock::new(tls),
            connections: Connections::new(max_connections),
            client_timeout,
            request_budget: MemoryBudget::default(),
            stopping: watch::Sender::new(false),
        }
    }

    /// Changes the certificates for new connections. Open connections continue.
    pub fn replace_tls(&self, tls: Arc<ServerConfig>) {
        *self.tls.write().unwrap_or_else(PoisonError::into_inner) = tls;
    }

    pub fn connection_count(&self) -> usize {
        self.connections.count()
    }

    /// Starts a graceful shutdown.
    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    pub fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }

    fn tls_acceptor(&self) -> TlsAcceptor {
        let tls = self.tls.read().unwrap_or_else(PoisonError::into_inner);
        TlsAcceptor::from(Arc::clone(&tls))
    }

    async fn wait_for_stop(&self) {
        let mut receiver = self.stopping.subscribe();
        // This fails only without a sender, and `self` holds the sender.
        let _ = receiver.wait_for(|is_stopping| *is_stopping).await;
    }

    /// Returns when the client has kept the server waiting too long, with the phase it was in.
    async fn wait_for_timeout(&self, connection: &Connection) -> Phase {
        loop {
            let Activity { phase, since } = connection.activity();
            // A change of phase does not wake this task. No later phase can time out before this.
            let next_check = Instant::now() + self.client_timeout;
            let deadline = match phase {
                Phase::Working => next_check,
                Phase::Idle => since + IDLE_TIMEOUT,
                Phase::Receiving | Phase::Sending => since + self.client_timeout,
            };
            if deadline <= Instant::now() {
                return phase;
            }
            sleep_until(deadline.min(next_check).into()).await;
        }
    }
}

/// Accepts connections until [`Server::stop`], and then waits for the requests in progress.
pub async fn serve<S: Service>(listener: TcpListener, service: Arc<S>) {
    let server = service.server();
    let mut tasks = JoinSet::new();
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            // A finished task keeps its memory until it is joined.
            Some(_) = tasks.join_next() => continue,
            () = server.wait_for_stop() => break,
        };
        let Ok((stream, _)) = accepted else {
            // The process may be out of file descriptors, and retrying at once would spin.
            sleep(ACCEPT_RETRY_PAUSE).await;
            continue;
        };

        let connection = match server.connections.admit() {
            Admission::Admitted(connection) => connection,
            Admission::AdmittedByEviction(connection) => {
                service.connection_dropped(DropReason::TooManyConnections);
                connection
            }
            Admission::Rejected => {
                service.connection_dropped(DropReason::TooManyConnections);
                continue;
            }
        };
        tasks.spawn(supervise(stream, connection, Arc::clone(&service)));
    }

    // Closing the socket makes new clients fail at once, instead of waiting in its backlog.
    drop(listener);
    tasks.join_all().await;
}

/// Serves one connection until it ends, times out or is evicted.
async fn supervise<S: Service>(stream: TcpStream, connection: Arc<Connection>, service: Arc<S>) {
    tokio::select! {
        () = serve_connection(stream, &connection, &service) => {}
        phase = service.server().wait_for_timeout(&connection) => {
            if phase != Phase::Idle {
                service.connection_dropped(DropReason::SlowClient);
            }
        }
        () = connection.evicted.notified() => {}
    }
}

async fn serve_connection<S: Service>(
    stream: TcpStream,
    connection: &Arc<Connection>,
    service: &Arc<S>,
) {
    let server = service.server();
    let Some(stream) = handshake(stream, &**service).await else {
        return;
    };
    let (_, session) = stream.get_ref();
    let client = match session.peer_certificates() {
        Some(_) => ClientAuth::Authenticated,
        None => ClientAuth::Anonymous,
    };

    let stream = TokioIo::new(TrackedStream {
        stream,
        connection: Arc::clone(connection),
    });
    let handler = service_fn(|request| {
        let connection = Arc::clone(connection);
        Box::pin(respond(request, client, connection, Arc::clone(service)))
    });
    let mut http = http1::Builder::new()
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(stream, handler);

    // hyper leaves the socket open here, so that `close` can read what is left on it.
    let result = tokio::select! {
        result = poll_fn(|context| http.poll_without_shutdown(context)) => result,
        () = server.wait_for_stop() => {
            std::pin::Pin::new(&mut http).graceful_shutdown();
            poll_fn(|context| http.poll_without_shutdown(context)).await
        }
    };
    let is_malformed = result.is_err_and(|error| error.is_parse());
    if is_malformed {
        service.connection_dropped(DropReason::MalformedRequest);
    }

    let mut stream = http.into_parts().io.into_inner().stream;
    let client_may_be_sending = is_malformed || !server.is_stopping();
    let close = async {
        stream.shutdown().await?;
        if client_may_be_sending {
            let (socket, _) = stream.get_mut();
            copy(socket, &mut sink()).await?;
        }
        std::io::Result::Ok(())
    };
    // The connection is over however this ends.
    let _ = timeout(LINGER_TIMEOUT, close).await;
}

async fn handshake(stream: TcpStream, service: &impl Service) -> Option<TlsStream<TcpStream>> {
    stream.set_nodelay(true).ok()?;
    match service.server().tls_acceptor().accept(stream).await {
        Ok(stream) => Some(stream),
        Err(error) => {
            // A client that only goes away, as a TCP probe does, is not worth a warning.
            if error.kind() == ErrorKind::InvalidData {
                service.connection_dropped(DropReason::HandshakeFailed);
            }
            None
        }
    }
}

/// Reads the body of one request, and lets the service answer it.
async fn respond<S: Service>(
    request: hyper::Request<Incoming>,
    client: ClientAuth,
    connection: Arc<Connection>,
    service: Arc<S>,
) -> Result<hyper::Response<Full<Bytes>>, Infallible> {
    let (head, body) = request.into_parts();
    let response = match service.server().request_budget.read(body).await {
        Ok(body) => {
            connection.enter(Phase::Working);
            let request = Request::from_parts(head, body);
            service.handle(request, client).await
        }
        Err(error) => reject_body(&error, &*service),
    };

    connection.enter(Phase::Sending);
    Ok(response.map(Full::new))
}

fn reject_body(error: &BodyError, service: &impl Service) -> Response {
    let (reason, status) = match error {
        BodyError::TooLarge => (DropReason::BodyTooLarge, StatusCode::PAYLOAD_TOO_LARGE),
        _ => (DropReason::MalformedRequest, StatusCode::BAD_REQUEST),
    };
    service.connection_dropped(reason);

    // The rest of the body is unread, so the connection cannot carry another request.
    let mut response = text_response(status, error);
    let close = HeaderValue::from_static("close");
    response.headers_mut().insert(CONNECTION, close);
    response
}
