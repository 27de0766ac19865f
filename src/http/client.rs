//! Calls one HTTPS server over connections that are kept. It follows no redirect and obeys no proxy variable, so a
//! request goes only where the command line says.

use std::error::Error;
use std::io::{self, ErrorKind};
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::{HeaderMap, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::{self, connect::HttpConnector};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use rustls::ClientConfig;

use super::body::Budget;
use super::{Request, Response};

/// Shorter than the 90 seconds after which Go's servers commonly close a connection.
const LONGEST_IDLE: Duration = Duration::from_secs(60);
const RETRY_PAUSE: Duration = Duration::from_millis(50);
/// So that a request which crashes the server is not sent to it over and over.
const MAX_SENDS: usize = 3;
/// These describe one connection, so they are never passed on.
const HOP_HEADERS: [&str; 11] = [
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

/// `https://HOST[:PORT][/PATH]`, without a final slash.
#[derive(Clone, Debug)]
pub struct Url(String);

impl std::str::FromStr for Url {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Url, &'static str> {
        if !text.starts_with("https://") {
            return Err("the URL must start with `https://`");
        }
        if text.contains(['?', '#', '@']) {
            return Err("the URL must have only a host, a port and a path");
        }
        let uri: Uri = text.parse().map_err(|_| "the URL has no valid host")?;
        let (host, authority) = uri
            .host()
            .zip(uri.authority())
            .filter(|(host, _)| !host.is_empty())
            .ok_or("the URL has no valid host")?;
        if authority.as_str() != host && uri.port().is_none() {
            return Err("the URL's port is not a number up to 65535");
        }
        Ok(Url(text.trim_end_matches('/').to_owned()))
    }
}

impl std::fmt::Display for Url {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&self.0)
    }
}

type Pool = legacy::Client<HttpsConnector<HttpConnector>, Full<Bytes>>;

pub struct Client {
    pub url: Url,
    /// For how long a server that refuses or drops connections is tried again.
    patience: Duration,
    pool: RwLock<Pool>,
    answers: Budget,
}

fn pool(tls: ClientConfig) -> Pool {
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    let connector = HttpsConnectorBuilder::new()
        .with_tls_config(tls)
        .https_only()
        .enable_http1()
        .wrap_connector(tcp);
    legacy::Client::builder(TokioExecutor::new())
        .pool_timer(TokioTimer::new())
        .pool_idle_timeout(LONGEST_IDLE)
        .build(connector)
}

impl Client {
    pub fn new(url: Url, tls: ClientConfig, patience: Duration) -> Client {
        Client {
            url,
            patience,
            pool: RwLock::new(pool(tls)),
            answers: Budget::default(),
        }
    }

    pub fn replace_tls(&self, tls: ClientConfig) {
        *self.pool.write().unwrap_or_else(PoisonError::into_inner) = pool(tls);
    }

    /// The request may be sent again if its connection breaks, so it must be idempotent.
    pub async fn send(&self, request: &Request, deadline: Instant) -> io::Result<Response> {
        tokio::time::timeout_at(deadline.into(), self.persist(request))
            .await
            .map_err(|_| ErrorKind::TimedOut)?
    }

    async fn persist(&self, request: &Request) -> io::Result<Response> {
        let (last_try, mut sends) = (Instant::now() + self.patience, 0);
        loop {
            let error = match self.exchange(request).await {
                Ok(response) => return Ok(response),
                Err(error) => error,
            };
            let was_sent = !error
                .downcast_ref::<legacy::Error>()
                .is_some_and(legacy::Error::is_connect);
            sends += usize::from(was_sent);
            // A kept connection may have been closed just now, which is worth one more try at any time.
            let may_retry =
                (was_sent && sends == 1) || (sends < MAX_SENDS && Instant::now() < last_try);
            if !may_retry || !causes(&*error).any(is_lost_connection) {
                return Err(io::Error::other(
                    causes(&*error)
                        .last()
                        .map(ToString::to_string)
                        .unwrap_or_default(),
                ));
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }

    async fn exchange(&self, request: &Request) -> Result<Response, Box<dyn Error + Send + Sync>> {
        let mut outgoing = request.clone().map(Full::new);
        *outgoing.uri_mut() = format!(
            "{}{}",
            self.url,
            request.uri().path_and_query().map_or("/", |it| it.as_str())
        )
        .parse()?;
        *outgoing.version_mut() = hyper::Version::HTTP_11;
        drop_hop_headers(outgoing.headers_mut());
        // hyper leaves this out for an empty body, and some servers then refuse a POST.
        outgoing
            .headers_mut()
            .insert("content-length", request.body().len().into());
        let answer = self
            .pool
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .request(outgoing);
        let (mut head, body) = answer.await?.into_parts();
        head.version = hyper::Version::HTTP_11;
        drop_hop_headers(&mut head.headers);
        Ok(Response::from_parts(head, self.answers.read(body).await?))
    }
}

fn drop_hop_headers(headers: &mut HeaderMap) {
    HOP_HEADERS
        .iter()
        .for_each(|name| _ = headers.remove(*name));
}

/// The error, and then what caused each.
fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(Some(error), |&error| {
        match error.downcast_ref::<io::Error>() {
            Some(wrapper) => wrapper.get_ref().map(|inner| inner as _),
            None => error.source(),
        }
    })
}

fn is_lost_connection(error: &(dyn Error + 'static)) -> bool {
    use ErrorKind::{
        BrokenPipe, ConnectionAborted, ConnectionRefused, ConnectionReset, UnexpectedEof,
    };
    let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
    matches!(
        kind,
        Some(BrokenPipe | ConnectionAborted | ConnectionRefused | ConnectionReset | UnexpectedEof)
    ) || error
        .downcast_ref::<hyper::Error>()
        .is_some_and(|it| it.is_incomplete_message() || it.is_canceled() || it.is_closed())
}
