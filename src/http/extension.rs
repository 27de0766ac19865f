//! Calls the handlers of an extension over HTTPS, as the Runtime SDK's client does.

use std::io;
use std::sync::{Arc, LazyLock};
use std::time::Instant;

use hyper::StatusCode;
use hyper::header::CONTENT_TYPE;
use tokio::runtime::{Builder, Runtime};

use super::client::{Client, SendError};
use crate::capi::patcher::Extension;
use crate::capi::patcher::protocol::{API_VERSION, Failure, Hook, is_plain_segment};
use crate::value::Value;

/// Runs the calls of commands other than `proxy`, which are not async. The one thread keeps idle
/// connections working between calls.
static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread()
        .worker_threads(1)
        .enable_all()
        .build()
});

impl Client {
    /// Posts a request to a handler, and returns the answer if its status is `Success`.
    pub async fn call_hook(
        &self,
        hook: Hook,
        handler: &str,
        body: String,
        deadline: Instant,
    ) -> Result<Value, Failure> {
        // The name comes from a class, which must not be able to steer the call to another path.
        let invalid_handler = || Failure::InvalidHandler {
            handler: handler.to_owned(),
        };
        if !is_plain_segment(handler) {
            return Err(invalid_handler());
        }

        let path = format!("/{API_VERSION}/{hook}/{handler}").to_lowercase();
        let request = hyper::Request::post(&path)
            .header(CONTENT_TYPE, "application/json")
            .body(body.into())
            .map_err(|_| invalid_handler())?;

        match self.send(&request, deadline).await {
            Ok(response) if response.status() == StatusCode::OK => {
                hook.read_answer(response.body())
            }
            Ok(response) => Err(Failure::HttpStatus {
                path,
                status: response.status().as_u16(),
            }),
            Err(SendError::TimedOut) => Err(hook.timed_out()),
            Err(error) => Err(Failure::Unreachable {
                url: self.url.to_string(),
                cause: Arc::new(io::Error::other(error)),
            }),
        }
    }
}

impl Extension for Client {
    fn call(
        &self,
        hook: Hook,
        handler: &str,
        request: String,
        deadline: Instant,
    ) -> Result<Value, Failure> {
        let runtime = RUNTIME.as_ref().map_err(Failure::NoRuntime)?;
        runtime.block_on(self.call_hook(hook, handler, request, deadline))
    }
}
