//! What the proxy does with one request. Nothing here may put a variable's value into a log line or a message.

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hyper::body::Bytes;

use super::metrics::Metrics;
use super::route::{self, Call, Route};
use super::{Mode, Proxy, Tags};
use crate::capi::patcher::filter::{self, Stray};
use crate::http::server::{Dropped, Server, Service};
use crate::http::{self, Request, Response};
use crate::limits;
use crate::text::wording;

/// In audit mode, the search for tags may hold up a request no longer than this.
const AUDIT_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Filtered {
    pub body: Bytes,
    pub strays: Vec<Stray>,
    pub cluster: String,
    /// The variables that have left the request's own list.
    pub withheld: Vec<String>,
}

impl Service for Proxy {
    async fn answer(self: Arc<Self>, request: Request, is_certified: bool) -> Response {
        let (started, target) = (Instant::now(), request.uri().to_string());
        let deadline = started + self.options.timeout;
        let response = match (route::of(&target), request.method().as_str()) {
            (Some(Route::Health), "GET") if self.server.is_stopping() => {
                return http::text(503, "stopping");
            }
            (Some(Route::Health), "GET") => return http::text(200, "ok"),
            (Some(Route::Metrics), "GET") => {
                return http::response(
                    200,
                    Metrics::MEDIA_TYPE,
                    self.metrics.to_text(self.server.connections.count()),
                );
            }
            _ if self.options.server_files.client_ca.is_some() && !is_certified => {
                return http::text(403, "a client certificate is needed");
            }
            (Some(Route::Filtered(call)), "POST") => {
                self.filter_and_forward(&call, request, deadline).await
            }
            (Some(Route::Passed), "POST") => {
                self.metrics.requests.count("passed");
                self.forward(&request, deadline).await
            }
            (Some(_), _) => {
                return http::text(
                    405,
                    "hooks take POST; /healthz, /readyz and /metrics take GET",
                );
            }
            (None, _) => return http::text(404, "this is not the path of a hook"),
        };
        self.metrics
            .durations
            .observe(started.elapsed().as_secs_f64());
        response
    }

    fn server(&self) -> &Server {
        &self.server
    }

    fn dropped(&self, reason: Dropped) {
        let (label, why) = match reason {
            Dropped::OverCap => ("over_cap", "there are too many"),
            Dropped::Slow => ("slow", "the client is too slow"),
            Dropped::Handshake => ("handshake", "the TLS handshake failed"),
            Dropped::Malformed => ("malformed", "the request is not valid HTTP/1.1"),
            Dropped::TooLarge => ("too_large", "the body is too large"),
        };
        self.metrics.dropped.count(label);
        self.log
            .say_seldom(format!("warning: dropped a connection: {why}"));
    }
}

