//! Handles Ctrl-C and SIGTERM for the whole process.
//!
//! A signal normally ends the process at once. A [`SignalGuard`] delays that while there is
//! something to clean up: a temporary file, or a program in a process group of its own, which the
//! terminal does not signal.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[cfg(unix)]
const ENDING_SIGNALS: &[i32] = &[SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const ENDING_SIGNALS: &[i32] = &[SIGINT, SIGTERM];

/// The state that the signal handlers share with the rest of the process.
struct Signals {
    guards: Mutex<usize>,
    /// While this is true, a signal ends the process at once.
    ends_at_once: Arc<AtomicBool>,
    /// The signal that has been delayed, or zero.
    pending: Arc<AtomicUsize>,
    /// Whether the process has undertaken to end by itself after a signal.
    is_graceful: AtomicBool,
}

static SIGNALS: LazyLock<io::Result<Signals>> = LazyLock::new(|| {
    let signals = Signals {
        guards: Mutex::new(0),
        ends_at_once: Arc::new(AtomicBool::new(true)),
        pending: Arc::default(),
        is_graceful: AtomicBool::new(false),
    };
    for &signal in ENDING_SIGNALS {
        flag::register_usize(signal, signals.pending.clone(), signal as usize)?;
        flag::register_conditional_default(signal, signals.ends_at_once.clone())?;
    }

    // A write past the limit on file size then fails like any other, instead of ending the process.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(signals)
});

fn signals() -> io::Result<&'static Signals> {
    SIGNALS.as_ref().map_err(|error| error.kind().into())
}

/// Lets a server finish its work. The first signal only sets the returned flag, and stops the
/// programs that are running. A second signal ends the process.
#[cfg(feature = "proxy")]
pub fn shut_down_gracefully() -> io::Result<Arc<AtomicBool>> {
    let signals = signals()?;
    signals.is_graceful.store(true, SeqCst);
    signals.ends_at_once.store(false, SeqCst);

    let should_stop = Arc::new(AtomicBool::new(false));
    for &signal in ENDING_SIGNALS {
        // Handlers run in this order, so the first one sees the flag only on the second signal.
        flag::register_conditional_default(signal, should_stop.clone())?;
        flag::register(signal, should_stop.clone())?;
    }
    Ok(should_stop)
}

/// Delays the end of the process. When the last guard is dropped, a signal that arrived in the
/// meantime has its usual effect.
pub struct SignalGuard(&'static Signals);

impl SignalGuard {
    /// Fails if a signal has arrived already, so that no new work starts.
    pub fn new() -> io::Result<SignalGuard> {
        let signals = signals()?;
        let mut guards = signals
            .guards
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if signals.pending.load(SeqCst) != 0 {
            return Err(io::ErrorKind::Interrupted.into());
        }
        *guards += 1;
        signals.ends_at_once.store(false, SeqCst);
        Ok(SignalGuard(signals))
    }

    pub fn is_interrupted(&self) -> bool {
        self.0.pending.load(SeqCst) != 0
    }
}

impl Drop for SignalGuard {
    fn drop(&mut self) {
        let signals = self.0;
        let mut guards = signals
            .guards
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *guards -= 1;
        if *guards > 0 || signals.is_graceful.load(SeqCst) {
            return;
        }

        signals.ends_at_once.store(true, SeqCst);
        if self.is_interrupted() {
            let _ = low_level::emulate_default_handler(signals.pending.load(SeqCst) as i32);
        }
    }
}
