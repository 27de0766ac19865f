//! `varscope proxy`: an HTTPS server between the topology controller and an extension, which
//! filters what the extension is sent.
//!
//! `lifecycle` starts and stops it, and `reload` keeps its certificates and classes current. A
//! request enters in `service`, is classified by `route` and filtered by `filtering`, with tags
//! from `class_tags` or `discovered_tags`.
//!
//! Variables can hold secrets, so nothing here may put a value into a log line or a message.

mod audit;
mod class_tags;
mod discovered_tags;
mod error;
mod filtering;
mod lifecycle;
mod log;
mod metrics;
mod options;
mod reload;
mod route;
mod service;
mod state;
mod watch;

pub use lifecycle::run;
pub use options::{Mode, Options};
