//! An HTTPS server between the topology controller and an extension, which filters what the extension is sent.

mod audit;
mod class_tags;
mod discovered_tags;
mod log;
mod metrics;
mod route;
mod service;
mod watch;

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, PoisonError, RwLock};
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::analysis::Settings;
use crate::error::{Error, Result};
use crate::http::body::Budget;
use crate::http::server::{self, Server};
use crate::http::tls::{ClientFiles, ServerFiles};
use crate::http::{Client, Url};
use crate::input::{Input, files};
use crate::text::wording;
use class_tags::ClassTags;
use discovered_tags::DiscoveredTags;
use log::Log;
use metrics::Metrics;
use watch::Watch;

/// For how long a request waits for an extension that is restarting.
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_COMPARISONS: usize = 8;
const WATCH_PERIOD: Duration = Duration::from_millis(500);
const LOG_PERIOD: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mode {
    /// Change nothing, and log what the other modes would do and which templates that would change
    Audit,
    /// Filter requests, and drop overrides that are out of scope
    Drop,
    /// Filter requests, and fail those with an override that is out of scope
    Enforce,
}

impl Mode {
    fn name(self) -> &'static str {
        match self {
            Mode::Audit => "audit",
            Mode::Drop => "drop",
            Mode::Enforce => "enforce",
        }
    }
}

pub struct Options {
    pub mode: Mode,
    pub listen: SocketAddr,
    pub server_files: ServerFiles,
    pub upstream: Url,
    pub upstream_files: ClientFiles,
    pub classes: Vec<PathBuf>,
    /// The handler to ask for tags, in place of `classes`.
    pub discover: Option<String>,
    pub settings: Settings,
    pub timeout: Duration,
    pub client_timeout: Duration,
    pub max_connections: usize,
}

enum Tags {
    Classes(RwLock<Arc<ClassTags>>),
    Discovered(DiscoveredTags),
}

struct Proxy {
    options: Options,
    server: Server,
    upstream: Client,
    tags: Tags,
    metrics: Metrics,
    log: Log,
    /// For the filtered requests.
    filtered: Budget,
    /// Bounds the comparisons of audit mode, which outlast their requests.
    comparisons: Arc<Semaphore>,
}

/// Serves until `stop` is set and the requests under way are answered. Log lines go to `write`, on this thread.
pub fn run(options: Options, stop: &AtomicBool, mut write: impl FnMut(String)) -> Result<()> {
    let (server_files, upstream_files) =
        (options.server_files.paths(), options.upstream_files.paths());
    let classes = options.classes.iter().map(PathBuf::as_path).collect();
    let watches = [
        watch(server_files)?,
        watch(upstream_files)?,
        watch(classes)?,
    ];
    let upstream = Client::new(
        options.upstream.clone(),
        options.upstream_files.load()?,
        PATIENCE,
    );
    let tls = options.server_files.load()?;
    let cannot_listen =
        |error| Error::input(format!("cannot listen on {}: {error}", options.listen));
    let listener = TcpListener::bind(options.listen).map_err(cannot_listen)?;
    let address = listener.local_addr().map_err(cannot_listen)?;
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .build()
        .map_err(cannot_listen)?;
    listener.set_nonblocking(true).map_err(cannot_listen)?;
    let listener = runtime
        .block_on(async { tokio::net::TcpListener::from_std(listener) })
        .map_err(cannot_listen)?;
    let server = Server::new(tls, options.max_connections, options.client_timeout);
    let tags = match options.discover.clone() {
        Some(handler) => Tags::Discovered(DiscoveredTags::new(
            handler,
            options.settings.annotation_key.clone(),
        )),
        None => Tags::Classes(RwLock::default()),
    };
    let (log, lines) = Log::new();
    let (metrics, comparisons) = (
        Metrics::new(options.mode.name()),
        Arc::new(Semaphore::new(MAX_COMPARISONS)),
    );
    let proxy = Arc::new(Proxy {
        options,
        server,
        upstream,
        tags,
        metrics,
        log,
        filtered: Budget::default(),
        comparisons,
    });
    proxy.load_classes();
    proxy.log.say(format!(
        "info: listening on https://{address} in {} mode, before {}",
        proxy.options.mode.name(),
        proxy.upstream.url
    ));
    std::thread::scope(|scope| {
        let serving = scope.spawn(|| runtime.block_on(server::serve(listener, proxy.clone())));
        scope.spawn(|| proxy.maintain(watches, stop));
        while !serving.is_finished() {
            lines
                .recv_timeout(LOG_PERIOD)
                .into_iter()
                .for_each(&mut write);
        }
        stop.store(true, SeqCst);
    });
    runtime.shutdown_background();
    lines
        .try_iter()
        .chain(["info: stopped".to_owned()])
        .for_each(write);
    Ok(())
}

