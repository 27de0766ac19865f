//! Starts the proxy, and stops it gracefully.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::log::Log;
use super::options::Options;
use super::reload::Reloader;
use super::state::Proxy;
use crate::error::{Error, Result};
use crate::http::server;

/// How often the certificates and class files are checked for changes.
const RELOAD_PERIOD: Duration = Duration::from_millis(500);
/// How often a waiting thread checks whether the proxy is stopping.
const STOP_POLL_PERIOD: Duration = Duration::from_millis(50);

/// Serves until `stop` is set and the requests in progress are answered. `write_line` gets the log,
/// on the calling thread.
pub fn run(options: Options, stop: &AtomicBool, mut write_line: impl FnMut(String)) -> Result<()> {
    // Watching starts before the files are read, so that no change falls in between.
    let reloader = Reloader::new(&options)?;
    let (log, log_lines) = Log::new();
    let proxy = Arc::new(Proxy::new(options, log)?);

    let listen = proxy.options.listen;
    let cannot_listen = |error| Error::input(format!("cannot listen on {listen}: {error}"));
    let runtime = Runtime::new().map_err(cannot_listen)?;
    let listener = bind(listen, &runtime).map_err(cannot_listen)?;
    // With port 0, the system has chosen the port.
    let address = listener.local_addr().map_err(cannot_listen)?;

    proxy.load_classes();
    proxy.log.write(format!(
        "info: listening on https://{address} in {} mode, forwarding to {}",
        proxy.options.mode.name(),
        proxy.upstream.url
    ));

    thread::scope(|scope| {
        let serving = scope.spawn(|| runtime.block_on(server::serve(listener, proxy.clone())));
        scope.spawn(|| reload_until_stopped(&proxy, reloader, stop));

        while !serving.is_finished() {
            if let Ok(line) = log_lines.recv_timeout(STOP_POLL_PERIOD) {
                write_line(line);
            }
        }
        // If the server has ended for any other reason, the reloading thread must end too.
        stop.store(true, Ordering::SeqCst);
    });

    // Comparisons of audit mode may still be running, and nobody waits for them.
    runtime.shutdown_background();
    for line in log_lines.try_iter() {
        write_line(line);
    }
    write_line("info: stopped".to_owned());
    Ok(())
}

/// Opens the listening socket. tokio has to register it from within the runtime.
fn bind(address: SocketAddr, runtime: &Runtime) -> io::Result<TcpListener> {
    let listener = std::net::TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    let _context = runtime.enter();
    TcpListener::from_std(listener)
}

/// Reloads changed files until `stop` is set, and then stops the server.
fn reload_until_stopped(proxy: &Proxy, mut reloader: Reloader, stop: &AtomicBool) {
    let mut last_reload = Instant::now();
    while !stop.load(Ordering::SeqCst) {
        if last_reload.elapsed() >= RELOAD_PERIOD {
            reloader.reload_changed_files(proxy);
            last_reload = Instant::now();
        }
        thread::sleep(STOP_POLL_PERIOD);
    }

    proxy.log.write("info: stopping".to_owned());
    proxy.server.stop();
}
