//! An HTTPS client for one extension, which keeps its connections open and retries lost ones.
//!
//! It follows no redirect and ignores `HTTPS_PROXY`, so a request goes only where the command line
//! says.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::CONTENT_LENGTH;
use hyper::http::uri::PathAndQuery;
use hyper::{HeaderMap, Version};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::{self, ResponseFuture};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::ClientConfig;
use tokio::time::{sleep, timeout_at};

use super::body::MemoryBudget;
use super::message::{Request, Response};
use super::url::Url;

/// This is shorter than the 90 seconds after which Go's servers commonly close a connection.
const IDLE_TIMEOUT: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_millis(50);
/// A request that crashes the server must not be sent to it over and over.
const MAX_SENDS: usize = 3;
/// These headers describe one connection, so they are never passed on.
const HOP_BY_HOP_HEADERS: [&str; 11] = [
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

type ConnectionPool = legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>;
type BoxError = Box<dyn Error + Send + Sync>;

/// The reason why a request got no response.
#[derive(Debug, thiserror::Error)]
pub enum SendError {
    #[error("timed out")]
    TimedOut,
    // hyper's own message says only "client error", so the innermost cause is shown.
    #[error("{}", root_cause(.0.as_ref()))]
    Failed(BoxError),
}

/// A client for the server at one URL.
pub struct Client {
    pub url: Url,
    /// For how long a server that refuses or drops connections is tried again.
    retry_period: Duration,
    pool: RwLock<ConnectionPool>,
    response_budget: MemoryBudget,
}

impl Client {
    pub fn new(url: Url, tls: ClientConfig, retry_period: Duration) -> Client {
        Client {
            url,
            retry_period,
            pool: RwLock::new(new_pool(tls)),
            response_budget: MemoryBudget::default(),
        }
    }

    /// Makes later requests use new connections, with other certificates.
    pub fn replace_tls(&self, tls: ClientConfig) {
        *self.pool.write().unwrap_or_else(PoisonError::into_inner) = new_pool(tls);
    }

    /// Sends a request to its path below the client's URL. The request must be idempotent, because
    /// it is sent again if its connection breaks.
    pub async fn send(&self, request: &Request, deadline: Instant) -> Result<Response, SendError> {
        match timeout_at(deadline.into(), self.send_with_retries(request)).await {
            Ok(result) => result.map_err(SendError::Failed),
            Err(_) => Err(SendError::TimedOut),
        }
    }

    async fn send_with_retries(&self, request: &Request) -> Result<Response, BoxError> {
        let retry_until = Instant::now() + self.retry_period;
        let mut sends = 0;
        loop {
            let error = match self.send_once(request).await {
                Ok(response) => return Ok(response),
                Err(error) => error,
            };

            let pool_error = error.downcast_ref::<legacy::Error>();
            let was_sent = !pool_error.is_some_and(legacy::Error::is_connect);
            if was_sent {
                sends += 1;
            }

            // The server may have closed an idle connection at the moment when it was reused. That
            // deserves one more try, even without a retry period.
            let is_first_send = was_sent && sends == 1;
            let may_retry = is_first_send || (sends < MAX_SENDS && Instant::now() < retry_until);
            if !may_retry || !error_chain(&*error).any(is_lost_connection) {
                return Err(error);
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    async fn send_once(&self, request: &Request) -> Result<Response, BoxError> {
        let (mut head, body) = self.start_sending(request)?.await?.into_parts();
        head.version = Version::HTTP_11;
        remove_hop_by_hop_headers(&mut head.headers);

        let body = self.response_budget.read(body).await?;
        Ok(Response::from_parts(head, body))
    }

    fn start_sending(&self, request: &Request) -> Result<ResponseFuture, BoxError> {
        let path = request.uri().path_and_query();
        let path = path.map_or("/", PathAndQuery::as_str);

        let mut outgoing = request.clone().map(Full::new);
        *outgoing.uri_mut() = format!("{}{path}", self.url).parse()?;
        *outgoing.version_mut() = Version::HTTP_11;
        let headers = outgoing.headers_mut();
        remove_hop_by_hop_headers(headers);
        // hyper omits the length of an empty body, and some servers reject such a POST.
        headers.insert(CONTENT_LENGTH, request.body().len().into());

        let pool = self.pool.read().unwrap_or_else(PoisonError::into_inner);
        Ok(pool.request(outgoing))
    }
}

fn new_pool(tls: ClientConfig) -> ConnectionPool {
    let mut tcp = HttpConnector::new();
    // The TCP connector would otherwise reject the scheme `https`.
    tcp.enforce_http(false);
    tcp.set_nodelay(true);

    let connector = HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_only()
        .enable_http1()
        .wrap_connector(tcp);
    legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(IDLE_TIMEOUT)
        .build(connector)
}

fn remove_hop_by_hop_headers(headers: &mut HeaderMap) {
    for name in HOP_BY_HOP_HEADERS {
        headers.remove(name);
    }
}

/// Iterates over an error and its causes, from the outermost to the innermost.
fn error_chain<'a>(
    error: &'a (dyn Error + 'static),
) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| cause_of(error))
}

fn cause_of<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<io::Error>() {
        // `io::Error::source` skips the error that it wraps.
        Some(wrapper) => Some(wrapper.get_ref()?),
        None => error.source(),
    }
}

fn root_cause<'a>(error: &'a (dyn Error + 'static)) -> &'a (dyn Error + 'static) {
    error_chain(error).last().unwrap_or(error)
}

/// Whether an error is one that a restarting server causes, unlike an invalid certificate.
fn is_lost_connection(error: &(dyn Error + 'static)) -> bool {
    if let Some(error) = error.downcast_ref::<hyper::Error>() {
        return error.is_incomplete_message() || error.is_canceled() || error.is_closed();
    }
    let Some(error) = error.downcast_ref::<io::Error>() else {
        return false;
    };
    matches!(
        error.kind(),
        ErrorKind::BrokenPipe
            | ErrorKind::ConnectionAborted
            | ErrorKind::ConnectionRefused
            | ErrorKind::ConnectionReset
            | ErrorKind::UnexpectedEof
    )
}
