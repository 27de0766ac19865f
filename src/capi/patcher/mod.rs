//! Runs external patches through the programs and servers that the command line names. Nothing in an input file can
//! name one.

mod defined;
mod discover;
pub mod filter;
pub mod probe;
mod program;
pub mod protocol;
mod request;
pub mod response;
mod runner;

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

pub use defined::Defined;
pub use discover::attach;
pub use request::{HookRequest, Variables};
pub use runner::Runner;

use super::model::Patch;
use crate::value::Value;
use protocol::{Failure, Hook};

pub enum Transport {
    /// A command for the shell.
    Program(String),
    Server(Box<dyn Extension>),
}

/// A running extension.
pub trait Extension: Send + Sync {
    fn call(
        &self,
        hook: Hook,
        handler: &str,
        request: String,
        deadline: Instant,
    ) -> Result<Value, Failure>;
}

pub struct Patcher {
    transport: Transport,
    timeout: Duration,
    /// Once it has hung it is not called again, or a fleet would wait out one timeout for each Cluster.
    hung: OnceLock<Failure>,
}

impl Patcher {
    pub fn new(transport: Transport, timeout: Duration) -> Patcher {
        Patcher {
            transport,
            timeout,
            hung: OnceLock::new(),
        }
    }

    pub fn call(&self, patch: &Patch, hook: Hook, request: String) -> Result<Value, Failure> {
        if let Some(failure) = self.hung.get() {
            return Err(failure.clone());
        }
        let deadline = Instant::now() + self.timeout;
        let handler = patch
            .external
            .as_ref()
            .and_then(|external| hook.handler(external))
            .unwrap_or_default();
        let answer = match &self.transport {
            Transport::Program(command) => program::run(command, hook, request, deadline),
            Transport::Server(extension) => extension.call(hook, handler, request, deadline),
        };
        if let Err(Failure::TimedOut(text)) = answer {
            let failure =
                || Failure::TimedOut(format!("{text} of {} s", self.timeout.as_secs_f64()));
            return Err(self.hung.get_or_init(failure).clone());
        }
        answer
    }
}

/// The patchers, by the name of their patch.
#[derive(Default)]
pub struct Registry(pub BTreeMap<String, Patcher>);

impl Registry {
    pub fn get(&self, patch: &str) -> Option<&Patcher> {
        self.0.get(patch)
    }
}