/// A pipe could be read only once, and a path that is not there at the start is most likely misspelt.
fn watch(paths: Vec<&Path>) -> Result<Watch> {
    for path in &paths {
        let name = path.to_string_lossy();
        let found = std::fs::metadata(path)
            .map_err(|error| Error::input(files::cannot_read(&name, &error)))?;
        if !found.is_file() && !found.is_dir() {
            return Err(Error::input(format!(
                "cannot watch {name}: it is neither a file nor a folder"
            )));
        }
    }
    Ok(Watch::new(
        paths
            .into_iter()
            .map(|path| Input::Path(path.into()))
            .collect(),
    ))
}

fn current(classes: &RwLock<Arc<ClassTags>>) -> Arc<ClassTags> {
    classes
        .read()
        .unwrap_or_else(PoisonError::into_inner)
        .clone()
}

impl Proxy {
    fn maintain(&self, [mut own, mut upstream, mut classes]: [Watch; 3], stop: &AtomicBool) {
        let ticks = WATCH_PERIOD.as_millis() / LOG_PERIOD.as_millis();
        let is_stopped = |_| {
            std::thread::sleep(LOG_PERIOD);
            stop.load(SeqCst)
        };
        while !(0..ticks).any(is_stopped) {
            if own.has_changed() {
                let loaded = self
                    .options
                    .server_files
                    .load()
                    .map(|tls| self.server.replace_tls(tls));
                self.report_reload("the proxy's certificates", loaded);
            }
            if upstream.has_changed() {
                let loaded = self
                    .options
                    .upstream_files
                    .load()
                    .map(|tls| self.upstream.replace_tls(tls));
                self.report_reload("the certificates for the extension", loaded);
            }
            if classes.has_changed() {
                self.metrics.reloads.count(if self.load_classes() {
                    "loaded"
                } else {
                    "failed"
                });
            }
        }
        self.log.say("info: stopping".to_owned());
        self.server.stop();
    }

    fn report_reload(&self, what: &str, loaded: Result<()>) {
        self.metrics
            .reloads
            .count(if loaded.is_ok() { "loaded" } else { "failed" });
        self.log.say(match loaded {
            Ok(()) => format!("info: reloaded {what}"),
            Err(error) => format!("error: {error}; {what} stay as they were"),
        });
    }

    /// Returns whether the files have no fault. A class that cannot be read is gone, since its old tags may let through
    /// what the new ones withhold.
    fn load_classes(&self) -> bool {
        let Tags::Classes(classes) = &self.tags else {
            return true;
        };
        let inputs: Vec<Input> = self
            .options
            .classes
            .iter()
            .cloned()
            .map(Input::Path)
            .collect();
        let loaded = Arc::new(ClassTags::load(&inputs, &self.options.settings));
        *classes.write().unwrap_or_else(PoisonError::into_inner) = loaded.clone();
        loaded
            .faults
            .iter()
            .for_each(|fault| self.log.say(format!("error: {fault}")));
        self.log.say(format!(
            "info: loaded {}",
            wording::count(loaded.count(), "ClusterClass")
        ));
        loaded.faults.is_empty()
    }
}
