//! The patchers that the command line names, and how each one is called.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::program;
use super::protocol::{Failure, Hook};
use crate::capi::model::Patch;
use crate::value::Value;

/// The patchers of one run, by the name of the patch that each one implements.
#[derive(Default)]
pub struct PatcherRegistry(pub BTreeMap<String, Patcher>);

impl PatcherRegistry {
    pub fn get(&self, patch_name: &str) -> Option<&Patcher> {
        self.0.get(patch_name)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The way in which a patcher is reached.
pub enum Transport {
    /// A shell command, which is run once for each call.
    Program(String),
    #[cfg_attr(not(feature = "proxy"), allow(dead_code))]
    Server(Box<dyn Extension>),
}

/// A running Runtime SDK extension. The `http` module implements this, so that the analysis does
/// not depend on an HTTP client.
pub trait Extension: Send + Sync {
    fn call(
        &self,
        hook: Hook,
        handler: &str,
        request: String,
        deadline: Instant,
    ) -> Result<Value, Failure>;
}

/// A program or server that implements one external patch.
pub struct Patcher {
    transport: Transport,
    timeout: Duration,
    /// Set by the first call that times out. The patcher is not called again, because a fleet
    /// would otherwise wait for one timeout per Cluster.
    first_timeout: OnceLock<Failure>,
}

impl Patcher {
    pub fn new(transport: Transport, timeout: Duration) -> Patcher {
        Patcher {
            transport,
            timeout,
            first_timeout: OnceLock::new(),
        }
    }

    /// Sends a request to one hook of `patch`, and returns the answer if its status is `Success`.
    pub fn call(&self, patch: &Patch, hook: Hook, request: String) -> Result<Value, Failure> {
        if let Some(failure) = self.first_timeout.get() {
            return Err(failure.clone());
        }

        let deadline = Instant::now() + self.timeout;
        let answer = match &self.transport {
            Transport::Program(command) => program::run(command, hook, request, deadline),
            Transport::Server(extension) => {
                let handler = hook.handler(patch).unwrap_or_default();
                extension.call(hook, handler, request, deadline)
            }
        };

        if let Err(Failure::TimedOut { .. }) = answer {
            // A transport knows only the deadline, so the length of the timeout is added here.
            let failure = self.first_timeout.get_or_init(|| Failure::TimedOut {
                hook,
                timeout: Some(self.timeout),
            });
            return Err(failure.clone());
        }
        answer
    }
}
