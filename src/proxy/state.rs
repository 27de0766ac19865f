//! The state of a running proxy, which all requests share.

use std::sync::{Arc, RwLock};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::class_tags::ClassTags;
use super::discovered_tags::DiscoveredTags;
use super::log::Log;
use super::metrics::Metrics;
use super::options::Options;
use crate::error::Result;
use crate::http::Client;
use crate::http::body::MemoryBudget;
use crate::http::server::Server;

/// For how long a request waits for an extension that is restarting.
const UPSTREAM_RETRY_PERIOD: Duration = Duration::from_secs(5);
const MAX_CONCURRENT_COMPARISONS: usize = 8;

/// A running proxy.
pub struct Proxy {
    pub options: Options,
    pub server: Server,
    /// The client for the extension.
    pub upstream: Client,
    pub tag_source: TagSource,
    pub metrics: Metrics,
    pub log: Log,
    pub filtered_request_budget: MemoryBudget,
    /// Limits the comparisons of audit mode, which outlast their requests.
    pub comparison_slots: Arc<Semaphore>,
}

/// Where the proxy gets the scope tags from.
pub enum TagSource {
    /// The class files. A reload replaces them, while requests in progress keep the old ones.
    Classes(RwLock<Arc<ClassTags>>),
    Discovered(DiscoveredTags),
}

impl Proxy {
    /// Loads the certificates. The classes are empty until they are loaded too.
    pub fn new(options: Options, log: Log) -> Result<Proxy> {
        let upstream_tls = options.upstream_files.load()?;
        let server_tls = options.server_files.load()?;

        let tag_source = match &options.discover {
            Some(handler) => {
                let annotation_key = &options.settings.annotation_key;
                TagSource::Discovered(DiscoveredTags::new(handler, annotation_key))
            }
            None => TagSource::Classes(RwLock::default()),
        };
        let upstream_url = options.upstream.clone();

        Ok(Proxy {
            server: Server::new(server_tls, options.max_connections, options.client_timeout),
            upstream: Client::new(upstream_url, upstream_tls, UPSTREAM_RETRY_PERIOD),
            tag_source,
            metrics: Metrics::new(options.mode),
            log,
            filtered_request_budget: MemoryBudget::default(),
            comparison_slots: Arc::new(Semaphore::new(MAX_CONCURRENT_COMPARISONS)),
            options,
        })
    }
}
