//! Puts off the effect of Ctrl-C while there is something to tidy up: a temporary file, or a program in a process group
//! of its own, which the terminal does not signal.

use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[cfg(unix)]
const ENDING: &[i32] = &[SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(not(unix))]
const ENDING: &[i32] = &[SIGINT, SIGTERM];

struct Signals {
    shields: Mutex<usize>,
    /// While this holds, a signal has its usual effect.
    is_unshielded: Arc<AtomicBool>,
    /// The signal that is put off, or zero.
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<io::Result<Signals>> = LazyLock::new(|| {
    let signals = Signals {
        shields: Mutex::new(0),
        is_unshielded: Arc::new(true.into()),
        pending: Arc::default(),
    };
    for &signal in ENDING {
        flag::register_usize(signal, signals.pending.clone(), signal as usize)?;
        flag::register_conditional_default(signal, signals.is_unshielded.clone())?;
    }
    // A write past the limit on file size then fails like any other, instead of ending the program.
    #[cfg(unix)]
    flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(signals)
});

/// When the last one is dropped, a signal that came in the meantime takes its course.
pub struct Shield(&'static Signals);

impl Shield {
    pub fn raise() -> io::Result<Shield> {
        let signals = SIGNALS.as_ref().map_err(io::Error::kind)?;
        let mut shields = signals
            .shields
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if signals.pending.load(SeqCst) != 0 {
            return Err(io::ErrorKind::Interrupted.into());
        }
        *shields += 1;
        signals.is_unshielded.store(false, SeqCst);
        Ok(Shield(signals))
    }

    pub fn is_interrupted(&self) -> bool {
        self.0.pending.load(SeqCst) != 0
    }
}

impl Drop for Shield {
    fn drop(&mut self) {
        let mut shields = self
            .0
            .shields
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        *shields -= 1;
        self.0.is_unshielded.store(*shields == 0, SeqCst);
        if *shields == 0 && self.is_interrupted() {
            let _ = low_level::emulate_default_handler(self.0.pending.load(SeqCst) as i32);
        }
    }
}