impl Proxy {
    async fn filter_and_forward(
        self: &Arc<Self>,
        call: &Call<'_>,
        mut request: Request,
        deadline: Instant,
    ) -> Response {
        let (mode, title) = (
            self.options.mode,
            format!("{} `{}`", call.hook.name(), call.handler),
        );
        let failure = |message: String| {
            http::response(
                200,
                "application/json",
                call.hook
                    .failure_response(&format!("varscope {message}"))
                    .to_string(),
            )
        };
        let tags_deadline = if mode == Mode::Audit {
            Instant::now() + AUDIT_WAIT
        } else {
            deadline
        };
        let filtered = match self.filter(call, request.body(), tags_deadline).await {
            Ok(filtered) => filtered,
            Err(cause) => {
                self.metrics.requests.count("undecided");
                // A cause may name an object whose name is generated.
                let topic = format!("{title} {}", cause.split('/').next().unwrap_or_default());
                let topic = if cause.starts_with("class `") {
                    cause.clone()
                } else {
                    topic
                };
                if mode == Mode::Audit {
                    self.log
                        .say_seldom_about(topic, format!("warning: {title}: would fail: {cause}"));
                    return self.forward(&request, deadline).await;
                }
                self.log
                    .say_seldom_about(topic, format!("error: {title}: failed: {cause}"));
                return failure(format!("cannot filter the request: {cause}"));
            }
        };
        let Filtered {
            strays,
            cluster,
            withheld,
            ..
        } = &filtered;
        self.metrics.requests.count(if strays.is_empty() {
            "in_scope"
        } else {
            "out_of_scope"
        });
        let action = match mode {
            Mode::Audit => "would drop or refuse",
            Mode::Drop => "dropped",
            Mode::Enforce => "refused",
        };
        for stray in strays {
            let line =
                format!("warning: {title}: {action} an override of Cluster {cluster}: {stray}");
            self.log.say_seldom_about(
                format!("{title} {cluster} {} {}", stray.variable, stray.place),
                line,
            );
        }
        match mode {
            Mode::Audit => {
                if !withheld.is_empty() {
                    let names = wording::list(withheld);
                    self.log.say_seldom(format!(
                        "info: {title}: would take {names} out of the request's own variables"
                    ));
                }
                let answer = self.forward(&request, deadline).await;
                self.compare_later(title, request, filtered, &answer);
                answer
            }
            Mode::Enforce if !strays.is_empty() => failure(filter::refusal(strays).to_string()),
            Mode::Drop | Mode::Enforce => {
                *request.body_mut() = filtered.body;
                self.forward(&request, deadline).await
            }
        }
    }

    async fn filter(
        &self,
        call: &Call<'_>,
        body: &[u8],
        deadline: Instant,
    ) -> Result<Filtered, String> {
        if !call.is_known_version {
            return Err("this version of the hook is not known".to_owned());
        }
        let text = str::from_utf8(body).map_err(|_| "the request is not UTF-8")?;
        let mut request = filter::Request::parse(text).map_err(|error| error.to_string())?;
        let allowance = match &self.tags {
            Tags::Classes(classes) => super::current(classes).allowance(call, &request)?,
            Tags::Discovered(discovered) => {
                let allowance = discovered
                    .allowance(&self.upstream, &request, deadline)
                    .await?;
                if allowance.scopes.is_empty() {
                    self.log.say_seldom(
                        "warning: the extension's variables have no tags, so nothing is filtered"
                            .to_owned(),
                    );
                }
                allowance
            }
        };
        let is_withheld = |name: &&str| {
            allowance
                .scopes
                .get(*name)
                .is_some_and(|scope| !scope.is_cluster_wide())
        };
        let withheld: Vec<String> = request
            .variable_names()
            .filter(is_withheld)
            .map(str::to_owned)
            .collect();
        let strays = allowance
            .apply_within(&mut request, limits::MESSAGE_BYTES as usize)
            .map_err(|it| it.to_string())?;
        let is_named = !strays.is_empty() || self.options.mode == Mode::Audit;
        let cluster = is_named
            .then(|| request.cluster())
            .flatten()
            .unwrap_or_else(|| "?".to_owned());
        let body = self
            .filtered
            .make(request.json_length(), || request.to_json().into_bytes())
            .await;
        Ok(Filtered {
            body: body.map_err(|error| format!("once filtered, {error}"))?,
            strays,
            cluster,
            withheld,
        })
    }

    /// An extension that does not answer gives an HTTP error, as it would without the proxy, so that the controller
    /// applies its `failurePolicy`.
    async fn forward(&self, request: &Request, deadline: Instant) -> Response {
        self.upstream
            .send(request, deadline)
            .await
            .unwrap_or_else(|error| {
                let (status, reason) = if error.kind() == ErrorKind::TimedOut {
                    (504, "timeout")
                } else {
                    (502, "error")
                };
                let message = format!(
                    "the extension at {} gives no answer: {error}",
                    self.upstream.url
                );
                self.metrics.upstream_failures.count(reason);
                self.log.say_seldom(format!("error: {message}"));
                http::text(status, message)
            })
    }
}
