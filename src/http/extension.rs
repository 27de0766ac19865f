//! Calls the handlers of an extension, as the Runtime SDK's client does.

use std::io;
use std::sync::LazyLock;
use std::time::Instant;

use tokio::runtime::{Builder, Runtime};

use super::Client;
use crate::capi::patcher::Extension;
use crate::capi::patcher::protocol::{API_VERSION, Failure, Hook, is_plain_segment};
use crate::value::Value;

impl Client {
    pub async fn call_hook(
        &self,
        hook: Hook,
        handler: &str,
        body: String,
        deadline: Instant,
    ) -> Result<Value, Failure> {
        let path = format!("/{API_VERSION}/{}/{handler}", hook.name()).to_lowercase();
        let request = hyper::Request::post(&path)
            .header("content-type", "application/json")
            .body(body.into());
        let Some(request) = request.ok().filter(|_| is_plain_segment(handler)) else {
            return Err(Failure::Broken(format!(
                "cannot have a handler named `{handler}`"
            )));
        };
        match self.send(&request, deadline).await {
            Ok(response) if response.status() == 200 => hook.read_answer(response.body()),
            Ok(response) => Err(Failure::Broken(format!(
                "answers {path} with HTTP status {}",
                response.status().as_u16()
            ))),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => Err(hook.timed_out()),
            Err(error) => Err(Failure::Broken(format!(
                "gives no answer at {}: {error}",
                self.url
            ))),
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
        static RUNTIME: LazyLock<io::Result<Runtime>> = LazyLock::new(|| {
            Builder::new_multi_thread()
                .worker_threads(1)
                .enable_all()
                .build()
        });
        let runtime = RUNTIME
            .as_ref()
            .map_err(|error| Failure::Broken(format!("cannot be called: {error}")))?;
        runtime.block_on(self.call_hook(hook, handler, request, deadline))
    }
}
