//! Answers one request, as its route and the proxy's mode require.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper::StatusCode;

use super::error::RequestError;
use super::filtering::FilteredBody;
use super::metrics::{self, UpstreamFailure, Verdict};
use super::options::Mode;
use super::route::{Call, Route};
use super::state::Proxy;
use crate::capi::patcher::filter;
use crate::http::server::{ClientAuth, DropReason, Server, Service};
use crate::http::{Request, Response, SendError, response, text_response};
use crate::text::wording;

/// In audit mode, the search for tags may delay a request by no more than this.
const AUDIT_TAGS_TIMEOUT: Duration = Duration::from_secs(1);

impl Service for Proxy {
    fn server(&self) -> &Server {
        &self.server
    }

    async fn handle(self: Arc<Self>, request: Request, client: ClientAuth) -> Response {
        let started = Instant::now();
        let target = request.uri().to_string();
        let route = Route::parse(&target);
        let method = request.method().as_str();

        // The kubelet and Prometheus have no client certificate.
        match (&route, method) {
            (Some(Route::Health), "GET") => return self.health_response(),
            (Some(Route::Metrics), "GET") => return self.metrics_response(),
            _ => {}
        }
        if self.options.server_files.client_ca.is_some() && client == ClientAuth::Anonymous {
            return text_response(StatusCode::FORBIDDEN, "a client certificate is required");
        }

        let deadline = started + self.options.upstream_timeout;
        let response = match (route, method) {
            (Some(Route::Filter(call)), "POST") => {
                self.filter_and_forward(&call, request, deadline).await
            }
            (Some(Route::PassThrough), "POST") => {
                self.metrics.requests.count(Verdict::Passed);
                self.forward(&request, deadline).await
            }
            (Some(_), _) => {
                let message = "use POST for hooks, and GET for /healthz, /readyz and /metrics";
                return text_response(StatusCode::METHOD_NOT_ALLOWED, message);
            }
            (None, _) => {
                return text_response(StatusCode::NOT_FOUND, "this is not the path of a hook");
            }
        };

        let seconds = started.elapsed().as_secs_f64();
        self.metrics.request_duration.observe(seconds);
        response
    }

    fn connection_dropped(&self, reason: DropReason) {
        let explanation = match reason {
            DropReason::TooManyConnections => "too many connections are open",
            DropReason::SlowClient => "the client is too slow",
            DropReason::HandshakeFailed => "the TLS handshake failed",
            DropReason::MalformedRequest => "the request is not valid HTTP/1.1",
            DropReason::BodyTooLarge => "the body is too large",
        };
        self.metrics.dropped_connections.count(reason);
        self.log
            .write_throttled(format!("warning: dropped a connection: {explanation}"));
    }
}

impl Proxy {
    fn health_response(&self) -> Response {
        if self.server.is_stopping() {
            return text_response(StatusCode::SERVICE_UNAVAILABLE, "stopping");
        }
        text_response(StatusCode::OK, "ok")
    }

    fn metrics_response(&self) -> Response {
        let body = self.metrics.to_text(self.server.connection_count());
        response(StatusCode::OK, metrics::MEDIA_TYPE, body)
    }

    async fn filter_and_forward(
        self: &Arc<Self>,
        call: &Call<'_>,
        mut request: Request,
        deadline: Instant,
    ) -> Response {
        let mode = self.options.mode;
        let tags_deadline = match mode {
            Mode::Audit => Instant::now() + AUDIT_TAGS_TIMEOUT,
            Mode::Drop | Mode::Enforce => deadline,
        };
        let filtered = match self.filter(call, request.body(), tags_deadline).await {
            Ok(filtered) => filtered,
            Err(error) => return self.handle_error(call, &request, error, deadline).await,
        };
        self.report(call, &filtered);

        if mode == Mode::Audit {
            let answer = self.forward(&request, deadline).await;
            self.compare_in_background(call, request, filtered, &answer);
            return answer;
        }
        if mode == Mode::Enforce
            && let Err(error) = filter::require_in_scope(&filtered.dropped)
        {
            return failure_response(call, &error.to_string());
        }

        *request.body_mut() = filtered.body;
        self.forward(&request, deadline).await
    }

    /// Answers a request that cannot be filtered. Only audit mode sends it to the extension.
    async fn handle_error(
        &self,
        call: &Call<'_>,
        request: &Request,
        error: RequestError,
        deadline: Instant,
    ) -> Response {
        self.metrics.requests.count(Verdict::Undecided);
        let key = format!("{call} {}", error.log_key());

        if self.options.mode == Mode::Audit {
            let line = format!("warning: {call}: would fail: {error}");
            self.log.write_throttled_by(key, line);
            return self.forward(request, deadline).await;
        }

        let line = format!("error: {call}: failed: {error}");
        self.log.write_throttled_by(key, line);

        let message = format!("cannot filter the request: {error}");
        match error.outage() {
            Some(failure) => self.gateway_error(failure, &message),
            None => failure_response(call, &message),
        }
    }

    /// Counts and logs what filtering has found.
    fn report(&self, call: &Call, filtered: &FilteredBody) {
        if filtered.dropped.is_empty() {
            self.metrics.requests.count(Verdict::InScope);
        } else {
            self.metrics.requests.count(Verdict::OutOfScope);
        }

        let cluster = &filtered.cluster;
        let action = match self.options.mode {
            Mode::Audit => "would drop or refuse",
            Mode::Drop => "dropped",
            Mode::Enforce => "refused",
        };
        for dropped in &filtered.dropped {
            // The key omits the holder, whose generated name can differ on every reconcile.
            self.log.write_throttled_by(
                format!("{call} {cluster} {} {}", dropped.variable, dropped.place),
                format!("warning: {call}: {action} an override of Cluster {cluster}: {dropped}"),
            );
        }

        if self.options.mode == Mode::Audit && !filtered.moved_variables.is_empty() {
            let names = wording::list(&filtered.moved_variables);
            self.log.write_throttled(format!(
                "info: {call}: would take {names} out of the request's top-level variables"
            ));
        }
    }

    /// Sends a request to the extension, and returns its response.
    async fn forward(&self, request: &Request, deadline: Instant) -> Response {
        let error = match self.upstream.send(request, deadline).await {
            Ok(response) => return response,
            Err(error) => error,
        };

        let failure = match error {
            SendError::TimedOut => UpstreamFailure::Timeout,
            SendError::Failed(_) => UpstreamFailure::Error,
        };
        let url = &self.upstream.url;
        let message = format!("the extension at {url} gives no answer: {error}");
        self.log.write_throttled(format!("error: {message}"));
        self.gateway_error(failure, &message)
    }

    /// Builds the response for an extension that is down. On an HTTP error the controller applies
    /// the handler's `failurePolicy`, as it would without the proxy.
    fn gateway_error(&self, failure: UpstreamFailure, message: &str) -> Response {
        self.metrics.upstream_failures.count(failure);
        let status = match failure {
            UpstreamFailure::Timeout => StatusCode::GATEWAY_TIMEOUT,
            UpstreamFailure::Error => StatusCode::BAD_GATEWAY,
        };
        text_response(status, message)
    }
}

/// Builds an answer with the status `Failure`, which `failurePolicy: Ignore` does not hide.
fn failure_response(call: &Call, message: &str) -> Response {
    let answer = call.hook.failure_response(&format!("varscope {message}"));
    response(StatusCode::OK, "application/json", answer.to_string())
}
